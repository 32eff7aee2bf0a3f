//! The backtest of one entity: every model and step, then the benchmark.

mod diagnose;
mod driver;
mod in_sample;
mod leads;
mod results;

use driver::Driver;
use rayon::prelude::*;
pub use results::EntityResult;
pub(crate) use results::{InSample, StepResult, TermTally, Track};

use crate::formula::{FeatureValues, Inputs, Step, Values};
use crate::model::{Baseline, Method};
use crate::plan::{Benchmark, Plan, Tail};
use crate::progress::Share;
use crate::schedule::{Rule, Schedule, matured};
use crate::timeline::Frame;
use crate::{Result, random};

/// Below this many rows, handing a model to another thread costs more than it saves.
const PARALLEL_ROWS: usize = 200;

/// What to work out beyond the forecasts.
#[derive(Clone, Copy)]
pub(crate) struct Extras {
    pub(crate) fits: bool,
    pub(crate) in_sample: bool,
    pub(crate) notes: bool,
}

struct Backtest<'a> {
    plan: &'a Plan,
    frame: &'a Frame<'a>,
    values: &'a Values<'a>,
    /// Each model's features at every row.
    features: Vec<Vec<&'a [f64]>>,
    stream: u64,
    extras: Extras,
}

pub(crate) fn backtest(
    plan: &Plan,
    frame: &Frame<'_>,
    extras: Extras,
    share: Share<'_>,
) -> Result<EntityResult> {
    let (rows, stream) = (frame.clock.len(), random::mix_name(plan.seed, frame.entity));
    let values = plan.program.run(&Inputs { columns: &frame.columns, rows, stream });
    diagnose::check_units(plan, &values[plan.target.subject])?;
    // Fresh noise is drawn for each fit's pairs. At origins, any independent draws will do.
    let features = || plan.models.iter().flat_map(|model| &model.features);
    let fresh = features().filter(|feature| feature.values == FeatureValues::FreshNoise).count();
    let draw =
        |at| random::normals(random::mix(random::mix_name(stream, "fresh"), at as u64), rows);
    let at_origins: Vec<Vec<f64>> = (0..fresh).map(draw).collect();
    let features = plan.models.iter().map(|model| {
        let mut fresh = at_origins.iter();
        let columns = model.features.iter().map(|feature| match feature.values {
            FeatureValues::Formula(node) => &values[node],
            FeatureValues::FreshNoise => fresh.next().expect("one for each"),
        });
        columns.collect()
    });
    Backtest { plan, frame, values: &values, features: features.collect(), stream, extras }
        .run(share)
}

