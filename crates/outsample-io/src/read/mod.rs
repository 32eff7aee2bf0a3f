//! Files to tables.
//!
//! A format supplies rows of cells ([`cells::Source`]) and nothing else. One shared step,
//! [`assemble`], turns those into a dated table:
//!
//! 1. [`layout`] and [`header`] find the table among the first rows, and what each column is.
//! 2. [`gather`] reads every row, on all threads, keeping values and evidence but no text. Regular
//!    rows come as a [`slab`], and are read a column at a time.
//! 3. [`dating`] and [`columns`] settle spellings from whole columns.
//! 4. [`order`] or [`panel`] puts the rows oldest first, one for each date.

mod across;
mod assemble;
mod cells;
mod codes;
mod columns;
mod date;
mod date_columns;
mod dating;
mod delimited;
mod frame;
mod gather;
mod glob;
mod grid;
mod header;
mod input;
mod labels;
mod layout;
mod limits;
mod lines;
mod number;
mod order;
mod panel;
mod parquet;
mod roster;
mod slab;
mod stored;
mod undated;
mod words;
mod workbook;
mod zones;

use std::path::Path;

use outsample::{Error, ReadOptions, Result, Table};

pub use self::frame::{FrameColumn, FrameValues, read_frame};
use self::input::{Format, Input};
use self::workbook::Workbook;

/// Reads delimited text, a workbook or Parquet as dated columns of numbers, oldest row first. A
/// path with a wildcard, unless a file has that very name, is read as a panel of one entity a file.
///
/// The format, the headers, and the spelling of dates and numbers are inferred from the file.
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
    if let Some(pattern) = glob::Pattern::of(path) {
        return pattern.read(options);
    }
    check_group(options, &path.display().to_string())?;
    read_file(path, options)
}

fn check_group(options: &ReadOptions, name: &str) -> Result<()> {
    if options.group.is_some() && options.entity.is_none() {
        return Err(Error::study("`group` needs a panel")
            .at(name)
            .mend("name the column of entities with `entity`, in the file's [[data]] section"));
    }
    Ok(())
}

fn read_file(path: &Path, options: &ReadOptions) -> Result<Table> {
    let (input, format) = Input::open(path)?;
    let refuse = |key: &str, kind: &str| {
        Err(Error::input(format!("{kind} has no `{key}`"))
            .at(&input.name)
            .mend(format!("remove `{key}` from its [[data]] section")))
    };
    match format {
        Format::Text if options.sheet.is_some() => refuse("sheet", "a text file"),
        Format::Parquet if options.sheet.is_some() => refuse("sheet", "a Parquet file"),
        Format::Parquet if options.header_row.is_some() => refuse("header_row", "a Parquet file"),
        Format::Text => assemble::table(&delimited::Delimited::open(input)?, options),
        Format::Parquet => assemble::table(&parquet::Parquet::open(input)?, options),
        Format::Workbook(kind) => Workbook::open(input, kind)?.table(options),
    }
}

/// The names of a workbook's worksheets, in order. A file of any other kind has none.
///
/// # Errors
///
/// When the file cannot be read.
pub fn sheet_names(path: &Path) -> Result<Vec<String>> {
    // To look into a pipe would use it up.
    if glob::Pattern::of(path).is_some() || path.exists() && !path.is_file() {
        return Ok(Vec::new());
    }
    match Input::open(path)? {
        (input, Format::Workbook(kind)) => Ok(Workbook::open(input, kind)?.sheet_names()),
        _ => Ok(Vec::new()),
    }
}
