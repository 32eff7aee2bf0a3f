//! Prediction intervals: from a model's own matured errors or, until there are enough, from theory.

use outsample_kernels::{Span, rolling};

use super::driver::{Driver, linear_forecast, with_scratch};
use super::recurse::Path;
use super::results::Track;
use crate::Result;
use crate::model::{Linear, Spread, Textbook};
use crate::schedule::matured;
use crate::score::Coverage;

impl Track {
    /// Sets each interval to the forecast plus quantiles of the errors known at its origin.
    pub(super) fn bound_by_errors(&mut self, actual: &[f64], horizon: usize, coverage: &Coverage) {
        let needed = (5 * horizon).max(20);
        let error = |row: usize| actual[row] - self.forecasts[row];
        let mut errors = Vec::with_capacity(actual.len());
        errors.extend((0..actual.len()).map(error).filter(|error| !error.is_nan()));
        if errors.len() < needed {
            return;
        }
        let quantiles = rolling::quantiles(&errors, Span::Expanding, &coverage.tails());
        let mut known = 0;
        for (origin, (bounds, forecast)) in self.bounds.iter_mut().zip(&self.forecasts).enumerate()
        {
            let newest = matured(origin, horizon).checked_sub(1);
            known += usize::from(newest.is_some_and(|row| !error(row).is_nan()));
            if known >= needed {
                *bounds = [0, 1].map(|tail| forecast + quantiles[tail][known - 1]);
            }
        }
    }

    /// Whether the forecast at `origin` is still without an interval.
    pub(super) fn lacks_bounds(&self, origin: usize) -> bool {
        !self.forecasts[origin].is_nan() && self.bounds.get(origin).is_some_and(|it| it[0].is_nan())
    }

    pub(super) fn bound_by_theory(&mut self, origin: usize, spread: Spread, coverage: &Coverage) {
        if self.lacks_bounds(origin) {
            let (forecast, half) = (self.forecasts[origin], coverage.half_width(spread));
            self.bounds[origin] = [forecast - half, forecast + half];
        }
    }
}

impl Driver<'_> {
    /// Gives the textbook interval to each forecast of `tracks` that has none.
    pub(super) fn bound_by_theory(
        &self,
        linear: &dyn Linear,
        tracks: &mut [Track],
        coverage: &Coverage,
    ) -> Result<()> {
        let (mut features, mut paths) = (Vec::new(), <[Path; 2]>::default());
        for fit in 0..self.schedule.fits() {
            let origins = self.schedule.origins_of(fit..fit + 1);
            let mut textbook: Option<Textbook> = None;
            for &origin in origins {
                if tracks.iter().all(|track| !track.lacks_bounds(origin)) {
                    continue;
                }
                let textbook = textbook.get_or_insert_with(|| {
                    self.with_window(fit, |window| {
                        with_scratch(|space, _| linear.textbook(&window, space))
                    })
                });
                features.clear();
                features.extend(self.features.iter().map(|feature| feature[origin]));
                let spread = textbook.spread(&features);
                let Some(recurser) = self.recurser else {
                    tracks[0].bound_by_theory(origin, spread, coverage);
                    continue;
                };
                // Each later row adds an error of its own, which spreads as the first one does.
                let predict =
                    |x: &[f64]| Ok(linear_forecast(textbook.estimates().iter().copied(), x));
                let [calm, shocked] = &mut paths;
                let calm = recurser.run((origin, 0.0), calm, predict)?;
                let shocked = recurser.run((origin, spread.variance.sqrt()), shocked, predict)?;
                let variances = calm.iter().zip(shocked).scan(0.0, |sum, (calm, shocked)| {
                    *sum += (shocked - calm).powi(2);
                    Some(*sum)
                });
                for (track, variance) in
                    tracks.iter_mut().zip(variances.skip(recurser.steps.start() - 1))
                {
                    track.bound_by_theory(origin, Spread { variance, ..spread }, coverage);
                }
            }
            self.share.check()?;
        }
        Ok(())
    }
}
