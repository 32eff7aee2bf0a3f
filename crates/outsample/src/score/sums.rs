//! Scores as sums that merge, so that entities can be pooled without keeping their forecasts.

use serde::Serialize;

use crate::TargetKind;

/// One scored forecast.
#[derive(Clone, Copy)]
pub(crate) struct Scored {
    pub(crate) forecast: f64,
    pub(crate) actual: f64,
    pub(crate) benchmark: f64,
}

/// How well a model forecast. With f the forecast, a the outcome and b the benchmark:
#[derive(Clone, Debug, Serialize)]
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
    /// The hits among forecasts that were further from zero, or from b.
    pub zero_tolerance: Vec<ToleranceHits>,
}

/// Hits among the bolder forecasts.
#[derive(Clone, Debug, Serialize)]
pub struct ToleranceHits {
    /// The distance that a forecast had to exceed.
    pub tolerance: f64,
    /// How many did.
    pub n: usize,
    /// How many of those called the direction.
    pub hits: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Sums {
    n: usize,
    error: f64,
    absolute_error: f64,
    squared_error: f64,
    benchmark_squared_error: f64,
    above: usize,
    hits: usize,
    ups: usize,
    downs: usize,
    tolerances: Vec<ToleranceHits>,
    /// The means of f and a, and the sums of ff, aa and fa about them.
    means: [f64; 2],
    products: [f64; 3],
}

impl Sums {
    pub(crate) fn of(
        forecasts: impl Iterator<Item = Scored> + Clone,
        kind: TargetKind,
        tolerances: &[f64],
    ) -> Self {
        let start = |&tolerance: &f64| ToleranceHits { tolerance, n: 0, hits: 0 };
        let mut sums =
            Sums { tolerances: tolerances.iter().map(start).collect(), ..Sums::default() };
        let Some(first) = forecasts.clone().next() else { return sums };
        for Scored { forecast, actual, benchmark } in forecasts.clone() {
            let error = actual - forecast;
            sums.n += 1;
            sums.error += error;
            sums.absolute_error += error.abs();
            sums.squared_error += error * error;
            sums.benchmark_squared_error += (actual - benchmark).powi(2);
            sums.above += usize::from(forecast > actual);
            // Taken about the first values, so that a constant forecast has no variance at all.
            sums.means[0] += forecast - first.forecast;
            sums.means[1] += actual - first.actual;
            let neutral = if kind == TargetKind::Level { benchmark } else { 0.0 };
            let (up, down) = (actual > neutral, actual < neutral);
            let hit = usize::from(up & (forecast > neutral) | down & (forecast < neutral));
            sums.ups += usize::from(up);
            sums.downs += usize::from(down);
            sums.hits += hit;
            for bold in &mut sums.tolerances {
                let counts = usize::from((forecast - neutral).abs() > bold.tolerance);
                bold.n += counts;
                bold.hits += counts * hit;
            }
        }
        let n = sums.n as f64;
        sums.means = [first.forecast + sums.means[0] / n, first.actual + sums.means[1] / n];
        for Scored { forecast, actual, .. } in forecasts {
            let (f, a) = (forecast - sums.means[0], actual - sums.means[1]);
            let [ff, aa, fa] = sums.products;
            sums.products = [ff + f * f, aa + a * a, fa + f * a];
        }
        sums
    }

    pub(crate) fn merge(&mut self, other: &Sums) {
        if self.n == 0 {
            return self.clone_from(other);
        }
        // Chan, Golub and LeVeque's update of centred sums.
        let share = other.n as f64 / (self.n + other.n) as f64;
        let (f, a) = (other.means[0] - self.means[0], other.means[1] - self.means[1]);
        for (at, shift) in [f * f, a * a, f * a].into_iter().enumerate() {
            self.products[at] += other.products[at] + shift * share * self.n as f64;
        }
        self.means = [self.means[0] + f * share, self.means[1] + a * share];
        self.n += other.n;
        self.error += other.error;
        self.absolute_error += other.absolute_error;
        self.squared_error += other.squared_error;
        self.benchmark_squared_error += other.benchmark_squared_error;
        self.above += other.above;
        self.hits += other.hits;
        self.ups += other.ups;
        self.downs += other.downs;
        for (bold, more) in self.tolerances.iter_mut().zip(&other.tolerances) {
            bold.n += more.n;
            bold.hits += more.hits;
        }
    }

    pub(crate) fn scores(&self) -> Scores {
        let (n, [ff, aa, fa]) = (self.n as f64, self.products);
        Scores {
            n: self.n,
            r2_oos: 1.0 - self.squared_error / self.benchmark_squared_error,
            corr2: (fa / ff) * (fa / aa),
            rmse: (self.squared_error / n).sqrt(),
            mae: self.absolute_error / n,
            mean_residual: self.error / n,
            share_above: self.above as f64 / n,
            hits: self.hits,
            majority_hits: self.ups.max(self.downs),
            zero_tolerance: self.tolerances.clone(),
        }
    }
}
