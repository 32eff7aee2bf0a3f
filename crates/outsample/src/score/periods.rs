//! Sums by calendar period, over any number of entities.

use serde::{Deserialize, Serialize};

use crate::timeline::Clock;
use crate::{Frequency, Stamp};

/// A row of sums for each period that has any, oldest first. Tables of one width merge.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ByPeriod {
    width: usize,
    periods: Vec<Stamp>,
    /// The latest date in each period.
    dates: Vec<Stamp>,
    counts: Vec<f64>,
    sums: Vec<f64>,
    #[serde(skip)]
    recent: Recent,
}

/// The periods of the latest entity's rows. Months are slow to count, and the next entity is likely
/// to have the same dates.
#[derive(Clone, Default)]
struct Recent(Vec<((Stamp, Frequency), Stamp)>);

impl Recent {
    #[inline]
    fn period(&mut self, place: usize, clock: &Clock<'_>, row: usize) -> Stamp {
        let key = (clock.date_as_written(row), clock.frequency());
        match self.0.get(place) {
            _ if !matches!(clock.frequency(), Frequency::Months(_)) => clock.period(row),
            Some(&(known, period)) if known == key => period,
            _ => {
                let period = clock.period(row);
                self.0.truncate(place);
                self.0.push((key, period));
                period
            }
        }
    }
}

impl ByPeriod {
    /// Adds something for each of `rows`, which rise. `fill` is given a place among them, and the
    /// sums of that row's period.
    pub(crate) fn add(
        &mut self,
        width: usize,
        clock: &Clock<'_>,
        rows: impl Iterator<Item = usize>,
        mut fill: impl FnMut(usize, &mut [f64]),
    ) {
        let (mut fresh, mut at) = (ByPeriod { width, ..ByPeriod::default() }, 0);
        if self.periods.is_empty() {
            fresh.reserve(rows.size_hint().0);
        }
        let mut next = None;
        for (place, row) in rows.enumerate() {
            // Dates that waver about a period's edge must not fold two rows of one clock into one.
            let (period, date) = (self.recent.period(place, clock, row), clock.date(row).0);
            let period = next.map_or(period, |next| period.max(next));
            next = Some(period.plus_micros(1));
            at += match self.periods.get(at + 1) == Some(&period) {
                true => 1,
                false => self.periods[at..].partition_point(|&it| it < period),
            };
            let sums = match self.periods.get(at) == Some(&period) {
                true => self.count_in(at, date, 1.0),
                false => fresh.count_last(period, date, 1.0),
            };
            fill(place, sums);
        }
        if !fresh.periods.is_empty() {
            self.merge(fresh);
        }
    }

    fn reserve(&mut self, periods: usize) {
        self.periods.reserve(periods);
        self.dates.reserve(periods);
        self.counts.reserve(periods);
        self.sums.reserve(periods * self.width);
    }

    #[inline(always)]
    fn count_in(&mut self, at: usize, date: Stamp, count: f64) -> &mut [f64] {
        self.dates[at] = self.dates[at].max(date);
        self.counts[at] += count;
        &mut self.sums[at * self.width..][..self.width]
    }

    /// Counts in the last period, which is begun if need be.
    #[inline(always)]
    fn count_last(&mut self, period: Stamp, date: Stamp, count: f64) -> &mut [f64] {
        if self.periods.last() != Some(&period) {
            self.periods.push(period);
            self.dates.push(date);
            self.counts.push(0.0);
            self.sums.extend(std::iter::repeat_n(0.0, self.width));
        }
        self.count_in(self.periods.len() - 1, date, count)
    }

    pub(crate) fn merge(&mut self, other: ByPeriod) {
        if other.periods.is_empty() {
            return;
        } else if self.periods.is_empty() {
            return *self = other;
        } else if self.periods == other.periods {
            self.dates.iter_mut().zip(other.dates).for_each(|(date, more)| *date = more.max(*date));
            self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
            return self.sums.iter_mut().zip(other.sums).for_each(|(sum, more)| *sum += more);
        }
        let (tables, mut next) = ([std::mem::take(self), other], [0, 0]);
        self.width = tables[0].width;
        self.reserve(tables[0].periods.len());
        let head =
            |side: usize, next: [usize; 2]| Some((*tables[side].periods.get(next[side])?, side));
        while let Some((period, side)) =
            [0, 1].into_iter().filter_map(|side| head(side, next)).min()
        {
            let (table, at) = (&tables[side], next[side]);
            let sums = self.count_last(period, table.dates[at], table.counts[at]);
            sums.iter_mut()
                .zip(&table.sums[at * table.width..])
                .for_each(|(sum, more)| *sum += more);
            next[side] += 1;
        }
    }

    pub(crate) fn dates(&self) -> &[Stamp] {
        &self.dates
    }

    /// One column's mean in each period.
    pub(crate) fn means(&self, column: usize) -> Vec<f64> {
        let mean = |(at, count): (usize, &f64)| self.sums[at * self.width + column] / count;
        self.counts.iter().enumerate().map(mean).collect()
    }
}
