//! Parquet as a source of cells. Columns are decoded side by side, a batch of rows at a time.

mod arrow;
mod checked;
mod decode;
mod fields;

use bytes::Bytes;
use outsample::{Decimal, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;

use self::decode::{Decoded, Decoder};
use self::fields::Field;
use super::cells::{HEAD_CELLS, Row, RowReader, Source, Traits};
use super::input::{self, Input, damaged, guarded};
use super::limits::check_size;
use super::slab::{Columnar, PIECE_CELLS, Slab};

const BATCH_CELLS: usize = 256 << 10;

pub(super) struct Parquet {
    bytes: Bytes,
    file: SerializedFileReader<checked::File>,
    fields: Vec<Field>,
    traits: Traits,
}

impl Parquet {
    pub(super) fn open(input: Input) -> Result<Parquet> {
        let bytes = input.bytes()?;
        let file = guarded(|| SerializedFileReader::new(checked::File(bytes.clone())));
        let file = file.map_err(|error| error.at(&input.name))?;
        let fields = fields::of(file.metadata().file_metadata());
        let groups = file.metadata().row_groups().iter();
        let rows = groups.fold(0_u64, |rows, group| rows.saturating_add(group.num_rows() as u64));
        check_size(rows, fields.len()).map_err(|error| error.at(&input.name))?;
        if fields.is_empty() {
            return Err(damaged("it has no columns").at(input.name));
        }
        let traits = Traits {
            decimal: Some(Decimal::Point),
            names_columns: true,
            // Held to the file's size, since the count of rows is only a claim.
            expected_cells: (rows as usize * fields.len()).min(bytes.len()),
            ..Traits::new(input.name, "row")
        };
        Ok(Parquet { bytes, file, fields, traits })
    }

    fn read_all<R: RowReader>(
        &self,
        reader: &R,
        mut merge: impl FnMut(R::Part) -> Result<()> + Send,
    ) -> Result<()> {
        let batch_rows = (BATCH_CELLS / self.fields.len()).max(16);
        let mut batches = self.batches();
        let mut batch = batches.next(batch_rows)?;
        let mut parts = Vec::new();
        while batch.rows > 0 {
            let pieces: Vec<_> = batch.cells().split(PIECE_CELLS).collect();
            let (next, (merged, read)) = rayon::join(
                || batches.next(batch_rows),
                || {
                    rayon::join(
                        || parts.drain(..).try_for_each(&mut merge),
                        || pieces.par_iter().map(|piece| piece.read(reader)).collect(),
                    )
                },
            );
            (batch, parts) = (merged.and(next)?, read);
        }
        parts.into_iter().try_for_each(merge)
    }

    fn batches(&self) -> Batches<'_> {
        Batches { parquet: self, decoders: Vec::new(), next_group: 0, rows_left: 0, line: 1 }
    }
}

#[derive(Default)]
struct Batch {
    columns: Vec<Decoded>,
    first_line: u32,
    rows: usize,
}

impl Batch {
    fn cells(&self) -> Columnar<'_, Decoded> {
        Columnar { columns: &self.columns, rows: 0..self.rows, first_line: self.first_line }
    }
}

struct Batches<'a> {
    parquet: &'a Parquet,
    decoders: Vec<Decoder<'a>>,
    next_group: usize,
    /// In the current row group.
    rows_left: usize,
    line: u32,
}

impl Batches<'_> {
    /// Up to `most` rows, and none once the file is used up.
    fn next(&mut self, most: usize) -> Result<Batch> {
        let Parquet { file, fields, traits, .. } = self.parquet;
        let placed = |error: outsample::Error| error.at(&traits.name);
        while self.rows_left == 0 {
            if self.next_group == file.num_row_groups() {
                return Ok(Batch::default());
            }
            let group = guarded(|| file.get_row_group(self.next_group)).map_err(placed)?;
            let decoders = fields.iter().map(|field| guarded(|| Decoder::new(&*group, field)));
            self.decoders = decoders.collect::<Result<_>>().map_err(placed)?;
            self.rows_left = group.metadata().num_rows() as usize;
            self.next_group += 1;
        }
        let rows = most.min(self.rows_left);
        let decoders = self.decoders.par_iter_mut().with_min_len(PIECE_CELLS / rows + 1);
        let columns: Vec<_> = decoders.map(|decoder| guarded(|| decoder.read(rows))).collect();
        let columns = columns.into_iter().collect::<Result<_>>().map_err(placed)?;
        let first_line = self.line;
        (self.rows_left, self.line) = (self.rows_left - rows, self.line + rows as u32);
        Ok(Batch { columns, first_line, rows })
    }
}

impl Source for Parquet {
    fn head(&self, _: u32, count: usize) -> Result<Vec<Row>> {
        let names = self.fields.iter().map(|field| field.name.clone()).collect();
        let mut head = vec![Row { line: 0, cells: names }];
        let count = count.min(HEAD_CELLS / self.fields.len());
        let mut batches = self.batches();
        while head.len() < count {
            let batch = batches.next(count - head.len())?;
            if batch.rows == 0 {
                break;
            }
            batch.cells().each_row(|line, cells| head.push(Row::new(line, cells)));
        }
        Ok(head)
    }

    fn scan<R: RowReader>(
        &self,
        reader: &R,
        merge: impl FnMut(R::Part) -> Result<()> + Send,
    ) -> Result<String> {
        let (read, hash) =
            rayon::join(|| self.read_all(reader, merge), || input::hash(&self.bytes));
        read.map(|()| hash)
    }

    fn traits(&self) -> &Traits {
        &self.traits
    }
}
