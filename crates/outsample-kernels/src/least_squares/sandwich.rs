//! The middle of the Newey–West sandwich for a group of windows, by the moving sums that
//! [`super::newey_west`] describes. Each row is read once for all eight windows.

use pulp::Simd;

use super::Pairs;
use super::cross_products::Group;
use super::lanes::{Arithmetic, LANES, Lanes, packed};
use super::vector::refill;

/// Rows whose outer products are added at once.
const BATCH: usize = 8;

#[derive(Default)]
pub(super) struct Sandwich {
    /// The summed outer products: packed and symmetric.
    middle: Vec<Lanes>,
    width: f64,
    /// For each term, the moving sum of its scores at each row of a batch.
    moving_sums: Vec<[Lanes; BATCH]>,
    /// For each term, a ring of its latest scores.
    recent: Vec<Lanes>,
    values: Vec<[f64; BATCH]>,
}

impl Sandwich {
    /// `slopes` are the estimates for the group's shifted columns.
    #[inline(always)]
    pub(super) fn estimate<S: Simd>(
        &mut self,
        simd: S,
        group: &Group,
        pairs: Pairs,
        slopes: &[Lanes],
        lags: usize,
    ) {
        let terms = slopes.len();
        let ends = simd.add(Lanes::splat(group.first_end as f64), Lanes::INDEX);
        let starts = simd.sub(ends, group.pairs);
        let rows = starts.0[0] as usize..group.first_end + LANES;
        let ring = lags.min(rows.len()) + 1;
        self.width = lags as f64 + 1.0;
        refill(&mut self.middle, packed(terms, 0), Lanes::ZERO);
        refill(&mut self.moving_sums, terms, [Lanes::ZERO; BATCH]);
        refill(&mut self.recent, terms * ring, Lanes::ZERO);
        refill(&mut self.values, terms + 1, [1.0; BATCH]);
        for first in (rows.start..rows.end + ring).step_by(BATCH) {
            self.load(group, pairs, first);
            let mut residuals = [Lanes::ZERO; BATCH];
            for (row, residual) in residuals.iter_mut().enumerate() {
                let mut left = Lanes::splat(self.values[terms][row]);
                for (&slope, values) in slopes.iter().zip(&self.values) {
                    left = simd.sub_product(left, slope, Lanes::splat(values[row]));
                }
                let row = Lanes::splat((first + row) as f64);
                left = simd.if_less(row, starts, Lanes::ZERO, left);
                *residual = simd.if_less(row, ends, left, Lanes::ZERO);
            }
            let rings = self.recent.chunks_exact_mut(ring);
            let first_place = (first - rows.start) % ring;
            for ((sums, values), recent) in self.moving_sums.iter_mut().zip(&self.values).zip(rings)
            {
                let (mut sum, mut place) = (sums[BATCH - 1], first_place);
                for row in 0..BATCH {
                    let score = simd.mul(residuals[row], Lanes::splat(values[row]));
                    let departing = std::mem::replace(&mut recent[place], score);
                    sum = simd.add(sum, simd.sub(score, departing));
                    sums[row] = sum;
                    place = if place + 1 == ring { 0 } else { place + 1 };
                }
            }
            for (term, left) in self.moving_sums.iter().enumerate() {
                let entries = &mut self.middle[packed(term, 0)..][..=term];
                for (entry, right) in entries.iter_mut().zip(&self.moving_sums) {
                    *entry = simd.add(*entry, simd.dot(left, right));
                }
            }
        }
    }

    /// The variance of an estimate, given its row of (X'X)⁻¹.
    #[inline(always)]
    pub(super) fn variance<S: Simd>(&self, simd: S, weights: &[Lanes]) -> Lanes {
        let variance =
            simd.div(simd.quadratic_form(&self.middle, weights), Lanes::splat(self.width));
        simd.if_less(variance, Lanes::ZERO, Lanes::ZERO, variance)
    }

    /// Loads a batch of shifted rows. Each is finite, so that a zero residual silences it in the
    /// windows that it lies outside.
    #[inline(always)]
    fn load(&mut self, group: &Group, pairs: Pairs, first: usize) {
        let len = pairs.target.len();
        let intercept = self.values.len() - 1 - pairs.features.len();
        let places = self.values.iter_mut().zip(&group.shifts).skip(intercept);
        for ((place, shift), values) in places.zip(pairs.columns(first.min(len)..len)) {
            for (place, value) in place.iter_mut().zip(values) {
                *place = (value - shift).clamp(f64::MIN, f64::MAX);
            }
        }
    }
}
