//! Runs a plan on each of its entities.

use std::ops::Range;

use crate::backtest::{Extras, Steps, backtest};
use crate::formula::Inputs;
use crate::jobs::{self, Executor, Work};
use crate::progress::Share;
use crate::summary::Tally;
use crate::timeline::Timeline;
use crate::{EntityResult, Output, Plan, Progress, Result, Summary, Table, count};

/// So many small entities go through each stage together, while its code is in the nearest cache.
const TOGETHER: usize = 8;

/// Receives each entity's results, in order, while a run goes on.
pub trait Sink {
    /// Whether this output will be read. What is not wanted is not computed.
    fn wants(&self, output: Output) -> bool;

    /// Takes the next entities. An error ends the run.
    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> Result<()>;

    /// Takes over entities that it has received, once the run has no more use for them.
    fn keep(&mut self, _entities: Vec<EntityResult>) {}
}

/// The sink for a run whose summary is all that matters.
#[derive(Clone, Copy, Debug)]
pub struct Discard;

impl Sink for Discard {
    fn wants(&self, _: Output) -> bool {
        false
    }

    fn receive(&mut self, _: &Plan, _: &[EntityResult]) -> Result<()> {
        Ok(())
    }
}

/// Both sinks receive everything.
impl<A: Sink, B: Sink> Sink for (A, B) {
    fn wants(&self, output: Output) -> bool {
        self.0.wants(output) || self.1.wants(output)
    }

    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> Result<()> {
        self.0.receive(plan, entities)?;
        self.1.receive(plan, entities)
    }
}

impl<S: Sink> Sink for Option<S> {
    fn wants(&self, output: Output) -> bool {
        self.as_ref().is_some_and(|sink| sink.wants(output))
    }

    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> Result<()> {
        self.as_mut().map_or(Ok(()), |sink| sink.receive(plan, entities))
    }
}

/// Backtests every model of `plan` on the `tables` that it was checked against, on rayon's threads.
///
/// Fails if there are too few rows to score any forecast, if a learner or the sink fails, or if
/// `progress` is stopped.
pub fn run(
    plan: &Plan,
    tables: &[Table],
    sink: &mut dyn Sink,
    progress: &Progress,
) -> Result<Summary> {
    run_on(None, plan, tables, sink, progress)
}

/// [`run`], with a panel's entities shared out on `executor` if one is given.
pub fn run_on(
    executor: Option<&dyn Executor>,
    plan: &Plan,
    tables: &[Table],
    sink: &mut dyn Sink,
    progress: &Progress,
) -> Result<Summary> {
    let timeline = &Timeline::new(plan, tables)?;
    Ok(run_within(executor, plan, (tables, timeline), sink, progress.whole())?.0)
}

/// [`run`], as a part of some larger work.
pub(crate) fn run_within(
    executor: Option<&dyn Executor>,
    plan: &Plan,
    (tables, timeline): (&[Table], &Timeline<'_>),
    sink: &mut dyn Sink,
    share: Share<'_>,
) -> Result<(Summary, Tally)> {
    let (tally, only) = run_entities(executor, plan, timeline, sink, share)?;
    let summary = tally.summary(plan, (tables, &timeline.notes), only.as_ref());
    sink.keep(only.into_iter().collect());
    Ok((summary, tally))
}

/// A function that computes the first model's features for the first entity, for the benchmarks.
#[doc(hidden)]
pub fn features<'a>(plan: &'a Plan, tables: &'a [Table]) -> Result<impl Fn() -> Vec<Vec<f64>>> {
    let frame = Timeline::new(plan, tables)?.frame(0)?;
    Ok(move || {
        let (given, rows) = (&frame.columns, 0..frame.clock.len());
        let mut values = plan.program.run(&Inputs { given, rows, stream: 0 });
        plan.models[0].formulas().map(|node| values.take(node)).collect()
    })
}

/// The tally of a whole run, and the results of a study that is no panel.
fn run_entities(
    executor: Option<&dyn Executor>,
    plan: &Plan,
    timeline: &Timeline<'_>,
    sink: &mut dyn Sink,
    share: Share<'_>,
) -> Result<(Tally, Option<EntityResult>)> {
    let wants = |outputs: &[Output]| outputs.iter().any(|&output| sink.wants(output));
    let keeps = !plan.is_panel() || wants(&Output::ALL);
    let extras = Extras {
        fits: wants(&[Output::Coefficients, Output::Fits]),
        in_sample: !plan.is_panel()
            || plan.strategy.is_some()
            || wants(&[Output::Fitted, Output::Regressions]),
        intervals: true,
        live: keeps,
        strategy: true,
        checks: true,
        rehearsal: false,
    };
    let mut only = None;
    let tally =
        tally_entities_on(executor, plan, timeline, (extras, keeps), share, |mut results| {
            sink.receive(plan, &results)?;
            only = results.pop_if(|_| !plan.is_panel());
            sink.keep(results);
            Ok(())
        })?;
    if plan.is_panel() && plan.strategy.is_some() {
        let whole = vec![portfolio(plan, &tally)];
        sink.receive(plan, &whole)?;
        sink.keep(whole);
    }
    Ok((tally, only))
}

