//! The second pass: each cell's scores, on its own forecasts, on the common ones, and by chance.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Sweep;
use super::batch::{Cell, Entry, Visit};
use super::race::{Losses, Race, Record, plus};
use super::survey::{Field, Survey};
use crate::audit::{Mimic, keep_best, resample};
use crate::backtest::{Extras, StepView};
use crate::formula::{Shelf, Values};
use crate::model::{BASELINES, Baseline, Method};
use crate::plan::Benchmark;
use crate::progress::Share;
use crate::score::{ByPeriod, Totals, r2_oos};
use crate::strategy::Ledger;
use crate::summary::{CellScores, InSample, LuckMethod};
use crate::{Dating, EntityResult, Error, Frequency, Plan, Result, Table};

/// What every batch is told.
#[derive(Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(super) survey: Survey,
    pub(super) draws: usize,
    pub(super) in_sample: bool,
}

/// What the cells so far gave. Results merge, in order.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Results {
    pub(super) rows: Vec<Row>,
    pub(super) failures: Vec<(usize, Error)>,
    /// By target and model.
    pub(super) races: BTreeMap<(u64, usize), Race>,
    /// Against each of [`BASELINES`], and then against the benchmark: each draw's best score.
    pub(super) chance: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Row {
    pub(super) scores: CellScores,
    pub(super) target: u64,
    /// On the common origins; none for a model that may not be ranked.
    pub(super) squared_error: Option<f64>,
    /// Its scores, each with its place in [`Results::chance`].
    pub(super) against_chance: Vec<(usize, f64)>,
    pub(super) clock: (Frequency, Dating),
}

impl Results {
    pub(super) fn merge(&mut self, later: Results) {
        self.rows.extend(later.rows);
        self.failures.extend(later.failures);
        later.races.into_iter().for_each(|(key, race)| self.add_race(key, race));
        later.chance.into_iter().enumerate().for_each(|(at, draws)| self.add_chance(at, draws));
    }

    fn add_race(&mut self, key: (u64, usize), race: Race) {
        match self.races.entry(key) {
            Occupied(mut known) => known.get_mut().merge(race),
            Vacant(place) => drop(place.insert(race)),
        }
    }

    fn add_chance(&mut self, rival: usize, draws: Vec<f64>) {
        self.chance.resize(self.chance.len().max(rival + 1), Vec::new());
        keep_best(&mut self.chance[rival], draws.into_iter());
    }
}

/// What is gathered of one cell, entity by entity.
struct Scoring<'a> {
    field: &'a Field,
    totals: Totals,
    models: Vec<ModelScoring>,
    /// For resampling: each model's gain over the benchmark, and over each rival.
    gains: ByPeriod,
    rivals: Option<Vec<Baseline>>,
    clock: (Frequency, Dating),
}

struct ModelScoring {
    common: Losses,
    record: Option<Record>,
    placebos: Vec<Losses>,
    in_sample: Vec<(usize, InSample)>,
}

/// The benchmark stands in where a fit that was expected gave no forecast.
fn losses(step: StepView<'_>, model: usize, origin: usize) -> Losses {
    let forecasts = [step.forecast(model, origin), step.benchmark(origin)];
    let [own, benchmark] = forecasts.map(|it| (step.actual()[origin] - it).powi(2));
    if benchmark.is_nan() {
        [0.0; 2]
    } else {
        [if own.is_nan() { benchmark } else { own }, benchmark]
    }
}

fn mark(plan: &Plan, model: usize) -> Option<&'static str> {
    let applies =
        [plan.looks_ahead(model), plan.target.partly_known, !plan.timing_is_verified(model)];
    applies.into_iter().zip(CellScores::MARKS).find(|(applies, _)| *applies).map(|(_, mark)| mark)
}

fn is_ranked(plan: &Plan, at: usize) -> bool {
    let model = &plan.models[at];
    let is_benchmark = match (plan.scoring.benchmark, &model.method) {
        (Benchmark::Baseline(it), Method::Baseline(own)) => it == *own && model.floor.is_none(),
        (benchmark, _) => benchmark == Benchmark::Model(at),
    };
    !(is_benchmark || plan.looks_ahead(at) || plan.target.partly_known)
}

