//! Results as CSV, formatted on all threads.

use std::fs::File;
use std::io::{self, Write};

use outsample::{Cell, Output, Piece, RowDate};
use rayon::prelude::*;

/// Pieces formatted at once: enough for every thread, and a few megabytes of text.
const WAVE: usize = 64;

pub(super) fn file_name(output: Output) -> String {
    format!("{}.csv", output.name())
}

pub(super) fn header(output: Output) -> String {
    output.columns().iter().map(|(name, _)| *name).collect::<Vec<_>>().join(",") + "\n"
}

pub(super) struct CsvFile(File);

impl CsvFile {
    pub(super) fn new(mut file: File, output: Output) -> io::Result<Self> {
        file.write_all(header(output).as_bytes())?;
        Ok(CsvFile(file))
    }

    pub(super) fn append<'a>(
        &mut self,
        mut pieces: impl Iterator<Item = Piece<'a>>,
    ) -> io::Result<()> {
        let mut texts: Vec<Vec<u8>> = Vec::new();
        loop {
            let wave: Vec<Piece<'_>> = pieces.by_ref().take(WAVE).collect();
            // One wave goes to disk while the next is formatted.
            let (written, next) = rayon::join(
                || texts.iter().try_for_each(|text| self.0.write_all(text)),
                || wave.par_iter().map(format).collect(),
            );
            written?;
            if wave.is_empty() {
                return Ok(());
            }
            texts = next;
        }
    }
}

fn format(piece: &Piece<'_>) -> Vec<u8> {
    let mut lines = Lines::default();
    piece.rows(|cells| lines.push(cells));
    lines.text
}

/// CSV lines. Names and dates mostly repeat the row above, and are then copied from it.
#[derive(Default)]
pub(crate) struct Lines<'a> {
    pub(crate) text: Vec<u8>,
    above: Vec<(Cell<'a>, std::ops::Range<usize>)>,
}

impl<'a> Lines<'a> {
    pub(crate) fn push(&mut self, cells: &[Cell<'a>]) {
        self.above.resize(cells.len(), (Cell::Number(f64::NAN), 0..0));
        for (&cell, above) in cells.iter().zip(&mut self.above) {
            let start = self.text.len();
            match cell {
                Cell::Number(number) if number.is_finite() => {
                    self.text
                        .extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes());
                }
                Cell::Number(_) => {}
                _ if cell == above.0 => self.text.extend_from_within(above.1.clone()),
                Cell::Text(text) => push_text(&mut self.text, text),
                Cell::Date(date) => push_date(&mut self.text, date),
                Cell::Count(count) => write!(self.text, "{count}").expect("writing to memory"),
            }
            *above = (cell, start..self.text.len());
            self.text.push(b',');
        }
        self.text.pop();
        self.text.push(b'\n');
    }
}

fn push_date(line: &mut Vec<u8>, date: RowDate) {
    write!(line, "{date}").expect("writing to memory");
}

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
fn push_text(line: &mut Vec<u8>, text: &str) {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        write!(line, "\"{guard}{}\"", text.replace('"', "\"\"")).expect("writing to memory");
    } else {
        line.extend_from_slice(guard.as_bytes());
        line.extend_from_slice(text.as_bytes());
    }
}
