//! Small padded matrices in single precision, and their products.
//!
//! Each entry of a product is summed in one order with fused multiply-adds, so every instruction
//! set gives the same bits.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

/// Rows are padded to a multiple of the widest register.
const LINE: usize = 16;
/// A product works on this many rows at once: enough sums to hide the latency of each.
const TILE: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

/// Stored by row, and padded with zeros to whole lines and tiles.
#[derive(Clone)]
pub(super) struct Matrix {
    lines: Vec<Line>,
    stride: usize,
}

impl Matrix {
    pub(super) fn zeros(rows: usize, columns: usize) -> Self {
        let stride = columns.next_multiple_of(LINE);
        Matrix { lines: vec![Line::zeroed(); rows.next_multiple_of(TILE) * stride / LINE], stride }
    }

    /// The first so many rows, end to end.
    #[inline(always)]
    pub(super) fn top(&self, rows: usize) -> &[f32] {
        &cast_slice(&self.lines)[..rows * self.stride]
    }

    #[inline(always)]
    pub(super) fn top_mut(&mut self, rows: usize) -> &mut [f32] {
        &mut cast_slice_mut(&mut self.lines)[..rows * self.stride]
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[f32] {
        &cast_slice(&self.lines)[row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut cast_slice_mut(&mut self.lines)[row * self.stride..][..self.stride]
    }

    /// Sets the first `rows` rows to `left` × `right`, whose shared dimension is `depth`. The rest
    /// of the last tile is overwritten too.
    pub(super) fn set_product(
        &mut self,
        rows: usize,
        left: Left<'_>,
        right: &Matrix,
        depth: usize,
    ) {
        Arch::new().dispatch(Product { out: self, rows, left, right, depth });
    }
}

/// The left factor of a product.
#[derive(Clone, Copy)]
pub(super) enum Left<'a> {
    Plain(&'a Matrix),
    Transposed(&'a Matrix),
}

struct Product<'a> {
    out: &'a mut Matrix,
    rows: usize,
    left: Left<'a>,
    right: &'a Matrix,
    depth: usize,
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Product { out, rows, left, right, depth } = self;
        let width = right.stride / S::F32_LANES;
        let right: &[S::f32s] = &cast_slice(&right.lines)[..depth * width];
        let out: &mut [S::f32s] = cast_slice_mut(&mut out.lines);
        for first in (0..rows).step_by(TILE) {
            let out = &mut out[first * width..][..TILE * width];
            match left {
                Left::Plain(left) => {
                    let rows: [&[f32]; TILE] = from_fn(|row| &left.row(first + row)[..depth]);
                    multiply_tile(
                        simd,
                        out,
                        right,
                        (width, depth),
                        #[inline(always)]
                        |row, at| rows[row][at],
                    );
                }
                Left::Transposed(left) => {
                    let (tiles, _) = left.top(depth).as_chunks::<TILE>();
                    let (tiles, stride) = (&tiles[first / TILE..], left.stride / TILE);
                    multiply_tile(
                        simd,
                        out,
                        right,
                        (width, depth),
                        #[inline(always)]
                        |row, at| tiles[at * stride][row],
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn multiply_tile<S: Simd>(
    simd: S,
    out: &mut [S::f32s],
    right: &[S::f32s],
    (width, depth): (usize, usize),
    left: impl Fn(usize, usize) -> f32,
) {
    for column in 0..width {
        let mut sums = [simd.splat_f32s(0.0); TILE];
        for at in 0..depth {
            let factor = right[at * width + column];
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = simd.mul_add_f32s(simd.splat_f32s(left(row, at)), factor, *sum);
            }
        }
        for (row, &sum) in sums.iter().enumerate() {
            out[row * width + column] = sum;
        }
    }
}

/// Calls `change` on each entry of a padded row and that of `other`, in a way that vectorises.
#[inline(always)]
pub(super) fn combine(row: &mut [f32], other: &[f32], change: impl Fn(f32, f32) -> f32) {
    for (line, other) in row.as_chunks_mut::<LINE>().0.iter_mut().zip(other.as_chunks::<LINE>().0) {
        let (mut values, other) = (*line, *other);
        for lane in 0..LINE {
            values[lane] = change(values[lane], other[lane]);
        }
        *line = values;
    }
}

/// The sum of the products of two padded rows.
#[inline(always)]
pub(super) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let mut sums = [0.0; LINE];
    for (left, right) in left.as_chunks::<LINE>().0.iter().zip(right.as_chunks::<LINE>().0) {
        for lane in 0..LINE {
            sums[lane] = left[lane].mul_add(right[lane], sums[lane]);
        }
    }
    let [a, b, c, d] = from_fn(|at| (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]));
    (a + c) + (b + d)
}
