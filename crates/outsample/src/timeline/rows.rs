//! Dated rows on their way to a clock. Columns are borrowed until something has to change them.

use std::borrow::Cow;
use std::ops::Range;

use outsample_kernels::elementwise::all_finite;

use super::Frequency;
use crate::formula::Accumulation;
use crate::plan::Input;
use crate::{Period, Stamp};

/// A column is empty until it is joined.
pub(super) struct Rows<'a> {
    pub(super) dates: Cow<'a, [Stamp]>,
    pub(super) columns: Vec<Cow<'a, [f64]>>,
}

fn narrow<T: Clone>(values: &mut Cow<'_, [T]>, range: Range<usize>) {
    *values = match std::mem::take(values) {
        Cow::Borrowed(values) => Cow::Borrowed(&values[range]),
        Cow::Owned(values) => Cow::Owned(values[range].to_vec()),
    };
}

impl<'a> Rows<'a> {
    fn present(&mut self) -> impl Iterator<Item = &mut Cow<'a, [f64]>> {
        self.columns.iter_mut().filter(|column| !column.is_empty())
    }

    fn keep(&mut self, rows: &[usize]) {
        self.dates = rows.iter().map(|&row| self.dates[row]).collect();
        self.present().for_each(|column| *column = rows.iter().map(|&row| column[row]).collect());
    }

    /// Moving dates to their periods' ends can give a download's last two rows the same one.
    pub(super) fn keep_last_of_each_date(&mut self) {
        if let Cow::Owned(dates) = &self.dates {
            let is_last = |&row: &usize| dates.get(row + 1).is_none_or(|&next| next > dates[row]);
            self.keep(&(0..dates.len()).filter(is_last).collect::<Vec<_>>());
        }
    }

    /// Keeps the rows on which all of `columns` have values, and returns how many between the
    /// first and the last of them were left out.
    pub(super) fn keep_complete(&mut self, columns: &[usize]) -> usize {
        if columns.iter().all(|&column| all_finite(&self.columns[column])) {
            return 0;
        }
        let complete = |row: &usize| columns.iter().all(|&at| !self.columns[at][*row].is_nan());
        let kept: Vec<usize> = (0..self.dates.len()).filter(complete).collect();
        let range = kept.first().map_or(0..0, |&first| first..kept[kept.len() - 1] + 1);
        if range.len() == kept.len() {
            narrow(&mut self.dates, range.clone());
            self.present().for_each(|column| narrow(column, range.clone()));
        } else {
            self.keep(&kept);
        }
        range.len() - kept.len()
    }

    /// Adds an empty row for each period that was skipped, and returns those rows.
    pub(super) fn fill_skipped(&mut self, frequency: Frequency) -> Vec<usize> {
        let mut empty = Vec::new();
        if !frequency.skips_any(&self.dates) {
            return empty;
        }
        let (mut dates, mut sources) = (vec![self.dates[0]], vec![Some(0)]);
        for (row, pair) in self.dates.windows(2).enumerate() {
            for ahead in 1..=frequency.skipped(pair[0], pair[1]) {
                empty.push(dates.len());
                dates.push(frequency.after(pair[0], ahead));
                sources.push(None);
            }
            dates.push(pair[1]);
            sources.push(Some(row + 1));
        }
        self.dates = dates.into();
        for column in &mut self.columns {
            *column = sources.iter().map(|row| row.map_or(f64::NAN, |row| column[row])).collect();
        }
        empty
    }

    /// One row for each period that has any, dated at its end. The last period is left out, and
    /// its end returned, if one of its weekdays lies after `last_row`.
    pub(super) fn resample(
        &mut self,
        period: Period,
        inputs: &[Input],
        last_row: Stamp,
    ) -> Option<Stamp> {
        let (mut ends, mut ranges) = (Vec::new(), Vec::new());
        let (mut start, mut unfinished) = (0, None);
        while start < self.dates.len() && self.dates[start] <= last_row {
            let end = period.end(self.dates[start]);
            let mut days_left = (last_row.days() + 1..=end.days()).map(Stamp::from_days);
            if days_left.any(|day| !day.is_weekend()) {
                unfinished = Some(end);
                break;
            }
            let length = self.dates[start..].partition_point(|date| date.days() <= end.days());
            ends.push(end);
            ranges.push(start..start + length);
            start += length;
        }
        self.dates = ends.into();
        let columns = self.columns.iter_mut().zip(inputs);
        for (column, input) in columns.filter(|(column, _)| !column.is_empty()) {
            *column = ranges.iter().map(|rows| gather(&column[rows.clone()], input)).collect();
        }
        unfinished
    }
}

pub(super) fn gather(values: &[f64], input: &Input) -> f64 {
    let mut present = values.iter().copied().filter(|x| !x.is_nan());
    let gathered = match input.accumulation {
        None => present.next_back(),
        Some(Accumulation::Sum) => present.reduce(|sum, x| sum + x),
        Some(Accumulation::Compound) => {
            present.reduce(|total, r| total + r + total * r * input.unit)
        }
    };
    gathered.filter(|x| x.is_finite()).unwrap_or(f64::NAN)
}