impl<'a> Scoring<'a> {
    fn new(cell: &Cell, terms: &'a Terms, placebos: usize) -> Self {
        let field = &terms.survey.fields[&cell.target];
        let model = |at: usize| ModelScoring {
            common: [0.0; 2],
            record: (field.cells > 1 && is_ranked(&cell.plan, at))
                .then(|| Record::new(terms.survey.dates[&cell.clock].len())),
            placebos: vec![[0.0; 2]; placebos],
            in_sample: Vec::new(),
        };
        let models = (0..cell.plan.models.len()).map(model).collect();
        let clock = (Frequency::Rows, Dating::Instants);
        Scoring {
            field,
            totals: Totals::new(&cell.plan),
            models,
            gains: ByPeriod::default(),
            rivals: None,
            clock,
        }
    }

    /// `places` has each row's place among the dates of all entities.
    fn add(&mut self, plan: &Plan, (entity, result): (usize, &EntityResult), places: &[usize]) {
        self.totals.add(result);
        self.clock = (result.clock.frequency(), result.clock.dating());
        for (at, model) in self.models.iter_mut().enumerate() {
            for (index, step) in result.steps.iter().enumerate() {
                self.field.origins(entity, index).for_each(|origin| {
                    let losses = losses(step, at, origin);
                    model.common = plus(model.common, losses);
                    if let Some(record) = &mut model.record {
                        record.add((places[origin], places[origin + step.horizon()]), losses);
                    }
                });
                let fit = step.track(at).in_sample.as_ref().filter(|fit| fit.regression.is_some());
                model
                    .in_sample
                    .extend(fit.map(|fit| (fit.horizon, InSample::new(&plan.models[at], fit))));
            }
        }
    }

    fn add_placebo(&mut self, draw: usize, (entity, result): (usize, &EntityResult)) {
        for (at, model) in self.models.iter_mut().enumerate() {
            for (index, step) in result.steps.iter().enumerate() {
                let each = self.field.origins(entity, index).map(|origin| losses(step, at, origin));
                model.placebos[draw] = each.fold(model.placebos[draw], plus);
            }
        }
    }

    /// As in an audit, a model has rivals to beat too, and entities weigh alike.
    fn add_gains(
        &mut self,
        plan: &Plan,
        (entity, result): (usize, &EntityResult),
        values: &Values<'_>,
    ) {
        let (frequency, models) = (result.clock.frequency(), self.models.len());
        let scale = result.pooling_scale(plan);
        let rivals = self.rivals.get_or_insert_with(|| plan.rivals(frequency));
        let width = 1 + rivals.len();
        for (index, step) in result.steps.iter().enumerate().filter(|_| scale.is_finite()) {
            let backward = &values[plan.target.steps[index].backward];
            let rivals: Vec<_> = rivals.iter().map(|it| it.on(backward, frequency)).collect();
            let forecasts: Vec<_> = rivals.iter().map(|it| it.ahead(step.horizon())).collect();
            let origins: Vec<usize> = self.field.origins(entity, index).collect();
            let outcomes = origins.iter().map(|origin| origin + step.horizon());
            self.gains.add(models * width, &result.clock, outcomes, |at, cells| {
                let origin = origins[at];
                for (model, cells) in cells.chunks_exact_mut(width).enumerate() {
                    let [own, benchmark] = losses(step, model, origin);
                    let theirs =
                        forecasts.iter().map(|it| (step.actual()[origin] - it(origin)).powi(2));
                    for (cell, theirs) in
                        cells.iter_mut().zip([benchmark].into_iter().chain(theirs))
                    {
                        *cell += scale * (if theirs.is_nan() { benchmark } else { theirs } - own);
                    }
                }
            });
        }
    }

