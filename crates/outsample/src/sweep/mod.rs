//! A study over many parameter values, and what the search among them was worth.
//!
//! Two passes go over the cells. The [`survey`] fits nothing, and finds the origins that cells with
//! the same target have in common. The [`contest`] then scores each cell there, and keeps only the
//! leaders' errors, so that memory does not grow with cells times rows.

mod answer;
mod batch;
mod contest;
mod effects;
mod findings;
mod race;
mod survey;

use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::audit::{check_draws, observe};
use crate::jobs::{self, Executor, Work};
use crate::plan::Space;
use crate::progress::Share;
use crate::run::run_within;
use crate::study::{SWEEP, Section};
use crate::summary::{Design, LuckMethod, Parameter};
use crate::timeline::Timeline;
use crate::{Error, Output, Plan, Progress, Result, Sink, Study, Summary, Table};
use answer::conclude;
use contest::Results;
pub(crate) use contest::Terms;
use survey::Survey;

/// A study and the cells of its `[sweep]`.
pub struct Sweep {
    /// Without its `[sweep]`, which no cell needs to read again.
    study: Study,
    section: toml::Table,
    design: Design,
    parameters: Vec<Parameter>,
    seed: u64,
    plan: Plan,
}

impl Sweep {
    /// Checks `study` against its `tables`, and draws the cells.
    ///
    /// Fails if the `[sweep]` is missing or wrong, or if the study is wrong whatever its values.
    pub fn new(study: &Study, tables: &[Table]) -> Result<Self> {
        /// How many cells must fail to be planned before the study itself is blamed.
        const TRIALS: usize = 200;
        let top = Section::top(study)?;
        let mend = "add [sweep.values] and, below it, a list for a parameter: back = [5, 10, 20]";
        let section = top.required("sweep", mend)?.section(SWEEP)?;
        let (space, seed) = (Space::read(&section, study)?, top.get("seed").seed()?);
        let (bare, parameters) = (study.without_sweep(), space.draw(seed));
        let attempt = |cell: usize| Ok((cell, plan_cell(&bare, &parameters, cell, tables)?));
        let (cell, plan) = attempt(0).or_else(|error: Error| {
            // A large prime, so that the trials differ in every parameter of a grid.
            let mut others = (1..space.cells.min(TRIALS)).map(|at| at * 1_000_003 % space.cells);
            others.find_map(|cell| attempt(cell).ok()).ok_or(error)
        })?;
        for (name, unused) in space.undeclared(study) {
            let others = parameters.iter().filter(|it| it.name != name);
            if plan_cell(&bare, others, cell, tables).is_ok() {
                return Err(unused);
            }
        }
        let mut section = section.resolved();
        if space.design == Design::Grid {
            section.remove("samples");
        }
        Ok(Sweep { study: bare, section, design: space.design, parameters, seed, plan })
    }

    /// The plan of one of the cells, which shows what kinds of results there will be.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The parameters and dotted keys that vary.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    fn cells(&self) -> usize {
        self.parameters[0].of_cell.len()
    }

    fn plan_of(&self, cell: usize, tables: &[Table]) -> Result<Plan> {
        plan_cell(&self.study, &self.parameters, cell, tables)
    }

    /// A batch shares frames and features, and holds each of its cells' errors by date, so long
    /// clocks get short batches.
    fn batch_size(&self, tables: &[Table]) -> usize {
        let rows = tables[self.plan.clock_file].typical_rows();
        (self.cells() / 16).clamp(1, ((1 << 20) / rows.max(1)).clamp(4, 64))
    }

    /// The cells of some batches.
    pub(crate) fn cells_of(&self, tables: &[Table], batches: Range<usize>) -> Range<usize> {
        let each = self.batch_size(tables);
        batches.start * each..self.cells().min(batches.end * each)
    }

    /// Runs `work` on each batch of cells, or has the same done `elsewhere`.
    fn in_batches<T: Send + DeserializeOwned>(
        &self,
        elsewhere: Option<(&dyn Executor, Work)>,
        tables: &[Table],
        work: impl Fn(Range<usize>, Share<'_>) -> Result<T> + Sync,
        mut take: impl FnMut(T),
        share: Share<'_>,
    ) -> Result<()> {
        let job = |batches| {
            let cells = self.cells_of(tables, batches);
            work(cells.clone(), share.part(cells.len(), self.cells()))
        };
        let size = (self.cells().div_ceil(self.batch_size(tables)), usize::MAX);
        jobs::in_order(elsewhere, size, share, job, |wave| {
            wave.into_iter().for_each(&mut take);
            Ok(())
        })
    }
}

fn plan_cell<'a>(
    study: &Study,
    parameters: impl IntoIterator<Item = &'a Parameter>,
    cell: usize,
    tables: &[Table],
) -> Result<Plan> {
    let mut study = study.clone();
    parameters.into_iter().try_for_each(|it| study.set_swept(&it.name, it.value(cell).clone()))?;
    Plan::new(&study, tables)
}

/// Scores every cell, and then [`run`](crate::run)s the best one into `sink`. With `placebos`, the
/// whole search is tested against that many draws of chance.
///
/// A cell that cannot run is reported, and the rest go on. Fails if none can, if `placebos` is 0 or
/// above 100,000, or if `progress` is stopped.
pub fn sweep(
    sweep: &Sweep,
    tables: &[Table],
    placebos: Option<usize>,
    sink: &mut dyn Sink,
    progress: &Progress,
) -> Result<Summary> {
    sweep_on(None, sweep, tables, placebos, sink, progress)
}

/// [`sweep()`], with the cells shared out on `executor` if one is given.
pub fn sweep_on(
    executor: Option<&dyn Executor>,
    sweep: &Sweep,
    tables: &[Table],
    placebos: Option<usize>,
    sink: &mut dyn Sink,
    progress: &Progress,
) -> Result<Summary> {
    check_draws(placebos)?;
    let reruns = placebos.filter(|_| sweep.plan.luck_method(0) == LuckMethod::Placebos);
    // In halves of a backtest.
    let passes = [sweep.cells(), 2 * sweep.cells() * (1 + reruns.unwrap_or(0)), 4];
    let [surveying, scoring, running] =
        passes.map(|it| progress.whole().part(it, passes.iter().sum()));

    let mut survey = Survey::default();
    let job = |cells, share: Share<'_>| sweep.survey(tables, cells, share);
    let elsewhere = executor.map(|it| (it, Work::Survey));
    sweep.in_batches(elsewhere, tables, job, |part| survey.merge(part), surveying)?;

    let terms = Arc::new(Terms {
        survey,
        draws: placebos.unwrap_or(0),
        in_sample: sink.wants(Output::Coefficients),
    });
    let mut results = Results::default();
    let job = |cells, share: Share<'_>| sweep.contest(tables, &terms, cells, share);
    let elsewhere = executor.map(|it| (it, Work::Contest(terms.clone())));
    sweep.in_batches(elsewhere, tables, job, |part| results.merge(part), scoring)?;

    let (best, swept) = sweep.findings(&terms, results)?;
    let plan = sweep.plan_of(best, tables)?;
    let timeline = &Timeline::new(&plan, tables)?;
    let (mut summary, _) = run_within(None, &plan, (tables, timeline), sink, running)?;
    summary.study.insert("sweep".into(), sweep.section.clone().into());
    conclude(&mut summary, swept, &observe(&plan, timeline));
    Ok(summary)
}
