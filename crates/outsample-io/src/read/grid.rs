//! A sheet as a source of cells. Only filled cells are kept, so a stray one costs nothing.

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use outsample::Result;

use super::cells::{Cell, HEAD_CELLS, Row, RowReader, Source, Traits};
use super::limits::{MAX_ABSENT_VALUES, MAX_COLUMNS, MAX_COPIES, MAX_SHEET_CELLS, past_limit};
use super::stored::{Stored, Texts};

/// Longer runs of empty rows or columns are cut to this.
const LONGEST_GAP: u32 = 16;

#[derive(Clone, Copy)]
struct Entry {
    line: u32,
    column: u32,
    value: Stored,
}

/// The filled cells of a sheet, in any order.
#[derive(Default)]
pub(super) struct Filled {
    entries: Vec<Entry>,
    pub texts: Texts,
    copies: usize,
}

impl Filled {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Takes the cells, but leaves the count of copies to go on through the next sheet.
    pub(super) fn take(&mut self) -> Filled {
        std::mem::replace(self, Filled { copies: self.copies, ..Filled::default() })
    }

    #[inline]
    pub(super) fn push(&mut self, line: u32, column: u32, value: Stored) -> Result<()> {
        if self.entries.len() >= MAX_SHEET_CELLS {
            return Err(past_limit(&format!("{MAX_SHEET_CELLS} cells in a sheet")));
        }
        if !matches!(value, Stored::Empty) {
            self.entries.push(Entry { line, column, value });
        }
        Ok(())
    }

    /// Fills a block of cells with one value.
    pub(super) fn fill(
        &mut self,
        lines: Range<u32>,
        columns: Range<u32>,
        value: Stored,
    ) -> Result<()> {
        if matches!(value, Stored::Empty) || lines.is_empty() || columns.is_empty() {
            return Ok(());
        }
        self.count_copies(lines.len().saturating_mul(columns.len()) - 1)?;
        let mut places = lines.flat_map(|line| columns.clone().map(move |column| (line, column)));
        places.try_for_each(|(line, column)| self.push(line, column, value))
    }

    fn count_copies(&mut self, copies: usize) -> Result<()> {
        self.copies = self.copies.saturating_add(copies);
        if self.copies > MAX_COPIES {
            return Err(past_limit(&format!("{MAX_COPIES} repeated or merged cells")));
        }
        Ok(())
    }

    fn sort(&mut self) {
        if !self.entries.is_sorted_by_key(|entry| (entry.line, entry.column)) {
            self.entries.sort_by_key(|entry| (entry.line, entry.column));
        }
    }

    /// Whether a row starts further right than the one above it, as it does under a merged cell.
    pub(super) fn has_indented_row(&self) -> bool {
        let starts = || self.entries.chunk_by(|a, b| a.line == b.line).map(|row| row[0]);
        starts()
            .zip(starts().skip(1))
            .any(|(a, b)| b.line.abs_diff(a.line) == 1 && a.column < b.column)
    }

    /// Gives a label that is merged down a column to each row that it starts: pandas writes the
    /// entity or date of a panel so. A merged value belongs to its first row alone.
    pub(super) fn fill_merged(&mut self, merged: Vec<(Range<u32>, u32)>) -> Result<()> {
        self.sort();
        let own = self.entries.len();
        for (lines, column) in merged {
            self.count_copies(lines.len())?;
            let from = |entries: &[Entry], place| {
                let at = entries[..own].partition_point(|entry| (entry.line, entry.column) < place);
                entries[..own].get(at).copied().filter(|entry| entry.line == place.0)
            };
            let top = from(&self.entries, (lines.start, column));
            let Some(top) = top.filter(|top| top.column == column) else { continue };
            for line in lines.skip(1) {
                if from(&self.entries, (line, 0)).is_some_and(|first| first.column > column) {
                    self.push(line, column, top.value)?;
                }
            }
        }
        Ok(())
    }
}

pub(super) struct Grid {
    filled: Filled,
    /// Each row's line, and its entries.
    rows: Vec<(u32, Range<usize>)>,
    width: usize,
    traits: Traits,
    hash: String,
}

impl Grid {
    pub(super) fn new(mut filled: Filled, traits: Traits, hash: String) -> Result<Grid> {
        filled.sort();
        let mut used = IndexSet::<u32, RandomState>::default();
        for entry in &filled.entries {
            used.insert(entry.column);
        }
        used.sort_unstable();
        let (mut places, mut width, mut next) = (Vec::new(), 0, 0);
        for &column in &used {
            width += (column - next).min(LONGEST_GAP) as usize + 1;
            places.push((column, width as u32 - 1));
            next = column.saturating_add(1);
        }
        if width > MAX_COLUMNS {
            return Err(past_limit(&format!("{MAX_COLUMNS} columns")).at(traits.name));
        }
        if places.last().is_some_and(|(column, place)| column != place) {
            for entry in &mut filled.entries {
                entry.column = places[places.partition_point(|place| place.0 < entry.column)].1;
            }
        }
        let (mut rows, mut start, mut next) =
            (Vec::new(), 0, filled.entries.first().map_or(0, |e| e.line));
        for row in filled.entries.chunk_by(|a, b| a.line == b.line) {
            let line = row[0].line;
            rows.extend((next..line).take(LONGEST_GAP as usize).map(|blank| (blank, 0..0)));
            rows.push((line, start..start + row.len()));
            (start, next) = (start + row.len(), line.saturating_add(1));
            if rows.len() * width > filled.entries.len() + MAX_ABSENT_VALUES {
                let limit = format!("{MAX_ABSENT_VALUES} empty cells among those in use");
                return Err(past_limit(&limit).at(traits.name));
            }
        }
        Ok(Grid { filled, rows, width, traits, hash })
    }

    fn cells<'a>(&'a self, entries: Range<usize>, cells: &mut Vec<Cell<'a>>) {
        cells.clear();
        cells.resize(self.width, Cell::Empty);
        for entry in &self.filled.entries[entries] {
            cells[entry.column as usize] = self.filled.texts.cell(entry.value);
        }
    }
}

impl Source for Grid {
    fn head(&self, from: u32, count: usize) -> Result<Vec<Row>> {
        let from = if self.traits.names_columns { 0 } else { from };
        let rows = self.rows.iter().skip_while(|row| row.0 < from);
        let mut cells = Vec::new();
        let head = rows.take(count.min(HEAD_CELLS / self.width.max(1))).map(|(line, entries)| {
            self.cells(entries.clone(), &mut cells);
            Row::new(*line, &cells)
        });
        Ok(head.collect())
    }

    fn scan<R: RowReader>(
        &self,
        reader: &R,
        mut merge: impl FnMut(R::Part) -> Result<()> + Send,
    ) -> Result<String> {
        let mut cells = Vec::new();
        for rows in self.rows.chunks(1000) {
            let mut part = reader.start();
            for (line, entries) in rows {
                self.cells(entries.clone(), &mut cells);
                reader.read(&mut part, *line, &cells);
            }
            merge(part)?;
        }
        Ok(self.hash.clone())
    }

    fn traits(&self) -> &Traits {
        &self.traits
    }
}
