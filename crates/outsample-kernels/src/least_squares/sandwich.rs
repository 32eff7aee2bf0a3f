//! The middle of the Newey–West sandwich for a group of windows, by the moving sums that
//! [`super::newey_west`] describes. Each row is read once for all eight windows.

use pulp::Simd;

use super::Pairs;
use super::cross_products::{Group, rows_from};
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
    /// For each term and the target, a batch of shifted rows: zero in the windows that lack them.
    values: Vec<[Lanes; BATCH]>,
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
        let rows = group.first_end - group.pairs.0[0] as usize..group.first_end + LANES;
        let ring = lags.min(rows.len()) + 1;
        self.width = lags as f64 + 1.0;
        refill(&mut self.middle, packed(terms, 0), Lanes::ZERO);
        refill(&mut self.moving_sums, terms, [Lanes::ZERO; BATCH]);
        refill(&mut self.recent, terms * ring, Lanes::ZERO);
        refill(&mut self.values, terms + 1, [Lanes::ONE; BATCH]);
        for first in (rows.start..rows.end + ring).step_by(BATCH) {
            self.load(simd, group, pairs, first);
            let mut residuals = self.values[terms];
            for (&slope, values) in slopes.iter().zip(&self.values) {
                for (residual, &value) in residuals.iter_mut().zip(values) {
                    *residual = simd.sub_product(*residual, slope, value);
                }
            }
            let rings = self.recent.chunks_exact_mut(ring);
            let first_place = (first - rows.start) % ring;
            for ((sums, values), recent) in self.moving_sums.iter_mut().zip(&self.values).zip(rings)
            {
                let (mut sum, mut place) = (sums[BATCH - 1], first_place);
                for row in 0..BATCH {
                    let score = simd.mul(residuals[row], values[row]);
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

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, group: &Group, pairs: Pairs, first: usize) {
        let ends = simd.add(Lanes::splat(group.first_end as f64), Lanes::INDEX);
        let starts = simd.sub(ends, group.pairs);
        let mut inside = [Lanes::ZERO; BATCH];
        for (row, inside) in (first..).zip(&mut inside) {
            let row = Lanes::splat(row as f64);
            let before_end = simd.if_less(row, ends, Lanes::ONE, Lanes::ZERO);
            *inside = simd.if_less(row, starts, Lanes::ZERO, before_end);
        }
        // The intercept's column, which a feature overwrites if there is no intercept.
        self.values[0] = inside;
        let intercept = self.values.len() - 1 - pairs.features.len();
        let places = self.values.iter_mut().zip(&group.shifts).skip(intercept);
        for ((places, &shift), values) in places.zip(pairs.columns(0..pairs.target.len())) {
            let values: [f64; BATCH] = rows_from(values, first, 0.0);
            for row in 0..BATCH {
                let shifted = simd.sub(Lanes::splat(values[row]), shift);
                places[row] = simd.if_less(Lanes::ZERO, inside[row], shifted, Lanes::ZERO);
            }
        }
    }
}
