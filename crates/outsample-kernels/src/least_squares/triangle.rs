//! The triangular factor R of some pairs, built by Householder reflections a few rows at a time.

use std::ops::Range;

use super::Pairs;
use super::vector::{STRIDE, add_multiple, dot, norm, refill};

/// Rows reflected at once: few enough to stay in the first-level cache.
const PANEL_ROWS: usize = 128;

/// R of the matrix whose columns are the terms and then the target.
#[derive(Debug, Default)]
pub(super) struct Triangle {
    intercept: bool,
    /// What was subtracted from each column, so that a large level costs no accuracy. Without an
    /// intercept to absorb it, this is zero.
    shifts: Vec<f64>,
    /// Square, by column.
    entries: Vec<f64>,
}

impl Triangle {
    pub(super) fn order(&self) -> usize {
        self.shifts.len()
    }

    pub(super) fn shifts(&self) -> &[f64] {
        &self.shifts
    }

    pub(super) fn column(&self, column: usize) -> &[f64] {
        &self.entries[column * self.order()..][..self.order()]
    }

    pub(super) fn copy_from(&mut self, other: &Triangle) {
        self.intercept = other.intercept;
        self.shifts.clone_from(&other.shifts);
        self.entries.clone_from(&other.entries);
    }

    /// Becomes the factor of `rows`.
    pub(super) fn factor(
        &mut self,
        pairs: Pairs,
        rows: Range<usize>,
        intercept: bool,
        panel: &mut Vec<f64>,
    ) {
        self.intercept = intercept;
        refill(&mut self.shifts, usize::from(intercept), 0.0);
        let sample = pairs.columns(rows.start..rows.end.min(rows.start + PANEL_ROWS));
        self.shifts.extend(sample.map(|column| if intercept { centre(column) } else { 0.0 }));
        refill(&mut self.entries, self.shifts.len().pow(2), 0.0);
        self.add_rows(pairs, rows, panel);
    }

    pub(super) fn add_rows(&mut self, pairs: Pairs, rows: Range<usize>, panel: &mut Vec<f64>) {
        for start in rows.clone().step_by(PANEL_ROWS) {
            self.add_runs(pairs, [start..rows.end.min(start + PANEL_ROWS), 0..0], panel);
        }
    }

    /// Adds two runs of rows at once.
    pub(super) fn add_runs(&mut self, pairs: Pairs, runs: [Range<usize>; 2], panel: &mut Vec<f64>) {
        let (first_feature, rows) = (usize::from(self.intercept), runs[0].len() + runs[1].len());
        let height = rows.next_multiple_of(STRIDE);
        if height == 0 {
            return;
        }
        refill(panel, height * self.order(), 0.0);
        panel[..first_feature * rows].fill(1.0);
        for (offset, run) in [0, runs[0].len()].into_iter().zip(runs) {
            let places = panel.chunks_exact_mut(height).zip(&self.shifts).skip(first_feature);
            for ((place, shift), values) in places.zip(pairs.columns(run)) {
                for (place, value) in place[offset..].iter_mut().zip(values) {
                    *place = value - shift;
                }
            }
        }
        self.absorb(panel, height);
    }

    /// Adds the rows that `other` is the factor of.
    pub(super) fn merge(&mut self, other: &Triangle, panel: &mut Vec<f64>) {
        let height = self.order().next_multiple_of(STRIDE);
        refill(panel, height * self.order(), 0.0);
        for (column, place) in panel.chunks_exact_mut(height).enumerate() {
            place[..self.order()].copy_from_slice(other.column(column));
            // A change of shift adds a multiple of the intercept's column, which has one entry.
            place[0] += (other.shifts[column] - self.shifts[column]) * other.entries[0];
        }
        self.absorb(panel, height);
    }

    /// Reflects the rows of `panel`, which is stored by column, into the triangle.
    fn absorb(&mut self, panel: &mut [f64], height: usize) {
        let order = self.order();
        crate::vectorised(
            #[inline(always)]
            || {
                for pivot in 0..order {
                    let (reflector, later) = panel[pivot * height..].split_at_mut(height);
                    let diagonal = self.entries[pivot * order + pivot];
                    let length = norm(diagonal, reflector);
                    if length < f64::MIN_POSITIVE {
                        continue;
                    }
                    let reflected = -length.copysign(diagonal);
                    let scale = 1.0 / (diagonal - reflected);
                    let strength = (reflected - diagonal) / reflected;
                    reflector.iter_mut().for_each(|value| *value *= scale);
                    self.entries[pivot * order + pivot] = reflected;
                    for (column, values) in (pivot + 1..).zip(later.chunks_exact_mut(height)) {
                        let entry = &mut self.entries[column * order + pivot];
                        let step = strength * (*entry + dot(reflector, values));
                        *entry -= step;
                        add_multiple(values, -step, reflector);
                    }
                }
            },
        );
    }
}

/// The mean, taken about the first value so that a constant column becomes exactly zero.
fn centre(values: &[f64]) -> f64 {
    let Some(&first) = values.first() else { return 0.0 };
    first + values.iter().map(|value| value - first).sum::<f64>() / values.len() as f64
}

/// The map from a row's terms to coordinates in which the kept columns are orthonormal.
#[derive(Clone, Debug, Default)]
pub(super) struct Basis {
    pub(super) first_feature: usize,
    /// The kept terms, in order.
    pub(super) kept: Vec<usize>,
    /// Each term, and then the target, is measured as (value − shift) × scale.
    pub(super) shifts: Vec<f64>,
    pub(super) scales: Vec<f64>,
    /// R⁻¹ of the kept terms so measured: square, by column.
    pub(super) inverse: Vec<f64>,
}

impl Basis {
    /// The weights of the first `axis + 1` kept terms in that coordinate.
    pub(super) fn axis(&self, axis: usize) -> &[f64] {
        &self.inverse[axis * self.kept.len()..][..=axis]
    }

    /// One coordinate of the row whose features have the given values.
    pub(super) fn coordinate(&self, axis: usize, feature: impl Fn(usize) -> f64) -> f64 {
        let measure = |term: usize| {
            let value = term.checked_sub(self.first_feature).map_or(1.0, &feature);
            (value - self.shifts[term]) * self.scales[term]
        };
        self.axis(axis).iter().zip(&self.kept).map(|(weight, &term)| weight * measure(term)).sum()
    }

    pub(super) fn leverage(&self, features: &[f64]) -> f64 {
        (0..self.kept.len()).map(|axis| self.coordinate(axis, |at| features[at]).powi(2)).sum()
    }
}
