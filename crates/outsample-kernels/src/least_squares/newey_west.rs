//! The Newey–West covariance of a fit, from one pass over its rows.
//!
//! Weighting the products of scores by 1 − l/(lags + 1) is the same as summing the outer products
//! of their moving sums over lags + 1 rows and dividing by lags + 1. That form needs one product
//! per row however many lags there are, and cannot give a negative variance.

use std::ops::Range;

use super::Pairs;
use super::triangle::Basis;
use super::vector::{add_multiple, dot, refill};

/// The fewest moving sums taken at once.
const PANEL_ROWS: usize = 256;

#[derive(Default)]
pub(super) struct NeweyWest {
    axes: usize,
    /// The covariance of the estimates in the basis's coordinates: the lower triangle, by row.
    covariance: Vec<f64>,
    columns: Vec<f64>,
    residuals: Vec<f64>,
    scores: Vec<f64>,
}

impl NeweyWest {
    /// `slopes` are the kept terms' estimates, in the basis's measure.
    pub(super) fn estimate(
        &mut self,
        pairs: Pairs,
        rows: Range<usize>,
        basis: &Basis,
        slopes: &[f64],
        lags: usize,
    ) {
        self.axes = slopes.len();
        refill(&mut self.covariance, self.axes * (self.axes + 1) / 2, 0.0);
        // Past the window's length, more lags only repeat the sum of all scores, which is zero.
        let reach = lags.min(rows.len());
        let height = PANEL_ROWS.max(4 * reach);
        crate::vectorised(
            #[inline(always)]
            || {
                for first in (0..rows.len() + reach).step_by(height) {
                    let sums = height.min(rows.len() + reach - first);
                    let from = rows.start + first.saturating_sub(reach);
                    let to = rows.end.min(rows.start + first + sums);
                    self.load(pairs, from..to, basis, slopes);
                    self.add_panel(basis, reach.saturating_sub(first), sums, reach);
                }
            },
        );
        self.covariance.iter_mut().for_each(|entry| *entry /= lags as f64 + 1.0);
    }

    /// The variance of the combination of coordinates with these weights.
    pub(super) fn variance(&self, weights: &[f64]) -> f64 {
        let row_share = |axis: usize| {
            let row = &self.covariance[axis * (axis + 1) / 2..][..=axis];
            weights[axis] * (2.0 * dot(&row[..axis], &weights[..axis]) + row[axis] * weights[axis])
        };
        (0..self.axes).map(row_share).sum::<f64>().max(0.0)
    }

    /// Fills `columns` with the kept terms and `residuals` with what they leave of the target.
    #[inline(always)]
    fn load(&mut self, pairs: Pairs, rows: Range<usize>, basis: &Basis, slopes: &[f64]) {
        let measure = |term: usize, values: &[f64], measured: &mut [f64]| {
            let (shift, scale) = (basis.shifts[term], basis.scales[term]);
            for (measured, value) in measured.iter_mut().zip(&values[rows.clone()]) {
                *measured = (value - shift) * scale;
            }
        };
        self.residuals.resize(rows.len(), 0.0);
        self.columns.resize(rows.len() * self.axes, 0.0);
        measure(basis.shifts.len() - 1, pairs.target, &mut self.residuals);
        let columns = self.columns.chunks_exact_mut(rows.len());
        for ((column, &term), slope) in columns.zip(&basis.kept).zip(slopes) {
            match term.checked_sub(basis.first_feature) {
                Some(feature) => measure(term, pairs.features[feature], column),
                None => column.fill(basis.scales[term]),
            }
            add_multiple(&mut self.residuals, -slope, column);
        }
    }

    /// Adds `sums` moving sums of the loaded rows' scores, which `padding` zeros precede.
    #[inline(always)]
    fn add_panel(&mut self, basis: &Basis, padding: usize, sums: usize, reach: usize) {
        let (loaded, height) = (self.residuals.len(), sums + reach);
        refill(&mut self.scores, (self.axes + 1) * height, 0.0);
        let (scores, moving_sums) = self.scores.split_at_mut(height);
        let mut entries = self.covariance.iter_mut();
        for axis in 0..self.axes {
            scores.fill(0.0);
            let inside = &mut scores[padding..][..loaded];
            for (&weight, column) in basis.axis(axis).iter().zip(self.columns.chunks(loaded)) {
                add_multiple(inside, weight, column);
            }
            inside.iter_mut().zip(&self.residuals).for_each(|(score, residual)| *score *= residual);
            add_moving_sums(&mut moving_sums[axis * height..][..sums], scores, reach + 1);
            let latest = &moving_sums[axis * height..][..sums];
            for (earlier, entry) in moving_sums.chunks(height).take(axis + 1).zip(&mut entries) {
                *entry += dot(latest, &earlier[..sums]);
            }
        }
    }
}

/// Adds each run of `width` values to `sums`, by doubling, which overwrites `values`.
#[inline(always)]
fn add_moving_sums(sums: &mut [f64], values: &mut [f64], width: usize) {
    let (mut covered, mut run) = (0, 1);
    loop {
        if width & run != 0 {
            add_multiple(sums, 1.0, &values[covered..]);
            covered += run;
        }
        if covered == width {
            return;
        }
        for row in 0..values.len() - run {
            values[row] += values[row + run];
        }
        run *= 2;
    }
}
