//! Tables as Parquet, a row group at a time, with the columns encoded on all threads.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use outsample::{Cell, CellType, Dating};
use parquet::basic::{Encoding, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::ByteArray;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, Type};
use rayon::prelude::*;

use super::rows::{Columns, PIECE_CELLS, Rows};

const CREATOR: &str = "outsample version ";
/// Pieces laid out at once. Row groups end between waves, so this cannot depend on the threads.
const WAVE: usize = 32;
const GROUP_ROWS: usize = 100_000;

pub(super) fn is_ours(file: &File) -> bool {
    ParquetMetaDataReader::new().parse_and_finish(file).is_ok_and(|footer| {
        footer.file_metadata().created_by().is_some_and(|it| it.starts_with(CREATOR))
    })
}

pub(super) struct ParquetFile {
    file: File,
    columns: Vec<(String, CellType)>,
    /// Starts with the first row group, whose cells tell dates from times.
    writer: Option<(SerializedFileWriter<File>, Vec<DateType>)>,
    /// The next row group: for each piece, each column's cells.
    waiting: Vec<Vec<Cells>>,
    waiting_rows: usize,
    /// The row group before that, which goes to disk while the next is encoded.
    encoded: Vec<(Bytes, ColumnCloseResult)>,
}

/// How a column of dates is stored. Each type can hold the values of those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum DateType {
    RowNumber,
    #[default]
    Day,
    Instant,
}

/// One column of one piece.
#[derive(Default)]
struct Cells {
    /// For each row, 1 if it has a value and 0 if it is null.
    levels: Vec<i16>,
    numbers: Vec<f64>,
    /// Counts, microseconds, or positions among `texts`.
    integers: Vec<i64>,
    texts: Vec<ByteArray>,
    date_type: Option<DateType>,
}

impl ParquetFile {
    pub(super) fn new(file: File, columns: &Columns<'_>) -> Self {
        let columns = columns.iter().map(|&(name, kind)| (name.into(), kind)).collect();
        ParquetFile {
            file,
            columns,
            writer: None,
            waiting: Vec::new(),
            waiting_rows: 0,
            encoded: Vec::new(),
        }
    }

    pub(super) fn append<'a>(
        &mut self,
        mut pieces: impl Iterator<Item = impl Rows<'a>>,
    ) -> io::Result<()> {
        loop {
            let wave: Vec<_> = pieces.by_ref().take(WAVE).collect();
            if wave.is_empty() {
                return Ok(());
            }
            let laid_out: Vec<_> =
                wave.par_iter().map(|piece| by_column(piece, &self.columns)).collect();
            self.waiting_rows += laid_out.iter().map(|it| it[0].levels.len()).sum::<usize>();
            self.waiting.extend(laid_out.into_iter().filter(|it| !it[0].levels.is_empty()));
            if self.waiting_rows >= GROUP_ROWS {
                self.write_group().map_err(to_io)?;
            }
        }
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.write_group().map_err(to_io)?;
        self.write_group().and_then(|writer| writer.finish()).map(drop).map_err(to_io)
    }

    /// Encodes the rows that are waiting, and writes those encoded last time.
    fn write_group(&mut self) -> Result<&mut SerializedFileWriter<File>> {
        let pieces = std::mem::take(&mut self.waiting);
        self.waiting_rows = 0;
        let column = |at: usize| pieces.iter().map(move |piece| &piece[at]);
        let date_type = |at| column(at).filter_map(|cells| cells.date_type).max();
        let started = match self.writer.take() {
            Some(started) => started,
            None => {
                let types = (0..self.columns.len()).map(|at| date_type(at).unwrap_or_default());
                let types: Vec<DateType> = types.collect();
                (self.start(&types)?, types)
            }
        };
        let (writer, date_types) = self.writer.insert(started);
        let (schema, properties) = (writer.schema_descr().clone(), writer.properties().clone());
        let encode = |at: usize| {
            let (name, kind) = &self.columns[at];
            if date_type(at) > Some(date_types[at]) {
                let cause = format!("only some entities have times of day in `{name}`");
                return Err(io::Error::other(cause + "; use --format csv").into());
            }
            let in_days = *kind == CellType::Date && date_types[at] != DateType::Instant;
            encode((schema.column(at), properties.clone()), column(at), in_days)
        };
        let write = || {
            if self.encoded.is_empty() {
                return Ok(());
            }
            let mut group = writer.next_row_group()?;
            self.encoded.drain(..).try_for_each(|(bytes, it)| group.append_column(&bytes, it))?;
            group.close().map(drop)
        };
        let columns = if pieces.is_empty() { 0..0 } else { 0..self.columns.len() };
        let columns = columns.into_par_iter().with_max_len(1);
        let (written, encoded) = rayon::join(write, || columns.map(encode).collect());
        self.encoded = written.and(encoded)?;
        Ok(writer)
    }

    fn start(&self, date_types: &[DateType]) -> Result<SerializedFileWriter<File>> {
        let mut properties = WriterProperties::builder()
            .set_created_by(format!("{CREATOR}{}", env!("CARGO_PKG_VERSION")))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_write_batch_size(8192)
            .set_dictionary_enabled(false);
        let mut fields = Vec::new();
        for ((name, kind), date_type) in self.columns.iter().zip(date_types) {
            let (physical, logical) = match (kind, date_type) {
                (CellType::Text, _) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
                (CellType::Number, _) => (Physical::DOUBLE, None),
                (CellType::Count, _) | (_, DateType::RowNumber) => (Physical::INT64, None),
                (_, DateType::Day) => (Physical::INT32, Some(LogicalType::Date)),
                (_, DateType::Instant) => {
                    (Physical::INT64, Some(LogicalType::timestamp(false, TimeUnit::MICROS)))
                }
            };
            let repeats = matches!(kind, CellType::Text | CellType::Count);
            properties = properties.set_column_dictionary_enabled(name.as_str().into(), repeats);
            // Nothing is compressed: the digits of forecasts would not shrink, and the rest is small.
            properties = match kind {
                CellType::Date => properties
                    .set_column_encoding(name.as_str().into(), Encoding::DELTA_BINARY_PACKED),
                CellType::Number => properties
                    .set_column_statistics_enabled(name.as_str().into(), EnabledStatistics::None),
                CellType::Text | CellType::Count => properties,
            };
            let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
            fields.push(Arc::new(field.with_repetition(Repetition::OPTIONAL).build()?));
        }
        let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
        SerializedFileWriter::new(self.file.try_clone()?, schema.into(), properties.build().into())
    }
}

