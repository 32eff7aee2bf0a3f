//! Quantiles, by whichever ordered structure suits the window.
//!
//! All of them give exact order statistics, so the choice never changes a result.

use rayon::prelude::*;

use super::{columns, finite_or_missing, heaps, ranks, sorted};
use crate::Span;

/// One column for each level, as Excel's PERCENTILE.INC. A level outside 0 to 1 gives no result.
///
/// ```
/// use outsample_kernels::{Span, rolling::quantiles};
///
/// let columns = quantiles(&[4.0, 1.0, 2.0], Span::Expanding, &[0.5, 1.0]);
/// assert_eq!(columns, [[4.0, 2.5, 2.0], [4.0, 4.0, 4.0]]);
/// ```
pub fn quantiles(x: &[f64], span: Span, levels: &[f64]) -> Vec<Vec<f64>> {
    columns::fill(x, span, levels.len(), |x, out| write(x, span, levels, out))
}

/// Writes the quantiles of every whole window of `x`.
pub(super) fn write(x: &[f64], span: Span, levels: &[f64], out: &mut [&mut [f64]]) {
    match span {
        Span::Rolling(length) if length <= sorted::longest_window() => {
            sorted::roll(x, length, levels, out);
        }
        Span::Rolling(length) => ranks::roll(x, length, levels, out),
        Span::Expanding if x.len() < columns::WINDOWS_PER_PART => {
            levels.iter().zip(out).for_each(|(&level, out)| heaps::expand(x, level, out));
        }
        Span::Expanding => {
            levels.par_iter().zip(out).for_each(|(&level, out)| heaps::expand(x, level, out));
        }
    }
}

/// Where a quantile lies among sorted values.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) below: usize,
    /// The next place, or the same one if the quantile falls exactly there.
    pub(super) above: usize,
    fraction: f64,
}

impl Position {
    /// `count` is at least 1.
    #[inline(always)]
    pub(super) fn new(level: f64, count: usize) -> Self {
        if !(0.0..=1.0).contains(&level) {
            return Self { below: 0, above: 0, fraction: f64::NAN };
        }
        let exact = level * (count - 1) as f64;
        let below = exact as usize;
        let fraction = exact - below as f64;
        Self { below, above: below + usize::from(fraction > 0.0), fraction }
    }

    #[inline(always)]
    pub(super) fn interpolate(self, below: f64, above: f64) -> f64 {
        finite_or_missing(below + (above - below) * self.fraction)
    }
}

/// The value to order by: missing values come last, and there is only one zero.
#[inline(always)]
pub(super) fn sortable(value: f64) -> f64 {
    if value.abs() < f64::INFINITY { value + 0.0 } else { f64::INFINITY }
}

/// An integer that sorts as the value does, and faster.
#[inline(always)]
pub(super) fn key(value: f64) -> i64 {
    flip_negative(value.to_bits().cast_signed())
}

#[inline(always)]
pub(super) fn value_of(key: i64) -> f64 {
    f64::from_bits(flip_negative(key).cast_unsigned())
}

#[inline(always)]
fn flip_negative(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
