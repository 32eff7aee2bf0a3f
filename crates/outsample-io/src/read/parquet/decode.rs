//! One column of a row group as cells.

use std::ops::Range;

use jiff::Timestamp;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;

use super::checked::Pages;
use super::fields::{Field, Meaning};
use crate::read::cells::Cell;
use crate::read::date::{DAY, SECOND, Spelt};
use crate::read::slab::{Coded, Held};
use crate::read::stored::{Stored, Texts};

pub(super) enum Decoded {
    /// NaN for a null.
    Numbers(Vec<f64>),
    Cells(Vec<Stored>, Texts),
}

impl Held for Decoded {
    #[inline(always)]
    fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Decoded::Numbers(numbers) => Cell::number(numbers[row]),
            Decoded::Cells(cells, texts) => texts.cell(cells[row]),
        }
    }

    fn coded(&self, rows: Range<usize>) -> Option<Coded<'_>> {
        match self {
            Decoded::Numbers(numbers) => Some(Coded::Numbers(&numbers[rows])),
            Decoded::Cells(..) => None,
        }
    }
}

pub(super) struct Decoder<'a> {
    reader: ColumnReader,
    meaning: &'a Meaning,
    /// The definition level of a value that is not null.
    present: i16,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(group: &dyn RowGroupReader, field: &'a Field) -> Result<Self> {
        let column = group.metadata().column(field.index).column_descr_ptr();
        let present = column.max_def_level();
        let pages = group.get_column_page_reader(field.index)?;
        let pages = Box::new(Pages { pages, has_levels: present > 0 });
        Ok(Decoder { reader: get_column_reader(column, pages), meaning: &field.meaning, present })
    }

    pub(super) fn read(&mut self, rows: usize) -> Result<Decoded> {
        use ColumnReader::*;
        let Decoder { meaning, present, .. } = *self;
        let mut texts = Texts::default();
        let (t, size) = (&mut texts, (rows, present));
        let cells = match (&mut self.reader, meaning) {
            (_, Meaning::Other(what)) => vec![t.text(what); rows],
            (BoolColumnReader(column), _) => read(column, size, |&truth| t.truth(truth))?,
            (FloatColumnReader(column), _) => {
                let numbers = Present::read(column, size)?.map(f64::NAN, |&x| x.into());
                return Ok(Decoded::Numbers(numbers));
            }
            (DoubleColumnReader(column), _) => {
                let numbers = Present::read(column, size)?;
                let is_whole = numbers.values.len() == rows;
                return Ok(Decoded::Numbers(if is_whole {
                    numbers.values
                } else {
                    numbers.map(f64::NAN, |&x| x)
                }));
            }
            (Int32ColumnReader(column), Meaning::Unsigned) => {
                read(column, size, |&n| Stored::Number((n as u32).into()))?
            }
            (Int64ColumnReader(column), Meaning::Unsigned) => {
                read(column, size, |&n| decimal((n as u64).into(), 0, t))?
            }
            (Int32ColumnReader(column), _) => read(column, size, |&n| whole(n.into(), meaning, t))?,
            (Int64ColumnReader(column), _) => read(column, size, |&n| whole(n, meaning, t))?,
            (Int96ColumnReader(column), _) => {
                read(column, size, |n| whole(n.to_micros(), meaning, t))?
            }
            (ByteArrayColumnReader(column), _) => {
                read(column, size, |b| bytes(b.data(), meaning, t))?
            }
            (FixedLenByteArrayColumnReader(column), Meaning::Plain) => read(column, size, |id| {
                t.text(&id.data().iter().take(64).map(|b| format!("{b:02x}")).collect::<String>())
            })?,
            (FixedLenByteArrayColumnReader(column), _) => {
                read(column, size, |b| bytes(b.data(), meaning, t))?
            }
        };
        Ok(Decoded::Cells(cells, texts))
    }
}

/// The values of some rows that are not null.
struct Present<T> {
    values: Vec<T>,
    /// The definition level of each row, if any can be null, and that of a value.
    levels: (Vec<i16>, i16),
    rows: usize,
}

