//! Writes results into a folder.
//!
//! Every format takes the same thing: typed columns, and [`rows::Rows`] that come in pieces.

mod csv;
mod known;
mod overview;
mod parquet;
mod rows;
mod staging;
mod workbook;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use self::parquet::ParquetFile;
pub use known::REPORT;
use known::{Known, SUMMARY, WORKBOOK};
use outsample::{Cell, CellType, EntityResult, Output, Plan, Result, Sink, Summary, Table};
use rayon::prelude::*;
use rows::{Columns, PIECE_CELLS, Rows, TableRows};
use staging::Staging;
pub use staging::abandon_results;
use workbook::Book;

/// A summary as the text of `summary.json`.
pub fn summary_json(summary: &Summary) -> String {
    serde_json::to_string_pretty(summary).expect("a summary has only text keys") + "\n"
}

/// Writes a table that was read as clean CSV: `date` first, in ISO form, and numbers that read
/// back exactly.
pub fn write_csv(table: &Table, to: impl Write + Send) -> io::Result<()> {
    csv::CsvFile::new(to, &TableRows::columns(table))?.append(TableRows::pieces(table))
}

/// How tables of results are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// A CSV file for each table.
    #[default]
    Csv,
    /// A Parquet file for each table.
    Parquet,
    /// One workbook, `results.xlsx`: the scores, then a sheet for each table.
    Xlsx,
}

impl Format {
    fn file_name(self, table: &str) -> String {
        match self {
            Format::Csv => format!("{table}.csv"),
            Format::Parquet => format!("{table}.parquet"),
            Format::Xlsx => WORKBOOK.into(),
        }
    }
}

/// What a [`ResultFolder`] is to hold.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Whether to write `summary.json`.
    pub summary: bool,
    /// Whether the [`REPORT`] will be [added](ResultFolder::add_file).
    pub report: bool,
    /// The tables to take from a run.
    pub outputs: Vec<Output>,
    /// How to store tables.
    pub format: Format,
}

/// The [`Sink`] that writes files.
///
/// They appear only on [`finish`](Self::finish). Until then earlier results stay as they are, and
/// dropping the sink leaves nothing behind.
pub struct ResultFolder {
    wanted: Wanted,
    /// The wanted outputs, then the tables that were added.
    tables: Vec<TableFile>,
    book: Option<Book>,
    /// Last, so that the files are closed before their folder is removed.
    staging: Staging,
}

impl ResultFolder {
    /// Prepares to write into `folder`.
    ///
    /// Fails if it cannot be written, or if a result would replace one of `inputs` or a file that
    /// is not an earlier result.
    pub fn new(folder: &Path, wanted: Wanted, inputs: &[PathBuf]) -> Result<Self> {
        let has_book = wanted.format == Format::Xlsx && wanted.summary;
        let tables = wanted.outputs.iter().map(|output| wanted.format.file_name(output.name()));
        let others = [
            has_book.then_some(WORKBOOK),
            wanted.summary.then_some(SUMMARY),
            wanted.report.then_some(REPORT),
        ];
        let names: Vec<_> = tables.chain(others.into_iter().flatten().map(String::from)).collect();
        let staging = Staging::new(folder, &names, inputs)?;
        let mut files = ResultFolder { wanted, tables: Vec::new(), book: None, staging };
        for output in files.wanted.outputs.clone() {
            let table = files.start(output.name(), output.columns());
            files.tables.push(table.map_err(|fault| files.staging.error(&fault))?);
        }
        Ok(files)
    }

