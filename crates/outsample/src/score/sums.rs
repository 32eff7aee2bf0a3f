//! Scores as sums that merge, so that entities can be pooled without keeping their forecasts.

use serde::{Deserialize, Serialize};

use super::Scored;
use crate::{EntityResult, Plan, StepView, TargetKind};

/// How well a model forecast. With f the forecast, a the outcome and b the benchmark:
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scores {
    /// The number of forecasts scored.
    pub n: usize,
    /// 1 − Σ(a−f)² / Σ(a−b)²: above 0 where the model beat the benchmark.
    pub r2_oos: f64,
    /// The squared correlation of f and a, which is blind to bias and to scale.
    pub corr2: f64,
    /// The root of the mean of (a−f)².
    pub rmse: f64,
    /// The mean of |a−f|.
    pub mae: f64,
    /// The mean of a−f.
    pub mean_residual: f64,
    /// The share of forecasts with f > a.
    pub share_above: f64,
    /// How many called the direction: from zero for a return, from b for a level.
    pub hits: usize,
    /// The hits from always calling the commoner direction.
    pub majority_hits: usize,
    /// How often up was called, and how often it came.
    pub ups: Ups,
    /// The hits among forecasts that were further from zero, or from b.
    pub zero_tolerance: Vec<ToleranceHits>,
    /// For a level: `rmse` over the mean of a.
    pub scaled_rmse: f64,
    /// For a level: the mean of 200·|a−f| / (|a| + |f|).
    pub smape: f64,
    /// For a level: the mean of |a−f| over the mean absolute seasonal difference up to the origin.
    pub mase: f64,
    /// How many of the forecasts had an interval.
    pub intervals: usize,
    /// The share of those whose outcome lay inside it.
    pub coverage: f64,
}

/// Hits among the bolder forecasts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToleranceHits {
    /// The distance that a forecast had to exceed.
    pub tolerance: f64,
    /// How many did.
    pub n: usize,
    /// How many of those called the direction.
    pub hits: usize,
    /// How often up was called among them, and how often it came.
    pub ups: Ups,
}

/// Counts of values above zero, or above b.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Ups {
    /// Among the forecasts.
    pub forecasts: usize,
    /// Among the outcomes.
    pub outcomes: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sums {
    is_level: bool,
    pub(crate) n: usize,
    error: f64,
    absolute_error: f64,
    pub(crate) squared_error: f64,
    benchmark_squared_error: f64,
    relative_error: f64,
    /// The sum for MASE, over the forecasts that had a scale.
    scaled_error: f64,
    scaled: usize,
    intervals: usize,
    covered: usize,
    above: usize,
    hits: usize,
    /// Forecasts that were up.
    calls: usize,
    ups: usize,
    downs: usize,
    tolerances: Vec<ToleranceHits>,
    /// The means of f and a, and the sums of ff, aa and fa about them.
    means: [f64; 2],
    products: [f64; 3],
}

/// What else is wanted of the forecasts that have just been added to some [`Sums`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Added {
    /// The squared errors of the model, and of the benchmark.
    pub(crate) squares: [f64; 2],
    /// The shares of forecasts, and of outcomes, that were up.
    pub(super) up_shares: [f64; 2],
}

impl Sums {
    pub(crate) fn new(plan: &Plan) -> Self {
        let start = |&tolerance| ToleranceHits { tolerance, n: 0, hits: 0, ups: Ups::default() };
        let tolerances = plan.scoring.zero_tolerances.iter().map(start).collect();
        Sums { is_level: plan.target.kind == TargetKind::Level, tolerances, ..Sums::default() }
    }

