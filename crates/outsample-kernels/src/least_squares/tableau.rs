//! The sweep operator, on one symmetric matrix to a lane.
//!
//! Sweeping every term of [X y]'[X y] is an LDL' factorisation that inverts as it goes. It leaves
//! −(X'X)⁻¹ in the leading corner, the estimates in the last row and the residual sum of squares
//! in the last entry. One more rank-one update takes a term out again.

use pulp::Simd;

use super::lanes::{Arithmetic, Lanes, packed};
use super::vector::make_room;

/// The most that a window may magnify the rounding of its cross-products and still be trusted.
pub(super) const MOST_MAGNIFICATION: f64 = 1e6;
/// With sums of squares between this and its reciprocal, nothing overflows or underflows.
pub(super) const LARGEST_SQUARES: f64 = 1e120;
/// Terms swept in one pass over the matrix.
const BLOCK: usize = 4;

#[derive(Default)]
pub(super) struct Tableau {
    /// Packed and symmetric: the terms, and then the target.
    pub(super) matrix: Vec<Lanes>,
    /// For each term, 1 where it is kept and 0 where it is not.
    pub(super) kept: Vec<Lanes>,
    /// The row last exchanged, as it was before, and with ∓1 in place of its pivot.
    pub(super) exchanged: Vec<Lanes>,
    /// The rows being swept, interleaved.
    pivot_rows: Vec<Lanes>,
}

/// What a sweep learns on its way.
pub(super) struct Swept {
    /// 1 where every pivot was positive, and 0 elsewhere.
    pub(super) definite: Lanes,
    /// x'(X'X)⁻¹x at the given point.
    pub(super) leverage: Lanes,
}

impl Tableau {
    /// Makes room for `terms`, which all start as `kept`.
    #[inline(always)]
    pub(super) fn reset(&mut self, terms: usize, kept: Lanes) {
        make_room(&mut self.kept, terms);
        for term in 0..terms {
            self.kept[term] = kept;
        }
        make_room(&mut self.exchanged, terms + 1);
        make_room(&mut self.pivot_rows, BLOCK * (terms + 1));
    }

    /// Sweeps the kept terms, and leaves zeros in the rows and columns of the others. Of the
    /// inverse only the diagonal is filled, unless the `whole_inverse` is wanted.
    #[inline(always)]
    pub(super) fn sweep_kept<S: Simd>(
        &mut self,
        simd: S,
        terms: usize,
        whole_inverse: bool,
        point: Option<&[Lanes]>,
    ) -> Swept {
        let mut pass = Pass {
            matrix: &mut self.matrix[..packed(terms + 1, 0)],
            kept: &self.kept[..terms],
            pivot_rows: &mut self.pivot_rows[..BLOCK * (terms + 1)],
            whole_inverse,
            point,
            swept: Swept { definite: Lanes::ONE, leverage: Lanes::ZERO },
        };
        for block in 0..terms / BLOCK {
            pass.sweep::<S, BLOCK>(simd, block * BLOCK);
        }
        match terms % BLOCK {
            1 => pass.sweep::<S, 1>(simd, terms - 1),
            2 => pass.sweep::<S, 2>(simd, terms - 2),
            3 => pass.sweep::<S, 3>(simd, terms - 3),
            _ => {}
        }
        pass.swept
    }

    /// In each `active` lane, sweeps that lane's `chosen` term out if it is kept and in if it is
    /// not. Unless that is to be `reversible`, the term's row and column are left as zeros.
    /// Returns the pivots' reciprocals, which are zero in the other lanes.
    #[inline(always)]
    pub(super) fn exchange<S: Simd>(
        &mut self,
        simd: S,
        chosen: Lanes,
        active: Lanes,
        reversible: bool,
    ) -> Lanes {
        let (matrix, row) = (&mut self.matrix[..], &mut self.exchanged[..]);
        let mut pivot = Lanes::ONE;
        row.fill(Lanes::ZERO);
        for (term, kept) in self.kept.iter_mut().enumerate() {
            let here = simd.if_equal(chosen, Lanes::splat(term as f64), active, Lanes::ZERO);
            if here.is_zero() {
                continue;
            }
            for column in 0..row.len() {
                let entry = packed(term, column);
                row[column] = simd.if_less(Lanes::ZERO, here, matrix[entry], row[column]);
                matrix[entry] = simd.if_less(Lanes::ZERO, here, Lanes::ZERO, matrix[entry]);
            }
            let direction = simd.sub(simd.add(*kept, *kept), Lanes::ONE);
            let stand_in = if reversible { direction } else { Lanes::ZERO };
            pivot = simd.if_less(Lanes::ZERO, here, row[term], pivot);
            row[term] = simd.if_less(Lanes::ZERO, here, stand_in, row[term]);
            *kept = simd.sub_product(*kept, here, direction);
        }
        let reciprocal = simd.div(active, pivot);
        simd.sub_outer_products(matrix, [reciprocal], row.as_chunks().0, 0);
        reciprocal
    }
}