    /// Adds a table of any columns, as a file or sheet called `name`. An empty cell is NaN, whatever
    /// its column.
    ///
    /// # Panics
    ///
    /// If there are no columns, or a row's cells do not match them.
    pub fn add_table(
        &mut self,
        name: &str,
        columns: &[(&str, CellType)],
        rows: &[Vec<Cell<'_>>],
    ) -> Result<()> {
        assert!(rows.iter().all(|row| rows::fits(row, columns)), "a row of `{name}` is misshapen");
        self.staging.recognise(Known::table(name, columns));
        let added = self.start(name, columns).and_then(|table| {
            self.tables.push_mut(table).append(rows.chunks(PIECE_CELLS.div_ceil(columns.len())))
        });
        added.map_err(|fault| self.staging.error(&fault))
    }

    /// Adds a whole file. A later run replaces it only if `write/known.rs` can recognise it.
    pub fn add_file(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let written = self.staging.create(name).and_then(|mut file| file.write_all(bytes));
        written.map_err(|fault| self.staging.error(&fault))
    }

    /// Replaces the folder's earlier results, and returns the names of the new files.
    pub fn finish(mut self, summary: &Summary) -> Result<Vec<String>> {
        if self.wanted.summary {
            self.add_file(SUMMARY, summary_json(summary).as_bytes())?;
        }
        if let Some(swept) = &summary.sweep {
            let scores = self.wanted.summary.then(|| swept.scores_table());
            let terms = swept.terms_table().filter(|_| self.wants(Output::Coefficients));
            for table in scores.into_iter().chain(terms) {
                let columns: Vec<_> =
                    table.columns.iter().map(|(name, kind)| (&**name, *kind)).collect();
                self.add_table(table.name, &columns, &table.rows())?;
            }
        }
        self.close(summary).map_err(|fault| self.staging.error(&fault))?;
        self.staging.commit()
    }

    fn book(&mut self) -> io::Result<Book> {
        let book = self.book.take().map_or_else(|| Book::new(&self.staging.aside()?), Ok)?;
        Ok(self.book.insert(book).clone())
    }

    fn start(&mut self, name: &str, columns: &Columns<'_>) -> io::Result<TableFile> {
        let format = self.wanted.format;
        let mut file = || self.staging.create(&format.file_name(name));
        Ok(match format {
            Format::Csv => TableFile::Csv(csv::CsvFile::new(file()?, columns)?),
            Format::Parquet => TableFile::Parquet(ParquetFile::new(file()?, columns).into()),
            Format::Xlsx => TableFile::Sheets(self.book()?.table(name, columns)?.into()),
        })
    }

    fn close(&mut self, summary: &Summary) -> io::Result<()> {
        let tables = std::mem::take(&mut self.tables);
        if self.wanted.format != Format::Xlsx || (tables.is_empty() && !self.wanted.summary) {
            return tables.into_par_iter().try_for_each(TableFile::finish);
        }
        let book = self.book()?;
        overview::add_sheets(&book, &serde_json::to_value(summary)?)?;
        tables.into_iter().try_for_each(TableFile::finish)?;
        book.save(self.staging.create(WORKBOOK)?)
    }
}

impl Sink for ResultFolder {
    fn wants(&self, output: Output) -> bool {
        self.wanted.outputs.contains(&output)
    }

    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> Result<()> {
        (self.tables.par_iter_mut().zip(&self.wanted.outputs).with_max_len(1))
            .try_for_each(|(table, output)| table.append(output.pieces(plan, entities)))
            .map_err(|fault| self.staging.error(&fault))
    }
}

enum TableFile {
    Csv(csv::CsvFile<File>),
    Parquet(Box<ParquetFile>),
    Sheets(Box<workbook::Sheets>),
}

impl TableFile {
    fn append<'a>(&mut self, pieces: impl Iterator<Item = impl Rows<'a>>) -> io::Result<()> {
        match self {
            TableFile::Csv(file) => file.append(pieces),
            TableFile::Parquet(file) => file.append(pieces),
            TableFile::Sheets(sheets) => sheets.append(pieces),
        }
    }

    fn finish(self) -> io::Result<()> {
        match self {
            TableFile::Csv(_) => Ok(()),
            TableFile::Parquet(file) => file.finish(),
            TableFile::Sheets(sheets) => sheets.finish(),
        }
    }
}