    /// Adds the scored forecasts of one model in one step of an entity.
    #[inline]
    pub(crate) fn add(&mut self, entity: &EntityResult, step: StepView<'_>, model: usize) -> Added {
        let origins @ &[first, ..] = step.scored() else { return Added::default() };
        let kind = if self.is_level { TargetKind::Level } else { TargetKind::Return };
        let (record, bounds) = (step.record(model), &step.track(model).bounds[..]);
        let typical = entity.typical_changes.as_ref().map(|(slots, values)| (*slots, &values[..]));
        let first = record.at(first);
        let (mut squares, mut ups, mut shifts) = ([0.0; 2], [0; 2], [0.0; 2]);
        for &origin in origins {
            let scored @ Scored { forecast, actual, benchmark } = record.at(origin);
            let error = actual - forecast;
            self.error += error;
            self.absolute_error += error.abs();
            squares = [squares[0] + error * error, squares[1] + (actual - benchmark).powi(2)];
            self.above += usize::from(forecast > actual);
            // Taken about the first values, so that a constant forecast has no variance at all.
            shifts = [shifts[0] + (forecast - first.forecast), shifts[1] + (actual - first.actual)];
            let (neutral, [called, rose]) =
                (scored.neutral(kind), scored.ups(kind).map(usize::from));
            let hit = usize::from(scored.is_hit(kind));
            ups = [ups[0] + called, ups[1] + rose];
            self.downs += usize::from(actual < neutral);
            self.hits += hit;
            for bold in &mut self.tolerances {
                let counts = usize::from((forecast - neutral).abs() > bold.tolerance);
                bold.n += counts;
                bold.hits += counts * hit;
                bold.ups.forecasts += counts * called;
                bold.ups.outcomes += counts * rose;
            }
            if let Some(&[lower, upper]) = bounds.get(step.slots().of(origin)) {
                self.intervals += usize::from(!lower.is_nan());
                self.covered += usize::from((lower <= actual) & (actual <= upper));
            }
            if let Some(typical) = typical.map(|(slots, values)| values[slots.of(origin)]) {
                if error != 0.0 {
                    self.relative_error += 200.0 * error.abs() / (actual.abs() + forecast.abs());
                }
                if typical > 0.0 {
                    self.scaled_error += error.abs() / typical;
                    self.scaled += 1;
                }
            }
        }
        let n = origins.len() as f64;
        let means = [first.forecast + shifts[0] / n, first.actual + shifts[1] / n];
        let products = origins.iter().fold([0.0; 3], |[ff, aa, fa], &origin| {
            let scored = record.at(origin);
            let (f, a) = (scored.forecast - means[0], scored.actual - means[1]);
            [ff + f * f, aa + a * a, fa + f * a]
        });
        self.add_moments(origins.len(), means, products);
        self.squared_error += squares[0];
        self.benchmark_squared_error += squares[1];
        (self.calls, self.ups) = (self.calls + ups[0], self.ups + ups[1]);
        Added { squares, up_shares: ups.map(|count| count as f64 / n) }
    }

    /// Adds every step of an entity.
    pub(crate) fn add_entity(&mut self, entity: &EntityResult, model: usize) {
        entity.steps.iter().for_each(|step| _ = self.add(entity, step, model));
    }

    /// Chan, Golub and LeVeque's update of centred sums, by those of `n` more forecasts.
    #[inline]
    fn add_moments(&mut self, n: usize, means: [f64; 2], products: [f64; 3]) {
        if self.n == 0 {
            return (self.n, self.means, self.products) = (n, means, products);
        }
        let share = n as f64 / (self.n + n) as f64;
        let (f, a) = (means[0] - self.means[0], means[1] - self.means[1]);
        for (at, shift) in [f * f, a * a, f * a].into_iter().enumerate() {
            self.products[at] += products[at] + shift * share * self.n as f64;
        }
        self.means = [self.means[0] + f * share, self.means[1] + a * share];
        self.n += n;
    }

    /// The shares of forecasts, and of outcomes, that were up.
    pub(super) fn up_shares(&self) -> [f64; 2] {
        [self.calls, self.ups].map(|ups| ups as f64 / self.n as f64)
    }

    pub(crate) fn benchmark_scaled_rmse(&self) -> f64 {
        self.of_level((self.benchmark_squared_error / self.n as f64).sqrt() / self.means[1])
    }

    fn of_level(&self, score: f64) -> f64 {
        if self.is_level { score } else { f64::NAN }
    }

    pub(crate) fn r2_oos(&self) -> f64 {
        super::r2_oos([self.squared_error, self.benchmark_squared_error])
    }

    pub(crate) fn merge(&mut self, other: &Sums) {
        self.add_moments(other.n, other.means, other.products);
        self.error += other.error;
        self.absolute_error += other.absolute_error;
        self.squared_error += other.squared_error;
        self.benchmark_squared_error += other.benchmark_squared_error;
        self.relative_error += other.relative_error;
        self.scaled_error += other.scaled_error;
        self.scaled += other.scaled;
        self.intervals += other.intervals;
        self.covered += other.covered;
        self.calls += other.calls;
        self.above += other.above;
        self.hits += other.hits;
        self.ups += other.ups;
        self.downs += other.downs;
        for (bold, more) in self.tolerances.iter_mut().zip(&other.tolerances) {
            bold.n += more.n;
            bold.hits += more.hits;
            bold.ups.forecasts += more.ups.forecasts;
            bold.ups.outcomes += more.ups.outcomes;
        }
    }

    pub(crate) fn scores(&self) -> Scores {
        let (n, [ff, aa, fa]) = (self.n as f64, self.products);
        let rmse = (self.squared_error / n).sqrt();
        Scores {
            n: self.n,
            r2_oos: self.r2_oos(),
            corr2: (fa / ff) * (fa / aa),
            rmse,
            mae: self.absolute_error / n,
            mean_residual: self.error / n,
            share_above: self.above as f64 / n,
            hits: self.hits,
            majority_hits: self.ups.max(self.downs),
            ups: Ups { forecasts: self.calls, outcomes: self.ups },
            zero_tolerance: self.tolerances.clone(),
            scaled_rmse: self.of_level(rmse / self.means[1]),
            smape: self.of_level(self.relative_error / n),
            mase: self.scaled_error / self.scaled as f64,
            intervals: self.intervals,
            coverage: self.covered as f64 / self.intervals as f64,
        }
    }
}
