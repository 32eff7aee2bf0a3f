//! Each model's tracks, whatever its kind.

use std::sync::Arc;

use rayon::prelude::*;

use super::driver::Driver;
use super::recurse::Recurser;
use super::results::{InSample, StepView, Steps, Track};
use super::{Backtest, Extras, diagnose};
use crate::Result;
use crate::model::{Average, Baseline, By, Forecaster, Linear, Method};
use crate::plan::{Model, Sample};
use crate::progress::Share;
use crate::schedule::{Origins, PastErrors, Rule, Schedule};
use crate::slots::Slots;

/// Below this many rows, handing a model to another thread costs more than it saves.
const PARALLEL_ROWS: usize = 200;

impl Backtest<'_> {
    /// The tracks of the models that `wanted` accepts; the others' are empty.
    pub(super) fn walk_all(&self, wanted: fn(&Model) -> bool, share: Share<'_>) -> Result<Steps> {
        let (models, mut steps) = (&self.plan.models, self.steps());
        let mut tracks = Vec::with_capacity(models.len() * steps.len());
        for _ in models {
            tracks.extend(steps.iter().map(|step| Track::new(step.slots())));
        }
        let each = share.part(1, models.len());
        let walk = |(at, tracks): (usize, &mut [Track])| match wanted(&models[at]) {
            true => self.walk(at, &steps, tracks, each),
            false => Ok(()),
        };
        if self.is_long() && models.len() > 1 {
            let by_model = tracks.par_chunks_mut(steps.len()).enumerate().with_max_len(1);
            // Gathered first, so that the error is the first model's on any number of threads.
            by_model.map(walk).collect::<Vec<_>>().into_iter().collect::<Result<()>>()?;
        } else {
            tracks.chunks_mut(steps.len()).enumerate().try_for_each(walk)?;
        }
        steps.tracks = tracks;
        let mut history = None;
        for (at, model) in models.iter().enumerate().filter(|(_, model)| wanted(model)) {
            let Method::Average(average) = &model.method else { continue };
            // Weights are learnt from the start, so that `test` and `holdout` change no forecast.
            let looks_back = average.by == By::PastError && !matches!(self.sample, Sample::All);
            if looks_back && history.is_none() {
                let whole = Backtest { sample: Sample::All, extras: Extras::NONE, ..*self };
                history = Some(whole.walk_all(|model| model.is_watched, share.part(0, 1))?);
            }
            for (step, place) in (at * steps.len()..).take(steps.len()).enumerate() {
                let source = history.as_ref().filter(|_| looks_back).unwrap_or(&steps);
                steps.tracks[place] = self.average(at, average, source.get(step), steps.get(step));
            }
        }
        Ok(steps)
    }

    fn is_long(&self) -> bool {
        self.frame.clock.len() >= PARALLEL_ROWS
    }

    /// Fills in a model's track for each step. An average has to wait for its members.
    fn walk(&self, at: usize, steps: &Steps, tracks: &mut [Track], share: Share<'_>) -> Result<()> {
        let model = &self.plan.models[at];
        match &model.method {
            Method::Average(_) => {}
            Method::Baseline(baseline) => self.each_step(*baseline, |step, forecaster| {
                self.baseline(at, forecaster, steps.get(step), &mut tracks[step])
            })?,
            Method::Column(dated_by) => {
                let (step, track) = (steps.get(0), &mut tracks[0]);
                let forecasts = dated_by.forecasts(self.features[at][0], step.horizon());
                track.forecasts = step.slots().map(|row| forecasts[row]);
                track.in_sample = self.extras.in_sample.then(|| self.unfitted(at, forecasts, step));
                self.finish(at, track, step);
            }
            _ if model.recursion.is_some() => return self.fitted(at, (steps, 0), tracks, share),
            _ => {
                let each = share.part(1, steps.len());
                let mut tracks = tracks.chunks_mut(1).enumerate();
                return tracks.try_for_each(|(step, it)| self.fitted(at, (steps, step), it, each));
            }
        }
        share.done()
    }

    /// Visits each step's place, with `baseline` ready for it. Steps of one formula share the work.
    pub(super) fn each_step(
        &self,
        baseline: Baseline,
        mut visit: impl FnMut(usize, &Forecaster<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut places = 0..self.plan.target.steps.len();
        for sharing in self.plan.target.formulas() {
            let forecaster =
                baseline.on(&self.values[sharing[0].backward], self.frame.clock.frequency());
            places.by_ref().take(sharing.len()).try_for_each(|at| visit(at, &forecaster))?;
        }
        Ok(())
    }

    fn backward(&self, step: StepView<'_>) -> &[f64] {
        &self.values[self.plan.target.steps[step.index()].backward]
    }

    /// A model that fits nothing has its own forecasts, at every row, as its in-sample values.
    fn unfitted(&self, at: usize, forecasts: Vec<f64>, step: StepView<'_>) -> Box<InSample> {
        let visible = &self.backward(step)[..self.origins(step).visible(forecasts.len())];
        Box::new(InSample::new(&self.plan.models[at], forecasts, (visible, step.horizon()), None))
    }

    fn rule(&self, model: &Model, step: StepView<'_>) -> Rule {
        Rule {
            horizon: if model.trains_one_step { 1 } else { step.horizon() },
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
        forecaster: &Forecaster<'_>,
        step: StepView<'_>,
        track: &mut Track,
    ) -> Result<()> {
        let (plan, frame, horizon, slots) = (self.plan, self.frame, step.horizon(), step.slots());
        let (model, backward) = (&plan.models[at], self.backward(step));
        let (rule, frequency) = (self.rule(model, step), frame.clock.frequency());
        let pair_rows = (0..backward.len().saturating_sub(rule.horizon))
            .filter(|row| !backward[row + rule.horizon].is_nan());
        let trained_from = rule.trained_from(pair_rows.clone());
        if !rule.can_be_tested(trained_from, pair_rows.clone().next_back()) {
            return Err(diagnose::too_few_pairs(model, &[], frame, &rule, pair_rows));
        }
        let at_every_row = || (0..backward.len()).map(forecaster.ahead(horizon)).collect();
        track.in_sample = self.extras.in_sample.then(|| self.unfitted(at, at_every_row(), step));
        track.forecasts = slots.map(forecaster.ahead(horizon));
        track.forecasts[..slots.before(trained_from)].fill(f64::NAN);
        self.finish(at, track, step);
        for origin in slots.rows().take(track.bounds.len()) {
            track.bound(origin, || {
                let spread = forecaster.baseline.spread(
                    &backward[..=origin],
                    (horizon, plan.target.kind),
                    frequency,
                );
                plan.scoring.coverage.half_width(spread)
            });
        }
        Ok(())
    }

    /// Fills in the tracks of the steps, from `first` on, that one schedule of fits serves.
    fn fitted(
        &self,
        at: usize,
        (steps, first): (&Steps, usize),
        tracks: &mut [Track],
        share: Share<'_>,
    ) -> Result<()> {
        let (plan, frame) = (self.plan, self.frame);
        let (model, features) = (&plan.models[at], &self.features[at][..]);
        let (first, last) = (steps.get(first), steps.get(first + tracks.len() - 1));
        // The longest horizon's origins start earliest.
        let (rule, backward) = (self.rule(model, last), self.backward(first));
        let schedule = &Schedule::new(rule, features, backward, &frame.empty_rows);
        if !schedule.can_be_tested() {
            let pair_rows = schedule.pair_rows().iter().copied();
            return Err(diagnose::too_few_pairs(model, features, frame, &rule, pair_rows));
        }
        let recurser = Recurser::new(model, backward, first.horizon()..=last.horizon());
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
            for (step, track) in (first.index()..).zip(tracks) {
                self.finish(at, track, steps.get(step));
            }
        };
        tracks.iter_mut().for_each(Track::blank);
        if self.extras.rehearsal {
            tracks.iter_mut().for_each(|track| track.write(schedule.origins(), |_| 0.0));
            finish(tracks);
            return share.done();
        }
        let chosen = match &model.method {
            Method::Choice(candidates) => self.choose(&driver, rule, candidates, backward)?,
            _ => Vec::new(),
        };
        let mut walk = || match &model.method {
            Method::Learner(learner) => driver.learner(&**learner, tracks).map(|()| finish(tracks)),
            Method::Linear(linear) => self.linear(&[(driver, &**linear)], tracks, finish),
            Method::Choice(candidates) => {
                let only = |candidate| schedule.only(|origin| chosen[origin] == candidate);
                let schedules: Vec<Schedule<'_>> = (0..candidates.len()).map(only).collect();
                let parts = schedules.iter().zip(candidates).map(|(own, candidate)| {
                    let share = share.part(own.fits(), 2 * schedule.fits());
                    (Driver { schedule: own, share, ..driver }, &**candidate)
                });
                self.linear(&parts.collect::<Vec<_>>(), tracks, finish)
            }
            _ => unreachable!("the model is a fitted one"),
        };
        if !self.extras.in_sample {
            return walk();
        }
        let hindsight = || match &model.method {
            Method::Learner(learner) => driver.learner_in_sample(&**learner, backward),
            Method::Linear(linear) => Ok(driver.linear_in_sample(&**linear, backward)),
            Method::Choice(candidates) => {
                let latest = chosen[rule.origins.visible(chosen.len()) - 1];
                Ok(driver.linear_in_sample(&*candidates[latest], backward))
            }
            _ => unreachable!("the model is a fitted one"),
        };
        let (walked, in_sample) =
            if self.is_long() { rayon::join(walk, hindsight) } else { (walk(), hindsight()) };
        tracks[0].in_sample = Some(Box::new(walked.and(in_sample)?));
        Ok(())
    }

    /// Fills in `tracks` from linear models that share out one schedule's fits.
    fn linear(
        &self,
        parts: &[(Driver<'_>, &dyn Linear)],
        tracks: &mut [Track],
        finish: impl Fn(&mut [Track]),
    ) -> Result<()> {
        let end = self.frame.clock.len() - usize::from(!self.extras.live);
        let coverage = &self.plan.scoring.coverage;
        if let [(driver, linear)] = parts
            && self.extras.intervals
            && driver.is_brief()
        {
            return driver.linear_with_bounds(*linear, finish, end, tracks, coverage);
        }
        parts.iter().try_for_each(|(driver, linear)| driver.linear(*linear, tracks))?;
        finish(tracks);
        for (driver, linear) in parts.iter().filter(|_| self.extras.intervals) {
            driver.bound_by_theory(*linear, end, tracks, coverage)?;
        }
        Ok(())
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
            let mut track = Track::new(Slots::all(backward.len()));
            track.blank();
            trial.linear(&**candidate, std::slice::from_mut(&mut track))?;
            driver.model.apply_floor(&mut track.forecasts);
            Ok(track.forecasts)
        };
        let forecasts: Vec<_> = candidates.iter().map(forecast).collect::<Result<_>>()?;
        let rivals: Vec<&[f64]> = forecasts.iter().map(|it| &it[..]).collect();
        let mut past = PastErrors::new(&rivals, &backward[rule.horizon..], rule.horizon);
        Ok((0..backward.len()).map(|origin| past.best_at(origin)).collect())
    }

    /// Combines the members' forecasts in `source`, and their fits and intervals in `step`.
    fn average(
        &self,
        at: usize,
        average: &Average,
        source: StepView<'_>,
        step: StepView<'_>,
    ) -> Track {
        let horizon = step.horizon();
        let combine = |series: Vec<&[f64]>| average.forecasts(&series, step.actual(), horizon);
        let members = || average.members.iter().map(|&member| step.track(member));
        let forecasts = average.members.iter().map(|&it| &source.track(it).forecasts[..]);
        let (combined, mut track) = (combine(forecasts.collect()), Track::new(step.slots()));
        track.forecasts = step.slots().map(|row| combined[source.slots().of(row)]);
        let fitted: Option<_> = average.members.iter().map(|&it| step.fitted(it)).collect();
        track.in_sample = fitted.map(|fitted| self.unfitted(at, combine(fitted), step));
        self.finish(at, &mut track, step);
        for origin in step.slots().rows().take(track.bounds.len()) {
            track.bound(origin, || {
                let widths = members().map(|it| it.bounds_at(origin)).map(|[low, high]| high - low);
                widths.sum::<f64>() / (2 * average.members.len()) as f64
            });
        }
        track
    }

    /// Blanks the forecasts that may not stand, and gives the rest intervals where errors allow.
    fn finish(&self, at: usize, track: &mut Track, step: StepView<'_>) {
        let (slots, forecasts) = (track.slots, &mut track.forecasts[..]);
        self.plan.models[at].apply_floor(forecasts);
        let empty = self.frame.empty_rows.iter().filter_map(|&row| slots.find(row));
        empty.for_each(|slot| forecasts[slot] = f64::NAN);
        if self.plan.looks_ahead(at) {
            let unfinished = self.frame.clock.len().saturating_sub(step.horizon());
            forecasts[slots.before(unfinished)..].fill(f64::NAN);
        }
        if self.extras.intervals {
            track.bounds = slots.map(|_| [f64::NAN; 2]);
            if let Origins::From(_) = self.origins(step) {
                track.bound_by_errors(step.actual(), step.horizon(), &self.plan.scoring.coverage);
            }
        }
    }
}
