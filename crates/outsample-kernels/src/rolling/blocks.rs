//! Slides any mergeable summary along a series, without ever removing a value from it.
//!
//! The series is cut into blocks of one window's length, counted from its first row. A window is
//! then a suffix of one block and a prefix of the next, so its summary is one merge of two running
//! summaries (van Herk, 1992). Each SIMD lane works on a block of its own.

use pulp::{Arch, Scalar, Simd, WithSimd};

use super::lanes::{Lanes, MOST_LANES, transpose};
use crate::Span;

/// Room for stored suffixes. A longer block is taken in tiles, which then stay in cache.
const TILE_BYTES: usize = 48 << 10;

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
            Span::Rolling(length @ ..MOST_LANES) => self.each_afresh(simd, length),
            Span::Rolling(length) => self.roll(simd, length),
            Span::Expanding => self.expand(),
        }
    }
}

impl<T: Summary> Pass<'_, '_, T> {
    /// For windows too short to repay blocks. Each lane takes one, and reads all of its rows.
    #[inline(always)]
    fn each_afresh<S: Simd>(self, simd: S, length: usize) {
        for first in (0..=self.x.len() - length).step_by(S::F64_LANES) {
            let latest = Lanes::load(simd, self.x, first + length - 1).finite_or(T::MISSING);
            let mut window = Window { state: T::empty(simd), count: 0.0, pivot: latest, latest };
            for row in first..first + length {
                let value = Lanes::load(simd, self.x, row).finite_or(T::MISSING);
                window.count += 1.0;
                T::push(&mut window.state, value, latest, window.count);
            }
            for (column, out) in self.out.iter_mut().enumerate() {
                let result = self.summary.result(column, &window).finite_or(f64::NAN);
                result.store(out, first, S::F64_LANES);
            }
        }
    }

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
        let count = length as f64;
        let zero = Lanes::splat(simd, 0.0);
        let blank = Row { value: zero, state: T::empty(simd) };
        let tile = TILE_BYTES / size_of_val(&blank) / MOST_LANES * MOST_LANES;
        let mut rows = vec![blank; length.min(tile).next_multiple_of(S::F64_LANES)];
        let mut after_tile = Vec::new();
        for first in (0..=self.x.len() - length).step_by(length * S::F64_LANES) {
            let x = &self.x[first..];
            let pivot = read_square::<S, T>(simd, x, length, length - 1)[0];

            // Backwards first, to learn the suffix that follows each tile.
            let mut suffix = T::empty(simd);
            for start in (1..length.div_ceil(tile)).rev().map(|index| index * tile) {
                read::<S, T>(simd, x, length, start, &mut rows);
                for row in (start..length.min(start + tile)).rev() {
                    T::push(&mut suffix, rows[row - start].value, pivot, (length - row) as f64);
                }
                after_tile.push(suffix);
            }

            let mut prefix = T::empty(simd);
            for start in (0..length).step_by(tile) {
                let size = tile.min(length - start);
                let rows = &mut rows[..size.next_multiple_of(S::F64_LANES)];

                read::<S, T>(simd, x, length, start, rows);
                let mut suffix = after_tile.pop().unwrap_or(T::empty(simd));
                let mut held = (length - start - size) as f64;
                for row in rows[..size].iter_mut().rev() {
                    held += 1.0;
                    T::push(&mut suffix, row.value, pivot, held);
                    row.state = suffix;
                }

                // Each suffix becomes the window that starts with it. The first needs no prefix.
                read::<S, T>(simd, x, length, start + length - 1, rows);
                let mut held = start as f64;
                for row in &mut rows[..size] {
                    if held > 0.0 {
                        T::push(&mut prefix, row.value, pivot, held);
                    }
                    row.state = T::merge(&row.state, &prefix, held * (1.0 / count), count);
                    held += 1.0;
                }

                for (column, out) in self.out.iter_mut().enumerate() {
                    for (index, rows) in rows.chunks_exact(S::F64_LANES).enumerate() {
                        let mut square = [zero; MOST_LANES];
                        for (result, row) in square.iter_mut().zip(rows) {
                            let window =
                                Window { state: row.state, count, pivot, latest: row.value };
                            *result = self.summary.result(column, &window).finite_or(f64::NAN);
                        }
                        let row = start + index * S::F64_LANES;
                        write_square(square, &mut out[first..], length, row);
                    }
                }
            }
        }
    }
}

/// One row of every lane's block. Aligned, since a vector that straddles cache lines is slow.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row<S: Simd, State> {
    value: Lanes<S>,
    state: State,
}

/// Reads the values from row `start` of each lane's block.
#[inline(always)]
fn read<S: Simd, T: Summary>(
    simd: S,
    x: &[f64],
    length: usize,
    start: usize,
    rows: &mut [Row<S, T::State<S>>],
) {
    for (index, rows) in rows.chunks_exact_mut(S::F64_LANES).enumerate() {
        let square = read_square::<S, T>(simd, x, length, start + index * S::F64_LANES);
        for (row, value) in rows.iter_mut().zip(square) {
            row.value = value;
        }
    }
}

/// As many rows as there are lanes. Rows past the end belong to windows that are never written.
#[inline(always)]
fn read_square<S: Simd, T: Summary>(
    simd: S,
    x: &[f64],
    length: usize,
    row: usize,
) -> [Lanes<S>; MOST_LANES] {
    let mut square = [Lanes::splat(simd, 0.0); MOST_LANES];
    for (lane, values) in square[..S::F64_LANES].iter_mut().enumerate() {
        *values = Lanes::load(simd, x, lane * length + row).finite_or(T::MISSING);
    }
    transpose(&mut square);
    square
}

#[inline(always)]
fn write_square<S: Simd>(
    mut square: [Lanes<S>; MOST_LANES],
    out: &mut [f64],
    length: usize,
    row: usize,
) {
    let count = S::F64_LANES.min(length - row);
    transpose(&mut square);
    for (lane, values) in square[..S::F64_LANES].iter().enumerate() {
        values.store(out, lane * length + row, count);
    }
}
