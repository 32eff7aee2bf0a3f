//! What a file's dates stand for. This is judged from the dates alone, never from the values.

use jiff::civil::Weekday;
use serde::{Deserialize, Serialize};

use super::Frequency;
use crate::{Dating, Period, Stamp};

/// Where in their periods weekly or slower rows are dated.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Anchor {
    /// On the first day, or the first trading day, as FRED and Yahoo date a month's value.
    FirstDay,
    /// On the month's last day, or its last trading day.
    MonthEnd,
    Elsewhere,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Spelling {
    pub(super) dating: Dating,
    pub(super) frequency: Frequency,
    pub(super) anchor: Anchor,
    /// Whether weekly or slower rows are known to skip no period.
    pub(super) is_unbroken: bool,
}

/// Holidays, and a download's last row for the day that it was made, are the exceptions.
fn mostly(dates: &[Stamp], test: impl Fn(Stamp) -> bool) -> bool {
    let sample = &dates[..dates.len().min(60)];
    sample.iter().filter(|&&date| test(date)).count() * 4 >= sample.len() * 3
}

/// Whether only a weekend lies between `date` and the end of its month.
pub(super) fn is_last_weekday(date: Stamp) -> bool {
    let days_left = date.days_left_in_month();
    days_left <= 2 && (1..=days_left).all(|ahead| date.plus_days(ahead).is_weekend())
}

impl Spelling {
    pub(super) fn of(dates: &[Stamp], dating: Dating) -> Self {
        let frequency = Frequency::of(dates, dating);
        let opens_week = |date: Stamp| matches!(date.weekday(), Weekday::Sunday | Weekday::Monday);
        let anchor = match frequency {
            Frequency::Months(_) if mostly(dates, is_last_weekday) => Anchor::MonthEnd,
            _ if dating != Dating::Days => Anchor::Elsewhere,
            Frequency::Months(_) if mostly(dates, |date| date.date().day() <= 4) => {
                Anchor::FirstDay
            }
            Frequency::Weeks(1) if mostly(dates, opens_week) => Anchor::FirstDay,
            _ => Anchor::Elsewhere,
        };
        let is_unbroken = frequency.period_days().is_some() && !frequency.skips_any(dates);
        Spelling { dating, frequency, anchor, is_unbroken }
    }

    /// The spelling of rows that were resampled, whose frequency need not be guessed.
    pub(super) fn resampled(self, period: Period) -> Self {
        match Frequency::from(period) {
            frequency @ Frequency::Months(_) => {
                Spelling { frequency, anchor: Anchor::MonthEnd, is_unbroken: false, ..self }
            }
            frequency @ Frequency::Weeks(_) => Spelling { frequency, is_unbroken: false, ..self },
            _ => self,
        }
    }

    /// Whether the dates name periods, whose values may be published long after they end.
    pub(super) fn names_periods(self) -> bool {
        self.anchor == Anchor::FirstDay || matches!(self.dating, Dating::Periods(_))
    }

    /// The last day of the period that each date stands for.
    pub(super) fn period_ends(self, dates: &[Stamp]) -> Vec<Stamp> {
        let from_sunday = mostly(dates, |date| date.weekday() == Weekday::Sunday);
        let week = Period::Week(if from_sunday { Weekday::Saturday } else { Weekday::Sunday });
        let end = |&date: &Stamp| match (self.frequency, self.anchor) {
            _ if self.dating != Dating::Days => date,
            (Frequency::Weeks(1), _) => week.end(date),
            (Frequency::Months(months), Anchor::FirstDay) => {
                Frequency::Months(months - 1).after(Period::Month.end(date), 1)
            }
            (Frequency::Months(3), Anchor::Elsewhere) => Period::Quarter.end(date),
            (Frequency::Months(12), Anchor::Elsewhere) => Period::Year.end(date),
            (Frequency::Months(_), _) => Period::Month.end(date),
            _ => date,
        };
        dates.iter().map(end).collect()
    }

    /// When a row's value exists: a date with no time is known at the day's end.
    pub(super) fn instant(self, date: Stamp) -> Stamp {
        if self.dating == Dating::Instants { date } else { date.day_end() }
    }

    /// The month's end for a last trading day, and otherwise `date`.
    pub(super) fn at_month_end(self, date: Stamp) -> Stamp {
        let moves = self.anchor == Anchor::MonthEnd && date.is_month_end();
        if moves { date.plus_days(date.days_left_in_month()) } else { date }
    }
}
