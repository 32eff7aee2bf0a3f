//! What a sweep found, in words.

use std::collections::HashSet;

use crate::audit::caveats;
use crate::summary::{
    Audit, Design, Effect, Failure, LuckMethod, Parameter, Search, SearchTest, Swept, Verdict,
};
use crate::words::error_gap;
use crate::{Summary, count, grouped};

/// Turns the summary of the best cell into that of the sweep.
pub(super) fn conclude(summary: &mut Summary, swept: Swept, audit: &Audit) {
    let failed: usize = swept.failures.iter().map(|failure| failure.cells.len()).sum();
    if let Some(Failure { reason, first, .. }) = swept.failures.first() {
        let (all, first) = (count(swept.cells, "cell"), Parameter::spell_all(first));
        summary.data_notes.push(format!(
            "{} of {all} could not run, such as {first}: {reason}.",
            grouped(failed)
        ));
    }
    summary.data_notes.extend(idle(&swept, summary.strategies.is_some()));
    match swept.searches.first() {
        Some(search) => {
            let own = swept
                .rows
                .iter()
                .find(|row| row.cell == search.best_cell)
                .map_or(0, |row| row.scores.n);
            if 2 * search.n < own {
                summary.data_notes.push(format!(
                    "Cells are ranked on the {} that all of them made, though the best made {}. To rank on more, leave out \
                     the cells that start latest, such as those with the longest windows.",
                    count(search.n, "forecast"),
                    grouped(own)
                ));
            }
            summary.answer = answer(&swept, search, swept.cells - failed, &summary.benchmark);
            let model = summary.models.iter().find(|model| model.name == search.model);
            summary
                .answer
                .extend(model.filter(|_| search.r2_oos > 0.0).map(|model| caveats(audit, model)));
        }
        None if swept.rows.iter().any(|row| row.n_common > 0) => {}
        None => {
            summary.answer =
                "No answer: the cells have no forecast in common, so they cannot be ranked. Their \
                              windows, lags or tested dates differ too much."
                    .into();
        }
    }
    summary.sweep = Some(swept);
}

fn answer(swept: &Swept, search: &Search, tried: usize, benchmark: &str) -> String {
    let opening = match (swept.verdict, search.r2_oos > 0.0) {
        (Some(Verdict::Skill), _) => "Skill: the",
        (Some(Verdict::LuckNotExcluded), _) => "Luck not excluded: the",
        (Some(_), _) => "No skill: even the",
        (None, true) => "With hindsight, the",
        (None, false) => "No. Even the",
    };
    let mut text = format!(
        "{opening} best of {}, `{}` with {}, had {} `{benchmark}` over {}.",
        count(tried, "cell"),
        search.model,
        Parameter::spell_all(&search.best),
        error_gap(search.r2_oos),
        count(search.n, "forecast")
    );
    if let Some(chosen) = &search.as_you_go {
        text += &format!(" Choosing as you go had {} `{benchmark}`.", error_gap(chosen.r2_oos));
    }
    let Some(SearchTest { method, draws, p, closest_baseline, .. }) = &swept.placebo else {
        return text;
    };
    text + &match (method, closest_baseline) {
        _ if p.is_nan() => " There are too few periods to test the search.".into(),
        (LuckMethod::Placebos, _) => format!(
            " On {} histories that cannot be forecast, the whole search did as well with p = {p:.3}.",
            grouped(*draws)
        ),
        (_, Some(rival)) => {
            format!(" Against `{rival}`, its closest rival, the whole search has p = {p:.3}.")
        }
        _ => format!(" Resampling the errors gives the whole search p = {p:.3}."),
    }
}

/// Notes on cells that add nothing to the search.
fn idle(swept: &Swept, is_traded: bool) -> Vec<String> {
    let (mut notes, parameters) = (Vec::new(), &swept.parameters);
    let place = |cell: usize| parameters.iter().map(|it| it.of_cell[cell]).collect::<Vec<_>>();
    if swept.design != Design::Grid {
        let distinct = (0..swept.cells).map(place).collect::<HashSet<_>>().len();
        if 2 * distinct <= swept.cells {
            notes.push(format!(
                "Only {} of the cells differ. A range between whole numbers gives whole numbers; for real ones, write from = 0.0.",
                grouped(distinct)
            ));
        }
    }
    for parameter in parameters.iter().filter(|_| swept.design == Design::Grid) {
        let effects = || swept.main_effects.iter().filter(|it| it.parameter == parameter.name);
        let is_flat = |it: &Effect| {
            it.levels.len() > 1
                && it.levels.iter().all(|level| level.mean_r2_oos == it.levels[0].mean_r2_oos)
        };
        if effects().count() > 0 && effects().all(is_flat) {
            let rest = if is_traded { " Such cells are ranked by Sharpe ratio." } else { "" };
            notes.push(format!("`{}` changed no forecast that is ranked.{rest}", parameter.name));
        }
    }
    notes
}
