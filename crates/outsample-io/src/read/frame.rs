//! Columns in memory, such as a data frame's, as a source of cells.

use std::ops::Range;

use outsample::{Dating, Decimal, Error, Period, ReadOptions, Result, Table};
use rayon::prelude::*;

use super::cells::{Cell, HEAD_CELLS, Row, RowReader, Source, Traits};
use super::date::{DAY, SECOND, Spelt};
use super::slab::{Coded, Columnar, Held, PIECE_CELLS, Slab};
use super::words::joined_levels;
use super::{assemble, check_group, limits};

const PIECES_HELD: usize = 32;

/// A column of a table in memory.
pub struct FrameColumn<'a> {
    /// Its name: one text, or one for each level of a pandas header.
    pub levels: Vec<String>,
    /// One value for each row.
    pub values: FrameValues<'a>,
}

/// What a [`FrameColumn`] holds. A missing date is `i64::MIN`.
pub enum FrameValues<'a> {
    /// Numbers, with NaN where one is missing.
    Numbers(&'a [f64]),
    /// Whole numbers, none of them missing.
    Integers(&'a [i64]),
    /// Each row's place among the texts; any other number is a missing value.
    Texts(&'a [i64], &'a [String]),
    /// Microseconds since 1970 on the local clock and, where there is a time zone, in UTC.
    Times(&'a [i64], Option<&'a [i64]>),
    /// The last day of each period, counted from 1970.
    Periods(&'a [i64], Period),
}

/// Reads columns by the rules that a file is read by. `index` is the column that dates the rows,
/// where the frame says so and `options` do not.
///
/// # Errors
///
/// As [`read_table`](crate::read_table).
///
/// # Panics
///
/// If the columns differ in length.
pub fn read_frame(
    name: &str,
    columns: &[FrameColumn<'_>],
    index: Option<usize>,
    options: &ReadOptions,
) -> Result<Table> {
    let rows = columns.first().map_or(0, |column| column.values.len());
    assert!(columns.iter().all(|it| it.values.len() == rows), "the columns differ in length");
    if rows == 0 {
        return Err(Error::input("the frame is empty")
            .at(name)
            .mend("check the step that made it"));
    }
    check_group(options, name)?;
    limits::check_size(rows as u64, columns.len()).map_err(|error| error.at(name))?;

    let names: Vec<String> =
        columns.iter().map(|it| joined_levels(it.levels.iter().map(String::as_str))).collect();
    let date = options.date.clone().or(index.map(|index| names[index].clone()));
    let traits = Traits {
        decimal: Some(Decimal::Point),
        names_columns: true,
        expected_cells: rows * columns.len(),
        ..Traits::new(name.into(), "row")
    };
    let frame = Frame { columns, names, rows, traits };
    // A frame may stand in for a study's file, whose keys then no longer apply.
    let options = ReadOptions { date, sheet: None, header_row: None, ..options.clone() };
    let mut table = assemble::table(&frame, &options)?;
    let is_date = |name: &String| Some(name) == table.resolved.date.as_ref();
    if let Some(at) = frame.names.iter().position(is_date)
        && let FrameValues::Periods(_, period) = columns[at].values
        && period != Period::Day
    {
        table.dating = Dating::Periods(period);
    }
    Ok(Table { hash: None, ..table })
}

impl FrameValues<'_> {
    fn len(&self) -> usize {
        match self {
            FrameValues::Numbers(values) => values.len(),
            FrameValues::Integers(values)
            | FrameValues::Texts(values, _)
            | FrameValues::Times(values, _)
            | FrameValues::Periods(values, _) => values.len(),
        }
    }
}

impl Held for FrameColumn<'_> {
    fn coded(&self, rows: Range<usize>) -> Option<Coded<'_>> {
        match &self.values {
            FrameValues::Integers(names) | FrameValues::Texts(names, _) => {
                Some(Coded::Names(&names[rows]))
            }
            FrameValues::Times(times, None) => Some(Coded::Instants(&times[rows])),
            FrameValues::Numbers(numbers) => Some(Coded::Numbers(&numbers[rows])),
            _ => None,
        }
    }

    #[inline(always)]
    fn cell(&self, row: usize) -> Cell<'_> {
        let date = |date: Option<Spelt>| date.map_or(Cell::trimmed(Spelt::TOO_FAR), Cell::Date);
        match &self.values {
            FrameValues::Numbers(values) => Cell::number(values[row]),
            // A number that a float cannot hold may name an entity.
            FrameValues::Integers(values) if values[row].unsigned_abs() > 1 << 53 => {
                Cell::Text(values[row].to_string().into())
            }
            FrameValues::Integers(values) => Cell::Number(values[row] as f64),
            FrameValues::Texts(codes, texts) => {
                texts.get(codes[row] as usize).map_or(Cell::Empty, |text| Cell::trimmed(text))
            }
            FrameValues::Times(dates, _) | FrameValues::Periods(dates, _)
                if dates[row] == i64::MIN =>
            {
                Cell::Empty
            }
            FrameValues::Times(local, None) => date(Spelt::instant(local[row])),
            FrameValues::Times(local, Some(utc)) => {
                let ahead = (local[row].saturating_sub(utc[row]) / (60 * SECOND)) as i16;
                date(Spelt::instant(local[row]).map(|it| it.at((it.time, Some(ahead)))))
            }
            FrameValues::Periods(days, _) => date(Spelt::instant(days[row].saturating_mul(DAY))),
        }
    }
}

struct Frame<'a> {
    columns: &'a [FrameColumn<'a>],
    names: Vec<String>,
    rows: usize,
    traits: Traits,
}

impl Frame<'_> {
    fn first(&self, rows: usize) -> Columnar<'_, FrameColumn<'_>> {
        Columnar { columns: self.columns, rows: 0..rows, first_line: 1 }
    }
}

impl Source for Frame<'_> {
    fn head(&self, _: u32, count: usize) -> Result<Vec<Row>> {
        let count = count.min(HEAD_CELLS / self.columns.len()).min(self.rows + 1);
        let mut head = vec![Row { line: 0, cells: self.names.clone() }];
        self.first(count - 1).each_row(|line, cells| head.push(Row::new(line, cells)));
        Ok(head)
    }

    fn scan<R: RowReader>(
        &self,
        reader: &R,
        mut merge: impl FnMut(R::Part) -> Result<()> + Send,
    ) -> Result<String> {
        let pieces: Vec<_> = self.first(self.rows).split(PIECE_CELLS).collect();
        let mut parts = Vec::new();
        for batch in pieces.chunks(PIECES_HELD) {
            let (merged, read) = rayon::join(
                || parts.drain(..).try_for_each(&mut merge),
                || batch.par_iter().map(|piece| piece.read(reader)).collect(),
            );
            parts = merged.map(|()| read)?;
        }
        parts.into_iter().try_for_each(merge).map(|()| String::new())
    }

    fn traits(&self) -> &Traits {
        &self.traits
    }
}
