//! Skill or luck: a run, then the checks against chance and fragile timing.

mod bootstrap;
mod luck;
mod mimic;
mod placebo;
mod twins;
mod verdict;

pub(crate) use bootstrap::resample;
pub(crate) use luck::{keep_best, p_value};
pub(crate) use mimic::Mimic;
pub(crate) use placebo::draw_placebos;
pub(crate) use verdict::{caveats, verdict};

use crate::backtest::Extras;
use crate::formula::{Inputs, Program};
use crate::progress::Share;
use crate::run::{run_within, tally_entities};
use crate::score::mean;
use crate::summary::{Audit, LuckMethod, ModelAudit, Skipped, Tally, Verdict};
use crate::timeline::Timeline;
use crate::{Error, Executor, Plan, Progress, Result, Sink, Summary, Table, grouped};

/// The most draws that an audit or a sweep takes.
const MAX_DRAWS: usize = 100_000;

/// A finished run, to be checked.
pub(crate) struct Auditor<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) timeline: &'a Timeline<'a>,
    pub(crate) tally: &'a Tally,
    pub(crate) skipped: &'a [Skipped],
}

/// Does what [`run`](crate::run) does, then tests each model against luck and fragile timing, and
/// gives it a verdict. `draws` defaults to 999, or to 99 where a learner has to be refitted.
///
/// Fails as `run` does, or if `draws` is 0 or above 100,000.
pub fn audit(
    plan: &Plan,
    tables: &[Table],
    draws: Option<usize>,
    sink: &mut dyn Sink,
    progress: &Progress,
) -> Result<Summary> {
    audit_on(None, plan, tables, draws, sink, progress)
}

/// [`audit`], with entities and placebos shared out on `executor` if one is given.
pub fn audit_on(
    executor: Option<&dyn Executor>,
    plan: &Plan,
    tables: &[Table],
    draws: Option<usize>,
    sink: &mut dyn Sink,
    progress: &Progress,
) -> Result<Summary> {
    check_draws(draws)?;
    // In backtests: the run itself, each set of twins, and the draws.
    let method = plan.luck_method(0);
    let reruns = match method {
        LuckMethod::Placebos => draws.unwrap_or(plan.default_draws(method)),
        LuckMethod::ResampledLosses => 4,
    };
    let share = |backtests: usize| progress.whole().part(backtests, 10 + reruns);

    let timeline = &Timeline::new(plan, tables)?;
    let (mut summary, tally) = run_within(executor, plan, (tables, timeline), sink, share(2))?;
    let skipped = summary.panel.as_ref().map_or(&[][..], |panel| &panel.skipped);
    let auditor = Auditor { plan, timeline, tally: &tally, skipped };
    let placebos = auditor.luck(executor, &summary.models, draws, share(reruns))?;
    let twins = auditor.overlap(share(2))?.into_iter().zip(auditor.delay(share(2))?);
    let checks = placebos.into_iter().zip(twins).zip(auditor.noise(share(4))?);
    let audit = observe(plan, timeline);
    for (at, ((placebo, (overlap, delay)), noise)) in checks.enumerate() {
        let (verdict, verdict_text) =
            verdict::judge((&summary, &audit), &summary.models[at], &placebo, delay.as_ref());
        summary.models[at].audit =
            Some(ModelAudit { verdict, verdict_text, placebo, overlap, delay, noise });
    }
    // A model that is the benchmark scores exactly 0, and is no contender.
    let audited = summary.models.iter().filter(|model| model.scores.r2_oos.abs() > 0.0);
    let judged = audited.filter_map(|model| Some((model.scores.r2_oos, model.audit.as_ref()?)));
    let rank = |(r2_oos, it): &(f64, &ModelAudit)| {
        (it.verdict.is_some(), it.verdict == Some(Verdict::Skill), *r2_oos)
    };
    if let Some((_, best)) =
        judged.reduce(|best, next| if rank(&next) > rank(&best) { next } else { best })
    {
        summary.answer.clone_from(&best.verdict_text);
    }
    summary.audit = Some(audit);
    Ok(summary)
}

pub(crate) fn check_draws(draws: Option<usize>) -> Result<()> {
    match draws {
        None | Some(1..=MAX_DRAWS) => Ok(()),
        Some(draws) => Err(Error::study(format!(
            "`placebos` must be from 1 to {}, not {draws}",
            grouped(MAX_DRAWS)
        ))
        .mend("999 settle a p-value to about 0.01")),
    }
}

impl Auditor<'_> {
    /// The tally of a variant of the plan; none if the variant leaves nothing to score.
    fn try_tally(&self, plan: &Plan, share: Share<'_>) -> Result<Option<Tally>> {
        match tally_entities(plan, self.timeline, (Extras::NONE, false), share, |_| Ok(())) {
            Err(error) if error.is_shortage() => Ok(None),
            tally => tally.map(Some),
        }
    }
}

/// Averaging a random walk over each period gives its returns an autocorrelation of 0.25 at
/// the first lag, and none at the second (Working, 1960).
pub(crate) fn observe(plan: &Plan, timeline: &Timeline<'_>) -> Audit {
    const ENTITIES: usize = 100;
    let (mut sums, mut pairs) = ([0.0; 3], 0.0);
    let frames = (0..timeline.entities().min(ENTITIES)).filter_map(|it| timeline.frame(it).ok());
    for (frame, node) in frames.zip(plan.target.one_row_return.into_iter().cycle()) {
        let inputs = Inputs { given: &frame.columns, rows: 0..frame.clock.len(), stream: 0 };
        let values = Program::new(&plan.graph, &[node], &plan.input_nodes).run(&inputs);
        let returns: Vec<f64> = values[node].iter().copied().filter(|r| !r.is_nan()).collect();
        let centre = mean(&returns);
        for (lag, sum) in sums.iter_mut().enumerate() {
            let products = returns.iter().zip(returns.iter().skip(lag));
            *sum += products.map(|(old, new)| (old - centre) * (new - centre)).sum::<f64>();
        }
        pairs += returns.len() as f64;
    }
    let ([first, second], error) = ([sums[1] / sums[0], sums[2] / sums[0]], 1.0 / f64::sqrt(pairs));
    let is_near = |found: f64, expected: f64| (found - expected).abs() < (2.5 * error).max(0.09);
    Audit {
        return_autocorrelation: first,
        looks_averaged: first > 2.0 * error && is_near(first, 0.25) && is_near(second, 0.0),
    }
}
