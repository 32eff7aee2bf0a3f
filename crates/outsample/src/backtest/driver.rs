//! Walks one model through its schedule, spreading the fits over threads.

use std::borrow::Cow;
use std::ops::Range;

use outsample_kernels::least_squares::{Detail, Fits, TermState};
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::recurse::Recurser;
use super::results::{FitRows, FitTable, TermTally, Track};
use super::scratch::{with_paths, with_scratch};
use crate::formula::FeatureValues;
use crate::model::{Learner, Linear, Solver};
use crate::plan::Model;
use crate::progress::Share;
use crate::schedule::{Schedule, pick};
use crate::timeline::Clock;
use crate::{Result, Window, random};

/// Linear fits are solved in batches: long enough to fill the SIMD lanes and repay a task, short
/// enough to stay in cache. No result depends on the length.
const BATCH: Range<usize> = 256..4096;

/// So few fits leave too few errors for intervals of their own.
const BRIEF: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Driver<'a> {
    pub(super) model: &'a Model,
    pub(super) schedule: &'a Schedule<'a>,
    /// The features at every row of the clock.
    pub(super) features: &'a [&'a [f64]],
    /// With one, each origin gets a forecast for several steps.
    pub(super) recurser: Option<&'a Recurser<'a>>,
    pub(super) clock: &'a Clock<'a>,
    /// The entity's seed.
    pub(super) stream: u64,
    pub(super) keep_fits: bool,
    pub(super) share: Share<'a>,
}

/// What a batch of fits gives beside its forecasts.
#[derive(Default)]
struct Batch {
    tallies: Vec<TermTally>,
    solved: Option<Box<Fits>>,
    exploded: Vec<usize>,
}

