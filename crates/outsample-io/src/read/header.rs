//! The rows above a table as one name for each column.

use std::collections::{HashMap, HashSet};

use super::cells::{Row, listed};
use super::layout::Kind;
use super::words::{Heading, is_price_field};

/// The most rows that one name is made from.
const MAX_ROWS: usize = 4;

pub(super) struct Header {
    /// Never empty, and all different.
    pub names: Vec<String>,
    /// The names before gaps were filled and repeats numbered.
    pub labels: Vec<String>,
    /// The first line of the header, if the file has one.
    pub line: Option<u32>,
    /// How many rows the names come from.
    pub rows: usize,
    pub notes: Vec<String>,
}

/// The name of a column that has no header.
pub(super) fn unnamed(column: usize) -> String {
    format!("column_{}", column + 1)
}

/// A header cell on one line, with single spaces and no comment sign.
pub(super) fn label(cell: &str) -> String {
    let text = cell.strip_prefix("# ").unwrap_or(cell);
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Names the columns of a table whose rows have `width` cells, `filled` of them with numbers.
pub(super) fn read(
    above: &[Row],
    first_is_header: bool,
    date: Option<usize>,
    width: usize,
    filled: &dyn Fn(usize) -> bool,
) -> Header {
    let values: Vec<usize> = (0..width).filter(|&c| Some(c) != date && filled(c)).collect();
    let rows = if first_is_header {
        above.iter().take(1).collect()
    } else {
        naming_rows(above, date, &values)
    };
    let mut notes = Vec::new();
    let header_width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(width);
    let mut labels = joined(&rows, header_width);
    // R leaves out the header of its row names, so the others stand one column early.
    if let Some(date) = date
        && header_width + 1 == width
        && filled(header_width)
        && labels.get(date).is_none_or(|label| Heading::of(label) == Heading::Other)
    {
        labels.insert(0, String::new());
        notes.push("The header is one cell short, so the first column has no name.".into());
    }
    labels.resize(labels.len().max(date.map_or(1, |date| date + 1)), String::new());

    // pandas names the dates in a row of their own, below the rest of the header.
    if let Some(date) = date
        && (rows.len() > 1 || labels[date].is_empty())
        && !rows.is_empty()
    {
        let own = above.iter().rev().take(MAX_ROWS).map(|row| label(row.at(date)));
        let mut own = own.filter(|label| Heading::of(label) != Heading::Other);
        labels[date] = own.next().unwrap_or_default();
    }
    if rows.is_empty() {
        notes.push("There is no header, so the columns are column_1, column_2 and so on.".into());
    }
    if labels.iter().any(|label| label.contains(char::REPLACEMENT_CHARACTER)) {
        notes.push("Some headers are not UTF-8, so a letter in them shows as \u{fffd}.".into());
    }
    let names = distinct_names(&labels, &values, &mut notes);
    Header { names, labels, line: rows.iter().map(|row| row.line).min(), rows: rows.len(), notes }
}

/// The rows whose cells make the names, in the order of their words.
fn naming_rows<'a>(above: &'a [Row], date: Option<usize>, values: &[usize]) -> Vec<&'a Row> {
    let date_label = |row: &Row| date.map_or(String::new(), |date| label(row.at(date)));
    let names_dates = |row: &Row| match Heading::of(&date_label(row)) {
        Heading::Other => 0,
        Heading::SomeDate => 1,
        _ => 2,
    };
    let labelled = |row: &'a Row| {
        let cells = values.iter().map(move |&column| row.at(column));
        cells.filter(|cell| !cell.chars().all(|letter| "-=:".contains(letter)))
    };
    let count = |row| labelled(row).count();
    let is_full = |row| {
        2 * count(row) >= values.len() - usize::from(!values.is_empty())
            && (count(row) > 0
                || names_dates(row) > 0
                    && row.cells.len() >= values.len().max(2)
                    && values.len() < 2)
    };
    let mut groups = above.rsplit(Row::is_blank);
    let Some(group) = groups.find(|group| group.iter().any(is_full)) else { return Vec::new() };

    let mut full: Vec<&Row> = group.iter().filter(|row| is_full(row)).collect();
    let has_index_row =
        group.last().is_some_and(|row| count(row) == 0 && !date_label(row).is_empty());
    let mut rows = if has_index_row && full.iter().filter(|row| count(row) > 0).count() > 1 {
        // Every level of a pandas header counts, so a name is the same for one ticker or many.
        full.retain(|row| count(row) > 0);
        full.split_off(full.len().saturating_sub(MAX_ROWS))
    } else {
        let merit = |row: &&&'a Row| {
            let words = labelled(row).filter(|cell| Kind::of(cell, &[]) != Kind::Date);
            let distinct = words.collect::<HashSet<_>>().len();
            // Under an empty corner the codes come first and their details after. Otherwise the
            // details come first.
            let is_open = date.is_some() && date_label(row).is_empty();
            let place = if is_open { -i64::from(row.line) } else { row.line.into() };
            let has_word = labelled(row).any(|cell| Kind::of(cell, &[]) == Kind::Word);
            (distinct > 0, names_dates(row), has_word, distinct, is_open, place)
        };
        full.iter().max_by_key(merit).map_or(Vec::new(), |&main| widened(main, group, values))
    };
    rows.sort_by_key(|&row| (labelled(row).any(is_price_field), row.line));
    rows
}

