//! Joins other files to a clock: each row takes the latest value known by then, never a later one.

use std::borrow::Cow;

use super::file::FileRows;
use super::rows::gather;
use super::spelling::{Anchor, is_last_weekday};
use super::{Clock, Frequency, Zone};
use crate::plan::Input;
use crate::{Dating, Error, Result, Stamp, count};

/// A daily value lasts this long, to cover holidays.
const DAILY_LIFE: i64 = 5;

/// A joined file, with the values of the inputs that come from it.
pub(super) struct Feed<'a> {
    pub(super) file: FileRows<'a>,
    /// Each with its place among the plan's inputs.
    pub(super) inputs: Vec<(usize, Cow<'a, [f64]>)>,
}

/// How one feed meets one clock.
pub(super) struct Join<'a> {
    feed: &'a Feed<'a>,
    clock: &'a Clock<'a>,
    /// One for each clock row.
    seen: Vec<Seen>,
}

#[derive(Clone, Copy)]
struct Seen {
    /// The row's instant, as the feed's dates would spell it.
    instant: Stamp,
    /// By how many microseconds that is later than the clock's own spelling.
    shift: i64,
    /// How many of the feed's rows were known by then.
    known: usize,
}

impl<'a> Join<'a> {
    pub(super) fn new(
        feed: &'a Feed<'a>,
        (clock, zone): (&'a Clock<'a>, Zone<'a>),
    ) -> Result<Self> {
        let file = &feed.file;
        let stop =
            |cause: &str, mend: &str| Err(Error::study(cause).at(&file.table.name).mend(mend));
        if file.spelling.dating == Dating::RowNumbers || clock.dating() == Dating::RowNumbers {
            return stop("rows without dates cannot be joined", "put all the columns in one file");
        }
        let feed_zone = file.zone;
        let (is_zoned, feed_is_zoned) = (zone.is_known(), feed_zone.is_known());
        if feed_zone.is_intraday && !file.dates.is_empty() && is_zoned != feed_is_zoned {
            const MEND: &str =
                "time_zone = \"America/New_York\", \"UTC\" or wherever they are local";
            if is_zoned {
                let cause = "the target's rows have a time zone, and these times have none";
                return stop(cause, &format!("in its [[data]], add {MEND}"));
            } else if zone.is_intraday {
                let cause = "these times have a time zone, and the target's have none";
                return stop(cause, &format!("in the target's [[data]], add {MEND}"));
            }
        }
        if let (Frequency::Intraday(bar), Frequency::Intraday(row), None) =
            (file.spelling.frequency, clock.frequency(), file.settings.known_after)
            && bar > row
        {
            return stop(
                "these bars are longer than the target's, and may be stamped with the time that they open",
                "in its [[data]], add known_after with a bar's length, such as \"1h\", or \"0d\" if they \
                 are stamped when they close",
            );
        }
        let mut join = Join { feed, clock, seen: Vec::with_capacity(clock.len()) };
        let (mut known, dates) = (0, &file.dates);
        for row in 0..clock.len() {
            let (instant, shift) = join.instant(row, (zone, feed_zone));
            // Gallop, then bisect: quick whether the feed is as dense as the clock or far denser.
            let is_known = |&date: &Stamp| join.known(date) <= instant;
            let mut leap = 1;
            while dates.get(known + leap - 1).is_some_and(is_known) {
                (known, leap) = (known + leap, 2 * leap);
            }
            known += dates[known..dates.len().min(known + leap - 1)].partition_point(is_known);
            join.seen.push(Seen { instant, shift, known });
        }
        Ok(join)
    }

    /// On a monthly clock a last trading day counts as the month's end, so both spellings line up.
    /// Daily values from a holiday after that day still stay unseen.
    #[inline(always)]
    fn instant(&self, row: usize, zones: (Zone<'_>, Zone<'_>)) -> (Stamp, i64) {
        let (date, spelling) = (self.clock.dates[row], self.clock.spelling);
        let shift = self.shift(date, zones);
        let lines_up = spelling.anchor == Anchor::MonthEnd
            && (self.feed.file.spelling.anchor == Anchor::MonthEnd || is_last_weekday(date))
            && !(zones.1.is_intraday && zones.0.time_on(date).is_some());
        let date = if lines_up { spelling.at_month_end(date) } else { date };
        (self.clock.delay.add_to(spelling.instant(date)).plus_micros(shift), shift)
    }

    /// What takes a clock row's instant to the feed's dates, where either file has times of day.
    /// Those are in UTC, while days are local. In doubt, the row comes earlier and so sees less.
    fn shift(&self, date: Stamp, (own, feed): (Zone<'_>, Zone<'_>)) -> i64 {
        let is_resampled = own.is_intraday && self.clock.dating() != Dating::Instants;
        match (own.is_intraday, feed.is_intraday) {
            (_, true) if is_resampled => -own.offset_at_end_of(date),
            (_, false) if is_resampled && feed.is_known() && own.is_known() => {
                (feed.offset_at(date) - own.offset_at_end_of(date)).min(0)
            }
            (true, false) if !is_resampled => {
                let yesterday = own.local(date).plus_days(-1);
                own.offset_at(date).min(feed.offset_at(yesterday))
            }
            (false, true) => {
                let time = own.time_on(date);
                let ahead = match time.is_some() && own.is_known() {
                    true => own.offset_at(date),
                    false => own.offset_at(date).max(feed.offset_at_end_of(date)),
                };
                time.map_or(0, |time| time.micros() - date.day_end().micros()) - ahead
            }
            _ => 0,
        }
    }

    #[inline(always)]
    fn known(&self, date: Stamp) -> Stamp {
        let (file, monthly) = (&self.feed.file, self.clock.spelling.anchor == Anchor::MonthEnd);
        let date = if monthly { file.spelling.at_month_end(date) } else { date };
        file.delay().add_to(file.spelling.instant(date))
    }

    /// When a value goes stale: when its file's next row is due.
    #[inline(always)]
    fn expires(&self, date: Stamp) -> Stamp {
        let (file, frequency) = (&self.feed.file, self.feed.file.spelling.frequency);
        let due = match frequency {
            Frequency::Weeks(_) | Frequency::Months(_) => frequency.after(date, 1),
            Frequency::Intraday(_) if self.clock.dating() == Dating::Instants => {
                frequency.after(date, 1)
            }
            Frequency::Irregular(days) => date.plus_days((2 * days).max(DAILY_LIFE + 1)),
            _ => date.plus_days(DAILY_LIFE + 1),
        };
        file.delay().add_to(file.spelling.instant(due))
    }

    /// The feed row that each clock row takes its value from.
    pub(super) fn sources(&self, values: &[f64]) -> Vec<Option<usize>> {
        let source = |&Seen { instant, known, .. }: &Seen| {
            let fresh = |&at: &usize| instant < self.expires(self.feed.file.dates[at]);
            (0..known).rev().take_while(fresh).find(|&at| !values[at].is_nan())
        };
        self.seen.iter().map(source).collect()
    }

    /// The feed rows that became known during a clock row's period.
    fn arrivals(&self, row: usize) -> std::ops::Range<usize> {
        let (dates, Seen { instant, shift, known }) = (&self.feed.file.dates, self.seen[row]);
        let start = match row {
            0 => {
                let day = Stamp::from_days(instant.plus_micros(-shift).days());
                let opens = self.clock.frequency().before(day).day_end().plus_micros(shift);
                dates.partition_point(|&date| self.known(date) <= opens).min(known)
            }
            _ => self.seen[row - 1].known,
        };
        start..known
    }

    /// An input on the clock. Part of the target is never carried forward from a file as frequent
    /// as the clock, since a stale price makes a false return. Nor is a forecast made elsewhere.
    pub(super) fn column(
        &self,
        input: &Input,
        (values, sources): (&[f64], &[Option<usize>]),
        in_target: bool,
    ) -> Vec<f64> {
        let (feed, clock) =
            (self.feed.file.spelling.frequency.length(), self.clock.frequency().length());
        let value = |row: usize| {
            let source = sources[row]?;
            if input.accumulation.is_some() && feed < clock {
                return Some(gather(&values[self.arrivals(row)], input));
            }
            let is_stale = || match self.clock.frequency() {
                Frequency::TradingDays | Frequency::Days => self.age(row, source) > 0,
                _ => !self.arrivals(row).contains(&source),
            };
            let must_be_fresh = input.holds_forecasts || (in_target && feed <= clock);
            (!(must_be_fresh && is_stale())).then_some(values[source])
        };
        (0..self.seen.len()).map(|row| value(row).unwrap_or(f64::NAN)).collect()
    }

    /// For how many days a feed row had been known at a clock row.
    fn age(&self, row: usize, source: usize) -> i64 {
        let Seen { instant, shift, .. } = self.seen[row];
        let day = |stamp: Stamp| stamp.plus_micros(-shift).days();
        day(instant) - day(self.known(self.feed.file.dates[source]))
    }

    /// How often an input was carried forward, or missing.
    pub(super) fn note(&self, name: &str, sources: &[Option<usize>]) -> Option<String> {
        let carried =
            sources.windows(2).filter(|pair| pair[0].is_some() && pair[0] == pair[1]).count();
        let missing = sources.iter().filter(|source| source.is_none()).count();
        let fates = [(carried, "carried forward to"), (missing, "not yet known, or stale, on")];
        let fates: Vec<String> = fates
            .iter()
            .filter(|(rows, _)| *rows > 0)
            .map(|(rows, fate)| format!("{fate} {}", count(*rows, "row")))
            .collect();
        (!fates.is_empty()).then(|| {
            let (file, rows) = (&self.feed.file.table.name, crate::grouped(sources.len()));
            format!("{file}: `{name}` was {} of the clock's {rows}.", fates.join(", and "))
        })
    }
}
