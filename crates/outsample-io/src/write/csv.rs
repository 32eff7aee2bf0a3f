//! Tables as CSV, formatted on all threads.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Range;

use outsample::{Cell, Dating, RowDate, Stamp};
use rayon::prelude::*;

use super::rows::{Columns, Rows, starts_like_formula};

/// Pieces formatted at once: enough for every thread, and a few megabytes of text.
const WAVE: usize = 32;
const DAYS_KEPT: usize = 32;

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

/// CSV lines. Names and days mostly repeat, and are then copied from where they were last spelt.
#[derive(Default)]
struct Lines<'a> {
    text: Vec<u8>,
    /// For each column, its latest name and where that is in `text`.
    names: Vec<(&'a str, Range<usize>)>,
    /// Likewise for days, each in the slot that its number gives.
    days: [Option<(i64, Range<usize>)>; DAYS_KEPT],
}

impl<'a> Lines<'a> {
    fn push(&mut self, cells: &[Cell<'a>]) {
        self.names.resize(cells.len(), ("", 0..0));
        for (column, &cell) in cells.iter().enumerate() {
            match cell {
                Cell::Number(number) if number.is_finite() => {
                    self.text
                        .extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes());
                }
                Cell::Number(_) | Cell::Text("") => {}
                Cell::Text(name) => match &mut self.names[column] {
                    (above, spelt) if std::ptr::eq(*above, name) => {
                        self.text.extend_from_within(spelt.clone());
                    }
                    above => *above = (name, spell(&mut self.text, |to| push_text(to, name))),
                },
                Cell::Date(date) => self.push_date(date),
                Cell::Count(count @ ..10) => self.text.push(b'0' + count as u8),
                Cell::Count(count) => push_shown(&mut self.text, count),
            }
            self.text.push(b',');
        }
        self.text.pop();
        self.text.push(b'\n');
    }

    /// Spells a date as its `Display` does, in a fraction of the time.
    fn push_date(&mut self, date @ RowDate(stamp, dating): RowDate) {
        const SECOND: i64 = 1_000_000;
        let day = stamp.days();
        let micros = stamp.micros() - Stamp::from_days(day).micros();
        if dating == Dating::RowNumbers || micros % SECOND != 0 {
            return push_shown(&mut self.text, date);
        }
        match &mut self.days[day as usize % DAYS_KEPT] {
            Some((known, spelt)) if *known == day => self.text.extend_from_within(spelt.clone()),
            slot => *slot = Some((day, spell(&mut self.text, |to| push_shown(to, stamp.date())))),
        }
        if dating == Dating::Instants {
            let seconds = micros / SECOND;
            let [[a, b], [c, d], [e, f]] = [seconds / 3600, seconds / 60 % 60, seconds % 60]
                .map(|part| [b'0' + part as u8 / 10, b'0' + part as u8 % 10]);
            self.text.extend_from_slice(&[b'T', a, b, b':', c, d, b':', e, f]);
        }
    }
}

/// Where `push` put its text.
fn spell(text: &mut Vec<u8>, push: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
    let start = text.len();
    push(text);
    start..text.len()
}

fn push_shown(line: &mut Vec<u8>, value: impl Display) {
    write!(line, "{value}").expect("writing to memory");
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
