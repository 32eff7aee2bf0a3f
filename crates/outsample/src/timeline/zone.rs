//! What the local clock read at a file's rows. Times of day are held in UTC, and daily rows at their
//! midnights, so their zones and times have to be looked up here.

use std::ops::Range;

use crate::time::Cutoff;
use crate::{Dating, LocalTime, Stamp, Table};

const SECOND: i64 = 1_000_000;

/// Of one entity's rows in a file.
#[derive(Clone, Copy)]
pub(crate) struct Zone<'a> {
    dates: &'a [Stamp],
    /// One for each date, or none.
    local_times: &'a [LocalTime],
    /// Whether there are several rows a day.
    pub(super) is_intraday: bool,
}

impl<'a> Zone<'a> {
    pub(super) fn of(table: &'a Table, rows: Range<usize>) -> Self {
        Zone {
            local_times: table.local_times.get(rows.clone()).unwrap_or_default(),
            dates: &table.dates[rows],
            is_intraday: table.dating == Dating::Instants,
        }
    }

    /// Whether the rows came with UTC offsets.
    pub(super) fn is_known(self) -> bool {
        self.local_times.first().is_some_and(|time| time.minutes_ahead.is_some())
    }

    /// Microseconds ahead of UTC on the latest row by `stamp`, or else on the first. Rows with no
    /// offset count as UTC's.
    pub(super) fn offset_at(self, stamp: Stamp) -> i64 {
        if self.local_times.is_empty() {
            return 0;
        }
        let row = self.dates.partition_point(|&date| date <= stamp).saturating_sub(1);
        i64::from(self.local_times[row].minutes_ahead.unwrap_or(0)) * 60 * SECOND
    }

    /// Of intraday rows, the offset as a local day ends.
    pub(super) fn offset_at_end_of(self, day: Stamp) -> i64 {
        self.offset_at(day.day_end().plus_micros(-self.offset_at(day)))
    }

    /// Of daily rows, the time that stood beside a day, unless that was midnight.
    pub(super) fn time_on(self, day: Stamp) -> Option<Stamp> {
        self.local_times.first()?;
        let seconds = self.local_times[self.dates.binary_search(&day).ok()?].seconds;
        (seconds > 0).then(|| day.plus_micros(i64::from(seconds) * SECOND))
    }

    /// Of intraday rows, what the local clock read at one.
    pub(super) fn local(self, date: Stamp) -> Stamp {
        date.plus_micros(self.offset_at(date))
    }

    /// Where a study's date falls among rows of this `dating`. With no offset of its own, it is local.
    pub(crate) fn place(self, Cutoff { written, offset }: Cutoff, dating: Dating) -> Stamp {
        let in_utc = offset.filter(|_| self.is_known()).map(|ahead| written.plus_micros(-ahead));
        if dating != Dating::Instants {
            // Daily rows are looked up by their local day.
            let row = |it: Stamp| if self.is_intraday { it } else { self.local(it) };
            let local = in_utc.map(|it| it.plus_micros(self.offset_at(row(it))));
            return Stamp::from_days(local.unwrap_or(written).days());
        }
        if in_utc.is_some() || !self.is_known() {
            return in_utc.unwrap_or(written);
        }
        let later = self.dates.partition_point(|&date| self.local(date) <= written);
        let instant = written.plus_micros(-self.offset_at(self.dates[later.saturating_sub(1)]));
        // The clocks may have changed since the row before, but the next row stays on its side.
        self.dates.get(later).map_or(instant, |next| instant.min(next.plus_micros(-1)))
    }
}
