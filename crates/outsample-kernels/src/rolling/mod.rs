//! Statistics over sliding windows.
//!
//! Every output is as long as its input, and NaN means missing. An input that is not finite counts
//! as missing, and so does a result that is undefined or not finite. [`Span::Rolling`] includes the
//! current row and needs all its values; [`Span::Expanding`] uses every value so far and skips the
//! missing ones.
//!
//! Nothing is ever subtracted when a row leaves a window, so an outlier leaves no trace.

mod blocks;
mod columns;
mod folds;
mod heaps;
mod lanes;
mod moments;
mod quantiles;
mod ranks;
mod sorted;

use crate::Span;
use crate::elementwise::finite_or_missing;
pub use folds::{maximum, minimum, product};
pub use moments::{Moment, moments};
pub use quantiles::quantiles;

/// The exponentially weighted mean, as pandas' `ewm(span=span).mean()`.
///
/// A value `k` rows back weighs `(1 - 2 / (span + 1))^k`. A missing row repeats the last mean and
/// still ages the earlier values. A span below 1 gives no result.
pub fn ewm(x: &[f64], span: f64) -> Vec<f64> {
    if span.is_nan() || span < 1.0 {
        return vec![f64::NAN; x.len()];
    }
    let decay = 1.0 - 2.0 / (span + 1.0);
    let (mut total, mut mean) = (0.0, f64::NAN);
    let (mut weight, mut old_share, mut share) = (0.0, 0.0, 1.0);
    let mut column = vec![0.0; x.len()];
    for (place, &value) in column.iter_mut().zip(x) {
        // The earlier values' weight soon settles, and then there is nothing to divide.
        if total * decay != weight {
            weight = total * decay;
            share = 1.0 / (weight + 1.0);
            old_share = weight * share;
        }
        total = weight + f64::from(value.is_finite());
        // The first value sets the mean, and rounding must not move a constant one.
        if !value.is_finite() || mean == value {
            std::hint::cold_path();
        } else if weight == 0.0 {
            std::hint::cold_path();
            mean = value;
        } else {
            mean = mean * old_share + value * share;
        }
        *place = finite_or_missing(mean);
    }
    column
}

/// An upper quantile over the size of its lower twin.
#[inline]
pub fn tail_ratio(upper: f64, lower: f64) -> f64 {
    finite_or_missing(upper / finite_or_missing(lower).abs())
}

/// Each window's mean, standard deviation, skew, kurtosis, and tail ratios at 0.95 and 0.75.
///
/// ```
/// use outsample_kernels::rolling::rolling_moments;
///
/// let [mean, std, ..] = rolling_moments(&[1.0, 2.0, 3.0, 7.0], 3);
/// assert!(mean[1].is_nan());
/// assert_eq!((mean[2], std[2], mean[3]), (2.0, 1.0, 4.0));
/// ```
pub fn rolling_moments(x: &[f64], window: usize) -> [Vec<f64>; 6] {
    let mut all = std::array::from_fn(|_| vec![0.0; x.len()]);
    rolling_moments_into(x, window, all.each_mut().map(Vec::as_mut_slice));
    all
}

/// [`rolling_moments`] into the caller's columns, each as long as `x`.
pub fn rolling_moments_into(x: &[f64], window: usize, columns: [&mut [f64]; 6]) {
    const WANTED: [Moment; 4] = [Moment::Mean, Moment::Std, Moment::Skew, Moment::Kurt];
    const LEVELS: [f64; 4] = [0.95, 1.0 - 0.95, 0.75, 1.0 - 0.75];
    columns::fill_in(x, Span::Rolling(window), columns.into(), |x, out| {
        let (moment_columns, ratio_columns) = out.split_at_mut(WANTED.len());
        moments::write(x, Span::Rolling(window), &WANTED, moment_columns);
        let [outer, inner] = ratio_columns else { unreachable!("two of six columns are left") };
        let (mut outer_lower, mut inner_lower) = (vec![0.0; outer.len()], vec![0.0; inner.len()]);
        let tails = &mut [&mut **outer, &mut outer_lower, &mut **inner, &mut inner_lower];
        quantiles::write(x, Span::Rolling(window), &LEVELS, tails);
        for (uppers, lowers) in [(outer, outer_lower), (inner, inner_lower)] {
            for (upper, lower) in uppers.iter_mut().zip(lowers) {
                *upper = tail_ratio(*upper, lower);
            }
        }
    });
}