    fn finish(
        self,
        Cell { number, plan, target, .. }: &Cell,
        draws: (u64, usize),
        into: &mut Results,
    ) {
        let span = plan.periods_spanned(plan.longest_horizon(), self.clock.0);
        let place = |rival: &Baseline| BASELINES.iter().position(|it| it == rival);
        let places = |rivals: &Vec<Baseline>| {
            [BASELINES.len()].into_iter().chain(rivals.iter().filter_map(place)).collect()
        };
        let places: Vec<usize> = self.rivals.as_ref().map_or(Vec::new(), places);
        let own = self.totals.scores().into_iter().zip(self.totals.of_strategies(Ledger::measures));
        for (at, (model, (scores, strategy))) in self.models.into_iter().zip(own).enumerate() {
            let (is_ranked, mut against_chance) =
                (is_ranked(plan, at) && model.common[1] > 0.0, Vec::new());
            if is_ranked && !model.placebos.is_empty() {
                against_chance.push((BASELINES.len(), r2_oos(model.common)));
                into.add_chance(BASELINES.len(), model.placebos.into_iter().map(r2_oos).collect());
            }
            for (column, &rival) in places.iter().enumerate().filter(|_| is_ranked) {
                let Some(test) =
                    resample(&self.gains.means(at * places.len() + column), span, draws)
                else {
                    break;
                };
                against_chance.push((rival, test.score));
                into.add_chance(rival, test.draws);
            }
            if let Some(record) = model.record {
                into.add_race((*target, at), Race::of(*number, record));
            }
            let scores = CellScores {
                cell: *number,
                model: at,
                name: plan.models[at].name.clone(),
                mark: mark(plan, at),
                scores,
                n_common: self.field.forecasts(),
                r2_oos_common: r2_oos(model.common),
                rank: None,
                strategy: strategy.map(Box::new),
                in_sample: model.in_sample,
            };
            let squared_error = is_ranked.then_some(model.common[0]);
            into.rows.push(Row {
                scores,
                target: *target,
                squared_error,
                against_chance,
                clock: self.clock,
            });
        }
    }
}

impl Sweep {
    pub(crate) fn contest(
        &self,
        tables: &[Table],
        terms: &Terms,
        cells: Range<usize>,
        share: Share<'_>,
    ) -> Result<Results> {
        let placebos = if terms.survey.method() == LuckMethod::Placebos { terms.draws } else { 0 };
        let visit = |visit: &Visit<'_>, entries: &mut [Entry<Scoring<'_>>]| {
            let (frame, share, shelf) =
                (visit.frame, visit.share.part(1, 1 + placebos), &mut Shelf::default());
            let (dates, is_panel) =
                (&terms.survey.dates[&entries[0].cell.clock], entries[0].cell.plan.is_panel());
            let place = |row: usize| match dates.len() == frame.clock.len() {
                true => row,
                false => dates.partition_point(|&date| date < frame.clock.date(row).0),
            };
            let places: Vec<usize> = (0..frame.clock.len()).map(place).collect();
            // The survey made the checks, but in a panel they also say which entities to skip.
            let extras = Extras {
                in_sample: terms.in_sample && !is_panel,
                strategy: true,
                checks: is_panel,
                ..Extras::NONE
            };
            for entry in entries.iter_mut() {
                let Some((result, values)) = entry.backtest((frame, shelf), extras, share)? else {
                    continue;
                };
                entry.gathered.add(&entry.cell.plan, (visit.entity, &result), &places);
                if terms.draws > placebos {
                    entry.gathered.add_gains(&entry.cell.plan, (visit.entity, &result), &values);
                }
            }
            if placebos == 0 {
                return Ok(());
            }
            let mimic = Mimic::new(&entries[0].cell.plan, frame, self.seed);
            for draw in 0..placebos {
                let (frame, shelf) = (&mimic.draw(draw), &mut Shelf::default());
                for Entry { cell, gathered, .. } in entries.iter_mut() {
                    match cell.backtest((frame, shelf), Extras::NONE, share) {
                        Ok((result, _)) => gathered.add_placebo(draw, (visit.entity, &result)),
                        // A cell that fails on a placebo is not among those to pick from there.
                        Err(_) => share.check()?,
                    }
                }
            }
            Ok(())
        };
        let runnable = cells.clone().filter(|cell| !terms.survey.failures.contains_key(cell));
        let start = |cell: &Cell| Scoring::new(cell, terms, placebos);
        let (entries, failures) = self.visit((tables, runnable), (share, &cells), start, visit)?;
        let mut results = Results { failures, ..Results::default() };
        for Entry { cell, gathered, .. } in entries {
            share.check()?;
            gathered.finish(&cell, (self.seed, terms.draws), &mut results);
        }
        Ok(results)
    }
}