fn by_column<'a>(piece: &impl Rows<'a>, kinds: &[(String, CellType)]) -> Vec<Cells> {
    let (width, rows) = (kinds.len(), 2 * PIECE_CELLS / kinds.len());
    let room = |is_used: bool| if is_used { rows } else { 0 };
    let start = |(_, kind): &(String, CellType)| Cells {
        levels: Vec::with_capacity(rows),
        numbers: Vec::with_capacity(room(*kind == CellType::Number)),
        integers: Vec::with_capacity(room(*kind != CellType::Number)),
        ..Cells::default()
    };
    let mut columns: Vec<Cells> = kinds.iter().map(start).collect();
    let mut seen: Vec<HashMap<&str, usize>> = vec![HashMap::new(); width];
    piece.each(|row| {
        for ((cell, column), seen) in row.iter().zip(&mut columns).zip(&mut seen) {
            let mut level = 1;
            match *cell {
                Cell::Number(number) if number.is_finite() => column.numbers.push(number),
                Cell::Number(_) | Cell::Text("") => level = 0,
                Cell::Count(count) => column.integers.push(count as i64),
                Cell::Date(date) => {
                    column.integers.push(date.0.micros());
                    column.date_type = column.date_type.max(Some(match date.1 {
                        Dating::RowNumbers => DateType::RowNumber,
                        Dating::Days | Dating::Periods(_) => DateType::Day,
                        Dating::Instants => DateType::Instant,
                    }));
                }
                Cell::Text(text) => column.push_text(text, seen),
            }
            column.levels.push(level);
        }
    });
    columns
}

impl Cells {
    fn push_text<'a>(&mut self, text: &'a str, seen: &mut HashMap<&'a str, usize>) {
        // Names repeat or come round in turn, so one guess spares nearly every look-up.
        let next = self.integers.last().map_or(0, |&last| last as usize + 1);
        let guess = if next < self.texts.len() { next } else { 0 };
        let at = match self.texts.get(guess) {
            Some(known) if known.data() == text.as_bytes() => guess,
            _ => *seen.entry(text).or_insert_with(|| {
                self.texts.push(text.into());
                self.texts.len() - 1
            }),
        };
        self.integers.push(at as i64);
    }
}

/// One column of a row group, encoded in memory.
fn encode<'a>(
    (column, properties): (ColumnDescPtr, Arc<WriterProperties>),
    pieces: impl Iterator<Item = &'a Cells> + Clone,
    in_days: bool,
) -> Result<(Bytes, ColumnCloseResult)> {
    let numbers: usize = pieces.clone().map(|cells| cells.numbers.len()).sum();
    let mut bytes = TrackedWrite::new(Vec::with_capacity(9 * numbers));
    let pages = Box::new(SerializedPageWriter::new(&mut bytes));
    let mut writer = get_column_writer(column, properties, pages);
    let days = |&micros: &i64| outsample::Stamp::from_micros(micros).days();
    let (mut batch, mut is_uniform) = (Vec::<ByteArray>::new(), false);
    for Cells { levels, numbers, integers, texts, .. } in pieces {
        let levels = Some(&levels[..]);
        match &mut writer {
            ColumnWriter::DoubleColumnWriter(to) => to.write_batch(numbers, levels, None),
            ColumnWriter::Int64ColumnWriter(to) if in_days => {
                to.write_batch(&integers.iter().map(days).collect::<Vec<_>>(), levels, None)
            }
            ColumnWriter::Int64ColumnWriter(to) => to.write_batch(integers, levels, None),
            ColumnWriter::Int32ColumnWriter(to) => {
                let days: Vec<i32> = integers.iter().map(|it| days(it) as i32).collect();
                to.write_batch(&days, levels, None)
            }
            ColumnWriter::ByteArrayColumnWriter(to) => {
                // Most pieces hold one name, the same as the last, whose batch then serves again.
                let names = integers.iter().map(|&at| &texts[at as usize]);
                if texts.len() > 1
                    || !is_uniform
                    || batch.len() < integers.len()
                    || batch.first() != texts.first()
                {
                    (batch, is_uniform) = (names.cloned().collect(), texts.len() == 1);
                }
                to.write_batch(&batch[..integers.len()], levels, None)
            }
            _ => unreachable!("the schema has no other type"),
        }?;
    }
    let closed = writer.close()?;
    Ok((bytes.into_inner()?.into(), closed))
}

/// A full disk is told in the system's words, without the library's around them.
fn to_io(fault: ParquetError) -> io::Error {
    match fault {
        ParquetError::External(inner) => io::Error::other(inner),
        other => io::Error::other(other),
    }
}