impl Driver<'_> {
    /// Adds its forecasts and fits to `tracks`: one for each step that the schedule serves.
    pub(super) fn linear(&self, linear: &dyn Linear, tracks: &mut [Track]) -> Result<()> {
        let detail = if self.keep_fits { Detail::Full } else { Detail::Estimates };
        let fits = self.schedule.fits();
        self.with_solver(linear, fits, |length, solve| {
            self.solve_batches(length, detail, solve, tracks)
        })
    }

    /// Lends out a solver for the first so many fits, with the length of the batches to give it.
    pub(super) fn with_solver<T>(
        &self,
        linear: &dyn Linear,
        fits: usize,
        mut drive: impl FnMut(usize, &Solver<'_>) -> T,
    ) -> T {
        if self.fresh_features().next().is_some() {
            // No two fits share their rows, so there is nothing to slide.
            return drive(1, &|fits, detail, workspace, out| {
                self.with_window(fits.start, |window| {
                    linear.slide(&window.alone(), &mut |solve| solve(0..1, detail, workspace, out));
                });
            });
        }
        let length = match fits {
            few if few <= BATCH.start => BATCH.start,
            _ => fits.div_ceil(4 * rayon::current_num_threads()).min(BATCH.end),
        };
        let (length, mut result) = (length.next_multiple_of(BATCH.start), None);
        linear
            .slide(&self.schedule.windows(fits), &mut |solve| result = Some(drive(length, solve)));
        result.expect("a linear model lends its solver")
    }

    fn solve_batches(
        &self,
        length: usize,
        detail: Detail,
        solve: &Solver<'_>,
        tracks: &mut [Track],
    ) -> Result<()> {
        self.in_batches(length, tracks, |fits, forecasts| {
            with_scratch(|workspace, solved| {
                solve(fits.clone(), detail, workspace, solved);
                let batch = self.apply(solved, fits, forecasts)?;
                Ok(Batch {
                    solved: self.keep_fits.then(|| Box::new(std::mem::take(solved))),
                    ..batch
                })
            })
        })
    }

    /// Whether the fits are so few that their forecasts and textbook intervals should share a pass.
    pub(super) fn is_brief(&self) -> bool {
        (1..=BRIEF).contains(&self.schedule.fits())
            && !self.keep_fits
            && self.fresh_features().next().is_none()
    }

    /// As `linear`, from the solutions of all the fits.
    pub(super) fn apply_all(&self, solved: &Fits, tracks: &mut [Track]) -> Result<()> {
        self.in_batches(solved.len(), tracks, |fits, forecasts| self.apply(solved, fits, forecasts))
    }

    fn apply(&self, solved: &Fits, fits: Range<usize>, forecasts: &mut [f64]) -> Result<Batch> {
        let terms = self.model.terms().count();
        let tested = self.schedule.tested_fits().min(fits.end).saturating_sub(fits.start);
        let (origins, each) = (self.schedule.origins_of(fits), self.schedule.origins_per_fit());
        let exploded = match self.recurser {
            Some(recurser) => recurse(recurser, origins, forecasts, |at, x| {
                let fit = if each == 1 { at } else { at / each };
                Ok(linear_forecast(terms, |term| solved.estimates(term)[fit], x))
            })?,
            None => {
                self.forecast(solved, origins, forecasts);
                Vec::new()
            }
        };
        let tallies = (0..terms).map(|term| tally(solved, term, tested)).collect();
        Ok(Batch { tallies, solved: None, exploded })
    }

    fn forecast(&self, solved: &Fits, origins: &[usize], forecasts: &mut [f64]) {
        let each = self.schedule.origins_per_fit();
        let intercept = self.model.has_intercept().then_some(None);
        for (term, feature) in
            intercept.into_iter().chain(self.features.iter().map(Some)).enumerate()
        {
            let estimates = solved.estimates(term);
            let estimates: Cow<'_, [f64]> = match each {
                1 => estimates.into(),
                _ => (0..origins.len()).map(|at| estimates[at / each]).collect(),
            };
            match feature {
                None => forecasts.copy_from_slice(&estimates),
                Some(feature) => {
                    let values = pick(feature, origins);
                    for ((forecast, estimate), x) in
                        forecasts.iter_mut().zip(&*estimates).zip(&*values)
                    {
                        *forecast += if estimate.is_nan() { 0.0 } else { estimate * x };
                    }
                }
            }
        }
    }

    pub(super) fn learner(&self, learner: &dyn Learner, tracks: &mut [Track]) -> Result<()> {
        self.in_batches(1, tracks, |fits, forecasts| {
            let seed = random::mix_name(self.fit_stream(fits.start), &self.model.name);
            let origins = self.schedule.origins_of(fits.clone());
            self.with_window(fits.start, |window| {
                let mut fitted = learner.fit(&window, seed)?;
                let Some(recurser) = self.recurser else {
                    let features: Vec<_> =
                        self.features.iter().map(|it| pick(it, origins)).collect();
                    let features: Vec<&[f64]> = features.iter().map(|feature| &**feature).collect();
                    return fitted.forecast(&features, forecasts).map(|()| Batch::default());
                };
                let exploded = recurse(recurser, origins, forecasts, |_, x| {
                    let mut forecast = [f64::NAN];
                    fitted.forecast(&x.chunks(1).collect::<Vec<_>>(), &mut forecast)?;
                    Ok(forecast[0])
                })?;
                Ok(Batch { exploded, ..Batch::default() })
            })
        })
    }

    /// Runs `work` on each batch of fits and its forecasts: zeros at first, by origin and then step.
    fn in_batches(
        &self,
        length: usize,
        tracks: &mut [Track],
        work: impl Fn(Range<usize>, &mut [f64]) -> Result<Batch> + Sync,
    ) -> Result<()> {
        let (count, origins, steps) = (self.schedule.fits(), self.schedule.origins(), tracks.len());
        let mut forecasts: SmallVec<[f64; 16]> = smallvec![0.0; origins.len() * steps];
        let forecasts = &mut forecasts[..];
        let batch = |(at, forecasts): (usize, &mut [f64])| {
            let fits = at * length..count.min((at + 1) * length);
            let result = work(fits.clone(), forecasts)?;
            self.share.part(fits.len(), count).done()?;
            Ok(result)
        };
        if count > length {
            let chunks = forecasts.par_chunks_mut(length * self.schedule.origins_per_fit() * steps);
            let batches: Vec<Batch> = chunks.enumerate().map(batch).collect::<Result<_>>()?;
            self.record(&mut tracks[0], batches);
        } else {
            let only = (count > 0).then(|| batch((0, forecasts))).transpose()?;
            self.record(&mut tracks[0], only);
        }
        for (step, track) in tracks.iter_mut().enumerate() {
            track.write(origins, |at| forecasts[at * steps + step]);
        }
        Ok(())
    }

    fn record(&self, track: &mut Track, batches: impl IntoIterator<Item = Batch>) {
        let (schedule, mut solutions) = (self.schedule, Vec::new());
        for batch in batches {
            match track.tallies.is_empty() {
                true => track.tallies = batch.tallies,
                false => TermTally::merge_all(&mut track.tallies, &batch.tallies),
            }
            track.exploded.extend(batch.exploded);
            solutions.extend(batch.solved.map(|solved| *solved));
        }
        track.fit_count += schedule.tested_fits();
        if self.keep_fits {
            let rows_of = |fit| {
                let (rows, origin) =
                    (&schedule.pair_rows()[schedule.pairs_of(fit)], schedule.origin_of(fit));
                FitRows { origin, first: rows[0], last: rows[rows.len() - 1], pairs: rows.len() }
            };
            let fits = (0..schedule.fits()).map(rows_of).collect();
            track.fits.push(FitTable { horizon: schedule.horizon(), fits, batches: solutions });
        }
    }

    fn fresh_features(&self) -> impl Iterator<Item = usize> {
        let features = self.model.features.iter().enumerate();
        features.filter(|(_, it)| it.values == FeatureValues::FreshNoise).map(|(at, _)| at)
    }

    fn fit_stream(&self, fit: usize) -> u64 {
        random::mix(self.stream, self.clock.date(self.schedule.origin_of(fit)).0.micros() as u64)
    }

    /// Lends out a fit's window, with its fresh noise drawn.
    pub(super) fn with_window<T>(&self, fit: usize, work: impl FnOnce(Window<'_>) -> T) -> T {
        let pairs = self.schedule.pairs_of(fit).len();
        let draw = |at| (at, random::normals(random::mix(self.fit_stream(fit), at as u64), pairs));
        let draws: Vec<(usize, Vec<f64>)> = self.fresh_features().map(draw).collect();
        let mut window = self.schedule.window(fit);
        draws.iter().for_each(|(feature, values)| window.redraw(*feature, values));
        work(window)
    }
}

