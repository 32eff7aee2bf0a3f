//! Prediction intervals: from a model's own matured errors or, until there are enough, from theory.

use outsample_kernels::least_squares::{Detail, Fits};
use outsample_kernels::{Span, rolling};
use smallvec::{SmallVec, smallvec};

use super::driver::{Driver, linear_forecast};
use super::results::Track;
use super::scratch::{with_paths, with_scratch};
use crate::Result;
use crate::model::{Linear, Spread};
use crate::schedule::matured;
use crate::score::Coverage;

/// Each fit that needs a textbook interval holds a matrix, so few are solved at once.
const TEXTBOOK_BATCH: usize = 64;

impl Track {
    /// Sets each interval to the forecast plus quantiles of the errors known at its origin. The
    /// origins must be consecutive rows.
    pub(super) fn bound_by_errors(&mut self, actual: &[f64], horizon: usize, coverage: &Coverage) {
        let (needed, actual) = ((5 * horizon).max(20), &actual[self.slots.first()..]);
        if actual.len() < needed {
            return;
        }
        let forecasts = &self.forecasts[..];
        let error = |slot: usize| actual[slot] - forecasts[slot];
        let mut errors = Vec::with_capacity(actual.len());
        errors.extend((0..actual.len()).map(error).filter(|error| !error.is_nan()));
        if errors.len() < needed {
            return;
        }
        let quantiles = rolling::quantiles(&errors, Span::Expanding, &coverage.tails());
        let mut known = 0;
        for (slot, (bounds, forecast)) in self.bounds.iter_mut().zip(forecasts).enumerate() {
            let newest = matured(slot, horizon).checked_sub(1);
            known += usize::from(newest.is_some_and(|slot| !error(slot).is_nan()));
            if known >= needed {
                *bounds = [0, 1].map(|tail| forecast + quantiles[tail][known - 1]);
            }
        }
    }

    /// Whether the forecast at `origin` is still without an interval.
    pub(super) fn lacks_bounds(&self, origin: usize) -> bool {
        self.slot_to_bound(origin).is_some()
    }

    #[inline]
    fn slot_to_bound(&self, origin: usize) -> Option<usize> {
        let slot = self.slots.find(origin)?;
        (self.bounds.get(slot)?[0].is_nan() && !self.forecasts[slot].is_nan()).then_some(slot)
    }

    /// Gives the forecast at `origin` an interval of `half` either way, unless it has one.
    #[inline]
    pub(super) fn bound(&mut self, origin: usize, half: impl FnOnce() -> f64) {
        if let Some(slot) = self.slot_to_bound(origin) {
            let (forecast, half) = (self.forecasts[slot], half());
            self.bounds[slot] = [forecast - half, forecast + half];
        }
    }
}

fn detail_for(linear: &dyn Linear) -> Detail {
    if linear.has_exact_spread() { Detail::Leverage } else { Detail::Estimates }
}

impl Driver<'_> {
    /// As `linear`, `finish` and then `bound_by_theory`, in one pass over a brief schedule.
    pub(super) fn linear_with_bounds(
        &self,
        linear: &dyn Linear,
        finish: impl Fn(&mut [Track]),
        end: usize,
        tracks: &mut [Track],
        coverage: &Coverage,
    ) -> Result<()> {
        let fits = self.schedule.fits();
        with_scratch(|workspace, solved| {
            let detail = detail_for(linear);
            self.with_solver(linear, fits, |_, solve| solve(0..fits, detail, workspace, solved));
            self.apply_all(solved, tracks)?;
            finish(tracks);
            self.bound_batch(linear, (0, solved), end, tracks, coverage)
        })
    }

    /// Gives the textbook interval to each forecast of `tracks` that has none, at origins before `end`.
    pub(super) fn bound_by_theory(
        &self,
        linear: &dyn Linear,
        end: usize,
        tracks: &mut [Track],
        coverage: &Coverage,
    ) -> Result<()> {
        let (origins, each) = (self.schedule.origins(), self.schedule.origins_per_fit());
        let lacks = |&at: &usize| at < end && tracks.iter().any(|track| track.lacks_bounds(at));
        let Some(last) = origins.iter().rposition(lacks) else { return Ok(()) };
        let (fits, detail) = (last / each + 1, detail_for(linear));
        self.with_solver(linear, fits, |length, solve| {
            let length = length.min(TEXTBOOK_BATCH);
            with_scratch(|workspace, solved| {
                for first in (0..fits).step_by(length) {
                    solve(first..fits.min(first + length), detail, workspace, solved);
                    self.bound_batch(linear, (first, solved), end, tracks, coverage)?;
                    self.share.check()?;
                }
                Ok(())
            })
        })
    }

    /// `solved` holds the fits from `first` on.
    fn bound_batch(
        &self,
        linear: &dyn Linear,
        (first, solved): (usize, &Fits),
        end: usize,
        tracks: &mut [Track],
        coverage: &Coverage,
    ) -> Result<()> {
        let (terms, is_exact) = (self.model.terms().count(), linear.has_exact_spread());
        let mut numbers: SmallVec<[f64; 16]> = smallvec![0.0; terms + self.features.len()];
        let (estimates, features) = numbers.split_at_mut(terms);
        for (at, fit) in (first..first + solved.len()).enumerate() {
            estimates.iter_mut().enumerate().for_each(|(term, b)| *b = solved.estimates(term)[at]);
            let rough =
                (!is_exact).then(|| self.with_window(fit, |it| Spread::rough(estimates, &it)));
            let kept = estimates.iter().filter(|b| !b.is_nan()).count();
            for &origin in self.schedule.origins_of(fit..fit + 1).iter().filter(|&&at| at < end) {
                features.iter_mut().zip(self.features).for_each(|(x, all)| *x = all[origin]);
                let spread = rough.unwrap_or_else(|| Spread {
                    variance: solved.residual_variance()[at]
                        * (1.0 + solved.leverage(at, features)),
                    degrees_of_freedom: self.schedule.pairs_of(fit).len() - kept,
                });
                let Some(recurser) = self.recurser else {
                    tracks[0].bound(origin, || coverage.half_width(spread));
                    continue;
                };
                // Each later row adds an error of its own, which spreads as the first one does.
                let predict = |x: &[f64]| Ok(linear_forecast(terms, |term| estimates[term], x));
                with_paths(|[calm, shocked]| {
                    let calm = recurser.run((origin, 0.0), calm, predict)?;
                    let shocked =
                        recurser.run((origin, spread.variance.sqrt()), shocked, predict)?;
                    let variances = calm.iter().zip(shocked).scan(0.0, |sum, (calm, shocked)| {
                        *sum += (shocked - calm).powi(2);
                        Some(*sum)
                    });
                    for (track, variance) in
                        tracks.iter_mut().zip(variances.skip(recurser.steps.start() - 1))
                    {
                        track.bound(origin, || coverage.half_width(Spread { variance, ..spread }));
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}
