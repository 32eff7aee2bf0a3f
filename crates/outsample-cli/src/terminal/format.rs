//! Numbers and tables for people to read.

use comfy_table::{CellAlignment, Table, presets};
use outsample::printable;

/// Stands for a number that is undefined.
const NONE: &str = "-";

/// About four significant digits.
pub(crate) fn number(x: f64) -> String {
    match x.abs() {
        size if !size.is_finite() => NONE.into(),
        0.0 => "0".into(),
        size if !(1e-4..1e15).contains(&size) => format!("{x:.2e}"),
        size if size >= 1e4 => {
            format!(
                "{}{}",
                if x < 0.0 { "-" } else { "" },
                outsample::grouped(size.round() as usize)
            )
        }
        size => format!("{x:.*}", (3.0 - size.log10().floor()) as usize),
    }
}

pub(crate) fn fixed(x: f64, decimals: usize) -> String {
    if x.abs() < 1e5 { format!("{x:.decimals$}") } else { number(x) }
}

pub(crate) fn signed(x: f64, decimals: usize) -> String {
    format!("{}{}", if x > 0.0 { "+" } else { "" }, fixed(x, decimals))
}

pub(crate) fn percent(share: f64, decimals: usize) -> String {
    if share.is_finite() { fixed(100.0 * share, decimals) + "%" } else { NONE.into() }
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { fixed(p, 3) }
}

/// A table whose first column holds names and the others numbers.
pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.iter().map(|cell| printable(cell)));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if at == 0 { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt() + "\n"
}

/// `text` as lines that fit a terminal, each after `indent`.
pub(crate) fn paragraph(indent: &str, text: &str) -> String {
    const WIDTH: usize = 96;
    let mut lines = vec![String::new()];
    for word in printable(text).split(' ') {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line += word,
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.into()),
        }
    }
    lines.iter().map(|line| format!("{indent}{line}\n")).collect()
}
