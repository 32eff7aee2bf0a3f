//! Rows put oldest first, one for each date.

use outsample::{Column, Error, Repeated, Result};
use rayon::prelude::*;

use super::cells::Traits;
use super::dating::Dates;
use super::lines::Lines;
use super::undated::left_out;

/// Tasks of about this many values keep a small table on one thread.
pub(super) const TASK: usize = 100_000;

/// Merges rows that share a date.
pub(super) struct Repeats<'a> {
    lines: &'a Lines,
    keep: Option<Repeated>,
    traits: &'a Traits,
    merged: Vec<u32>,
}

impl<'a> Repeats<'a> {
    pub(super) fn new(lines: &'a Lines, keep: Option<Repeated>, traits: &'a Traits) -> Self {
        Repeats { lines, keep, traits, merged: Vec::new() }
    }

    /// Merges `rows`, which are in the file's order, into one of them. `which` completes "two rows".
    pub(super) fn merge(
        &mut self,
        rows: &[u32],
        columns: &mut [Column],
        which: impl Fn() -> String,
    ) -> Result<u32> {
        let kept = if self.keep == Some(Repeated::Last) { rows[rows.len() - 1] } else { rows[0] };
        for &other in rows.iter().filter(|&&other| other != kept) {
            let (kept, other) = (kept as usize, other as usize);
            let line = self.lines.of(other);
            self.merged.push(line);
            for Column { name, values } in columns.iter_mut() {
                let (here, there) = (values[other], values[kept]);
                if there.is_nan() {
                    values[kept] = here;
                } else if self.keep.is_none() && !here.is_nan() && here != there {
                    let place = self.traits.numbered(self.lines.of(kept));
                    let cause = format!(
                        "two rows {} disagree: {here} here, and {there} on {place}",
                        which()
                    );
                    return Err(Error::input(cause).at(self.traits.cell(line, name)).mend(
                        "remove one, or set `repeated = \"first\"` or `\"last\"` in the file's \
                         [[data]] section to keep the upper or the lower row",
                    ));
                }
            }
        }
        Ok(kept)
    }

    pub(super) fn note(mut self) -> Option<String> {
        self.merged.sort_unstable();
        left_out("with a repeated date", &self.merged, self.traits)
    }
}

/// Sorts the rows, without those in `dropped`, and merges those that share a date and agree. Where
/// many share dates and some disagree, `advice` may find a better mend from the lines of one date.
pub(super) fn arrange(
    all: &mut Dates,
    columns: &mut [Column],
    dropped: &[usize],
    repeats: &mut Repeats,
    advice: &dyn Fn(&[u32]) -> Option<String>,
) -> Result<Option<String>> {
    let stamps = &all.stamps;
    if dropped.is_empty() && stamps.is_sorted_by(|a, b| a < b) {
        return Ok(None);
    }
    let kept = (0..stamps.len()).filter(|row| dropped.binary_search(row).is_err());
    let mut rows: Vec<u32> = kept.map(|row| row as u32).collect();
    let stamp = |row: &u32| stamps[*row as usize];
    let mut note = None;
    if !rows.is_sorted_by_key(stamp) {
        note = Some(if rows.iter().rev().is_sorted_by_key(stamp) {
            "The rows were newest first, and were reversed.".into()
        } else {
            "The rows were out of order, and were sorted by date.".into()
        });
        rows.sort_by_key(stamp);
    }

    let dates = || rows.chunk_by(|a, b| stamp(a) == stamp(b));
    let mut chosen = Vec::with_capacity(rows.len());
    for group in dates() {
        let merged = repeats.merge(group, columns, || format!("dated {}", stamp(&group[0])));
        chosen.push(merged.map_err(|error| {
            let lines: Vec<u32> = group.iter().map(|&row| repeats.lines.of(row as usize)).collect();
            let is_usual = 10 * dates().count() < 9 * rows.len();
            match is_usual.then(|| advice(&lines)).flatten() {
                Some(mend) => error.mend(mend),
                None => error,
            }
        })?);
    }
    all.pick(&chosen, |row| *row as usize);
    pick_rows(columns, &chosen, |row| *row as usize);
    Ok(note)
}

/// Leaves in each column the rows that `chosen` stands for, in that order.
pub(super) fn pick_rows<T: Sync>(
    columns: &mut [Column],
    chosen: &[T],
    row: impl Fn(&T) -> usize + Sync,
) {
    columns.par_iter_mut().with_min_len(TASK / chosen.len().max(1) + 1).for_each(|column| {
        column.values = picked(&column.values, chosen, &row);
    });
}

pub(super) fn picked<V: Copy + Send + Sync, T: Sync>(
    values: &[V],
    chosen: &[T],
    place: impl Fn(&T) -> usize + Sync,
) -> Vec<V> {
    chosen.par_iter().with_min_len(TASK).map(|one| values[place(one)]).collect()
}