impl Backtest<'_> {
    fn run(&self, share: Share<'_>) -> Result<EntityResult> {
        let (plan, frame) = (self.plan, self.frame);
        let mut notes = if self.extras.notes { frame.notes.clone() } else { Vec::new() };
        if let Some(returns) = plan.target.one_row_return {
            leads::check(
                plan,
                frame,
                &self.values[returns],
                self.extras.notes.then_some(&mut notes),
            )?;
        }
        let share = share.part(1, plan.target.steps.len() * plan.models.len());
        let steps = plan.target.steps.iter().map(|step| self.step(step, share));
        let mut steps: Vec<StepResult> = steps.collect::<Result<_>>()?;
        let benchmark = match plan.benchmark {
            Benchmark::BestBaseline => Benchmark::Baseline(self.best_baseline(&steps)),
            given => given,
        };
        let mut name = "";
        for (result, step) in steps.iter_mut().zip(&plan.target.steps) {
            (name, result.benchmark) = match benchmark {
                Benchmark::Model(at) => {
                    (&*plan.models[at].name, result.tracks[at].forecasts.clone())
                }
                Benchmark::Baseline(it) => (it.name(), it.forecasts(&self.values[step.backward])),
                Benchmark::BestBaseline => unreachable!("chosen above"),
            };
            let complete = |&row: &usize| {
                !(result.actual[row] + result.benchmark[row]).is_nan()
                    && result.tracks.iter().all(|track| !track.forecasts[row].is_nan())
            };
            result.scored = (0..frame.clock.len()).filter(complete).collect();
        }
        if steps.iter().all(|step| step.scored.is_empty()) {
            return Err(diagnose::nothing_to_score(plan, frame));
        }
        if self.extras.notes {
            notes.extend(diagnose::notes(plan, frame, &steps[0], &self.features));
        }
        Ok(EntityResult {
            name: frame.entity.into(),
            group: frame.group.map(String::from),
            clock: frame.clock.to_static(),
            benchmark: name.into(),
            steps,
            notes,
        })
    }

    fn step(&self, step: &Step, share: Share<'_>) -> Result<StepResult> {
        let (rows, backward) = (self.frame.clock.len(), &self.values[step.backward]);
        let mut actual = backward.get(step.horizon..).unwrap_or_default().to_vec();
        actual.resize(rows, f64::NAN);
        let first_origin = match self.plan.test {
            None => 0,
            Some(Tail::Last(origins)) => {
                (0..rows).rev().filter(|&row| !actual[row].is_nan()).nth(origins - 1).unwrap_or(0)
            }
            Some(Tail::From(date)) => {
                self.frame.clock.rows_before(date).saturating_sub(step.horizon)
            }
        };
        let track = |model| self.track(model, step, first_origin, share);
        let models = 0..self.plan.models.len();
        let tracks: Vec<Result<Track>> = if rows >= PARALLEL_ROWS && models.len() > 1 {
            models.into_par_iter().with_max_len(1).map(track).collect()
        } else {
            models.map(track).collect()
        };
        // Collected in two steps, so that the error is the first model's on any number of threads.
        let tracks = tracks.into_iter().collect::<Result<_>>()?;
        Ok(StepResult { horizon: step.horizon, actual, tracks, benchmark: vec![], scored: vec![] })
    }

    fn track(
        &self,
        at: usize,
        step: &Step,
        first_origin: usize,
        share: Share<'_>,
    ) -> Result<Track> {
        let (plan, frame, horizon) = (self.plan, self.frame, step.horizon);
        let (model, features) = (&plan.models[at], &self.features[at]);
        let backward = &self.values[step.backward];
        let (purge, span, min_train) = (model.purge, model.span, model.min_train);
        let rule =
            Rule { horizon, purge, span, min_train, refit_every: plan.refit_every, first_origin };
        let schedule = &Schedule::new(rule, features, backward, &frame.empty_rows);
        if !schedule.can_be_tested() {
            let pairs = schedule.pair_rows().len();
            return Err(diagnose::too_few_pairs(model, features, frame, (pairs, horizon)));
        }
        let (clock, stream, keep_fits) = (&frame.clock, self.stream, self.extras.fits);
        let driver = Driver { model, schedule, features, clock, stream, keep_fits, share };
        let walk = || match &model.method {
            Method::Linear(linear) => driver.linear(&**linear),
            Method::Learner(learner) => driver.learner(&**learner),
            Method::Baseline(baseline) => {
                let (walked, origins) = (baseline.forecasts(backward), schedule.origins());
                let forecasts =
                    driver::scatter(origins, origins.iter().map(|&t| walked[t]), clock.len());
                share.done().map(|()| Track { forecasts, ..Track::default() })
            }
        };
        let hindsight =
            || self.extras.in_sample.then(|| in_sample::fit(&driver, backward)).transpose();
        let (track, in_sample) = match clock.len() >= PARALLEL_ROWS && self.extras.in_sample {
            true => rayon::join(walk, hindsight),
            false => (walk(), hindsight()),
        };
        let mut track = track?;
        track.in_sample = in_sample?;
        track.forecasts[..first_origin].fill(f64::NAN);
        if plan.looks_ahead(at) {
            track.forecasts[clock.len() - horizon..].fill(f64::NAN);
        }
        Ok(track)
    }

    /// The baseline with the least squared error on the outcomes known at the first origin.
    fn best_baseline(&self, steps: &[StepResult]) -> Baseline {
        let tracks = steps.iter().flat_map(|step| &step.tracks);
        let first =
            tracks.filter_map(|track| track.forecasts.iter().position(|f| !f.is_nan())).min();
        let origin = first.unwrap_or(0);
        // Naive comes first, and so wins a tie or an empty record.
        let candidates = [Baseline::Naive, Baseline::Mean];
        let mut losses = candidates.map(|_| 0.0);
        for (result, step) in steps.iter().zip(&self.plan.target.steps) {
            let forecasts =
                candidates.map(|it| it.forecasts(&self.values[step.backward][..=origin]));
            for (row, actual) in result.actual[..matured(origin, step.horizon)].iter().enumerate() {
                let errors =
                    forecasts.each_ref().map(|forecasts| (actual - forecasts[row]).powi(2));
                if errors.iter().all(|error| !error.is_nan()) {
                    losses.iter_mut().zip(errors).for_each(|(loss, error)| *loss += error);
                }
            }
        }
        let best = candidates.into_iter().zip(losses).min_by(|a, b| a.1.total_cmp(&b.1));
        best.expect("there are candidates").0
    }
}
