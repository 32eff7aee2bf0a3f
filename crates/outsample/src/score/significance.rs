//! Whether a gain over the benchmark is more than luck.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::describe::{centred, mean};

/// A test's result.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Test {
    /// The test statistic.
    pub statistic: f64,
    /// The chance of one at least as extreme, were the null true.
    pub p: f64,
    /// How many autocorrelations it took in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lags: Option<usize>,
}

impl Test {
    pub(crate) const UNDEFINED: Test = Test { statistic: f64::NAN, p: f64::NAN, lags: None };

    /// `p_of` gives the p-value of a finite statistic.
    pub(super) fn new(statistic: f64, lags: Option<usize>, p_of: impl Fn(f64) -> f64) -> Self {
        if statistic.is_finite() {
            Test { statistic, p: p_of(statistic), lags }
        } else {
            Test::UNDEFINED
        }
    }

    pub(super) fn above_zero(statistic: f64, lags: Option<usize>) -> Self {
        Test::new(statistic, lags, |z| Normal::standard().sf(z))
    }
}

/// The one-sided test that `gains`, in date order, have a mean above zero. `span` is the number of
/// periods that one outcome covers.
pub(crate) fn mean_above_zero(gains: &[f64], span: usize) -> Test {
    let lags = overlap_lags(span);
    Test::above_zero(t_score(gains, lags), (lags > 0).then_some(lags))
}

/// The one-sided test of equal accuracy, with Harvey, Leybourne and Newbold's correction. Losses
/// cluster even where outcomes do not overlap, so there are always some lags.
pub(crate) fn diebold_mariano(gains: &[f64], span: usize) -> Test {
    let (n, h) = (gains.len() as f64, span as f64);
    let lags = overlap_lags(span).max(n.cbrt().ceil() as usize);
    let statistic = t_score(gains, lags) * ((n + 1.0 - 2.0 * h + h * (h - 1.0) / n) / n).sqrt();
    Test::new(statistic, Some(lags), |t| student(gains.len() - 1).map_or(f64::NAN, |it| it.sf(t)))
}

/// Outcomes overlap for `h − 1` rows. Bartlett's weights shrink those lags, so they reach further.
pub(crate) fn overlap_lags(span: usize) -> usize {
    if span == 1 { 0 } else { 2 * span }
}

/// The mean over its Newey–West standard error. A sample that its lags nearly span has none.
pub(crate) fn t_score(values: &[f64], lags: usize) -> f64 {
    if values.len() < 2 * (lags + 1) {
        return f64::NAN;
    }
    mean(values) / (long_run_variance(&centred(values), lags) / values.len() as f64).sqrt()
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

fn student(degrees_of_freedom: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, degrees_of_freedom as f64).ok()
}

/// The two-sided p-value of a t-score.
pub(crate) fn student_p(t: f64, degrees_of_freedom: usize) -> f64 {
    student(degrees_of_freedom).filter(|_| !t.is_nan()).map_or(f64::NAN, |it| 2.0 * it.sf(t.abs()))
}
