//! Tables as CSV, formatted on all threads.

use std::io::{self, Write};

use outsample::{Cell, RowDate};
use rayon::prelude::*;

use super::rows::{Columns, Rows, starts_like_formula};

/// Pieces formatted at once: enough for every thread, and a few megabytes of text.
const WAVE: usize = 32;

pub(super) fn header(columns: &Columns<'_>) -> Vec<u8> {
    let mut lines = Lines::default();
    lines.push(&columns.iter().map(|(name, _)| Cell::Text(name)).collect::<Vec<_>>());
    lines.text
}

pub(super) struct CsvFile<W>(W);

impl<W: Write + Send> CsvFile<W> {
    pub(super) fn new(mut file: W, columns: &Columns<'_>) -> io::Result<Self> {
        file.write_all(&header(columns))?;
        Ok(CsvFile(file))
    }

    pub(super) fn append<'a>(
        &mut self,
        mut pieces: impl Iterator<Item = impl Rows<'a>>,
    ) -> io::Result<()> {
        let mut texts: Vec<Vec<u8>> = Vec::new();
        loop {
            let wave: Vec<_> = pieces.by_ref().take(WAVE).collect();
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

fn format<'a>(piece: &impl Rows<'a>) -> Vec<u8> {
    let mut lines = Lines::default();
    piece.each(|cells| lines.push(cells));
    lines.text
}

/// CSV lines. Names and dates mostly repeat the row above, and are then copied from it.
#[derive(Default)]
struct Lines<'a> {
    text: Vec<u8>,
    above: Vec<(Cell<'a>, std::ops::Range<usize>)>,
}

impl<'a> Lines<'a> {
    fn push(&mut self, cells: &[Cell<'a>]) {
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
    let guard = if starts_like_formula(text) { "'" } else { "" };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) {
        write!(line, "\"{guard}{}\"", text.replace('"', "\"\"")).expect("writing to memory");
    } else {
        line.extend_from_slice(guard.as_bytes());
        line.extend_from_slice(text.as_bytes());
    }
}
