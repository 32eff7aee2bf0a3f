//! What the models are compared with, and at which origins.

use super::Backtest;
use super::results::Steps;
use crate::Result;
use crate::model::{Baseline, Forecaster};
use crate::plan::Benchmark;
use crate::schedule::{least, matured};
use crate::slots::ByOrigin;

impl Backtest<'_> {
    /// Gives each step its benchmark, once the models have their tracks, and says which that is.
    pub(super) fn add_benchmark(&self, steps: &mut Steps) -> Result<Benchmark> {
        let baseline = match self.plan.scoring.benchmark {
            Benchmark::Baseline(given) => given,
            Benchmark::BestBaseline => self.best_baseline(steps),
            Benchmark::Model(model) => {
                for at in 0..steps.len() {
                    steps.set_benchmark(at, steps.get(at).track(model).forecasts.clone());
                }
                return Ok(Benchmark::Model(model));
            }
        };
        self.each_step(baseline, |at, forecaster| {
            let step = steps.get(at);
            steps.set_benchmark(at, step.slots().map(forecaster.ahead(step.horizon())));
            Ok(())
        })?;
        Ok(Benchmark::Baseline(baseline))
    }

    /// The baseline with the least squared error on the outcomes known at the first origin.
    fn best_baseline(&self, steps: &Steps) -> Baseline {
        let first = steps.tracks.iter().filter_map(|track| track.origins().next()).min();
        let (origin, frequency) = (first.unwrap_or(0), self.frame.clock.frequency());
        let known = &self.values[self.plan.target.subject][..=origin];
        let candidates = Baseline::rivals(frequency);
        // A season has to come round twice before its baseline has a record.
        if candidates.len() > 3 && origin >= 2 * frequency.season() {
            candidates[self.least_loss::<4>(candidates, known)]
        } else {
            candidates[self.least_loss::<3>(candidates, known)]
        }
    }

    /// Among the first `N` candidates, on the outcomes that all of them forecast.
    fn least_loss<const N: usize>(&self, candidates: &[Baseline], known: &[f64]) -> usize {
        let frequency = self.frame.clock.frequency();
        let rivals: [Forecaster<'_>; N] =
            std::array::from_fn(|at| candidates[at].on(known, frequency));
        let mut losses = [0.0; N];
        for horizon in self.plan.target.steps.iter().map(|step| step.horizon) {
            let forecasts = rivals.each_ref().map(|rival| rival.ahead(horizon));
            for row in 0..matured(known.len() - 1, horizon) {
                let errors =
                    forecasts.each_ref().map(|it| (known[row + horizon] - it(row)).powi(2));
                if !errors.iter().sum::<f64>().is_nan() {
                    losses.iter_mut().zip(errors).for_each(|(loss, error)| *loss += error);
                }
            }
        }
        least(&losses)
    }
}

impl Steps {
    /// Gives a step its benchmark, which settles the origins that are scored.
    fn set_benchmark(&mut self, at: usize, benchmark: ByOrigin<f64>) {
        let step = self.get(at);
        let (slots, actual, forecasts) = (step.slots(), step.actual(), &benchmark[..]);
        // A row that lacks anything is struck out, with no branch, and those are then dropped.
        const STRUCK: usize = usize::MAX;
        let mut scored = slots.map(|row| match (actual[row] + forecasts[slots.of(row)]).is_nan() {
            true => STRUCK,
            false => row,
        });
        let rows = &mut scored[..];
        for track in step.tracks() {
            let marked = rows.iter_mut().zip(&track.forecasts);
            marked.for_each(|(row, forecast)| *row = if forecast.is_nan() { STRUCK } else { *row });
        }
        let mut count = 0;
        for slot in 0..rows.len() {
            rows[count] = rows[slot];
            count += usize::from(rows[count] != STRUCK);
        }
        scored.truncate(count);
        (self.results[at].benchmark, self.results[at].scored) = (benchmark, scored);
    }
}
