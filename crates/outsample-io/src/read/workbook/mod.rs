//! Workbooks: which sheet to read.

mod excel;
mod ods;

use outsample::{Error, ReadOptions, Result, Table};

use super::assemble;
use super::cells::Traits;
use super::grid::{Filled, Grid};
use super::input::{self, Input};

pub(super) enum Kind {
    Xlsx,
    Xls,
    Ods,
}

struct Sheet {
    name: String,
    is_hidden: bool,
}

/// A workbook in one format.
trait Book {
    /// Its worksheets, without charts or macros.
    fn sheets(&self) -> Vec<Sheet>;

    /// The cells of a sheet, which is asked for only once.
    fn cells(&mut self, sheet: &str) -> Result<Filled>;

    fn counts_from_1904(&self) -> bool;
}

pub(super) struct Workbook {
    book: Box<dyn Book>,
    name: String,
    hash: String,
}

impl Workbook {
    pub(super) fn open(input: Input, kind: Kind) -> Result<Workbook> {
        let bytes = input.bytes()?;
        let hash = input::hash(&bytes);
        let book = match kind {
            Kind::Xlsx => excel::open_xlsx(bytes),
            Kind::Xls => excel::open_xls(bytes),
            Kind::Ods => ods::open(bytes),
        };
        Ok(Workbook { book: book.map_err(|error| error.at(&input.name))?, name: input.name, hash })
    }

    pub(super) fn sheet_names(&self) -> Vec<String> {
        self.book.sheets().into_iter().map(|sheet| sheet.name).collect()
    }

    pub(super) fn table(mut self, options: &ReadOptions) -> Result<Table> {
        let (sheet, grid) = match &options.sheet {
            Some(typed) => {
                let sheet = self.named_sheet(typed)?;
                let cells = self.cells(&sheet)?;
                (sheet.clone(), self.grid(&sheet, cells)?)
            }
            None => self.only_table(options)?,
        };
        let mut table = assemble::table(&grid, options)?;
        if options.sheet.is_none() && self.book.sheets().len() > 1 {
            table.notes.insert(0, format!("The table was found on sheet {sheet}."));
        }
        table.resolved.sheet = Some(sheet);
        Ok(table)
    }

    fn named_sheet(&self, typed: &str) -> Result<String> {
        let names = self.sheet_names();
        let loosely = |name: &str| name.trim().to_lowercase();
        let exact = names.iter().find(|name| *name == typed);
        let found = exact.or_else(|| names.iter().find(|name| loosely(name) == loosely(typed)));
        found.cloned().ok_or_else(|| {
            let error = Error::input(format!("the workbook has no sheet `{typed}`"));
            error.at(&self.name).suggest(typed, names.iter().map(String::as_str))
        })
    }

    /// The one sheet that has a table; a hidden one counts only if no other has. Where none has,
    /// the one that has anything at all, so that its fault is reported.
    fn only_table(&mut self, options: &ReadOptions) -> Result<(String, Grid)> {
        let mut sheets = self.book.sheets();
        sheets.sort_by_key(|sheet| sheet.is_hidden);
        let is_alone = sheets.len() == 1;
        let (mut found, mut found_hidden) = (None, false);
        let (mut other, mut others) = (None, 0);
        for Sheet { name, is_hidden } in sheets {
            if is_hidden && found.is_some() && !found_hidden {
                break;
            }
            let cells = self.cells(&name)?;
            if cells.is_empty() && !is_alone {
                continue;
            }
            let grid = self.grid(&name, cells)?;
            if is_alone || !assemble::has_table(&grid, options) {
                (other, others) = (Some((name, grid)), others + 1);
            } else if found.replace((name, grid)).is_some() {
                return Err(self.choose("the workbook has tables on several sheets"));
            } else {
                found_hidden = is_hidden;
            }
        }
        let chosen = found.or(other.filter(|_| others == 1));
        chosen.ok_or_else(|| self.choose("no sheet has a table with dates and numbers"))
    }

    fn choose(&self, cause: &str) -> Error {
        let names: Vec<String> = self.sheet_names().iter().map(|n| format!("{n:?}")).collect();
        let more = if names.len() > 30 { ", …" } else { "" };
        let names = names[..names.len().min(30)].join(", ");
        Error::input(cause).at(&self.name).mend(format!("set `sheet` to one of {names}{more}"))
    }

    fn place(&self, sheet: &str) -> String {
        format!("{}, sheet {sheet}", self.name)
    }

    fn cells(&mut self, sheet: &str) -> Result<Filled> {
        self.book.cells(sheet).map_err(|error| error.at(self.place(sheet)))
    }

    fn grid(&self, sheet: &str, cells: Filled) -> Result<Grid> {
        let counts_from_1904 = self.book.counts_from_1904();
        let traits = Traits { counts_from_1904, ..Traits::new(self.place(sheet), "row") };
        Grid::new(cells, traits, self.hash.clone())
    }
}