/// The main row, with those of its neighbours that tell more of the columns apart.
fn widened<'a>(main: &'a Row, group: &'a [Row], values: &[usize]) -> Vec<&'a Row> {
    let width = values.last().map_or(0, |last| last + 1);
    let distinct = |rows: &[&Row]| {
        let labels = joined(rows, width);
        let labels = values.iter().map(|&column| &labels[column]).filter(|label| !label.is_empty());
        labels.collect::<HashSet<_>>().len()
    };
    let mut near: Vec<&Row> = group.iter().filter(|row| row.line != main.line).collect();
    near.sort_by_key(|row| row.line.abs_diff(main.line));
    let mut rows = vec![main];
    let mut best = distinct(&rows);
    for row in near.into_iter().take(MAX_ROWS - 1) {
        if best == values.len() {
            break;
        }
        rows.push(row);
        match distinct(&rows) {
            more if more > best => best = more,
            _ => drop(rows.pop()),
        }
    }
    rows
}

/// Each column's cells joined by spaces. Above the lowest row, a cell also covers the empty cells
/// to its right, which is how a merged cell is saved.
fn joined(rows: &[&Row], width: usize) -> Vec<String> {
    let lowest = rows.iter().max_by_key(|row| row.line);
    let mut labels = vec![String::new(); width];
    for row in rows {
        let mut covering = String::new();
        for (column, joined) in labels.iter_mut().enumerate() {
            let own = label(row.at(column));
            let is_covered = lowest.is_some_and(|lowest| !lowest.at(column).is_empty());
            if !own.is_empty()
                || !is_covered
                || column == 1 && Heading::of(&covering) != Heading::Other
            {
                covering = own;
            }
            if !joined.is_empty() && !covering.is_empty() {
                joined.push(' ');
            }
            // A long title over many columns would be copied into each.
            joined.extend(covering.chars().take(250));
        }
    }
    labels
}

/// Numbers every column of a repeated name, so that none is picked by chance.
fn distinct_names(labels: &[String], values: &[usize], notes: &mut Vec<String>) -> Vec<String> {
    let mut uses: HashMap<&str, (usize, usize)> = HashMap::new();
    for label in labels {
        uses.entry(label).or_default().0 += 1;
    }
    let mut renamed = Vec::new();
    let mut name = |(column, label): (usize, &String)| {
        let (count, mut number) = uses[label.as_str()];
        if !label.is_empty() && count == 1 {
            return label.clone();
        }
        let name = loop {
            number += 1;
            // A made-up name must not be one that the file uses, or that numbering could make.
            let name = match label.as_str() {
                "" if !uses.contains_key(unnamed(column).as_str())
                    && !uses.contains_key("column") =>
                {
                    unnamed(column)
                }
                "" => format!("{} ({number})", unnamed(column)),
                _ => format!("{label}_{number}"),
            };
            if !uses.contains_key(name.as_str()) {
                break name;
            }
        };
        if let Some(entry) = uses.get_mut(label.as_str()) {
            entry.1 = number;
        }
        if !label.is_empty() && values.binary_search(&column).is_ok() {
            renamed.push(column);
        }
        name
    };
    let names: Vec<String> = labels.iter().enumerate().map(&mut name).collect();
    if !renamed.is_empty() {
        let renamed: Vec<&str> = renamed.iter().map(|&column| names[column].as_str()).collect();
        notes.push(format!("Columns that share a header were numbered: {}.", listed(&renamed)));
    }
    names
}
