//! The dated rows that every window, lag and horizon counts.

use std::borrow::Cow;

use super::Frequency;
use super::delay::Delay;
use super::spelling::Spelling;
use crate::{Dating, RowDate, Stamp};

#[derive(Clone)]
pub(crate) struct Clock<'a> {
    pub(super) dates: Cow<'a, [Stamp]>,
    pub(super) spelling: Spelling,
    /// The publication lag of the target's own file.
    pub(super) delay: Delay,
}

impl Clock<'_> {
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
    pub(crate) fn date(&self, row: usize) -> RowDate {
        let last = self.len() - 1;
        let expected = || self.frequency().after(self.dates[last], row - last);
        RowDate(self.known(self.dates.get(row).copied().unwrap_or_else(expected)), self.dating())
    }

    /// How many rows were known before `date`.
    pub(crate) fn rows_before(&self, date: Stamp) -> usize {
        self.dates.partition_point(|&row| self.known(row) < date)
    }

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
