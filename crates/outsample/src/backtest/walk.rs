//! Each model's tracks, whatever its kind.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::driver::{Driver, scatter};
use super::recurse::Recurser;
use super::results::{InSample, StepResult, Track};
use super::{Backtest, Extras, diagnose};
use crate::Result;
use crate::model::{Average, Baseline, By, Linear, Method};
use crate::plan::{Model, Sample};
use crate::progress::Share;
use crate::schedule::{Origins, PastErrors, Rule, Schedule, ahead};

/// Below this many rows, handing a model to another thread costs more than it saves.
const PARALLEL_ROWS: usize = 200;

impl Backtest<'_> {
    /// The tracks of the models that `wanted` accepts; the others' are empty.
    pub(super) fn walk_all(
        &self,
        wanted: fn(&Model) -> bool,
        share: Share<'_>,
    ) -> Result<Vec<StepResult>> {
        let models = &self.plan.models;
        let step = |step: &crate::formula::Step| StepResult {
            horizon: step.horizon,
            actual: ahead(&self.values[step.backward], step.horizon),
            tracks: Vec::with_capacity(models.len()),
            benchmark: Vec::new(),
            scored: Vec::new(),
        };
        let mut steps: Vec<StepResult> = self.plan.target.steps.iter().map(step).collect();
        let each = share.part(1, models.len());
        let walk = |at: usize| match wanted(&models[at]) {
            true => self.walk(at, &steps, each),
            false => Ok(Vec::new()),
        };
        let walked: Vec<Result<Vec<Track>>> = match self.is_long() && models.len() > 1 {
            true => (0..models.len()).into_par_iter().with_max_len(1).map(walk).collect(),
            false => (0..models.len()).map(walk).collect(),
        };
        // Unpacked afterwards, so that the error is the first model's on any number of threads.
        for tracks in walked {
            let mut tracks = tracks?.into_iter();
            steps.iter_mut().for_each(|step| step.tracks.push(tracks.next().unwrap_or_default()));
        }
        let mut history = None;
        for (at, model) in models.iter().enumerate().filter(|(_, model)| wanted(model)) {
            let Method::Average(average) = &model.method else { continue };
            // Weights are learnt from the start, so that `test` and `holdout` change no forecast.
            let looks_back = average.by == By::PastError && !matches!(self.sample, Sample::All);
            if looks_back && history.is_none() {
                let whole = Backtest { sample: Sample::All, extras: Extras::NONE, ..*self };
                history = Some(whole.walk_all(|model| model.is_watched, share.part(0, 1))?);
            }
            for step in 0..steps.len() {
                let source = history.as_ref().filter(|_| looks_back).unwrap_or(&steps);
                let track = self.average(at, average, &source[step], &steps[step]);
                steps[step].tracks[at] = track;
            }
        }
        Ok(steps)
    }

    fn is_long(&self) -> bool {
        self.frame.clock.len() >= PARALLEL_ROWS
    }

    /// A track for each step. An average has to wait for its members, and gets none yet.
    fn walk(&self, at: usize, steps: &[StepResult], share: Share<'_>) -> Result<Vec<Track>> {
        let model = &self.plan.models[at];
        let mut tracks = Vec::new();
        match &model.method {
            Method::Average(_) => {}
            Method::Baseline(baseline) => {
                for step in 0..steps.len() {
                    tracks.push(self.baseline(at, *baseline, step, steps)?);
                }
            }
            Method::Column(dated_by) => {
                let forecasts = dated_by.forecasts(self.features[at][0], steps[0].horizon);
                let backward = self.visible_backward(0, &steps[0]);
                tracks.push(self.unfitted(at, forecasts, backward, &steps[0]));
                self.finish(at, &mut tracks[0], &steps[0]);
            }
            _ if model.recursion.is_some() => return self.fitted(at, 0..steps.len(), steps, share),
            _ => {
                for step in 0..steps.len() {
                    tracks.extend(self.fitted(
                        at,
                        step..step + 1,
                        steps,
                        share.part(1, steps.len()),
                    )?);
                }
                return Ok(tracks);
            }
        }
        share.done().map(|()| tracks)
    }

    /// The values of a step's backward formula that are not held out.
    fn visible_backward(&self, at: usize, step: &StepResult) -> &[f64] {
        let backward = &self.values[self.plan.target.steps[at].backward];
        &backward[..self.origins(step).visible(backward.len())]
    }

    /// A model that fits nothing has its own forecasts as its in-sample values.
    fn unfitted(
        &self,
        at: usize,
        forecasts: Vec<f64>,
        backward: &[f64],
        step: &StepResult,
    ) -> Track {
        let model = &self.plan.models[at];
        let in_sample =
            || Box::new(InSample::new(model, forecasts.clone(), (backward, step.horizon), None));
        Track { in_sample: self.extras.in_sample.then(in_sample), ..Track::of(forecasts) }
    }

    fn rule(&self, model: &Model, step: &StepResult) -> Rule {
        Rule {
            horizon: if model.trains_one_step { 1 } else { step.horizon },
            purge: model.purge,
            span: model.span,
            min_train: model.min_train,
            refit_every: self.plan.refit_every,
            origins: self.origins(step),
            live: self.extras.live,
        }
    }

    fn baseline(
        &self,
        at: usize,
        baseline: Baseline,
        index: usize,
        steps: &[StepResult],
    ) -> Result<Track> {
        let (plan, frame, step) = (self.plan, self.frame, &steps[index]);
        let (model, backward) = (&plan.models[at], &self.values[plan.target.steps[index].backward]);
        let (rule, frequency) = (self.rule(model, step), frame.clock.frequency());
        let pair_rows = (0..backward.len().saturating_sub(rule.horizon))
            .filter(|row| !backward[row + rule.horizon].is_nan());
        let trained_from = rule.trained_from(pair_rows.clone());
        if !rule.can_be_tested(trained_from, pair_rows.clone().next_back()) {
            return Err(diagnose::too_few_pairs(model, &[], frame, &rule, pair_rows));
        }
        let forecasts = baseline.forecasts(backward, step.horizon, frequency);
        let mut track = self.unfitted(at, forecasts, self.visible_backward(index, step), step);
        track.forecasts[..trained_from].fill(f64::NAN);
        self.finish(at, &mut track, step);
        for origin in trained_from.max(rule.origins.first())..backward.len() {
            if track.lacks_bounds(origin) {
                let spread = baseline.spread(
                    &backward[..=origin],
                    (step.horizon, plan.target.kind),
                    frequency,
                );
                track.bound_by_theory(origin, spread, &plan.scoring.coverage);
            }
        }
        Ok(track)
    }

    /// The tracks of the steps that one schedule of fits serves.
    fn fitted(
        &self,
        at: usize,
        served: Range<usize>,
        steps: &[StepResult],
        share: Share<'_>,
    ) -> Result<Vec<Track>> {
        let (plan, frame) = (self.plan, self.frame);
        let (model, features) = (&plan.models[at], &self.features[at][..]);
        let backward = &self.values[plan.target.steps[served.start].backward];
        let (first, last) = (&steps[served.start], &steps[served.end - 1]);
        // The longest horizon's origins start earliest.
        let rule = self.rule(model, last);
        let schedule = &Schedule::new(rule, features, backward, &frame.empty_rows);
        if !schedule.can_be_tested() {
            let pair_rows = schedule.pair_rows().iter().copied();
            return Err(diagnose::too_few_pairs(model, features, frame, &rule, pair_rows));
        }
        let recurser = Recurser::new(model, backward, first.horizon..=last.horizon);
        let (clock, stream, keep_fits) = (&frame.clock, self.stream, self.extras.fits);
        let driver = Driver {
            model,
            schedule,
            features,
            recurser: recurser.as_ref(),
            clock,
            stream,
            keep_fits,
            share,
        };
        let finish = |tracks: &mut [Track]| {
            tracks
                .iter_mut()
                .zip(&steps[served.clone()])
                .for_each(|(track, step)| self.finish(at, track, step));
        };
        if self.extras.rehearsal {
            let zeros = |_| scatter(schedule.origins(), std::iter::repeat(0.0), backward.len());
            let mut tracks: Vec<Track> = served.clone().map(zeros).map(Track::of).collect();
            finish(&mut tracks);
            return share.done().map(|()| tracks);
        }
        let chosen = match &model.method {
            Method::Choice(candidates) => self.choose(&driver, rule, candidates, backward)?,
            _ => Vec::new(),
        };
        let walk = || match &model.method {
            Method::Learner(learner) => driver.learner(&**learner).map(|mut tracks| {
                finish(&mut tracks);
                tracks
            }),
            Method::Linear(linear) => self.linear(&[(driver, &**linear)], finish),
            Method::Choice(candidates) => {
                let only = |candidate| schedule.only(|origin| chosen[origin] == candidate);
                let schedules: Vec<Schedule<'_>> = (0..candidates.len()).map(only).collect();
                let parts = schedules.iter().zip(candidates).map(|(own, candidate)| {
                    let share = share.part(own.fits(), 2 * schedule.fits());
                    (Driver { schedule: own, share, ..driver }, &**candidate)
                });
                self.linear(&parts.collect::<Vec<_>>(), finish)
            }
            _ => unreachable!("the model is a fitted one"),
        };
        let hindsight = || match &model.method {
            _ if !self.extras.in_sample => Ok(None),
            Method::Learner(learner) => driver.learner_in_sample(&**learner, backward).map(Some),
            Method::Linear(linear) => Ok(Some(driver.linear_in_sample(&**linear, backward))),
            Method::Choice(candidates) => {
                let latest = chosen[rule.origins.visible(chosen.len()) - 1];
                Ok(Some(driver.linear_in_sample(&*candidates[latest], backward)))
            }
            _ => unreachable!("the model is a fitted one"),
        };
        let (tracks, in_sample) = match self.is_long() && self.extras.in_sample {
            true => rayon::join(walk, hindsight),
            false => (walk(), hindsight()),
        };
        let mut tracks = tracks?;
        tracks[0].in_sample = in_sample?.map(Box::new);
        Ok(tracks)
    }

    /// Joins the tracks of linear models that share out one schedule's fits.
    fn linear(
        &self,
        parts: &[(Driver<'_>, &dyn Linear)],
        finish: impl Fn(&mut [Track]),
    ) -> Result<Vec<Track>> {
        let end = self.frame.clock.len() - usize::from(!self.extras.live);
        if let [(driver, linear)] = parts
            && self.extras.intervals
            && driver.is_brief()
        {
            return driver.linear_with_bounds(*linear, finish, end, &self.plan.scoring.coverage);
        }
        let mut tracks = parts[0].0.linear(parts[0].1)?;
        for (driver, linear) in &parts[1..] {
            tracks
                .iter_mut()
                .zip(driver.linear(*linear)?)
                .for_each(|(track, more)| track.absorb(more));
        }
        finish(&mut tracks);
        for (driver, linear) in parts.iter().filter(|_| self.extras.intervals) {
            driver.bound_by_theory(*linear, end, &mut tracks, &self.plan.scoring.coverage)?;
        }
        Ok(tracks)
    }

    /// At each row, the candidate that has erred least since the first possible origin.
    fn choose(
        &self,
        driver: &Driver<'_>,
        rule: Rule,
        candidates: &[Arc<dyn Linear>],
        backward: &[f64],
    ) -> Result<Vec<usize>> {
        let rule = Rule { origins: Origins::From(0), ..rule };
        let schedule = &Schedule::new(rule, driver.features, backward, &self.frame.empty_rows);
        let share = driver.share.part(1, 2 * candidates.len());
        let trial = Driver { schedule, recurser: None, keep_fits: false, share, ..*driver };
        let forecast = |candidate: &Arc<dyn Linear>| {
            let mut forecasts = trial.linear(&**candidate)?.swap_remove(0).forecasts;
            driver.model.apply_floor(&mut forecasts);
            Ok(forecasts)
        };
        let forecasts: Vec<Vec<f64>> = candidates.iter().map(forecast).collect::<Result<_>>()?;
        let rivals: Vec<&[f64]> = forecasts.iter().map(Vec::as_slice).collect();
        let actual = ahead(backward, rule.horizon);
        let mut past = PastErrors::new(&rivals, &actual, rule.horizon);
        Ok((0..backward.len()).map(|origin| past.best_at(origin)).collect())
    }

    /// Combines the members' forecasts in `source`, and their fits and intervals in `step`.
    fn average(
        &self,
        at: usize,
        average: &Average,
        source: &StepResult,
        step: &StepResult,
    ) -> Track {
        let combine = |series: Vec<&[f64]>| average.forecasts(&series, &step.actual, step.horizon);
        let members = || average.members.iter().map(|&member| &step.tracks[member]);
        let forecasts = average.members.iter().map(|&it| &source.tracks[it].forecasts[..]);
        let mut track = Track::of(combine(forecasts.collect()));
        let fits =
            members().map(|it| it.in_sample.as_ref().filter(|fit| fit.horizon == step.horizon));
        if let Some(fitted) = fits.map(|fit| Some(&fit?.fitted[..])).collect() {
            let index = step.horizon - self.plan.target.steps[0].horizon;
            let backward = (self.visible_backward(index, step), step.horizon);
            let fit = InSample::new(&self.plan.models[at], combine(fitted), backward, None);
            track.in_sample = Some(Box::new(fit));
        }
        self.finish(at, &mut track, step);
        for origin in 0..track.bounds.len() {
            if track.lacks_bounds(origin) {
                let widths = members().map(|it| it.bounds_at(origin)).map(|[low, high]| high - low);
                let half = widths.sum::<f64>() / (2 * average.members.len()) as f64;
                track.bounds[origin] = [-half, half].map(|side| track.forecasts[origin] + side);
            }
        }
        track
    }

    /// Keeps the forecasts that the study asks for, and gives them intervals where errors allow.
    fn finish(&self, at: usize, track: &mut Track, step: &StepResult) {
        let (origins, rows) = (self.origins(step), track.forecasts.len());
        self.plan.models[at].apply_floor(&mut track.forecasts);
        origins.mask(&mut track.forecasts);
        self.frame.empty_rows.iter().for_each(|&row| track.forecasts[row] = f64::NAN);
        if self.plan.looks_ahead(at) {
            track.forecasts[rows.saturating_sub(step.horizon)..].fill(f64::NAN);
        }
        if self.extras.intervals {
            track.bounds = vec![[f64::NAN; 2]; rows];
            if let Origins::From(_) = origins {
                track.bound_by_errors(&step.actual, step.horizon, &self.plan.scoring.coverage);
            }
        }
    }
}
