//! Dates, times and calendar periods.

use std::fmt;

use jiff::civil::{Date, DateTime, Weekday};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use crate::Dating;

const DAY: i64 = 86_400_000_000;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// A civil date and time, in microseconds from 1970. Nanoseconds could not hold 1789 or 2300.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Stamp(i64);

impl Stamp {
    /// The stamp so many microseconds after the start of 1970.
    pub const fn from_micros(micros: i64) -> Self {
        Stamp(micros)
    }

    /// The midnight that starts the day so many days after 1970-01-01.
    pub const fn from_days(days: i64) -> Self {
        Stamp(days * DAY)
    }

    /// Microseconds since the start of 1970.
    pub const fn micros(self) -> i64 {
        self.0
    }

    /// Whole days since 1970-01-01.
    pub const fn days(self) -> i64 {
        self.0.div_euclid(DAY)
    }

    /// Whether the time of day is 00:00.
    pub const fn is_midnight(self) -> bool {
        self.0 % DAY == 0
    }

    /// The date and time, held to the years -9999 to 9999.
    #[inline]
    pub fn datetime(self) -> DateTime {
        match Timestamp::from_microsecond(self.0) {
            // Several times as fast as adding, but a day short at each end of the range.
            Ok(instant) => Offset::UTC.to_datetime(instant),
            Err(_) => EPOCH.saturating_add(SignedDuration::from_micros(self.0)),
        }
    }

    /// The date.
    #[inline]
    pub fn date(self) -> Date {
        self.datetime().date()
    }

    pub(crate) fn plus_micros(self, micros: i64) -> Self {
        Stamp(self.0.saturating_add(micros))
    }

    pub(crate) fn plus_days(self, days: i64) -> Self {
        self.plus_micros(days.saturating_mul(DAY))
    }

    /// The last instant of the day.
    pub(crate) fn day_end(self) -> Self {
        Stamp::from_days(self.days() + 1).plus_micros(-1)
    }

    pub(crate) fn weekday(self) -> Weekday {
        Weekday::Thursday.wrapping_add(self.days())
    }

    pub(crate) fn is_weekend(self) -> bool {
        matches!(self.weekday(), Weekday::Saturday | Weekday::Sunday)
    }

    /// Whether this could be its month's last trading day: a long weekend takes up to three days.
    pub(crate) fn is_month_end(self) -> bool {
        self.days_left_in_month() <= 3
    }

    pub(crate) fn days_left_in_month(self) -> i64 {
        let date = self.date();
        (date.days_in_month() - date.day()).into()
    }
}

impl From<DateTime> for Stamp {
    fn from(datetime: DateTime) -> Self {
        Stamp(datetime.duration_since(EPOCH).as_micros() as i64)
    }
}

impl From<Date> for Stamp {
    fn from(date: Date) -> Self {
        Stamp(date.duration_since(EPOCH.date()).as_secs() * 1_000_000)
    }
}

/// ISO 8601, without the time at midnight.
impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_midnight() { self.date().fmt(f) } else { self.datetime().fmt(f) }
    }
}

/// The date of a row, spelt like the others of its table: all with times, or all without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct RowDate(pub Stamp, pub Dating);

impl fmt::Display for RowDate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            Dating::RowNumbers => self.0.days().fmt(f),
            Dating::Instants => self.0.datetime().fmt(f),
            Dating::Days | Dating::Periods(_) => self.0.date().fmt(f),
        }
    }
}

/// A date or time that a study names.
#[derive(Clone, Copy)]
pub(crate) struct Cutoff {
    pub(crate) written: Stamp,
    /// Microseconds ahead of UTC, if it says.
    pub(crate) offset: Option<i64>,
}

impl Cutoff {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let written = pieces.date().to_datetime(pieces.time().unwrap_or_default()).into();
        let offset = pieces.to_numeric_offset().map(|it| i64::from(it.seconds()) * 1_000_000);
        Some(Cutoff { written, offset })
    }
}

/// A kind of calendar period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Period {
    /// A day.
    Day,
    /// A week that ends on this weekday.
    Week(#[serde(with = "crate::jobs::wire::weekday")] Weekday),
    /// A calendar month.
    Month,
    /// A calendar quarter.
    Quarter,
    /// A calendar year.
    Year,
}

impl Period {
    /// The last day of the period that holds `stamp`.
    pub fn end(self, stamp: Stamp) -> Stamp {
        let date = stamp.date();
        match self {
            Period::Day => date,
            Period::Week(last) => date.saturating_add(date.weekday().until(last).days()),
            Period::Month => date.last_of_month(),
            Period::Quarter => {
                Date::constant(date.year(), (date.month() + 2) / 3 * 3, 1).last_of_month()
            }
            Period::Year => date.last_of_year(),
        }
        .into()
    }
}
