//! How often rows come, judged from their dates alone.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::Weekday;

use crate::{Dating, Period, Stamp};

const DAYS_PER_MONTH: f64 = 365.25 / 12.0;
/// Enough gaps to judge by, so that a long clock costs no more than a short one.
const SAMPLE: usize = 1000;

/// The usual distance between a clock's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frequency {
    /// Rows with no dates.
    Rows,
    /// Rows with times, so many microseconds apart.
    Intraday(i64),
    /// Monday to Friday, but for holidays.
    TradingDays,
    /// Every day of the week.
    Days,
    /// So many weeks apart.
    Weeks(i64),
    /// So many months apart.
    Months(i64),
    /// No pattern; typically so many days apart.
    Irregular(i64),
}

impl Frequency {
    pub(crate) fn of(dates: &[Stamp], dating: Dating) -> Self {
        if dating == Dating::RowNumbers {
            return Frequency::Rows;
        }
        let stride = dates.len().div_ceil(SAMPLE).max(1) | 1;
        let mut gaps: Vec<i64> = dates
            .windows(2)
            .step_by(stride)
            .map(|pair| pair[1].micros() - pair[0].micros())
            .collect();
        gaps.sort_unstable();
        // Skipped periods only lengthen gaps, so a low quantile finds the period itself.
        let Some(&typical) = gaps.get(gaps.len() / 3) else {
            return match dating {
                Dating::Periods(period) => period.into(),
                _ => Frequency::TradingDays,
            };
        };
        let days = |micros: i64| Stamp::from_micros(micros).days();
        let candidate = match days(typical) {
            0 => return Frequency::Intraday(typical),
            1 => return Self::daily(dates),
            6..=8 => Frequency::Weeks(1),
            13..=14 => Frequency::Weeks(2),
            26..=35 => Frequency::Months(1),
            56..=65 => Frequency::Months(2),
            84..=98 => Frequency::Months(3),
            175..=189 => Frequency::Months(6),
            357..=372 => Frequency::Months(12),
            other => return Frequency::Irregular(other),
        };
        let length = candidate.period_days().expect("weekly or slower");
        let fits = |gap: &&i64| {
            let periods = days(**gap) as f64 / length;
            periods > 0.5 && (periods - (periods + 0.5) as i64 as f64).abs() < 0.3
        };
        let regular = gaps.iter().filter(fits).count() * 4 >= gaps.len() * 3;
        if regular { candidate } else { Frequency::Irregular(days(typical)) }
    }

    fn daily(dates: &[Stamp]) -> Self {
        let latest = &dates[dates.len().saturating_sub(SAMPLE)..];
        let weekends = latest.iter().filter(|date| date.is_weekend()).count();
        // Every day gives 2/7; a Sunday-to-Thursday market gives 1/5.
        if weekends * 4 > latest.len() { Frequency::Days } else { Frequency::TradingDays }
    }

    /// The mean length of a period, where rows are weekly or slower.
    pub(crate) fn period_days(self) -> Option<f64> {
        match self {
            Frequency::Weeks(weeks) => Some(7.0 * weeks as f64),
            Frequency::Months(months) => Some(DAYS_PER_MONTH * months as f64),
            _ => None,
        }
    }

    /// The usual days from row to row, by which to tell the finer of two frequencies.
    pub(crate) fn length(self) -> f64 {
        match self {
            Frequency::Intraday(micros) => micros as f64 / Stamp::from_days(1).micros() as f64,
            Frequency::Irregular(days) => days as f64,
            other => other.period_days().unwrap_or(1.0),
        }
    }

    /// The rows in a year, where that makes a season: 4 quarterly, 12 monthly, and otherwise 1.
    pub(crate) fn season(self) -> usize {
        match self {
            Frequency::Months(months @ (1 | 3)) => 12 / months as usize,
            _ => 1,
        }
    }

    /// A name for the calendar period that holds `date`, shared by entities whose fiscal periods
    /// end on different days. Names rise with dates.
    #[inline]
    pub(crate) fn calendar_period(self, date: Stamp) -> Stamp {
        match self {
            Frequency::Weeks(weeks) => {
                Stamp::from_days((date.days() + 3).div_euclid(7 * weeks) * 7 * weeks)
            }
            Frequency::Months(months) => {
                // A year of 52 or 53 weeks may end a few days into the next month.
                let day = date.plus_days(-7).date();
                let month = (i64::from(day.year()) - 1970) * 12 + i64::from(day.month()) - 1;
                let first = month.div_euclid(months) * months;
                Stamp::from_days((first as f64 * DAYS_PER_MONTH) as i64)
            }
            _ => date,
        }
    }

