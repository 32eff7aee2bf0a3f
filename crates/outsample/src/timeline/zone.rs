//! The local time of rows that came with UTC offsets. Times are held in UTC, but days are local.

use std::ops::Range;

use crate::time::Cutoff;
use crate::{Dating, Stamp, Table};

const MINUTE: i64 = 60_000_000;

/// The offsets of one entity's rows in a file, if it gave any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Zone<'a> {
    dates: &'a [Stamp],
    offsets: &'a [i16],
    /// Whether the dates were moved to UTC. Daily ones stay as written.
    is_moved: bool,
}

impl<'a> Zone<'a> {
    pub(super) fn of(table: &'a Table, rows: Range<usize>) -> Self {
        match table.offsets.get(rows.clone()) {
            None | Some([]) => Zone::default(),
            Some(offsets) => Zone {
                dates: &table.dates[rows],
                offsets,
                is_moved: table.dating == Dating::Instants,
            },
        }
    }

    pub(super) fn is_moved(self) -> bool {
        self.is_moved
    }

    /// Microseconds ahead of UTC on the latest row by `stamp`, or else on the first.
    pub(super) fn offset_at(self, stamp: Stamp) -> i64 {
        let row = self.dates.partition_point(|&date| date <= stamp).saturating_sub(1);
        self.offsets.get(row).map_or(0, |&minutes| i64::from(minutes) * MINUTE)
    }

    /// What the local clock read at one of the rows.
    pub(super) fn local(self, date: Stamp) -> Stamp {
        if self.is_moved { date.plus_micros(self.offset_at(date)) } else { date }
    }

    /// Where a study's date falls among the rows. With no offset of its own, it is local.
    #[inline]
    pub(crate) fn place(self, Cutoff { written, offset }: Cutoff) -> Stamp {
        if !self.is_moved {
            return written;
        }
        if let Some(offset) = offset {
            return written.plus_micros(-offset);
        }
        let later = self.dates.partition_point(|&date| self.local(date) <= written);
        let instant = written.plus_micros(-self.offset_at(self.dates[later.saturating_sub(1)]));
        // The clocks may have changed since the row before, but the next row stays on its side.
        self.dates.get(later).map_or(instant, |next| instant.min(next.plus_micros(-1)))
    }
}