impl<T> Present<T> {
    fn read<D: DataType<T = T>>(
        column: &mut ColumnReaderImpl<D>,
        (rows, present): (usize, i16),
    ) -> Result<Self> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        if column.read_records(rows, Some(&mut levels), None, &mut values)?.0 != rows {
            return Err(ParquetError::EOF("a column has too few rows".into()));
        }
        Ok(Present { values, levels: (levels, present), rows })
    }

    /// Something for every row.
    fn map<C: Copy>(&self, null: C, mut cell: impl FnMut(&T) -> C) -> Vec<C> {
        if self.values.len() == self.rows {
            return self.values.iter().map(cell).collect();
        }
        let (mut values, (levels, present)) = (self.values.iter(), &self.levels);
        let cells = (0..self.rows).map(|row| match levels.get(row) {
            Some(level) if level == present => values.next().map_or(null, &mut cell),
            _ => null,
        });
        cells.collect()
    }
}

fn read<T: DataType>(
    column: &mut ColumnReaderImpl<T>,
    size: (usize, i16),
    cell: impl FnMut(&T::T) -> Stored,
) -> Result<Vec<Stored>> {
    Ok(Present::read(column, size)?.map(Stored::Empty, cell))
}

#[inline]
fn whole(number: i64, meaning: &Meaning, texts: &mut Texts) -> Stored {
    let micros = |nanos: i64| match nanos {
        1 => number.div_euclid(1000),
        _ => number.saturating_mul(nanos / 1000),
    };
    let year = |periods: i64| number.div_euclid(periods).saturating_add(1970);
    let date = match meaning {
        Meaning::Days => Spelt::instant(number.saturating_mul(DAY)),
        Meaning::Instant(nanos, None) => Spelt::instant(micros(*nanos)),
        Meaning::Instant(nanos, Some(zone)) => {
            Timestamp::from_microsecond(micros(*nanos)).ok().and_then(|instant| {
                let ahead = zone.to_offset(instant).seconds();
                let local = Spelt::instant(micros(*nanos) + i64::from(ahead) * SECOND)?;
                Some(local.at((local.time, Some((ahead / 60) as i16))))
            })
        }
        Meaning::Time(nanos) => return texts.time(micros(*nanos)),
        Meaning::Months => {
            return texts.text(&format!("{}-{}", year(12), number.rem_euclid(12) + 1));
        }
        Meaning::Quarters => {
            return texts.text(&format!("{}Q{}", year(4), number.rem_euclid(4) + 1));
        }
        Meaning::Years => return Stored::Number(year(1) as f64),
        Meaning::Decimal(scale) => return decimal(number.into(), *scale, texts),
        _ => return decimal(number.into(), 0, texts),
    };
    date.map_or_else(|| texts.text(Spelt::TOO_FAR), Stored::Date)
}

/// A number that a float cannot hold stays text, which is rounded once, or is kept as a name.
#[inline]
fn decimal(digits: i128, scale: i32, texts: &mut Texts) -> Stored {
    match scale {
        0..=22 if digits.unsigned_abs() <= 1 << 53 => {
            Stored::Number(digits as i64 as f64 / 10_f64.powi(scale))
        }
        0 => texts.text(&digits.to_string()),
        _ => Stored::number(format!("{digits}e{}", -i64::from(scale)).parse().unwrap_or(f64::NAN)),
    }
}

#[inline]
fn bytes(bytes: &[u8], meaning: &Meaning, texts: &mut Texts) -> Stored {
    match (meaning, bytes) {
        (Meaning::Decimal(scale), [first, ..]) => {
            let sign = i128::from(*first as i8) >> 7;
            let push = |sum: i128, byte: &u8| sum.checked_mul(256)?.checked_add((*byte).into());
            match bytes.iter().try_fold(sign, push) {
                Some(digits) => decimal(digits, *scale, texts),
                None => texts.text("a decimal of over 38 digits"),
            }
        }
        (Meaning::Half, &[low, high]) => {
            Stored::number(half::f16::from_le_bytes([low, high]).to_f64())
        }
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => texts.text(text),
            Err(_) => texts.text(&String::from_utf8_lossy(bytes)),
        },
    }
}
