//! A feature as the trees see it: in single precision, and sorted.
//!
//! scikit-learn rounds features so, and never splits between values within 1e-7. That keeps
//! rounding noise from separating equal values, and is followed here. But it would also erase a
//! column in tiny units, or one that varies little about a high level. Those are rescaled first.

use crate::extent::Extent;

const NEAR: f32 = 1e-7;
/// A column is rescaled unless its range is at least this share of both 1 and its level.
const LEAST_RANGE: f64 = 1e-3;

pub(super) struct Column {
    rescaled: Option<Extent>,
    values: Vec<f32>,
    /// The rows by ascending value.
    pub(super) order: Vec<u32>,
}

impl Column {
    pub(super) fn new(values: &[f64]) -> Self {
        let extent = Extent::of(values);
        let survives = 2.0 * extent.radius >= LEAST_RANGE * extent.middle.abs().max(1.0)
            && extent.middle.abs() + extent.radius < f64::from(f32::MAX);
        let rescaled = (!survives).then_some(extent);
        let mut column = Column { rescaled, values: Vec::new(), order: Vec::new() };
        column.values = column.round(values);
        let key = |(&value, row): (&f32, u64)| u64::from(sortable(value)) << 32 | row;
        let mut keys: Vec<u64> = column.values.iter().zip(0..).map(key).collect();
        keys.sort_unstable();
        column.order = keys.iter().map(|&key| key as u32).collect();
        column
    }

    /// Any values of this feature, on the scale of its thresholds.
    pub(super) fn round(&self, values: &[f64]) -> Vec<f32> {
        let round = |&value: &f64| self.rescaled.map_or(value, |it| it.shrink(value)) as f32;
        values.iter().map(round).collect()
    }

    /// Whether a split may fall between two rows.
    #[inline]
    pub(super) fn separates(&self, lower: u32, upper: u32) -> bool {
        self.values[upper as usize] > self.values[lower as usize] + NEAR
    }

    pub(super) fn midpoint(&self, lower: u32, upper: u32) -> f64 {
        f64::from(self.values[lower as usize]).midpoint(self.values[upper as usize].into())
    }
}

/// An integer that sorts as `value` does.
fn sortable(value: f32) -> u32 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}
