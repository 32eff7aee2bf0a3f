//! What every format writes: named, typed columns, and rows that come in pieces.

use std::ops::Range;

use outsample::{Cell, CellType, Piece, RowDate, Table};

/// The headers of a table, and the kind of cell below each.
pub(super) type Columns<'a> = [(&'a str, CellType)];

/// About how many cells make a piece worth a thread's while.
pub(super) const PIECE_CELLS: usize = 1 << 15;

/// Consecutive rows, which can be laid out on a thread of their own.
pub(super) trait Rows<'a>: Send + Sync {
    fn each(&self, write: impl FnMut(&[Cell<'a>]));
}

impl<'a> Rows<'a> for Piece<'a> {
    fn each(&self, write: impl FnMut(&[Cell<'a>])) {
        self.rows(write);
    }
}

impl<'a> Rows<'a> for &[Vec<Cell<'a>>] {
    fn each(&self, mut write: impl FnMut(&[Cell<'a>])) {
        self.iter().for_each(|row| write(row));
    }
}

/// Whether each cell of `row` is empty, or of its column's kind.
pub(super) fn fits(row: &[Cell<'_>], columns: &Columns<'_>) -> bool {
    let fits = |(cell, (_, kind)): (&Cell<'_>, &(&str, CellType))| match cell {
        Cell::Text(_) => *kind == CellType::Text,
        Cell::Date(_) => *kind == CellType::Date,
        Cell::Count(_) => *kind == CellType::Count,
        Cell::Number(number) => *kind == CellType::Number || number.is_nan(),
    };
    row.len() == columns.len() && row.iter().zip(columns).all(fits)
}

/// Whether a spreadsheet would run this text if it were typed in.
pub(super) fn starts_like_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Some rows of a table that was read, each with its date first.
pub(super) struct TableRows<'a> {
    table: &'a Table,
    rows: Range<usize>,
    labels: usize,
}

impl<'a> TableRows<'a> {
    pub(super) fn columns(table: &'a Table) -> Vec<(&'a str, CellType)> {
        let numbers = table.columns.iter().map(|it| (it.name.as_str(), CellType::Number));
        let labels = [("entity", CellType::Text), ("group", CellType::Text)];
        let labels = labels.into_iter().take(Self::labels(table));
        [("date", CellType::Date)].into_iter().chain(labels).chain(numbers).collect()
    }

    /// How many of `entity` and `group` the table has.
    fn labels(table: &Table) -> usize {
        let has_groups = table.entities.iter().any(|entity| entity.group.is_some());
        usize::from(!table.entities.is_empty()) + usize::from(has_groups)
    }

    pub(super) fn pieces(table: &'a Table) -> impl Iterator<Item = Self> {
        let (end, length) = (table.dates.len(), PIECE_CELLS.div_ceil(table.columns.len() + 1));
        let labels = Self::labels(table);
        (0..end).step_by(length).map(move |at| TableRows {
            table,
            rows: at..end.min(at + length),
            labels,
        })
    }
}

impl<'a> Rows<'a> for TableRows<'a> {
    fn each(&self, mut write: impl FnMut(&[Cell<'a>])) {
        let (table, mut cells) = (self.table, Vec::new());
        for row in self.rows.clone() {
            cells.clear();
            cells.push(Cell::Date(RowDate(table.dates[row], table.dating)));
            let entity = table.entities.partition_point(|entity| entity.rows.end <= row);
            if let Some(entity) = table.entities.get(entity) {
                let labels = [&entity.name, entity.group.as_deref().unwrap_or_default()];
                cells.extend(labels.into_iter().take(self.labels).map(Cell::Text));
            }
            cells.extend(table.columns.iter().map(|column| Cell::Number(column.values[row])));
            write(&cells);
        }
    }
}
