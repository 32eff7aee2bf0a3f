//! Runs of regular rows, which are quicker to read column by column than row by row.

use std::ops::Range;

use super::cells::{Cell, RowReader};

/// So many cells stay in the nearest caches while each column takes its turn.
pub(super) const SLAB_CELLS: usize = 1024;
/// The work of one thread at a time.
pub(super) const PIECE_CELLS: usize = 16 << 10;

/// Rows of one width, on consecutive lines.
pub(super) trait Slab<'a> {
    fn lines(&self) -> Range<u32>;

    fn width(&self) -> usize;

    /// Gives a column's cell in any row, counted from the slab's first.
    fn column(&self, column: usize) -> impl Fn(usize) -> Cell<'a>;

    /// Gives a column's bytes in any row, padding and all, or none if the format is not text. The
    /// usual cells are quicker to read so, and any that this leaves in doubt are left to `column`.
    #[inline(always)]
    fn raw(&self, _column: usize) -> impl Fn(usize) -> Option<&'a [u8]> {
        |_| None
    }

    /// A column as numbers, where the format holds it so.
    fn coded(&self, _column: usize) -> Option<Coded<'a>> {
        None
    }

    fn rows(&self) -> usize {
        self.lines().len()
    }

    /// Visits each row, with its line.
    fn each_row(&self, mut visit: impl FnMut(u32, &[Cell<'a>])) {
        let mut cells = Vec::with_capacity(self.width());
        for (row, line) in self.lines().enumerate() {
            cells.clear();
            cells.extend((0..self.width()).map(|column| self.column(column)(row)));
            visit(line, &cells);
        }
    }
}

/// A number for each row, which is quicker to go through than its cell.
pub(super) enum Coded<'a> {
    /// Rows with the same number have the same cell.
    Names(&'a [i64]),
    /// Microseconds since 1970, with no zone.
    Instants(&'a [i64]),
    /// NaN for an empty cell.
    Numbers(&'a [f64]),
}

/// A column that is held whole.
pub(super) trait Held: Sync {
    fn cell(&self, row: usize) -> Cell<'_>;

    fn coded(&self, _rows: Range<usize>) -> Option<Coded<'_>> {
        None
    }
}

/// Some rows of a format that keeps its cells by column.
pub(super) struct Columnar<'a, C> {
    pub columns: &'a [C],
    pub rows: Range<usize>,
    /// The line of the columns' first row.
    pub first_line: u32,
}

impl<'a, C: Held> Columnar<'a, C> {
    /// The same rows, in parts of about so many cells.
    pub(super) fn split(&self, cells: usize) -> impl Iterator<Item = Self> + use<'a, C> {
        let (columns, first_line, end) = (self.columns, self.first_line, self.rows.end);
        let each = (cells / columns.len().max(1)).max(16);
        let part =
            move |start| Columnar { columns, rows: start..end.min(start + each), first_line };
        self.rows.clone().step_by(each).map(part)
    }

    pub(super) fn read<R: RowReader>(&self, reader: &R) -> R::Part {
        let mut part = reader.start();
        self.split(SLAB_CELLS).for_each(|slab| reader.read_slab(&mut part, &slab));
        part
    }
}

impl<'a, C: Held> Slab<'a> for Columnar<'a, C> {
    fn lines(&self) -> Range<u32> {
        self.first_line + self.rows.start as u32..self.first_line + self.rows.end as u32
    }

    fn width(&self) -> usize {
        self.columns.len()
    }

    #[inline(always)]
    fn column(&self, column: usize) -> impl Fn(usize) -> Cell<'a> {
        let (column, start) = (&self.columns[column], self.rows.start);
        #[inline(always)]
        move |row| column.cell(start + row)
    }

    fn coded(&self, column: usize) -> Option<Coded<'a>> {
        self.columns[column].coded(self.rows.clone())
    }
}
