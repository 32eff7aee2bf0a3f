//! Walks one model through its schedule, spreading the fits over threads.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use outsample_kernels::least_squares::{Detail, Fits, TermState, Workspace};
use rayon::prelude::*;

use super::results::{FitRows, FitTable, TermTally, Track};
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

thread_local! {
    static SCRATCH: Cell<Option<Box<(Workspace, Fits)>>> = const { Cell::new(None) };
}

/// Lends out this thread's scratch space, so that small backtests allocate next to nothing.
pub(super) fn with_scratch<T>(work: impl FnOnce(&mut Workspace, &mut Fits) -> T) -> T {
    let mut scratch = SCRATCH.take().unwrap_or_default();
    let result = work(&mut scratch.0, &mut scratch.1);
    SCRATCH.set(Some(scratch));
    result
}

pub(super) struct Driver<'a> {
    pub(super) model: &'a Model,
    pub(super) schedule: &'a Schedule<'a>,
    /// The features at every row of the clock.
    pub(super) features: &'a [&'a [f64]],
    pub(super) clock: &'a Clock<'a>,
    /// The entity's seed.
    pub(super) stream: u64,
    pub(super) keep_fits: bool,
    pub(super) share: Share<'a>,
}

impl Driver<'_> {
    pub(super) fn linear(&self, linear: &dyn Linear) -> Result<Track> {
        let detail = if self.keep_fits { Detail::Full } else { Detail::Estimates };
        if self.fresh_features().next().is_some() {
            // No two fits share their rows, so there is nothing to slide.
            return self.solve_batches(1, detail, &|fits, detail, workspace, out| {
                self.with_window(fits.start, |window| {
                    linear.slide(&window.alone(), &mut |solve| solve(0..1, detail, workspace, out));
                });
            });
        }
        let fair = self.schedule.fits().div_ceil(4 * rayon::current_num_threads());
        let length = fair.clamp(BATCH.start, BATCH.end).next_multiple_of(BATCH.start);
        let mut track = Ok(Track::default());
        linear.slide(&self.schedule.windows(), &mut |solve| {
            track = self.solve_batches(length, detail, solve);
        });
        track
    }

    fn solve_batches(&self, length: usize, detail: Detail, solve: &Solver<'_>) -> Result<Track> {
        let terms = self.model.terms().count();
        let (forecasts, batches) = self.in_batches(length, |fits, forecasts| {
            with_scratch(|workspace, solved| {
                solve(fits.clone(), detail, workspace, solved);
                self.forecast(solved, self.schedule.origins_of(fits), forecasts);
                let tallies: Vec<TermTally> = (0..terms).map(|term| tally(solved, term)).collect();
                Ok((tallies, self.keep_fits.then(|| Box::new(std::mem::take(solved)))))
            })
        })?;
        let mut tallies = vec![TermTally::default(); terms];
        for (more, _) in &batches {
            tallies.iter_mut().zip(more).for_each(|(tally, more)| tally.merge(more));
        }
        let batches = batches.into_iter().filter_map(|(_, solved)| Some(*solved?)).collect();
        Ok(Track { tallies, ..self.track(&forecasts, batches) })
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

    pub(super) fn learner(&self, learner: &dyn Learner) -> Result<Track> {
        let (forecasts, _) = self.in_batches(1, |fits, forecasts| {
            let seed = random::mix_name(self.fit_stream(fits.start), &self.model.name);
            let origins = self.schedule.origins_of(fits.clone());
            self.with_window(fits.start, |window| {
                self.apply(learner, &window, seed, origins, forecasts)
            })
        })?;
        Ok(self.track(&forecasts, Vec::new()))
    }

    /// Fits `learner` to a window, and forecasts at `rows`.
    pub(super) fn apply(
        &self,
        learner: &dyn Learner,
        window: &Window<'_>,
        seed: u64,
        rows: &[usize],
        forecasts: &mut [f64],
    ) -> Result<()> {
        let features: Vec<_> = self.features.iter().map(|feature| pick(feature, rows)).collect();
        let features: Vec<&[f64]> = features.iter().map(|feature| &**feature).collect();
        learner.fit(window, seed)?.forecast(&features, forecasts)
    }

    /// Runs `work` on each batch of fits and its origins' forecasts, which start at zero.
    fn in_batches<T: Send>(
        &self,
        length: usize,
        work: impl Fn(Range<usize>, &mut [f64]) -> Result<T> + Sync,
    ) -> Result<(Vec<f64>, Vec<T>)> {
        let count = self.schedule.fits();
        let mut forecasts = vec![0.0; self.schedule.origins().len()];
        let batch = |(at, forecasts): (usize, &mut [f64])| {
            let fits = at * length..count.min((at + 1) * length);
            let result = work(fits.clone(), forecasts)?;
            self.share.part(fits.len(), count).done()?;
            Ok(result)
        };
        let origins = length * self.schedule.origins_per_fit();
        let results: Result<Vec<T>> = if count <= length {
            forecasts.chunks_mut(origins).enumerate().map(batch).collect()
        } else {
            forecasts.par_chunks_mut(origins).enumerate().map(batch).collect()
        };
        Ok((forecasts, results?))
    }

    fn fresh_features(&self) -> impl Iterator<Item = usize> {
        let features = self.model.features.iter().enumerate();
        features.filter(|(_, it)| it.values == FeatureValues::FreshNoise).map(|(at, _)| at)
    }

    fn fit_stream(&self, fit: usize) -> u64 {
        let origin = self.schedule.origins_of(fit..fit + 1)[0];
        random::mix(self.stream, self.clock.date(origin).0.micros() as u64)
    }

    /// Lends out a fit's window, with its fresh noise drawn.
    fn with_window<T>(&self, fit: usize, work: impl FnOnce(Window<'_>) -> T) -> T {
        let pairs = self.schedule.pairs_of(fit).len();
        let draw = |at| (at, random::normals(random::mix(self.fit_stream(fit), at as u64), pairs));
        let draws: Vec<(usize, Vec<f64>)> = self.fresh_features().map(draw).collect();
        let mut window = self.schedule.window(fit);
        draws.iter().for_each(|(feature, values)| window.redraw(*feature, values));
        work(window)
    }

    fn track(&self, at_origins: &[f64], batches: Vec<Fits>) -> Track {
        let schedule = self.schedule;
        let rows_of = |fit| {
            let rows = &schedule.pair_rows()[schedule.pairs_of(fit)];
            let origin = schedule.origins_of(fit..fit + 1)[0];
            FitRows { origin, first: rows[0], last: rows[rows.len() - 1], pairs: rows.len() }
        };
        Track {
            forecasts: scatter(schedule.origins(), at_origins.iter().copied(), self.clock.len()),
            fit_count: schedule.fits(),
            fits: self
                .keep_fits
                .then(|| FitTable { fits: (0..schedule.fits()).map(rows_of).collect(), batches }),
            ..Track::default()
        }
    }
}

fn tally(solved: &Fits, term: usize) -> TermTally {
    let count = |wanted| solved.states(term).iter().filter(|&&state| state == wanted).count();
    TermTally { kept: count(TermState::Kept), collinear: count(TermState::Collinear) }
}

/// A series of `length` rows that has the finite `values` at `rows`.
pub(super) fn scatter(
    rows: &[usize],
    values: impl Iterator<Item = f64>,
    length: usize,
) -> Vec<f64> {
    let mut series = vec![f64::NAN; length];
    rows.iter().zip(values).filter(|(_, x)| x.is_finite()).for_each(|(&row, x)| series[row] = x);
    series
}
