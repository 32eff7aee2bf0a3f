//! Fewer points that look the same, because the extremes stay.

use std::ops::Range;

use outsample::RowDate;

/// Values by date. NaN breaks the line.
#[derive(Clone, Default)]
pub(crate) struct Line {
    pub(crate) dates: Vec<RowDate>,
    pub(crate) values: Vec<f64>,
    /// How many points it had before thinning.
    pub(crate) whole: usize,
}

impl Line {
    /// At most `most` points: the ends, and the lowest and highest of each stretch.
    pub(super) fn thinned(values: &[f64], date: impl Fn(usize) -> RowDate, most: usize) -> Self {
        let is_known = |value: &f64| !value.is_nan();
        let (Some(first), Some(last)) =
            (values.iter().position(is_known), values.iter().rposition(is_known))
        else {
            return Line::default();
        };
        let whole = last + 1 - first;
        let mut kept: Vec<usize> = if whole <= most {
            (first..=last).collect()
        } else {
            let inner = stretches(first..last, most / 2 - 1);
            let inner = inner.flat_map(|stretch| extremes(stretch, |at| values[at]));
            [first].into_iter().chain(inner).chain([last]).collect()
        };
        kept.dedup();
        Line {
            values: kept.iter().map(|&at| values[at]).collect(),
            dates: kept.into_iter().map(date).collect(),
            whole,
        }
    }

    pub(crate) fn is_thinned(&self) -> bool {
        self.values.len() < self.whole
    }
}

/// `range` in at most `most` parts of about equal length.
pub(super) fn stretches(range: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    let (start, length, parts) = (range.start, range.len(), most.min(range.len()));
    (0..parts).map(move |part| start + part * length / parts..start + (part + 1) * length / parts)
}

/// The places of the lowest and highest value, in order; the start if all are missing.
pub(super) fn extremes(range: Range<usize>, value: impl Fn(usize) -> f64) -> [usize; 2] {
    let (mut low, mut high) = ((f64::INFINITY, range.start), (f64::NEG_INFINITY, range.start));
    for at in range {
        let value = value(at);
        if value < low.0 {
            low = (value, at);
        }
        if value > high.0 {
            high = (value, at);
        }
    }
    [low.1.min(high.1), low.1.max(high.1)]
}

/// About `most` of `count` points of a cloud: an even sample, which shows where it is dense, and
/// the extremes of each of `measures`.
pub(super) fn sample(count: usize, most: usize, measures: &[&dyn Fn(usize) -> f64]) -> Vec<usize> {
    const STRETCHES: usize = 8;
    let mut kept: Vec<usize> = stretches(0..count, most).map(|stretch| stretch.start).collect();
    for measure in measures {
        kept.extend(stretches(0..count, STRETCHES).flat_map(|part| extremes(part, measure)));
    }
    kept.sort_unstable();
    kept.dedup();
    kept
}
