//! Small padded matrices in single precision, and their products.
//!
//! Each entry of a product is summed in one order with fused multiply-adds, so every instruction
//! set gives the same bits. What takes a `simd` must be inlined into a `pulp` dispatch.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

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

    /// The first so many rows as registers, and how many of those a row has.
    #[inline(always)]
    pub(super) fn registers<S: Simd>(&self, rows: usize) -> (&[S::f32s], usize) {
        let width = self.stride / S::F32_LANES;
        (&cast_slice(&self.lines)[..rows * width], width)
    }

    #[inline(always)]
    pub(super) fn registers_mut<S: Simd>(&mut self, rows: usize) -> &mut [S::f32s] {
        &mut cast_slice_mut(&mut self.lines)[..rows * (self.stride / S::F32_LANES)]
    }

    /// Sets the first rows to those of `other` that `rows` lists.
    #[inline(always)]
    pub(super) fn gather(&mut self, other: &Matrix, rows: &[usize]) {
        let width = self.stride / LINE;
        for line in 0..width {
            for (at, row) in rows.iter().enumerate() {
                self.lines[at * width + line] = other.lines[row * width + line];
            }
        }
    }

    /// Sets the first `rows` rows to `left` × `right`, whose shared dimension is `depth`. The rest
    /// of the last tile is overwritten too.
    #[inline(always)]
    pub(super) fn set_product<S: Simd>(
        &mut self,
        simd: S,
        rows: usize,
        left: Left<'_>,
        right: &Matrix,
        depth: usize,
    ) {
        let (right, width) = right.registers::<S>(depth);
        let out = self.registers_mut::<S>(rows.next_multiple_of(TILE));
        for first in (0..rows).step_by(TILE) {
            for column in 0..width {
                let mut sums = [simd.splat_f32s(0.0); TILE];
                match left {
                    Left::Plain(left) => {
                        let mut rows: [&[f32]; TILE] = [&[]; TILE];
                        for (at, row) in rows.iter_mut().enumerate() {
                            *row = &left.row(first + at)[..depth];
                        }
                        for at in 0..depth {
                            let mut scales = [0.0; TILE];
                            for row in 0..TILE {
                                scales[row] = rows[row][at];
                            }
                            add_multiples(simd, &mut sums, &scales, right[at * width + column]);
                        }
                    }
                    Left::Transposed(left) => {
                        let (tiles, stride) = (left.top(depth).as_chunks().0, left.stride / TILE);
                        for at in 0..depth {
                            let scales = &tiles[at * stride + first / TILE];
                            add_multiples(simd, &mut sums, scales, right[at * width + column]);
                        }
                    }
                }
                for row in 0..TILE {
                    out[(first + row) * width + column] = sums[row];
                }
            }
        }
    }
}

/// The left factor of a product.
#[derive(Clone, Copy)]
pub(super) enum Left<'a> {
    Plain(&'a Matrix),
    Transposed(&'a Matrix),
}

#[inline(always)]
fn add_multiples<S: Simd>(simd: S, sums: &mut [S::f32s; TILE], scales: &[f32; TILE], of: S::f32s) {
    for row in 0..TILE {
        sums[row] = simd.mul_add_f32s(simd.splat_f32s(scales[row]), of, sums[row]);
    }
}

/// The sum of the products of whole rows.
#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, left: &[S::f32s], right: &[S::f32s]) -> f32 {
    let (mut line, right) = ([Line::zeroed()], &right[..left.len()]);
    let sums: &mut [S::f32s] = cast_slice_mut(&mut line);
    for at in 0..left.len() {
        let sum = &mut sums[at % (LINE / S::F32_LANES)];
        *sum = simd.mul_add_f32s(left[at], right[at], *sum);
    }
    let [Line(mut sums)] = line;
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
    }
    sums[0]
}