/// Backtests a range of entities. `keeps` says whether their results are wanted beside the tally.
pub(crate) fn backtest_entities(
    (plan, timeline): (&Plan, &Timeline<'_>),
    (extras, keeps): (Extras, bool),
    entities: Range<usize>,
    share: Share<'_>,
) -> Result<(Tally, Vec<EntityResult>)> {
    let (mut tally, mut results) = (Tally::new(plan), Vec::new());
    // Threads would queue up to count each of many small entities as done.
    let is_small = entities.len() > 1;
    let each = share.part(usize::from(!is_small), timeline.entities());
    let (mut frames, mut walked) = (Vec::new(), Vec::new());
    results.reserve_exact(if keeps { entities.len() } else { 0 });
    for first in entities.clone().step_by(TOGETHER) {
        let some = first..entities.end.min(first + TOGETHER);
        frames.extend(some.clone().map(|entity| timeline.frame(entity)));
        walked.extend(frames.iter().map(|frame: &Result<_>| {
            backtest(plan, frame.as_ref().map_err(Clone::clone)?, extras, each)
        }));
        for (entity, result) in some.zip(&walked) {
            match result {
                Ok(result) => tally.add(plan, result),
                Err(error) if !plan.is_panel() => return Err(error.clone()),
                Err(error) if error.is_shortage() => {
                    tally.skip(timeline.name(entity), error.clone())
                }
                Err(error) => return Err(error.clone().about(timeline.name(entity))),
            }
        }
        if keeps {
            results.extend(walked.drain(..).flatten());
        }
        frames.clear();
        walked.clear();
    }
    share.part(if is_small { entities.len() } else { 0 }, timeline.entities()).done()?;
    Ok((tally, results))
}

/// Backtests every entity. Their results go to `take`, in order, if `keeps` says so.
pub(crate) fn tally_entities(
    plan: &Plan,
    timeline: &Timeline<'_>,
    wanted: (Extras, bool),
    share: Share<'_>,
    take: impl FnMut(Vec<EntityResult>) -> Result<()>,
) -> Result<Tally> {
    tally_entities_on(None, plan, timeline, wanted, share, take)
}

/// Workers plan the study as it was written, so a variant of the plan cannot go to an executor.
fn tally_entities_on(
    executor: Option<&dyn Executor>,
    plan: &Plan,
    timeline: &Timeline<'_>,
    (extras, keeps): (Extras, bool),
    share: Share<'_>,
    mut take: impl FnMut(Vec<EntityResult>) -> Result<()>,
) -> Result<Tally> {
    let elsewhere = executor.map(|it| (it, Work::Entities { extras, keeps }));
    let job = |entities| backtest_entities((plan, timeline), (extras, keeps), entities, share);
    let mut tally = Tally::new(plan);
    let size = (timeline.entities(), timeline.typical_rows());
    jobs::in_order(elsewhere, size, share, job, |wave| {
        let (parts, results): (Vec<Tally>, Vec<Vec<EntityResult>>) = wave.into_iter().unzip();
        parts.into_iter().for_each(|part| tally.merge(part));
        let mut all = Vec::with_capacity(results.iter().map(Vec::len).sum());
        results.into_iter().for_each(|part| all.extend(part));
        take(all)
    })?;
    match (tally.entities, tally.first_skip.clone()) {
        (0, Some(why)) => {
            let all = count(timeline.entities(), "entity");
            Err(why.about(&format!("none of {all} can be tested, such as {}", timeline.name(0))))
        }
        (0, None) => {
            Err(crate::Error::input("the panel has no entity").mend("check the file's columns"))
        }
        _ => Ok(tally),
    }
}

/// A panel's equal-weighted strategies, as an entity with no name and no forecasts.
fn portfolio(plan: &Plan, tally: &Tally) -> EntityResult {
    let mut ledgers = tally.portfolios.each_ref().map(|portfolio| portfolio.ledger());
    let mut dates = Vec::new();
    for (ledger, own) in &mut ledgers {
        ledger.rows.iter_mut().for_each(|row| *row += dates.len());
        dates.extend_from_slice(own);
    }
    EntityResult {
        name: String::new(),
        group: None,
        clock: tally.longest_clock.as_ref().expect("an entity ran").with_dates(&dates),
        benchmark: plan.scoring.benchmark,
        steps: Steps::default(),
        typical_changes: None,
        ledgers: ledgers.map(|(ledger, _)| ledger).into(),
        notes: String::new(),
    }
}
