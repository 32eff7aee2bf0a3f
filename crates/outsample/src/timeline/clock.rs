//! The dated rows that every window, lag and horizon counts.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Frequency;
use super::delay::Delay;
use super::spelling::Spelling;
use crate::{Dating, RowDate, Stamp};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Clock<'a> {
    pub(super) dates: Cow<'a, [Stamp]>,
    pub(super) spelling: Spelling,
    /// The publication lag of the target's own file.
    pub(super) delay: Delay,
}

impl Clock<'_> {
    /// A clock like this one, whose rows are known on `dates`.
    pub(crate) fn with_dates(&self, dates: &[Stamp]) -> Clock<'static> {
        Clock { dates: dates.to_vec().into(), spelling: self.spelling, delay: Delay::NONE }
    }

    pub(crate) fn len(&self) -> usize {
        self.dates.len()
    }

    pub(crate) fn frequency(&self) -> Frequency {
        self.spelling.frequency
    }

    pub(crate) fn dating(&self) -> Dating {
        self.spelling.dating
    }

    /// The date on which a row was known; past the last row, the date that is expected.
    #[inline]
    pub(crate) fn date(&self, row: usize) -> RowDate {
        let last = self.len() - 1;
        let expected = || self.frequency().after(self.dates[last], row - last);
        RowDate(self.known(self.dates.get(row).copied().unwrap_or_else(expected)), self.dating())
    }

    /// The calendar period of a row, by which entities are pooled.
    pub(crate) fn period(&self, row: usize) -> Stamp {
        self.frequency().calendar_period(self.dates[row])
    }

    /// A row's date before any publication lag.
    pub(crate) fn date_as_written(&self, row: usize) -> Stamp {
        self.dates[row]
    }

    /// What to annualise by. Undated rows have no year.
    pub(crate) fn rows_per_year(&self) -> Option<f64> {
        const YEAR: f64 = 365.25 * Stamp::from_days(1).micros() as f64;
        match self.frequency() {
            Frequency::Rows => None,
            Frequency::TradingDays => Some(252.0),
            Frequency::Days => Some(365.0),
            Frequency::Weeks(weeks) => Some(52.0 / weeks as f64),
            Frequency::Months(months) => Some(12.0 / months as f64),
            Frequency::Intraday(_) | Frequency::Irregular(_) => {
                let gaps = self.len() - 1;
                Some(
                    gaps as f64 * YEAR
                        / (self.dates[gaps].micros() - self.dates[0].micros()) as f64,
                )
            }
        }
    }

    /// How many rows were known before `date`.
    pub(crate) fn rows_before(&self, date: Stamp) -> usize {
        self.dates.partition_point(|&row| self.known(row) < date)
    }

    #[inline]
    fn known(&self, date: Stamp) -> Stamp {
        if self.delay.is_within_day() && self.dating() != Dating::Instants {
            return Stamp::from_days(self.delay.add_to(date.day_end()).days());
        }
        self.delay.add_to(date)
    }

    pub(crate) fn to_static(&self) -> Clock<'static> {
        Clock { dates: self.dates.to_vec().into(), spelling: self.spelling, delay: self.delay }
    }
}
