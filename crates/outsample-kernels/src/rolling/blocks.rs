//! Slides any mergeable summary along a series, without ever removing a value from it.
//!
//! The series is cut into blocks of one window's length, counted from its first row. A window is
//! then a suffix of one block and a prefix of the next, so its summary is one merge of two running
//! summaries (van Herk, 1992). Each SIMD lane works on a block of its own.

use pulp::{Arch, Scalar, Simd, WithSimd};

use super::lanes::Lanes;
use crate::Span;

/// How many suffixes are stored at once. A longer block is taken in tiles that stay in cache.
const TILE: usize = 512;

/// A summary of a run of values, which can grow by one value or merge with the next run's.
///
/// `pivot` is a value inside the window, for summaries that are more accurate about one.
pub(super) trait Summary {
    type State<S: Simd>: Copy;

    /// What stands in for a missing value: it must leave no result of its window finite.
    const MISSING: f64;

    fn empty<S: Simd>(simd: S) -> Self::State<S>;

    /// Adds the run's `count`-th value.
    fn push<S: Simd>(state: &mut Self::State<S>, value: Lanes<S>, pivot: Lanes<S>, count: f64);

    /// Joins two runs into one of `count` values, of which `share` come from the second.
    fn merge<S: Simd>(
        first: &Self::State<S>,
        second: &Self::State<S>,
        share: f64,
        count: f64,
    ) -> Self::State<S>;

    /// The statistic of output `column`.
    fn result<S: Simd>(&self, column: usize, window: &Window<S, Self::State<S>>) -> Lanes<S>;
}

/// All that is known of a window.
pub(super) struct Window<S: Simd, State> {
    pub(super) state: State,
    pub(super) count: f64,
    pub(super) pivot: Lanes<S>,
    /// The value of the last row.
    pub(super) latest: Lanes<S>,
}

/// Writes the results for every whole window of `x`.
pub(super) fn write(summary: impl Summary, x: &[f64], span: Span, out: &mut [&mut [f64]]) {
    Arch::new().dispatch(Pass { summary, x, span, out });
}

struct Pass<'a, 'b, T> {
    summary: T,
    x: &'a [f64],
    span: Span,
    out: &'a mut [&'b mut [f64]],
}

impl<T: Summary> WithSimd for Pass<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.span {
            Span::Rolling(length) => self.roll(simd, length),
            Span::Expanding => self.expand(),
        }
    }
}

impl<T: Summary> Pass<'_, '_, T> {
    #[inline(always)]
    fn expand(self) {
        let simd = Scalar::new();
        let pivot = self.x.iter().copied().find(|value| value.is_finite());
        let pivot = Lanes::splat(simd, pivot.unwrap_or(f64::NAN));
        let mut window = Window { state: T::empty(simd), count: 0.0, pivot, latest: pivot };
        for (row, &value) in self.x.iter().enumerate() {
            window.latest = Lanes::splat(simd, value);
            if value.is_finite() {
                window.count += 1.0;
                T::push(&mut window.state, window.latest, pivot, window.count);
            }
            for (column, out) in self.out.iter_mut().enumerate() {
                let result = self.summary.result(column, &window).finite_or(f64::NAN);
                out[row] = if window.count == 0.0 { f64::NAN } else { result.as_slice()[0] };
            }
        }
    }

    #[inline(always)]
    fn roll<S: Simd>(self, simd: S, length: usize) {
        let windows = self.x.len() + 1 - length;
        let count = length as f64;
        let mut suffixes = vec![T::empty(simd); length.min(TILE)];
        let mut after_tile = Vec::new();
        for first in (0..windows).step_by(length * S::F64_LANES) {
            let x = &self.x[first..];
            let pivot = load::<S, T>(simd, x, length, length - 1);

            let mut suffix = T::empty(simd);
            for row in (TILE..length).rev() {
                T::push(&mut suffix, load::<S, T>(simd, x, length, row), pivot, count - row as f64);
                if row % TILE == 0 {
                    after_tile.push(suffix);
                }
            }

            let mut prefix = T::empty(simd);
            let mut latest = pivot;
            for start in (0..length).step_by(TILE) {
                let tile = start..length.min(start + TILE);
                let mut suffix = after_tile.pop().unwrap_or(T::empty(simd));
                for (row, stored) in tile.clone().zip(&mut suffixes).rev() {
                    let value = load::<S, T>(simd, x, length, row);
                    T::push(&mut suffix, value, pivot, count - row as f64);
                    *stored = suffix;
                }
                for (row, suffix) in tile.zip(&suffixes) {
                    let state = T::merge(suffix, &prefix, row as f64 / count, count);
                    let window = Window { state, count, pivot, latest };
                    for (column, out) in self.out.iter_mut().enumerate() {
                        let result = self.summary.result(column, &window).finite_or(f64::NAN);
                        store(result, &mut out[first..], length, row);
                    }
                    latest = load::<S, T>(simd, x, length, length + row);
                    T::push(&mut prefix, latest, pivot, row as f64 + 1.0);
                }
            }
        }
    }
}

/// Reads `row` of each lane's block. Rows past the end belong to windows that are never stored.
#[inline(always)]
fn load<S: Simd, T: Summary>(simd: S, x: &[f64], length: usize, row: usize) -> Lanes<S> {
    Lanes::from_fn(simd, |lane| x.get(lane * length + row).copied().unwrap_or(0.0))
        .finite_or(T::MISSING)
}

#[inline(always)]
fn store<S: Simd>(values: Lanes<S>, out: &mut [f64], length: usize, row: usize) {
    for (lane, &value) in values.as_slice().iter().enumerate() {
        if let Some(place) = out.get_mut(lane * length + row) {
            *place = value;
        }
    }
}
