//! Runs a plan: entities are cut into jobs, whose results merge in order.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::backtest::{Extras, backtest};
use crate::progress::Share;
use crate::summary::Tally;
use crate::timeline::Timeline;
use crate::{EntityResult, Output, Plan, Progress, Result, Summary, Table};

/// Receives each entity's results, in order, while a run goes on.
pub trait Sink {
    /// Whether this output will be read. What is not wanted is not computed.
    fn wants(&self, output: Output) -> bool;

    /// Takes the next entities. An error ends the run.
    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> Result<()>;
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

/// A range of entities. Jobs are cut without regard to the number of workers, so that their sums
/// are added in the same order on any machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Job {
    entities: Range<usize>,
}

impl Job {
    const ENTITIES: usize = 64;

    fn cut(entities: usize) -> Vec<Job> {
        let job = |start: usize| Job { entities: start..entities.min(start + Self::ENTITIES) };
        (0..entities).step_by(Self::ENTITIES).map(job).collect()
    }

    fn run(
        &self,
        plan: &Plan,
        timeline: &Timeline<'_>,
        extras: Extras,
        share: Share<'_>,
    ) -> Result<(Tally, Vec<EntityResult>)> {
        let (mut tally, mut results) = (Tally::default(), Vec::new());
        for entity in self.entities.clone() {
            let result = backtest(plan, &timeline.frame(entity)?, extras, share)?;
            tally.add(plan, &result);
            results.push(result);
        }
        Ok((tally, results))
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
    let timeline = Timeline::new(plan, tables)?;
    let fits = sink.wants(Output::Coefficients) || sink.wants(Output::Fits);
    let extras = Extras { fits, in_sample: true, notes: true };
    let share = progress.whole().part(1, timeline.entities());
    let (mut tally, mut only) = (Tally::default(), None);
    for wave in Job::cut(timeline.entities()).chunks(4 * rayon::current_num_threads()) {
        let done: Vec<_> =
            wave.par_iter().map(|job| job.run(plan, &timeline, extras, share)).collect();
        for job in done {
            let (part, mut results) = job?;
            tally.merge(part);
            sink.receive(plan, &results)?;
            only = results.pop();
        }
    }
    Ok(tally.summary(plan, tables, &only.expect("a timeline has an entity")))
}