struct Pass<'a> {
    matrix: &'a mut [Lanes],
    kept: &'a [Lanes],
    pivot_rows: &'a mut [Lanes],
    whole_inverse: bool,
    point: Option<&'a [Lanes]>,
    swept: Swept,
}

impl Pass<'_> {
    /// Sweeps `N` terms from `first` on in one pass over the matrix.
    #[inline(always)]
    fn sweep<S: Simd, const N: usize>(&mut self, simd: S, first: usize) {
        // Spelt out, since the compiler would not unroll a loop.
        let mut reciprocals = [Lanes::ZERO; N];
        self.take_row::<S, N, 0>(simd, first, &mut reciprocals);
        self.take_row::<S, N, 1>(simd, first, &mut reciprocals);
        self.take_row::<S, N, 2>(simd, first, &mut reciprocals);
        self.take_row::<S, N, { BLOCK - 1 }>(simd, first, &mut reciprocals);
        let Self { matrix, swept, .. } = self;
        let rows = &self.pivot_rows.as_chunks::<N>().0[..self.kept.len() + 1];
        if let Some(point) = self.point {
            // Up to its pivot, each row taken out is a row of L⁻¹, negated.
            let mut coordinates = [Lanes::ZERO; N];
            for column in 0..first + N {
                for place in 0..N {
                    coordinates[place] =
                        simd.add_product(coordinates[place], rows[column][place], point[column]);
                }
            }
            for place in 0..N {
                let scaled = simd.mul(coordinates[place], reciprocals[place]);
                swept.leverage = simd.add_product(swept.leverage, scaled, coordinates[place]);
            }
        }
        let first_whole_row = if self.whole_inverse { 0 } else { first + N };
        simd.sub_outer_products(matrix, reciprocals, rows, first_whole_row);
    }

    /// Moves the row of a pass's term out of the matrix, with the updates that are still pending.
    #[inline(always)]
    fn take_row<S: Simd, const N: usize, const PLACE: usize>(
        &mut self,
        simd: S,
        first: usize,
        reciprocals: &mut [Lanes; N],
    ) {
        if const { PLACE >= N } {
            return;
        }
        let Self { matrix, swept, .. } = self;
        let rows = &mut self.pivot_rows.as_chunks_mut::<N>().0[..self.kept.len() + 1];
        let term = first + PLACE;
        let mut pending = [Lanes::ZERO; PLACE];
        for earlier in 0..PLACE {
            pending[earlier] = simd.mul(rows[term][earlier], reciprocals[earlier]);
        }
        // The entries run along the term's row as far as the diagonal, and then down its column.
        let mut entry = packed(term, 0);
        for column in 0..rows.len() {
            let values = &mut rows[column];
            let mut value = std::mem::replace(&mut matrix[entry], Lanes::ZERO);
            for earlier in 0..PLACE {
                value = simd.sub_product(value, pending[earlier], values[earlier]);
            }
            values[PLACE] = value;
            entry += if column < term { 1 } else { column + 1 };
        }
        let (pivot, kept) = (rows[term][PLACE], self.kept[term]);
        // With −1 in place of the pivot, the same update writes the term's new row.
        rows[term] = [Lanes::ZERO; N];
        rows[term][PLACE] = Lanes::splat(-1.0);
        let pivot = simd.if_less(Lanes::ZERO, kept, pivot, Lanes::ONE);
        swept.definite = simd.if_less(Lanes::ZERO, pivot, swept.definite, Lanes::ZERO);
        reciprocals[PLACE] = simd.div(kept, pivot);
    }
}
