//! From forecasts to scores.

mod coverage;
mod describe;
mod gains;
mod periods;
mod residuals;
mod significance;
mod sums;
mod totals;

pub(crate) use coverage::Coverage;
pub(crate) use describe::{covariance, mean, median, quantile};
pub(crate) use gains::Gains;
pub use gains::Tests;
pub(crate) use periods::ByPeriod;
pub use residuals::Residuals;
pub use significance::Test;
pub(crate) use significance::{overlap_lags, student_p, t_score};
pub(crate) use sums::{Added, Sums};
pub use sums::{Scores, ToleranceHits, Ups};
pub(crate) use totals::Totals;

use crate::slots::Slots;
use crate::{EntityResult, Plan, StepView, TargetKind};

/// The p-value at or below which a gain counts as more than luck.
pub(crate) const LEVEL: f64 = 0.05;

/// From the squared errors of a model and of its benchmark.
pub(crate) fn r2_oos([model, benchmark]: [f64; 2]) -> f64 {
    1.0 - model / benchmark
}

/// One scored forecast.
#[derive(Clone, Copy)]
pub(crate) struct Scored {
    pub(crate) forecast: f64,
    pub(crate) actual: f64,
    pub(crate) benchmark: f64,
}

impl Scored {
    /// What directions are counted from.
    fn neutral(self, kind: TargetKind) -> f64 {
        if kind == TargetKind::Level { self.benchmark } else { 0.0 }
    }

    /// Whether the forecast, and the outcome, were up.
    fn ups(self, kind: TargetKind) -> [bool; 2] {
        [self.forecast, self.actual].map(|value| value > self.neutral(kind))
    }

    pub(crate) fn is_hit(self, kind: TargetKind) -> bool {
        let (neutral, [called, rose]) = (self.neutral(kind), self.ups(kind));
        called & rose | (self.forecast < neutral) & (self.actual < neutral)
    }
}

/// One model's forecasts for one step, beside the outcomes and the benchmark.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    slots: Slots,
    forecasts: &'a [f64],
    benchmark: &'a [f64],
    actual: &'a [f64],
}

impl Record<'_> {
    /// At one of the step's origins.
    #[inline]
    pub(crate) fn at(self, origin: usize) -> Scored {
        let slot = self.slots.of(origin);
        Scored {
            forecast: self.forecasts[slot],
            actual: self.actual[origin],
            benchmark: self.benchmark[slot],
        }
    }
}

impl<'a> StepView<'a> {
    #[inline]
    pub(crate) fn record(self, model: usize) -> Record<'a> {
        let (slots, forecasts) = (self.slots(), &self.track(model).forecasts[..]);
        Record { slots, forecasts, benchmark: self.benchmarks(), actual: self.actual() }
    }
}

impl EntityResult {
    /// What its squared errors are multiplied by in pooled tests, so that a panel's entities weigh
    /// alike: one over the benchmark's mean squared error, over every step.
    pub(crate) fn pooling_scale(&self, plan: &Plan) -> f64 {
        if !plan.is_panel() {
            return 1.0;
        }
        let errors = self.steps.iter().flat_map(|step| {
            let record = step.record(0);
            step.scored()
                .iter()
                .map(move |&origin| record.at(origin))
                .map(|it| it.actual - it.benchmark)
        });
        let (sum, count) = errors.fold((0.0, 0.0), |(sum, count), e| (sum + e * e, count + 1.0));
        1.0 / (sum / count)
    }
}
