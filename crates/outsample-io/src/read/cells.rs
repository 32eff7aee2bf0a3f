//! What a file format hands to the shared step: rows of cells, and a way to point at them.

use std::borrow::Cow;

use outsample::{Decimal, Result};

use super::date::Spelt;
use super::slab::Slab;

/// A wide file's head stops at this many cells.
pub(super) const HEAD_CELLS: usize = 2_000_000;

#[derive(Clone, PartialEq)]
pub(super) enum Cell<'a> {
    Empty,
    /// Never empty, and with no space at either end.
    Text(Cow<'a, str>),
    /// Never NaN.
    Number(f64),
    /// A day, with or without a time.
    Date(Spelt),
}

impl Cell<'_> {
    #[inline(always)]
    pub(super) fn trimmed(text: &str) -> Cell<'_> {
        let text = match text.as_bytes() {
            [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
            _ => without_padding(text),
        };
        if text.is_empty() { Cell::Empty } else { Cell::Text(Cow::Borrowed(text)) }
    }

    #[inline(always)]
    pub(super) fn number(number: f64) -> Self {
        if number.is_nan() { Cell::Empty } else { Cell::Number(number) }
    }

    /// The cell as a text file would hold it.
    #[inline(always)]
    pub(super) fn text(&self) -> Cow<'_, str> {
        if let Cell::Text(text) = self { Cow::Borrowed(text) } else { self.spelt() }
    }

    fn spelt(&self) -> Cow<'_, str> {
        match self {
            Cell::Empty => "".into(),
            Cell::Text(text) => Cow::Borrowed(text),
            // Whole numbers, which may name entities, print much faster as integers.
            Cell::Number(number) if *number as i32 as f64 == *number => {
                (*number as i32).to_string().into()
            }
            Cell::Number(number) => number.to_string().into(),
            Cell::Date(date) => date.to_string().into(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Cell::Empty)
    }
}

/// Besides spaces, this drops DOS's end-of-file mark, and marks of width and direction.
#[inline(never)]
fn without_padding(text: &str) -> &str {
    text.trim_matches(|letter: char| {
        letter.is_whitespace()
            || matches!(letter, '\u{1a}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}')
    })
}

/// The cell in a column, which is empty where the row stops short of it.
pub(super) fn at<'a>(cells: &'a [Cell<'a>], column: usize) -> &'a Cell<'a> {
    cells.get(column).unwrap_or(&Cell::Empty)
}

/// A row as text, which is how a table's layout is judged in every format.
pub(super) struct Row {
    /// Counted from 1, as an editor shows it.
    pub line: u32,
    pub cells: Vec<String>,
}

impl Row {
    pub(super) fn new(line: u32, cells: &[Cell]) -> Row {
        Row { line, cells: cells.iter().map(|cell| cell.text().into_owned()).collect() }
    }

    pub(super) fn at(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub(super) fn is_blank(&self) -> bool {
        self.cells.iter().all(String::is_empty)
    }
}

/// Reads runs of consecutive rows, each into a part of its own, on any thread.
pub(super) trait RowReader: Sync {
    type Part: Send;

    fn start(&self) -> Self::Part;

    fn read(&self, part: &mut Self::Part, line: u32, cells: &[Cell]);

    /// Has the effect of reading each of its rows.
    fn read_slab<'a>(&self, part: &mut Self::Part, slab: &impl Slab<'a>) {
        slab.each_row(|line, cells| self.read(part, line, cells));
    }
}

/// A file's rows, which can be gone through more than once.
pub(super) trait Source: Sync {
    /// Up to `count` rows, from line `from` on; fewer if they are very wide.
    fn head(&self, from: u32, count: usize) -> Result<Vec<Row>>;

    /// Gives every row to `reader`, and its parts to `merge` in the file's order. Returns the
    /// file's hash.
    fn scan<R: RowReader>(
        &self,
        reader: &R,
        merge: impl FnMut(R::Part) -> Result<()> + Send,
    ) -> Result<String>;

    fn traits(&self) -> &Traits;
}

/// What the shared step must know of a file beyond its cells.
#[derive(Clone)]
pub(super) struct Traits {
    /// What messages call the file.
    pub name: String,
    /// What they call its rows and its columns.
    pub words: [&'static str; 2],
    /// The decimal mark that the format implies, where no number shows one.
    pub decimal: Option<Decimal>,
    /// False where an empty cell leaves no trace, so that a short row cannot be lined up.
    pub marks_empty_cells: bool,
    /// Whether the format names its columns. The names are then given as line 0.
    pub names_columns: bool,
    /// Whether serial numbers count days from 1904.
    pub counts_from_1904: bool,
    /// About how many cells there are, if known: room for them saves moving columns as they grow.
    pub expected_cells: usize,
}

impl Traits {
    pub(super) fn new(name: String, row: &'static str) -> Traits {
        Traits {
            name,
            words: [row, "column"],
            decimal: None,
            marks_empty_cells: true,
            names_columns: false,
            counts_from_1904: false,
            expected_cells: 0,
        }
    }

    /// `line 7` or `row 7`.
    pub(super) fn numbered(&self, line: u32) -> String {
        format!("{} {line}", self.words[0])
    }

    pub(super) fn line(&self, line: u32) -> String {
        format!("{}, {}", self.name, self.numbered(line))
    }

    pub(super) fn cell(&self, line: u32, column: &str) -> String {
        format!("{}, {} {column}", self.line(line), self.words[1])
    }
}

/// The start of a cell's text, safe to print in a terminal.
pub(super) fn excerpt(text: &str) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = letters.by_ref().take(40).collect();
    if letters.next().is_some() { start + "…" } else { start }
}

/// `1 row was` or `3 rows were`.
pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// A few names, and how many more there are.
pub(super) fn listed(names: &[&str]) -> String {
    match names {
        [first, second, third, rest @ ..] if rest.len() > 1 => {
            format!("{first}, {second}, {third} and {} more", rest.len())
        }
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => names.concat(),
    }
}
