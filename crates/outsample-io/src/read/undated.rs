//! Rows inside a table that have no date: blanks, notes, totals, and the headers of further tables.

use outsample::{Error, Result};

use super::cells::{Cell, Traits, at, counted, excerpt};
use super::dating::PATTERN_MEND;
use super::layout::{Kind, Layout};

#[derive(Clone, PartialEq)]
pub(super) enum Undated {
    Blank,
    /// A copy of a row above the table.
    Repeat,
    Note,
    /// Labels over the columns of numbers. `same_corner` if it labels the dates as the header does.
    Labels {
        same_corner: bool,
    },
    /// Numbers, beside nothing or a word such as `Total`.
    Numbers,
    /// Numbers, beside what may be a mistyped date.
    Misdated(Box<str>),
}

impl Undated {
    pub(super) fn of(cells: &[Cell], layout: &Layout, missing: &[String]) -> Undated {
        if cells.iter().all(Cell::is_empty) {
            return Undated::Blank;
        }
        if layout
            .above
            .iter()
            .any(|row| row.cells.iter().map(String::as_str).eq(cells.iter().map(Cell::text)))
        {
            return Undated::Repeat;
        }
        let present = layout.numeric.iter().take_while(|&&column| column < cells.len());
        let kinds = present.map(|&column| Kind::of(&cells[column].text(), missing));
        let date = layout.date.as_ref();
        let corner = date.map_or("".into(), |date| at(cells, date.column).text());
        let same_corner = date.is_some_and(|date| layout.header.labels[date.column] == corner);
        if kinds.clone().any(|kind| kind == Kind::Number) {
            return match date.map(|date| date.text(cells)) {
                Some(text) if text.contains(char::is_numeric) => {
                    Undated::Misdated(excerpt(&text).into())
                }
                _ => Undated::Numbers,
            };
        }
        let labels = kinds.filter(|&kind| kind == Kind::Word).count();
        // The empty columns beside a table do not count against its headers.
        let is_named = |column: &&usize| !layout.header.labels[**column].is_empty();
        let width = match layout.header.line {
            Some(_) => layout.numeric.iter().filter(is_named).count(),
            None => layout.numeric.len(),
        };
        if labels > 0 && (2 * labels >= width || same_corner && labels > 1) {
            Undated::Labels { same_corner: same_corner && (labels > 1 || !corner.is_empty()) }
        } else {
            Undated::Note
        }
    }
}

/// An undated row, and how many dated rows come before it.
pub(super) struct Gap {
    pub line: u32,
    pub rows_before: usize,
    pub kind: Undated,
}

/// The line that heads a second table: new labels, or the old ones under a new title.
pub(super) fn next_table(gaps: &[Gap], rows: usize) -> Option<u32> {
    let runs = gaps.chunk_by(|a, b| a.rows_before == b.rows_before);
    runs.filter(|run| (1..rows).contains(&run[0].rows_before)).find_map(|run| {
        let (mut after_blank, mut after_title) = (false, false);
        run.iter().find_map(|gap| {
            let heads = match gap.kind {
                Undated::Labels { same_corner } => same_corner || after_blank || after_title,
                Undated::Repeat => after_title && after_blank,
                _ => false,
            };
            after_blank |= gap.kind == Undated::Blank;
            after_title |= gap.kind == Undated::Note;
            heads.then_some(gap.line)
        })
    })
}

/// Notes what was left out, and refuses to leave out a row whose date seems to be mistyped.
pub(super) fn account_for(
    gaps: &[Gap],
    rows: usize,
    date_name: &str,
    traits: &Traits,
    notes: &mut Vec<String>,
) -> Result<()> {
    for gap in gaps {
        if let Undated::Misdated(text) = &gap.kind
            && (gap.rows_before < rows || rows == 0 || !is_summary(text))
        {
            return Err(Error::input(format!("`{text}` is not a date"))
                .at(traits.cell(gap.line, date_name))
                .mend(PATTERN_MEND));
        }
    }
    let mut note = |what: &str, is_it: &dyn Fn(&Undated) -> bool| {
        let lines: Vec<u32> = gaps.iter().filter(|gap| is_it(&gap.kind)).map(|g| g.line).collect();
        notes.extend(left_out(what, &lines, traits));
    };
    note("with numbers but no date", &|kind| {
        matches!(kind, Undated::Numbers | Undated::Misdated(_))
    });
    note("of text", &|kind| {
        matches!(kind, Undated::Note | Undated::Labels { .. } | Undated::Repeat)
    });
    Ok(())
}

/// Whether a label below the table is like `Total 2024` or `52-week high`, and unlike a date.
fn is_summary(text: &str) -> bool {
    let numbers = text.split(|letter: char| !letter.is_numeric()).filter(|run| !run.is_empty());
    numbers.count() == 1 && text.chars().filter(|letter| letter.is_alphabetic()).count() > 3
}

/// `2 rows of text were left out, the first on line 7.`
pub(super) fn left_out(what: &str, lines: &[u32], traits: &Traits) -> Option<String> {
    let line = traits.numbered(*lines.first()?);
    let rows = counted(lines.len(), &format!("row {what} was"), &format!("rows {what} were"));
    let first = if lines.len() > 1 { "the first " } else { "" };
    Some(format!("{rows} left out, {first}on {line}."))
}
