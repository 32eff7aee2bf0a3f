//! Series that hold values only at the origins that a study asks for.
//!
//! A holdout has two origins however long the history is, so a panel of many short ones would
//! otherwise spend its time and memory on empty rows.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// A value for each slot. A holdout's two take no more room than a pointer to them would.
pub(crate) type ByOrigin<T> = SmallVec<[T; 2]>;

/// The rows that have a slot: consecutive ones, or else only two.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Slots {
    first: usize,
    stride: usize,
    len: usize,
}

impl Slots {
    pub(crate) fn all(rows: usize) -> Self {
        Slots::between(0, rows)
    }

    pub(crate) fn between(first: usize, end: usize) -> Self {
        Slots { first, stride: 1, len: end.saturating_sub(first) }
    }

    pub(crate) fn pair(first: usize, later: usize) -> Self {
        Slots { first, stride: later - first, len: 2 }
    }

    pub(crate) fn first(self) -> usize {
        self.first
    }

    #[inline]
    pub(crate) fn row(self, slot: usize) -> usize {
        self.first + slot * self.stride
    }

    pub(crate) fn rows(self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone {
        (0..self.len).map(move |slot| self.row(slot))
    }

    /// The slot of a row that is known to have one.
    #[inline]
    pub(crate) fn of(self, row: usize) -> usize {
        debug_assert!(self.find(row).is_some(), "row {row} is no origin");
        (row - self.first).min(self.len - 1)
    }

    #[inline]
    pub(crate) fn find(self, row: usize) -> Option<usize> {
        let slot = row.checked_sub(self.first)?.min(self.len.checked_sub(1)?);
        (self.row(slot) == row).then_some(slot)
    }

    /// How many slots are of rows before this one.
    pub(crate) fn before(self, row: usize) -> usize {
        row.saturating_sub(self.first).div_ceil(self.stride).min(self.len)
    }

    /// The value of a series at any row.
    #[inline]
    pub(crate) fn read(self, series: &[f64], row: usize) -> f64 {
        self.find(row).map_or(f64::NAN, |slot| series[slot])
    }

    /// The series that has `value` of each row.
    #[inline]
    pub(crate) fn map<T: Copy>(self, mut value: impl FnMut(usize) -> T) -> ByOrigin<T> {
        match self.len {
            1 => ByOrigin::from_buf_and_len([value(self.first); 2], 1),
            2 => ByOrigin::from_buf([value(self.first), value(self.row(1))]),
            // A vector is filled with no check on its room.
            _ => ByOrigin::from_vec((self.first..self.first + self.len).map(value).collect()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Slots;

    #[test]
    fn every_way_to_a_slot_agrees_with_a_list_of_the_rows() {
        let runs = (0..6).flat_map(|first| (0..6).map(move |end| (first, end)));
        let pairs = runs.clone().filter(|(first, later)| first < later);
        let runs =
            runs.map(|(first, end)| (Slots::between(first, end), Vec::from_iter(first..end)));
        for (slots, rows) in runs.chain(pairs.map(|(a, b)| (Slots::pair(a, b), vec![a, b]))) {
            assert_eq!(slots.rows().collect::<Vec<_>>(), rows);
            assert_eq!(slots.map(|row| row)[..], rows);
            for row in 0..8 {
                assert_eq!(slots.find(row), rows.iter().position(|&it| it == row));
                assert_eq!(slots.before(row), rows.iter().filter(|&&it| it < row).count());
            }
            assert!(rows.iter().enumerate().all(|(slot, &row)| slots.of(row) == slot));
        }
    }
}