    /// The day of the row that would come before one on `day`.
    pub(crate) fn before(self, day: Stamp) -> Stamp {
        match self {
            Frequency::Months(months) => Frequency::Months(-months).after(day, 1),
            other => day.plus_days(-(other.length().ceil() as i64)),
        }
    }

    /// How many periods lie wholly between two neighbouring rows.
    #[inline]
    pub(crate) fn skipped(self, earlier: Stamp, later: Stamp) -> usize {
        const DAY: f64 = Stamp::from_days(1).micros() as f64;
        // Nearly every gap is plainly too short, which takes no division to see.
        let is_long =
            |length: &f64| (later.micros() - earlier.micros()) as f64 > 1.3 * DAY * length;
        let periods = |length: f64| (later.days() - earlier.days()) as f64 / length;
        self.period_days().filter(is_long).map_or(0, |length| (periods(length) - 0.5) as usize)
    }

    /// Whether any period lies wholly between two of `dates`.
    pub(crate) fn skips_any(self, dates: &[Stamp]) -> bool {
        self.period_days().is_some() && dates.windows(2).any(|it| self.skipped(it[0], it[1]) > 0)
    }

    /// The date that is expected `rows` rows after `from`. Holidays are not foreseen.
    pub fn after(self, from: Stamp, rows: usize) -> Stamp {
        let rows = rows as i64;
        match self {
            Frequency::Intraday(gap) => from.plus_micros(gap.saturating_mul(rows)),
            Frequency::Rows | Frequency::Days => from.plus_days(rows),
            Frequency::Irregular(days) => from.plus_days(days * rows),
            Frequency::Weeks(weeks) => from.plus_days(7 * weeks * rows),
            Frequency::TradingDays => {
                let weekday = i64::from(from.weekday().to_monday_zero_offset());
                let ahead = weekday.min(4) + rows;
                from.plus_days(ahead / 5 * 7 + ahead % 5 - weekday)
            }
            Frequency::Months(months) => {
                let later = from.date().saturating_add((months * rows).min(200_000).months());
                if from.is_month_end() { later.last_of_month() } else { later }.into()
            }
        }
    }

    /// What a count of rows is called, in the plural.
    pub fn unit(self) -> &'static str {
        match self {
            Frequency::TradingDays => "trading days",
            Frequency::Days => "days",
            Frequency::Weeks(1) => "weeks",
            Frequency::Months(1) => "months",
            Frequency::Months(3) => "quarters",
            Frequency::Months(12) => "years",
            _ => "rows",
        }
    }
}

impl From<Period> for Frequency {
    fn from(period: Period) -> Self {
        match period {
            Period::Day => Frequency::TradingDays,
            Period::Week(_) => Frequency::Weeks(1),
            Period::Month => Frequency::Months(1),
            Period::Quarter => Frequency::Months(3),
            Period::Year => Frequency::Months(12),
        }
    }
}

impl fmt::Display for Frequency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Frequency::Rows => "undated",
            Frequency::Intraday(_) => "intraday",
            Frequency::TradingDays | Frequency::Days => "daily",
            Frequency::Weeks(1) => "weekly",
            Frequency::Weeks(_) => "fortnightly",
            Frequency::Months(1) => "monthly",
            Frequency::Months(2) => "two-monthly",
            Frequency::Months(3) => "quarterly",
            Frequency::Months(6) => "half-yearly",
            Frequency::Months(_) => "yearly",
            Frequency::Irregular(_) => "irregular",
        })
    }
}

/// The values of `resample`.
pub(crate) const RESAMPLING: [(&str, Period); 12] = [
    ("D", Period::Day),
    ("W-MON", Period::Week(Weekday::Monday)),
    ("W-TUE", Period::Week(Weekday::Tuesday)),
    ("W-WED", Period::Week(Weekday::Wednesday)),
    ("W-THU", Period::Week(Weekday::Thursday)),
    ("W-FRI", Period::Week(Weekday::Friday)),
    ("W-SAT", Period::Week(Weekday::Saturday)),
    ("W-SUN", Period::Week(Weekday::Sunday)),
    ("W", Period::Week(Weekday::Sunday)),
    ("M", Period::Month),
    ("Q", Period::Quarter),
    ("Y", Period::Year),
];
