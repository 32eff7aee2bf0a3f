//! Rows of cells as NumPy columns.

use std::collections::HashMap;

use numpy::PyArray1;
use outsample::{Cell, CellType, Dating, Piece, RowDate};
use pyo3::prelude::*;
use rayon::prelude::*;

/// How many pieces are laid out at a time, before they are joined to the rest.
const PIECES_HELD: usize = 32;

/// A table of results, column by column.
pub(crate) struct Columns<'a>(Vec<Column<'a>>);

struct Column<'a> {
    name: &'a str,
    kind: CellType,
    numbers: Vec<f64>,
    /// Counts, microseconds, or places among the texts.
    integers: Vec<i64>,
    texts: Vec<&'a str>,
    places: HashMap<&'a str, i64>,
    dating: Dating,
}

/// An `outsample._columns.Column`: its name, kind, values and texts.
pub(crate) type Exported<'py> = (Vec<String>, &'static str, Bound<'py, PyAny>, Vec<String>);

impl<'a> Columns<'a> {
    fn new(columns: &[(&'a str, CellType)]) -> Self {
        let column = |&(name, kind): &(&'a str, CellType)| Column {
            name,
            kind,
            numbers: Vec::new(),
            integers: Vec::new(),
            texts: Vec::new(),
            places: HashMap::new(),
            dating: Dating::Days,
        };
        Columns(columns.iter().map(column).collect())
    }

    pub(crate) fn of_pieces(columns: &[(&'a str, CellType)], pieces: &[Piece<'a>]) -> Self {
        let lay_out = |piece: &Piece<'a>| {
            let mut part = Columns::new(columns);
            piece.rows(|row| part.push(row));
            part
        };
        let mut all = Columns::new(columns);
        let batches = pieces.len().div_ceil(PIECES_HELD);
        for (done, batch) in (1..).zip(pieces.chunks(PIECES_HELD)) {
            let parts: Vec<Columns<'a>> = batch.par_iter().map(lay_out).collect();
            all.0.par_iter_mut().enumerate().for_each(|(at, column)| {
                parts.iter().for_each(|part| column.append(&part.0[at]));
                if done == 1 {
                    // The other batches are likely to be as long, and growing would copy the column.
                    // That is a guess, so it is no fault if memory does not reach so far.
                    let rest = |rows: usize| rows * (batches - 1) * 9 / 8;
                    drop(column.numbers.try_reserve_exact(rest(column.numbers.len())));
                    drop(column.integers.try_reserve_exact(rest(column.integers.len())));
                }
            });
        }
        all
    }

    /// Any cell may be NaN, for empty. Counts of which one is empty become numbers.
    pub(crate) fn of_rows(columns: &'a [(String, CellType)], rows: &[Vec<Cell<'a>>]) -> Self {
        let column = |(at, (name, kind)): (usize, &'a (String, CellType))| {
            let has_numbers = rows.iter().any(|row| matches!(row[at], Cell::Number(_)));
            (
                &**name,
                if *kind == CellType::Count && has_numbers { CellType::Number } else { *kind },
            )
        };
        let mut all = Columns::new(&columns.iter().enumerate().map(column).collect::<Vec<_>>());
        for (at, column) in all.0.iter_mut().enumerate() {
            for row in rows {
                column.push(match (column.kind, row[at]) {
                    (CellType::Text, Cell::Number(_)) => Cell::Text(""),
                    (CellType::Number, Cell::Count(count)) => Cell::Number(count as f64),
                    (_, cell) => cell,
                });
            }
        }
        all
    }

    #[inline]
    fn push(&mut self, row: &[Cell<'a>]) {
        self.0.iter_mut().zip(row).for_each(|(column, &cell)| column.push(cell));
    }

    pub(crate) fn export<'py>(self, py: Python<'py>) -> Vec<Exported<'py>> {
        self.0.into_iter().map(|column| column.export(py)).collect()
    }
}

impl<'a> Column<'a> {
    #[inline]
    fn push(&mut self, cell: Cell<'a>) {
        match cell {
            Cell::Number(number) => self.numbers.push(number),
            Cell::Count(count) => self.integers.push(count as i64),
            Cell::Date(RowDate(stamp, dating)) => {
                self.dating = dating;
                let is_row = dating == Dating::RowNumbers;
                self.integers.push(if is_row { stamp.days() } else { stamp.micros() });
            }
            Cell::Text(text) => {
                let place = self.place(text);
                self.integers.push(place);
            }
        }
    }

    /// Most texts are the same as the row above's or, like terms, the next in a cycle.
    #[inline]
    fn place(&mut self, text: &'a str) -> i64 {
        if text.is_empty() {
            return -1;
        }
        let last = self.integers.last().copied().unwrap_or(0);
        let is_it = |place: &i64| {
            self.texts.get(*place as usize).is_some_and(|known| std::ptr::eq(*known, text))
        };
        [last, last + 1, 0].into_iter().find(is_it).unwrap_or_else(|| {
            *self.places.entry(text).or_insert_with(|| {
                self.texts.push(text);
                self.texts.len() as i64 - 1
            })
        })
    }

    fn append(&mut self, more: &Column<'a>) {
        self.numbers.extend_from_slice(&more.numbers);
        if self.kind == CellType::Text {
            let places: Vec<i64> = more.texts.iter().map(|text| self.place(text)).collect();
            let moved = |&old: &i64| places.get(old as usize).copied().unwrap_or(-1);
            self.integers.extend(more.integers.iter().map(moved));
        } else if !more.integers.is_empty() {
            self.integers.extend_from_slice(&more.integers);
            self.dating = more.dating;
        }
    }

    fn export(self, py: Python<'_>) -> Exported<'_> {
        let kind = match (self.kind, self.dating) {
            (CellType::Number, _) => "numbers",
            (CellType::Text, _) => "texts",
            (CellType::Count, _) | (CellType::Date, Dating::RowNumbers) => "integers",
            (CellType::Date, Dating::Instants) => "times",
            (CellType::Date, _) => "dates",
        };
        let values = match self.kind {
            CellType::Number => PyArray1::from_vec(py, self.numbers).into_any(),
            _ => PyArray1::from_vec(py, self.integers).into_any(),
        };
        (vec![self.name.into()], kind, values, self.texts.into_iter().map(String::from).collect())
    }
}
