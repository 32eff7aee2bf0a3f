//! Forecasts several steps ahead by feeding a one-step model its own forecasts.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use crate::Result;
use crate::formula::{Inputs, Program};
use crate::plan::{Feedback, Model, Recursion};

/// A path has exploded if it is still speeding up after moving this many times the range of all
/// the values known at its origin.
const RUNAWAY: f64 = 3.0;

pub(super) struct Recurser<'a> {
    model: &'a Model,
    recursion: &'a Recursion,
    /// The target's values. Only those up to an origin are read for it.
    values: &'a [f64],
    /// The highest less the lowest value up to each row.
    ranges: OnceLock<Vec<f64>>,
    pub(super) steps: RangeInclusive<usize>,
}

/// The values up to an origin and the forecasts that follow.
#[derive(Default)]
pub(super) struct Path {
    series: Vec<f64>,
    features: Vec<f64>,
}

impl<'a> Recurser<'a> {
    pub(super) fn new(
        model: &'a Model,
        values: &'a [f64],
        steps: RangeInclusive<usize>,
    ) -> Option<Self> {
        let recursion = model.recursion.as_ref()?;
        Some(Recurser { model, recursion, values, ranges: OnceLock::new(), steps })
    }

    fn range_at(&self, origin: usize) -> f64 {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        let widen = |&value: &f64| {
            (low, high) = (low.min(value), high.max(value));
            high - low
        };
        self.ranges.get_or_init(|| self.values.iter().map(widen).collect())[origin]
    }

    /// The forecasts from `origin` for every step from the first row ahead to the last. `shock` is
    /// added to the first of them, to trace how an error spreads.
    pub(super) fn run<'p>(
        &self,
        (origin, shock): (usize, f64),
        Path { series, features }: &'p mut Path,
        mut predict: impl FnMut(&[f64]) -> Result<f64>,
    ) -> Result<&'p [f64]> {
        let (start, last) = (origin.saturating_sub(self.recursion.reach), *self.steps.end());
        series.clear();
        series.extend_from_slice(&self.values[start..=origin]);
        let known = series.len();
        series.resize(known + last, 0.0);
        features.resize(self.recursion.features.len(), 0.0);
        let (series, features) = (&mut series[..], &mut features[..]);
        for next in known..series.len() {
            for (value, feature) in features.iter_mut().zip(&self.recursion.features) {
                if let Feedback::Lag(rows) = feature {
                    *value = series[next - 1 - rows];
                }
            }
            if let Some(program) = &self.recursion.program {
                self.compute(program, (start, &series[..next]), features);
            }
            let mut forecast =
                [if features.iter().any(|x| x.is_nan()) { f64::NAN } else { predict(features)? }];
            self.model.apply_floor(&mut forecast);
            series[next] = forecast[0] + if next == known { shock } else { 0.0 };
        }
        Ok(&series[known..])
    }

    /// Sets the features that are formulas, at the last row of a series that begins at row `start`.
    #[inline(never)]
    fn compute(&self, program: &Program, (start, series): (usize, &[f64]), features: &mut [f64]) {
        let (given, rows) = ([Cow::Borrowed(series)], start..start + series.len());
        let formulas = program.run(&Inputs { given: &given, rows, stream: 0 });
        for (value, feature) in features.iter_mut().zip(&self.recursion.features) {
            if let Feedback::Formula(node) = feature {
                *value = formulas[*node][series.len() - 1];
            }
        }
    }

    /// Copies the wanted steps of a path into `forecasts`, and says whether it exploded.
    pub(super) fn deliver(&self, origin: usize, path: &[f64], forecasts: &mut [f64]) -> bool {
        forecasts.copy_from_slice(&path[self.steps.start() - 1..]);
        let (start, [first, .., last]) = (self.values[origin], path) else { return false };
        let speeds_up = (last - path[path.len() - 2]).abs() > (first - start).abs();
        path.iter().any(|forecast| forecast.is_infinite())
            || (speeds_up && (last - start).abs() > RUNAWAY * self.range_at(origin))
    }
}
