//! Tables as the sheets of one workbook. Rows go to disk as they come.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use outsample::{Cell, Dating, RowDate, Stamp};
use rust_xlsxwriter::{
    DocProperties, ExcelDateTime, Format, FormatBorder, Workbook, Worksheet, XlsxError,
};

use super::rows::{Columns, Rows, starts_like_formula};

type Result<T> = std::result::Result<T, XlsxError>;

const AUTHOR: &str = "outsample";
/// A fixed stamp keeps reruns identical, and any program that saves the workbook changes it.
const SAVED: &str = "2000-01-01T00:00:00Z";
/// Excel's limit, header included.
const SHEET_ROWS: u32 = 1 << 20;
/// 1900-03-01. Excel has no dates before 1900, and miscounts that year's first two months.
const FIRST_DATE: Stamp = Stamp::from_days(-25_508);
const SERIAL_OF_1970: f64 = 25_569.0;
const MICROS_PER_DAY: f64 = 86_400e6;
const WIDEST: usize = 100;

/// Whether this is a workbook that we wrote, and no one has saved since.
pub(super) fn is_ours(file: &File) -> bool {
    let properties = || -> Option<String> {
        let (mut archive, mut text) = (zip::ZipArchive::new(file).ok()?, String::new());
        archive.by_name("docProps/core.xml").ok()?.take(4096).read_to_string(&mut text).ok()?;
        Some(text)
    };
    let marks = [format!(">{AUTHOR}</dc:creator>"), format!(">{SAVED}</dcterms:modified>")];
    properties().is_some_and(|text| marks.iter().all(|mark| text.contains(mark)))
}

/// Shared by its tables, which are filled on different threads.
#[derive(Clone)]
pub(super) struct Book(Arc<Mutex<Workbook>>);

impl Book {
    /// A workbook whose rows wait in nameless files under `scratch`.
    pub(super) fn new(scratch: &Path) -> io::Result<Self> {
        let mut workbook = Workbook::new();
        let saved = ExcelDateTime::parse_from_str(SAVED).map_err(to_io)?;
        workbook
            .set_properties(&DocProperties::new().set_author(AUTHOR).set_creation_datetime(&saved))
            .set_zip_compression_level(2)
            .set_tempdir(scratch)
            .map_err(to_io)?;
        Ok(Book(Arc::new(Mutex::new(workbook))))
    }

    fn workbook(&self) -> std::sync::MutexGuard<'_, Workbook> {
        self.0.lock().expect("no thread panics")
    }

    /// Starts a table. Tables take their places in the order in which they finish.
    pub(super) fn table(&self, name: &str, columns: &Columns<'_>) -> io::Result<Sheets> {
        let date = |pattern| Format::new().set_num_format(pattern);
        let mut table = Sheets {
            book: self.clone(),
            name: name.into(),
            headers: columns.iter().map(|&(name, _)| name.into()).collect(),
            widths: columns.iter().map(|(name, _)| name.chars().count() + 2).collect(),
            sheets: Vec::new(),
            day: date("yyyy-mm-dd"),
            instant: date("yyyy-mm-dd hh:mm:ss"),
        };
        table.add_sheet().map_err(to_io)?;
        Ok(table)
    }

    pub(super) fn save(self, file: File) -> io::Result<()> {
        let mut file = BufWriter::with_capacity(1 << 16, file);
        self.workbook().save_to_writer(&mut file).map_err(to_io)?;
        file.flush()
    }
}

/// One table. Past Excel's last row it goes on in `name 2`, `name 3` and so on.
pub(super) struct Sheets {
    book: Book,
    name: String,
    headers: Vec<String>,
    /// In characters. A header's includes room for its filter button.
    widths: Vec<usize>,
    /// Each with its number of rows.
    sheets: Vec<(Worksheet, u32)>,
    day: Format,
    instant: Format,
}

impl Sheets {
    fn add_sheet(&mut self) -> Result<()> {
        let mut sheet = self.book.workbook().new_worksheet_with_constant_memory()?;
        sheet.set_freeze_panes(1, 0)?.set_name(match self.sheets.len() {
            0 => self.name.clone(),
            full => format!("{} {}", self.name, full + 1),
        })?;
        let bold = Format::new().set_bold().set_border_bottom(FormatBorder::Thin);
        for (column, name) in (0..=u16::MAX).zip(&self.headers) {
            let format = bold.clone();
            let format = if starts_like_formula(name) { format.set_quote_prefix() } else { format };
            sheet.write_string_with_format(0, column, name, &format)?;
        }
        self.sheets.push((sheet, 1));
        Ok(())
    }

    pub(super) fn append<'a>(
        &mut self,
        pieces: impl Iterator<Item = impl Rows<'a>>,
    ) -> io::Result<()> {
        for piece in pieces {
            let mut written = Ok(());
            piece.each(|cells| {
                if written.is_ok() {
                    written = self.push(cells);
                }
            });
            written.map_err(to_io)?;
        }
        Ok(())
    }

    fn push(&mut self, cells: &[Cell<'_>]) -> Result<()> {
        if self.sheets.last().is_some_and(|(_, rows)| *rows == SHEET_ROWS) {
            self.add_sheet()?;
        }
        let (sheet, rows) = self.sheets.last_mut().expect("a table starts with a sheet");
        let row = std::mem::replace(rows, *rows + 1);
        for ((column, &cell), width) in (0..=u16::MAX).zip(cells).zip(&mut self.widths) {
            let (written, needs) = match cell {
                Cell::Number(number) if number.is_finite() => {
                    (sheet.write_number(row, column, number), 12)
                }
                Cell::Number(_) | Cell::Text("") => continue,
                Cell::Count(count) => (sheet.write_number(row, column, count as f64), 8),
                // A text cell is never run. The prefix keeps it text once someone edits it.
                Cell::Text(text) if starts_like_formula(text) => {
                    let quoted = Format::new().set_quote_prefix();
                    (sheet.write_string_with_format(row, column, text, &quoted), text.len())
                }
                Cell::Text(text) => (sheet.write_string(row, column, text), text.len()),
                Cell::Date(RowDate(stamp, Dating::RowNumbers)) => {
                    (sheet.write_number(row, column, stamp.days() as f64), 8)
                }
                // Nor does Excel hold anything finer than a millisecond.
                Cell::Date(date) if date.0 < FIRST_DATE || date.0.micros() % 1000 != 0 => {
                    let text = date.to_string();
                    (sheet.write_string(row, column, &text), text.len())
                }
                Cell::Date(RowDate(stamp, dating)) => {
                    let serial = SERIAL_OF_1970 + stamp.micros() as f64 / MICROS_PER_DAY;
                    let (format, needs) = match dating {
                        Dating::Instants => (&self.instant, 19),
                        _ => (&self.day, 10),
                    };
                    (sheet.write_number_with_format(row, column, serial, format), needs)
                }
            };
            written?;
            *width = needs.max(*width);
        }
        Ok(())
    }

    pub(super) fn finish(self) -> io::Result<()> {
        for (mut sheet, rows) in self.sheets {
            for (column, width) in (0..=u16::MAX).zip(&self.widths) {
                sheet.set_column_width(column, (*width.min(&WIDEST) + 1) as f64).map_err(to_io)?;
            }
            sheet.autofilter(0, 0, rows - 1, self.widths.len() as u16 - 1).map_err(to_io)?;
            self.book.workbook().push_worksheet(sheet);
        }
        Ok(())
    }
}

fn to_io(fault: XlsxError) -> io::Error {
    match fault {
        XlsxError::IoError(fault) => fault,
        other => io::Error::other(other),
    }
}
