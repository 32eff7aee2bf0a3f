//! What a file format hands to the shared step: rows of cells, and a way to point at them.

use std::borrow::Cow;

use outsample::{Decimal, Result};

/// One cell. A format with typed cells adds variants here, and the compiler then lists the few
/// functions that give a cell its meaning.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell<'a> {
    Empty,
    /// Never empty, and with no space at either end.
    Text(Cow<'a, str>),
}

impl Cell<'_> {
    pub(super) fn text(&self) -> &str {
        match self {
            Cell::Empty => "",
            Cell::Text(text) => text,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Cell::Empty)
    }

    pub(super) fn owned(&self) -> Cell<'static> {
        match self {
            Cell::Empty => Cell::Empty,
            Cell::Text(text) => Cell::Text(text.to_string().into()),
        }
    }
}

/// The cell in a column, which is empty where the row stops short of it.
pub(super) fn at<'a>(cells: &'a [Cell<'a>], column: usize) -> &'a Cell<'a> {
    cells.get(column).unwrap_or(&Cell::Empty)
}

/// One of a file's first rows.
pub(super) struct Row {
    /// Counted from 1, as an editor shows it.
    pub line: u32,
    pub cells: Vec<Cell<'static>>,
}

/// Reads runs of consecutive rows, each into a part of its own, on any thread.
pub(super) trait RowReader: Sync {
    type Part: Send;

    fn start(&self) -> Self::Part;

    fn read(&self, part: &mut Self::Part, line: u32, cells: &[Cell]);
}

/// A file's rows, which can be gone through more than once.
pub(super) trait Source {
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
pub(super) struct Traits {
    /// What messages call the file.
    pub name: String,
    /// The decimal mark that the format implies, where no number shows one.
    pub decimal: Option<Decimal>,
    /// False where an empty cell leaves no trace, so that a short row cannot be lined up.
    pub marks_empty_cells: bool,
}

impl Traits {
    pub(super) fn line(&self, line: u32) -> String {
        format!("{}, line {line}", self.name)
    }

    pub(super) fn cell(&self, line: u32, column: &str) -> String {
        format!("{}, column {column}", self.line(line))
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