/// Fills in each origin's steps, and returns the origins whose paths exploded. `predict` is given
/// the place of an origin among `origins`, and a row of features.
fn recurse(
    recurser: &Recurser<'_>,
    origins: &[usize],
    forecasts: &mut [f64],
    mut predict: impl FnMut(usize, &[f64]) -> Result<f64>,
) -> Result<Vec<usize>> {
    with_paths(|[path, _]| {
        let mut exploded = Vec::new();
        let each = forecasts.chunks_mut(recurser.steps.clone().count());
        for (at, (&origin, forecasts)) in origins.iter().zip(each).enumerate() {
            let path = recurser.run((origin, 0.0), path, |features| predict(at, features))?;
            if recurser.deliver(origin, path, forecasts) {
                exploded.push(origin);
            }
        }
        Ok(exploded)
    })
}

/// The value of a linear model on one row. A term more than the features is the intercept.
#[inline(always)]
pub(super) fn linear_forecast(terms: usize, estimate: impl Fn(usize) -> f64, row: &[f64]) -> f64 {
    let first = terms - row.len();
    let mut sum = if first == 1 { estimate(0) } else { 0.0 };
    for (at, x) in row.iter().enumerate() {
        let slope = estimate(first + at);
        sum += if slope.is_nan() { 0.0 } else { slope * x };
    }
    sum
}

/// Over the first so many fits. Counted in bytes, a run at a time, which vectorises best.
fn tally(solved: &Fits, term: usize, fits: usize) -> TermTally {
    let count = |wanted| {
        let in_run = |run: &[TermState]| run.iter().map(|&it| u8::from(it == wanted)).sum::<u8>();
        solved.states(term)[..fits].chunks(128).map(|run| usize::from(in_run(run))).sum()
    };
    let [positive, negative] = solved.signs(term, fits);
    TermTally {
        kept: count(TermState::Kept),
        collinear: count(TermState::Collinear),
        positive,
        negative,
    }
}
