//! Excel's workbooks, old and new.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io::Cursor;
use std::ops::Range;

use bytes::Bytes;
use calamine::{
    Data, DataRef, Dimensions, Reader, SheetType, SheetVisible, Xls, XlsError, XlsOptions, Xlsx,
};
use outsample::{Error, Result};

use super::{Book, Sheet};
use crate::read::date::{DAY, Spelt};
use crate::read::dating::{DAYS_TO_1904, DAYS_TO_1970};
use crate::read::grid::Filled;
use crate::read::input::{damaged, guarded};
use crate::read::limits::{max_xls_cells, past_limit};
use crate::read::stored::{Stored, Texts};

pub(super) fn open_xlsx(bytes: Bytes) -> Result<Box<dyn Book>> {
    Ok(Box::new(guarded(|| Xlsx::new(Cursor::new(bytes)))?))
}

pub(super) fn open_xls(bytes: Bytes) -> Result<Box<dyn Book>> {
    // The library lays out every sheet in full as it opens the file.
    let mut options = XlsOptions::default();
    options.max_cells = max_xls_cells(bytes.len());
    let open = || Ok::<_, Infallible>(Xls::new_with_options(Cursor::new(bytes.clone()), options));
    // A protected xlsx file is wrapped in the container of an xls file.
    let package: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    match guarded(open)? {
        Ok(book) => Ok(Box::new(book)),
        Err(XlsError::CellLimitExceeded { max, .. }) => {
            Err(past_limit(&format!("{max} cells, empty or not, for an xls file of its size"))
                .mend("delete any stray cell far from the table, or save it as xlsx"))
        }
        Err(error)
            if matches!(error, XlsError::Password)
                || memchr::memmem::find(&bytes, &package).is_some() =>
        {
            Err(Error::input("the workbook needs a password").mend("save a copy without one"))
        }
        Err(error) => Err(damaged(error)),
    }
}

impl Book for Xlsx<Cursor<Bytes>> {
    fn sheets(&self) -> Vec<Sheet> {
        worksheets(self.sheets_metadata())
    }

    fn cells(&mut self, sheet: &str) -> Result<Filled> {
        let from_1904 = self.has_1904_epoch();
        let mut filled = Filled::default();
        // A shared text is stored once, however many cells show it.
        let mut shared = HashMap::new();
        let mut cells = guarded(|| self.worksheet_cells_reader(sheet))?;
        while let Some(cell) = guarded(|| cells.next_cell())? {
            let value = match cell.get_value() {
                DataRef::SharedString(text) => {
                    *shared.entry(text.as_ptr()).or_insert_with(|| filled.texts.text(text))
                }
                other => stored(&other.clone().into(), from_1904, &mut filled.texts),
            };
            let (row, column) = cell.get_position();
            filled.push(row.saturating_add(1), column, value)?;
        }
        drop(cells);
        // Finding the merged cells takes a second pass through the sheet.
        if filled.has_indented_row() {
            filled.fill_merged(downward(guarded(|| self.merge_cells_by_sheet_name(sheet))?))?;
        }
        Ok(filled)
    }

    fn counts_from_1904(&self) -> bool {
        self.has_1904_epoch()
    }
}

impl Book for Xls<Cursor<Bytes>> {
    fn sheets(&self) -> Vec<Sheet> {
        worksheets(self.sheets_metadata())
    }

    fn cells(&mut self, sheet: &str) -> Result<Filled> {
        let mut filled = Filled::default();
        let range = guarded(|| self.worksheet_range(sheet))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            let value = stored(data, self.has_1904_epoch(), &mut filled.texts);
            filled.push(top + row as u32 + 1, left + column as u32, value)?;
        }
        filled.fill_merged(downward(guarded(|| self.merge_cells_by_sheet_name(sheet))?))?;
        Ok(filled)
    }

    fn counts_from_1904(&self) -> bool {
        self.has_1904_epoch()
    }
}

fn worksheets(sheets: &[calamine::Sheet]) -> Vec<Sheet> {
    let sheet = |sheet: &calamine::Sheet| Sheet {
        name: sheet.name.clone(),
        is_hidden: sheet.visible != SheetVisible::Visible,
    };
    sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).map(sheet).collect()
}

/// The lines and column of each cell that is merged down one column.
fn downward(merged: Vec<Dimensions>) -> Vec<(Range<u32>, u32)> {
    let narrow = merged.into_iter().filter(|cell| cell.start.1 == cell.end.1);
    let lines = |cell: &Dimensions| cell.start.0.saturating_add(1)..cell.end.0.saturating_add(2);
    narrow.map(|cell| (lines(&cell), cell.start.1)).collect()
}

fn stored(data: &Data, from_1904: bool, texts: &mut Texts) -> Stored {
    match data {
        Data::Empty => Stored::Empty,
        Data::Int(number) => Stored::Number(*number as f64),
        Data::Float(number) => Stored::number(*number),
        Data::Bool(truth) => texts.truth(*truth),
        Data::Error(_) => texts.text("#N/A"),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => texts.text(text),
        Data::DateTime(date) => {
            // A serial is good to a millisecond at best.
            let micros = |days: f64| ((days * 86_400_000.0).round() as i64).saturating_mul(1000);
            let serial = date.as_f64();
            let days = match serial {
                0.0..1.0 => return texts.time(micros(serial) % DAY),
                _ if date.is_duration() || serial.is_nan() => return Stored::number(serial),
                _ if from_1904 => serial + DAYS_TO_1904,
                // Excel counts a 29 February 1900, which never was.
                1.0..60.0 => serial + 1.0,
                _ => serial,
            };
            Spelt::instant(micros(days - DAYS_TO_1970)).map_or(Stored::Number(serial), Stored::Date)
        }
    }
}
