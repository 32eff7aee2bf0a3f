//! Files to tables.
//!
//! A format supplies rows of cells ([`cells::Source`]) and nothing else. One shared step,
//! [`assemble`], turns those into a dated table:
//!
//! 1. [`layout`] and [`header`] find the table among the first rows, and what each column is.
//! 2. [`gather`] reads every row, on all threads, keeping values and evidence but no text.
//! 3. [`dating`] and [`columns`] settle spellings from whole columns.
//! 4. [`order`] puts the rows oldest first, one for each date.

mod assemble;
mod cells;
mod columns;
mod date;
mod date_columns;
mod dating;
mod delimited;
mod gather;
mod header;
mod layout;
mod number;
mod order;
mod undated;
mod words;

use std::path::Path;

use outsample::{ReadOptions, Result, Table};

const MAX_BYTES: u64 = 32 << 30;
const MAX_LINE_BYTES: usize = 64 << 20;
const MAX_ROWS: u32 = 200_000_000;
const MAX_COLUMNS: usize = 250_000;
const MAX_VALUES: usize = 1_000_000_000;
/// Cells that short rows leave out take memory but no room in the file, so they have a lower limit.
const MAX_ABSENT_VALUES: usize = 50_000_000;

/// Reads a file of delimited text as dated columns of numbers, oldest row first.
///
/// The separator, the headers, and the spelling of dates and numbers are inferred from the file.
/// A column that does not hold numbers goes in [`Table::unreadable`].
///
/// # Errors
///
/// When the file cannot be read, holds no dated table, is past a limit, or leaves its dates in
/// doubt. The error names the cell and the option that settles it.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("prices.csv");
/// std::fs::write(&path, "Datum;Kurs\n14.03.2024;1.250,5\n13.03.2024;1.248,0\n")?;
/// let table = outsample_io::read_table(&path, &outsample::ReadOptions::default())?;
/// assert_eq!(table.dates[0].to_string(), "2024-03-13");
/// assert_eq!(table.columns[0].values, [1248.0, 1250.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_table(path: &Path, options: &ReadOptions) -> Result<Table> {
    assemble::table(&delimited::Delimited::open(path, options)?, options)
}

/// The names of a workbook's sheets, in order. A file of any other kind has none.
///
/// # Errors
///
/// When the file cannot be read.
pub fn sheet_names(path: &Path) -> Result<Vec<String>> {
    use calamine::Reader;
    match calamine::open_workbook_auto(path) {
        Ok(workbook) => Ok(workbook.sheet_names()),
        Err(_) => delimited::Delimited::open(path, &ReadOptions::default()).map(|_| Vec::new()),
    }
}
