//! Each model's verdict, and the sentences that say it.

use crate::score::LEVEL;
use crate::summary::{Audit, Delay, LuckMethod, Model, Placebo, Summary, Verdict};
use crate::words::error_gap;
use crate::{count, grouped};

pub(crate) fn verdict(r2_oos: f64, p: f64) -> Verdict {
    match (r2_oos > 0.0, p <= LEVEL) {
        (true, true) => Verdict::Skill,
        (true, false) => Verdict::LuckNotExcluded,
        (false, _) => Verdict::NoSkill,
    }
}

pub(super) fn judge(
    (summary, audit): (&Summary, &Audit),
    model: &Model,
    placebo: &Placebo,
    delay: Option<&Delay>,
) -> (Option<Verdict>, String) {
    let name = &model.name;
    if !model.out_of_sample {
        return (
            None,
            format!("No verdict: `{name}` looks ahead, so no one could have had its scores."),
        );
    }
    if summary.target.partly_known {
        let text = format!(
            "Partly known: some of each outcome had already happened when `{name}` forecast it, so even a \
             random walk would score well."
        );
        return (Some(Verdict::PartlyKnown), text);
    }
    let verdict = verdict(model.scores.r2_oos, placebo.p_adjusted);
    let found = format!("`{name}` had {} `{}`", error_gap(model.scores.r2_oos), summary.benchmark);
    let tried = summary.models.iter().filter(|model| model.out_of_sample).count();
    let best = if tried > 1 { format!("the best of {tried} models") } else { "it".into() };
    let (p, draws) = (placebo.p_adjusted, grouped(placebo.draws));
    let chance = match (placebo.method, placebo.closest_baseline) {
        (LuckMethod::Placebos, _) => {
            format!(
                "on {draws} histories that cannot be forecast, {best} did as well with p = {p:.3}"
            )
        }
        (_, Some(rival)) => {
            format!("against `{rival}`, its closest rival, resampling the errors gives p = {p:.3}")
        }
        _ => format!("resampling the errors gives p = {p:.3}"),
    };
    let mut text = match verdict {
        Verdict::Skill => format!("Skill: {found}, and luck is an unlikely cause: {chance}."),
        Verdict::LuckNotExcluded if p.is_nan() => {
            format!("Luck not excluded: {found}, but there are too few periods to test that.")
        }
        Verdict::LuckNotExcluded if (placebo.draws + 1) as f64 * LEVEL < 1.0 => {
            format!(
                "Luck not excluded: {found}, but {} cannot show more.",
                count(placebo.draws, "draw")
            )
        }
        Verdict::LuckNotExcluded => format!("Luck not excluded: {found}, but {chance}."),
        _ => return (Some(verdict), format!("No skill: {found}.")),
    };
    text += &caveats(audit, model);
    if let Some(delay) = delay.filter(|delay| delay.collapses && verdict == Verdict::Skill) {
        let what = delay.feature.as_ref().map_or("its features".into(), |it| format!("`{it}`"));
        text += &format!(
            " The gain goes with {what} one row older, so check that it is really known by each origin."
        );
    }
    (Some(verdict), text)
}

/// What may explain a model's gain, or limit it.
pub(crate) fn caveats(audit: &Audit, model: &Model) -> String {
    let mut text = String::new();
    if let Some(across) = model.entities.as_ref().filter(|across| across.share_won <= 0.5) {
        text += &format!(
            " That is with errors pooled: it won for only {:.0}% of the entities.",
            100.0 * across.share_won
        );
    }
    if audit.looks_averaged {
        text += &format!(
            " The likely source is the data: returns have an autocorrelation of {:.2}, as those of period \
             averages do, and no one can trade at an average. Use end-of-period prices.",
            audit.return_autocorrelation
        );
    }
    if !model.timing_verified {
        text += " Its timing is not verified.";
    }
    text
}
