//! Sums and central moments.
//!
//! The sum carries its own rounding error. The central moments grow and merge by Pébay's formulas
//! (2008), on values less a pivot from inside the window, so that a large level costs no digits.

use pulp::Simd;

use super::blocks::{self, Summary, Window};
use super::columns;
use super::lanes::Lanes;
use crate::Span;

/// A statistic that follows from a window's first four moments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// As Excel's SUM.
    Sum,
    /// As Excel's AVERAGE.
    Mean,
    /// The sample standard deviation, as Excel's STDEV. It needs 2 values.
    Std,
    /// The sample skewness, as Excel's SKEW. It needs 3 values, not all equal.
    Skew,
    /// The sample excess kurtosis, as Excel's KURT. It needs 4 values, not all equal.
    Kurt,
    /// The current value less the mean, over the standard deviation.
    ZScore,
}

impl Moment {
    fn order(self) -> usize {
        match self {
            Moment::Sum | Moment::Mean => 1,
            Moment::Std | Moment::ZScore => 2,
            Moment::Skew => 3,
            Moment::Kurt => 4,
        }
    }
}

/// One column for each wanted statistic, in one pass. None depends on which others are wanted.
///
/// ```
/// use outsample_kernels::{Span, rolling::{Moment, moments}};
///
/// let columns = moments(&[1.0, f64::NAN, 5.0], Span::Expanding, &[Moment::Sum, Moment::Mean]);
/// assert_eq!(columns, [[1.0, 1.0, 6.0], [1.0, 1.0, 3.0]]);
/// ```
pub fn moments(x: &[f64], span: Span, wanted: &[Moment]) -> Vec<Vec<f64>> {
    columns::fill(x, span, wanted.len(), |x, out| write(x, span, wanted, out))
}

/// Writes the statistics of every whole window of `x`.
pub(super) fn write(x: &[f64], span: Span, wanted: &[Moment], out: &mut [&mut [f64]]) {
    match wanted.iter().map(|moment| moment.order()).max() {
        None | Some(1) => blocks::write(Moments::<{ ERROR + 1 }>(wanted), x, span, out),
        Some(2) => blocks::write(Moments::<{ M2 + 1 }>(wanted), x, span, out),
        Some(3) => blocks::write(Moments::<{ M3 + 1 }>(wanted), x, span, out),
        Some(_) => blocks::write(Moments::<{ M4 + 1 }>(wanted), x, span, out),
    }
}

// The places in a state: the sum, its rounding error, the mean less the pivot, and the sums of
// the second, third and fourth powers of the deviations from the mean.
const SUM: usize = 0;
const ERROR: usize = 1;
const CENTRE: usize = 2;
const M2: usize = 3;
const M3: usize = 4;
const M4: usize = 5;

/// Keeps the first `N` places of the state.
struct Moments<'a, const N: usize>(&'a [Moment]);

impl<const N: usize> Summary for Moments<'_, N> {
    type State<S: Simd> = [Lanes<S>; N];

    const MISSING: f64 = f64::NAN;

    #[inline(always)]
    fn empty<S: Simd>(simd: S) -> [Lanes<S>; N] {
        [Lanes::splat(simd, 0.0); N]
    }

    #[inline(always)]
    fn push<S: Simd>(state: &mut [Lanes<S>; N], value: Lanes<S>, pivot: Lanes<S>, n: f64) {
        let (sum, error) = two_sum(state[SUM], value);
        (state[SUM], state[ERROR]) = (sum, state[ERROR] + error);
        if N <= M2 {
            return;
        }
        let gap = value - pivot - state[CENTRE];
        let step = gap * (1.0 / n);
        let square = gap * step * (n - 1.0);
        if N > M4 {
            let even = square * (n * n - 3.0 * n + 3.0) + state[M2] * 6.0;
            state[M4] = state[M4] + step * (step * even - state[M3] * 4.0);
        }
        if N > M3 {
            state[M3] = state[M3] + step * (square * (n - 2.0) - state[M2] * 3.0);
        }
        state[M2] = state[M2] + square;
        state[CENTRE] = state[CENTRE] + step;
    }

    #[inline(always)]
    fn merge<S: Simd>(a: &[Lanes<S>; N], b: &[Lanes<S>; N], q: f64, n: f64) -> [Lanes<S>; N] {
        let mut both = *a;
        let (sum, error) = two_sum(a[SUM], b[SUM]);
        (both[SUM], both[ERROR]) = (sum, a[ERROR] + b[ERROR] + error);
        if N <= M2 {
            return both;
        }
        let p = 1.0 - q;
        let gap = b[CENTRE] - a[CENTRE];
        let square = gap * gap * (n * p * q);
        both[CENTRE] = a[CENTRE] + gap * q;
        both[M2] = a[M2] + b[M2] + square;
        if N > M3 {
            both[M3] = a[M3] + b[M3] + gap * (square * (p - q) + (b[M2] * p - a[M2] * q) * 3.0);
        }
        if N > M4 {
            let even = square * (1.0 - 3.0 * p * q) + (b[M2] * (p * p) + a[M2] * (q * q)) * 6.0;
            both[M4] = a[M4] + b[M4] + gap * (gap * even + (b[M3] * p - a[M3] * q) * 4.0);
        }
        both
    }

    #[inline(always)]
    fn result<S: Simd>(&self, column: usize, window: &Window<S, [Lanes<S>; N]>) -> Lanes<S> {
        let Window { ref state, count: n, pivot, latest } = *window;
        let missing = pivot.constant(f64::NAN);
        match self.0[column] {
            Moment::Sum => state[SUM] + state[ERROR],
            Moment::Mean => {
                // Correcting by the exact remainder gives a constant window its own value.
                let rough = state[SUM] * (1.0 / n);
                let remainder = rough.mul_add(rough.constant(-n), state[SUM]) + state[ERROR];
                rough + remainder * (1.0 / n)
            }
            Moment::Std if N > M2 => deviation(state[M2], n),
            Moment::ZScore if N > M2 => {
                (latest - pivot - state[CENTRE]) / in_range(deviation(state[M2], n))
            }
            Moment::Skew if N > M3 && n >= 3.0 => {
                let scale = n * (n - 1.0).sqrt() / (n - 2.0);
                state[M3] / in_range(state[M2] * state[M2].sqrt()) * scale
            }
            Moment::Kurt if N > M4 && n >= 4.0 => {
                let ratio = state[M4] / in_range(state[M2] * state[M2]);
                (ratio * (n * (n + 1.0)) - 3.0 * (n - 1.0)) * ((n - 1.0) / ((n - 2.0) * (n - 3.0)))
            }
            _ => missing,
        }
    }
}

/// The rounded sum, and exactly what the rounding lost (Knuth).
#[inline(always)]
fn two_sum<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

#[inline(always)]
fn deviation<S: Simd>(squares: Lanes<S>, count: f64) -> Lanes<S> {
    (squares * (1.0 / (count - 1.0))).sqrt()
}

/// Makes a divisor missing if it has overflowed, or is small enough to have lost digits.
#[inline(always)]
fn in_range<S: Simd>(divisor: Lanes<S>) -> Lanes<S> {
    let least = divisor.constant(f64::MIN_POSITIVE / f64::EPSILON);
    least.if_below(divisor, divisor.finite_or(f64::NAN), divisor.constant(f64::NAN))
}
