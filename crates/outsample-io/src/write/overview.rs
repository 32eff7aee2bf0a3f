//! The summary as the first two sheets of a workbook. They are laid out from its JSON, so that a
//! new score needs no line here.

use std::io;

use outsample::{Cell, CellType};
use serde_json::Value;

use super::workbook::Book;

pub(super) fn add_sheets(book: &Book, summary: &Value) -> io::Result<()> {
    scores(book, summary["models"].as_array().map_or(&[], Vec::as_slice))?;
    about(book, summary)
}

fn add(book: &Book, name: &str, headers: &[&str], rows: &[Vec<Cell<'_>>]) -> io::Result<()> {
    // A sheet takes any cell in any column.
    let columns: Vec<_> = headers.iter().map(|&header| (header, CellType::Text)).collect();
    let mut sheets = book.table(name, &columns)?;
    sheets.append([rows].into_iter())?;
    sheets.finish()
}

/// A row for each model, and a column for each single value that any of them has.
fn scores(book: &Book, models: &[Value]) -> io::Result<()> {
    let models: Vec<_> = models.iter().map(|model| single_values("", model)).collect();
    let mut names = vec!["name", "r2_oos"];
    for (name, _) in models.iter().flatten() {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let rows: Vec<Vec<Cell<'_>>> = (models.iter())
        .map(|values| {
            let find = |name: &&str| values.iter().find(|it| it.0 == *name).map(|it| it.1);
            names.iter().map(|name| find(name).unwrap_or(Cell::Text(""))).collect()
        })
        .collect();
    names[0] = "model";
    add(book, "scores", &names, &rows)
}

/// The question, the answer, and what they rest on.
fn about(book: &Book, summary: &Value) -> io::Result<()> {
    let mut values = Vec::new();
    for field in ["answer", "target", "benchmark", "clock", "inputs", "data_notes", "outsample"] {
        let items = match &summary[field] {
            Value::Array(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        values.extend(items.iter().flat_map(|item| single_values(field, item)));
    }
    let rows: Vec<_> = values.iter().map(|(name, value)| vec![Cell::Text(name), *value]).collect();
    add(book, "about", &["field", "value"], &rows)
}

/// The values below `value` that are in no list, under dotted names.
fn single_values<'a>(name: &str, value: &'a Value) -> Vec<(String, Cell<'a>)> {
    let cell = match value {
        Value::Object(fields) => {
            let dot = if name.is_empty() { "" } else { "." };
            let below = |(key, value)| single_values(&format!("{name}{dot}{key}"), value);
            return fields.iter().flat_map(below).collect();
        }
        Value::Array(_) | Value::Null => return Vec::new(),
        Value::Bool(yes) => Cell::Text(if *yes { "yes" } else { "no" }),
        Value::Number(number) => Cell::Number(number.as_f64().unwrap_or(f64::NAN)),
        Value::String(text) => Cell::Text(text),
    };
    vec![(name.into(), cell)]
}
