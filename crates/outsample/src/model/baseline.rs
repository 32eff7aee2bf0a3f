//! Forecasts that need no features and no fit.

use std::borrow::Cow;

use outsample_kernels::Span;
use outsample_kernels::rolling::{self, Moment};
use serde::{Deserialize, Serialize};

use super::{Kind, Method, Spread};
use crate::study::{Key, Shape};
use crate::{Frequency, TargetKind};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Baseline {
    Naive,
    Mean,
    Drift,
    /// With no period, the clock's own.
    Seasonal(Option<usize>),
    Zero,
}

pub(crate) const BASELINES: [Baseline; 5] =
    [Baseline::Naive, Baseline::Mean, Baseline::Drift, Baseline::Seasonal(None), Baseline::Zero];

pub(super) const MEAN: Kind =
    Kind { name: "mean", keys: &[], read: |_, _, _| Ok(Method::Baseline(Baseline::Mean)) };
pub(super) const NAIVE: Kind =
    Kind { name: "naive", keys: &[], read: |_, _, _| Ok(Method::Baseline(Baseline::Naive)) };
pub(super) const DRIFT: Kind =
    Kind { name: "drift", keys: &[], read: |_, _, _| Ok(Method::Baseline(Baseline::Drift)) };
pub(super) const SEASONAL: Kind = Kind {
    name: "seasonal-naive",
    keys: &[Key::new("period", Shape::Value, "The rows in a season's cycle, such as 4 quarters")],
    read: |section, _, _| {
        let period = section.optional("period", |period| period.count(1))?;
        Ok(Method::Baseline(Baseline::Seasonal(period)))
    },
};

impl Baseline {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Baseline::Naive => NAIVE.name,
            Baseline::Mean => MEAN.name,
            Baseline::Drift => DRIFT.name,
            Baseline::Seasonal(_) => SEASONAL.name,
            Baseline::Zero => "zero",
        }
    }

    /// Those that a level has to beat on this clock, the simplest first.
    pub(crate) fn rivals(frequency: Frequency) -> &'static [Baseline] {
        &BASELINES[..if frequency.season() > 1 { 4 } else { 3 }]
    }

    /// How many rows apart the values lie that it takes to be alike.
    fn period(self, frequency: Frequency) -> usize {
        match self {
            Baseline::Seasonal(Some(period)) => period,
            Baseline::Seasonal(None) => match frequency {
                Frequency::TradingDays => 5,
                Frequency::Days => 7,
                Frequency::Weeks(weeks) => 52 / weeks as usize,
                Frequency::Months(months) => 12 / months as usize,
                _ => 1,
            },
            _ => 1,
        }
    }

    /// Prepares to forecast from the values of the target's backward formula.
    #[inline]
    pub(crate) fn on(self, backward: &[f64], frequency: Frequency) -> Forecaster<'_> {
        let values = match self {
            Baseline::Mean => {
                rolling::moments(backward, Span::Expanding, &[Moment::Mean]).remove(0).into()
            }
            _ => backward.into(),
        };
        Forecaster { baseline: self, values, period: self.period(frequency) }
    }

    /// The textbook spread of the error of a forecast made at the last of the rows `known`
    /// (Hyndman and Athanasopoulos, Forecasting: Principles and Practice).
    pub(crate) fn spread(
        self,
        known: &[f64],
        (horizon, kind): (usize, TargetKind),
        frequency: Frequency,
    ) -> Spread {
        // A level's changes add up over the horizon. A return spans it already.
        let (lag, changes) = match (kind, self.period(frequency)) {
            (TargetKind::Level, period) => (period, horizon.div_ceil(period) as f64),
            (TargetKind::Return, period) => (horizon.next_multiple_of(period), 1.0),
        };
        let differs = !matches!(self, Baseline::Mean | Baseline::Zero);
        let earlier = |row: usize| if differs { known[row - lag] } else { 0.0 };
        let rows = if differs { lag } else { 0 }..known.len();
        let residuals = rows.map(|row| known[row] - earlier(row)).filter(|it| !it.is_nan());
        let (n, sum) = residuals.clone().fold((0_usize, 0.0), |(n, sum), it| (n + 1, sum + it));
        let centred = matches!(self, Baseline::Mean | Baseline::Drift);
        let centre = if centred { sum / n as f64 } else { 0.0 };
        let degrees_of_freedom = n.saturating_sub(centred.into());
        let variance =
            residuals.map(|it| (it - centre).powi(2)).sum::<f64>() / degrees_of_freedom as f64;
        let times = if differs { changes } else { 1.0 };
        let estimation = if centred { times * times / n as f64 } else { 0.0 };
        Spread { variance: variance * (times + estimation), degrees_of_freedom }
    }
}

/// A baseline on one series.
pub(crate) struct Forecaster<'a> {
    pub(crate) baseline: Baseline,
    /// The series, or its mean up to each row.
    values: Cow<'a, [f64]>,
    period: usize,
}

impl Forecaster<'_> {
    /// Gives the forecast at any row, from the values up to that row.
    #[inline(always)]
    pub(crate) fn ahead(&self, horizon: usize) -> impl Fn(usize) -> f64 {
        let (baseline, values) = (self.baseline, &*self.values);
        let (back, first) = match baseline {
            Baseline::Seasonal(_) => (horizon.next_multiple_of(self.period) - horizon, 0),
            Baseline::Drift => (0, values.iter().position(|x| !x.is_nan()).unwrap_or(0)),
            _ => (0, 0),
        };
        #[inline(always)]
        move |row| match baseline {
            Baseline::Zero => 0.0,
            Baseline::Drift if row <= first => f64::NAN,
            Baseline::Drift => {
                values[row] + horizon as f64 * (values[row] - values[first]) / (row - first) as f64
            }
            _ => values.get(row.wrapping_sub(back)).copied().unwrap_or(f64::NAN),
        }
    }
}
