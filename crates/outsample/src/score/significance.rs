//! Whether a gain over the benchmark is more than luck.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::Scored;

/// A test's result.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Test {
    /// The test statistic.
    pub statistic: f64,
    /// The chance of one at least as extreme, were the null true.
    pub p: f64,
}

impl Scored {
    /// The gain in squared error, plus what estimating a useless model is expected to cost.
    pub(crate) fn clark_west_gain(self) -> f64 {
        // (a−b)² − (a−f)² + (b−f)², multiplied out so that nothing cancels.
        2.0 * (self.actual - self.benchmark) * (self.forecast - self.benchmark)
    }
}

/// The one-sided test that `gains`, in date order, have a mean above zero.
pub(crate) fn mean_above_zero(gains: &[f64], horizon: usize) -> Test {
    let n = gains.len() as f64;
    let mean = gains.iter().sum::<f64>() / n;
    let centred: Vec<f64> = gains.iter().map(|gain| gain - mean).collect();
    let statistic = mean / (long_run_variance(&centred, overlap_lags(horizon)) / n).sqrt();
    let p = if statistic.is_finite() { Normal::standard().sf(statistic) } else { f64::NAN };
    Test { statistic, p }
}

/// Outcomes overlap for `h − 1` rows. Bartlett's weights shrink those lags, so they reach further.
fn overlap_lags(horizon: usize) -> usize {
    if horizon == 1 { 0 } else { 2 * horizon }
}

/// The Newey–West variance, as the mean square of moving sums: one pass, whatever the lags.
fn long_run_variance(centred: &[f64], lags: usize) -> f64 {
    let (mut moving, mut squares) = (0.0, 0.0);
    for end in 0..centred.len() + lags {
        let leaving = end.checked_sub(lags + 1).map_or(0.0, |at| centred[at]);
        moving = (moving - leaving) + centred.get(end).unwrap_or(&0.0);
        squares += moving * moving;
    }
    squares / (centred.len() * (lags + 1)) as f64
}

/// The two-sided p-value of a t-score.
pub(crate) fn student_p(t: f64, degrees_of_freedom: usize) -> f64 {
    match StudentsT::new(0.0, 1.0, degrees_of_freedom as f64) {
        Ok(student) if !t.is_nan() => 2.0 * student.sf(t.abs()),
        _ => f64::NAN,
    }
}
