//! The range of a column, by which the learners make their arithmetic independent of its units.

/// Values that differ by less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-14;

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) middle: f64,
    /// Half the range, which cannot overflow. Zero if the column is constant but for rounding.
    pub(crate) radius: f64,
}

impl Extent {
    pub(crate) fn of(values: &[f64]) -> Self {
        let widen = |(low, high): (f64, f64), &value: &f64| (low.min(value), high.max(value));
        let (low, high) = values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        let (middle, radius) = (low / 2.0 + high / 2.0, high / 2.0 - low / 2.0);
        let varies = radius > (ROUNDING * middle.abs()).max(f64::MIN_POSITIVE);
        Extent { middle, radius: if varies { radius } else { 0.0 } }
    }

    /// Maps the column's range to −1 … 1, and anything to 0 if it is constant.
    pub(crate) fn shrink(self, value: f64) -> f64 {
        if self.radius == 0.0 { 0.0 } else { (value - self.middle) / self.radius }
    }

    /// Undoes [`Extent::shrink`].
    pub(crate) fn restore(self, value: f64) -> f64 {
        self.middle + self.radius * value
    }
}

/// Marks as missing the forecast of every row that lacks a feature.
pub(crate) fn blank_incomplete(features: &[&[f64]], forecasts: &mut [f64]) {
    for column in features {
        let lacking = forecasts.iter_mut().zip(*column).filter(|(_, value)| value.is_nan());
        lacking.for_each(|(forecast, _)| *forecast = f64::NAN);
    }
}
