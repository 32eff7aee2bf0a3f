//! `outsample inspect`: how a file is read.

use std::collections::HashSet;

use outsample::{Column, Error, ReadOptions, Result, RowDate, Table};
use outsample::{count, grouped, printable, spell_name};
use outsample_io::write_csv;
use serde::Serialize;
use serde_json::json;

use crate::args::InspectArgs;
use crate::sheets::{self, keys_of};
use crate::terminal::format::{paragraph, table};
use crate::{print, print_with, tell};

const LISTED_ENTITIES: usize = 8;

pub(crate) fn inspect(args: &InspectArgs) -> Result<()> {
    if args.csv {
        return print_clean(&sheets::read(&args.file, &args.keys, None)?.1);
    }
    let (mut tables, mut failures) = (Vec::new(), Vec::new());
    for sheet in sheets::chosen(&args.file, &args.keys)? {
        match sheets::read(&args.file, &args.keys, sheet.as_deref()) {
            Ok((_, table)) => tables.push(table),
            Err(error) => failures.push((sheet.unwrap_or_default(), error)),
        }
    }
    if tables.is_empty() {
        return Err(failures.swap_remove(0).1);
    }
    let described: Vec<_> = tables.iter().map(Description::of).collect();
    let failures: Vec<_> = failures.iter().map(|(name, it)| Unreadable::new(name, it)).collect();
    let text = if args.json {
        format!("{:#}\n", json!({ "tables": described, "unreadable_sheets": failures }))
    } else {
        described.iter().map(Description::text).collect::<Vec<_>>().join("\n")
            + &Unreadable::list("Sheets that cannot be read", &failures)
    };
    print(text.as_bytes())
}

fn print_clean(table: &Table) -> Result<()> {
    let left_out = table
        .unreadable
        .iter()
        .map(|column| format!("Left out `{}`: {}.", column.name, column.error.cause()));
    for note in table.notes.iter().cloned().chain(left_out) {
        tell(&format!("note: {}", printable(&note)));
    }
    print_with(|stdout| write_csv(table, stdout))
}

#[derive(Serialize)]
struct Description<'a> {
    name: &'a str,
    rows: usize,
    frequency: String,
    first: Option<RowDate>,
    last: Option<RowDate>,
    entities: Vec<&'a str>,
    /// The keys that read it this way, given or inferred.
    read_with: &'a ReadOptions,
    needs_known_after: bool,
    columns: Vec<Numbers<'a>>,
    unreadable: Vec<Unreadable<'a>>,
    data_notes: Vec<String>,
}

#[derive(Serialize)]
struct Numbers<'a> {
    name: &'a str,
    /// None for a name with a backtick, which only `columns` can pick.
    formula: Option<String>,
    count: usize,
    missing: usize,
    first: Option<Dated>,
    last: Option<Dated>,
}

#[derive(Clone, Copy, Serialize)]
struct Dated {
    date: RowDate,
    value: f64,
}

#[derive(Serialize)]
struct Unreadable<'a> {
    name: &'a str,
    error: String,
}

impl<'a> Description<'a> {
    fn of(table: &'a Table) -> Self {
        let date = |&stamp| RowDate(stamp, table.dating);
        let unreadable = table.unreadable.iter();
        Description {
            name: &table.name,
            rows: table.dates.len(),
            frequency: table.frequency().to_string(),
            first: table.dates.iter().min().map(date),
            last: table.dates.iter().max().map(date),
            entities: table.entities.iter().map(|entity| entity.name.as_str()).collect(),
            read_with: &table.resolved,
            needs_known_after: table.needs_known_after(),
            columns: table.columns.iter().map(|column| Numbers::of(table, column)).collect(),
            unreadable: unreadable.map(|it| Unreadable::new(&it.name, &it.error)).collect(),
            data_notes: notes(table),
        }
    }

    fn text(&self) -> String {
        let mut text = paragraph("", self.name);
        let span = self.first.zip(self.last).map(|(first, last)| format!(", {first} to {last}"));
        let rows = count(self.rows, &format!("{} row", self.frequency));
        text += &format!("  {rows}{}\n", span.unwrap_or_default());
        if !self.entities.is_empty() {
            let (all, more) = (self.entities.len(), self.entities.len() > LISTED_ENTITIES);
            let names = self.entities[..all.min(LISTED_ENTITIES)].join(", ");
            let line = format!("{}: {names}{}", count(all, "entity"), if more { " …" } else { "" });
            text += &paragraph("  ", &line);
        }
        let keys: Vec<String> = keys_of(self.read_with).collect();
        if !keys.is_empty() {
            text += &paragraph("  ", &format!("Read with {}", keys.join(", ")));
        }
        let header = ["in a formula", "count", "missing", "from", "first", "to", "last"];
        text += &format!("\n{}", table(&header, self.columns.iter().map(Numbers::cells)));

        let advice = self.needs_known_after.then_some(NEEDS_KNOWN_AFTER);
        let notes = self.data_notes.iter().map(String::as_str).chain(advice);
        text + &Unreadable::list("Columns that cannot be used", &self.unreadable)
            + &titled("Notes", notes.map(|note| paragraph("  ", note)).collect())
    }
}

/// What reading did, then what stands out. A gap in the dates is told once, not for each column.
fn notes(table: &Table) -> Vec<String> {
    // From one entity to the next, dates and values jump by right.
    let watched = if table.entities.is_empty() { table.columns.len() } else { 0 };
    let observed = (0..watched).flat_map(|column| table.observations(column));
    let mut told = HashSet::new();
    table.notes.iter().cloned().chain(observed).filter(|note| told.insert(note.clone())).collect()
}

const NEEDS_KNOWN_AFTER: &str = "These dates stand for whole periods. To join this file to another, \
    say with `known_after` how long after a period's end its value is published.";

impl<'a> Unreadable<'a> {
    fn new(name: &'a str, error: &Error) -> Self {
        Unreadable { name, error: error.to_string() }
    }

    fn list(title: &str, items: &[Self]) -> String {
        let item =
            |it: &Self| format!("  `{}`: {}\n", printable(it.name), it.error.replace('\n', "\n  "));
        titled(title, items.iter().map(item).collect())
    }
}

fn titled(title: &str, lines: String) -> String {
    if lines.is_empty() { lines } else { format!("\n{title}\n{lines}") }
}

impl<'a> Numbers<'a> {
    fn of(table: &Table, column: &'a Column) -> Self {
        let present = || table.dates.iter().zip(&column.values).filter(|(_, it)| !it.is_nan());
        let dated = |(&stamp, &value)| Dated { date: RowDate(stamp, table.dating), value };
        let count = present().count();
        Numbers {
            name: &column.name,
            formula: (!column.name.contains('`')).then(|| spell_name(&column.name)),
            count,
            missing: column.values.len() - count,
            first: present().min_by_key(|(date, _)| **date).map(dated),
            last: present().max_by_key(|(date, _)| **date).map(dated),
        }
    }

    fn cells(&self) -> Vec<String> {
        let rename = || format!("{} (rename it with `columns`)", self.name);
        let name = self.formula.clone().unwrap_or_else(rename);
        let exact = |x: f64| format!("{x:?}").trim_end_matches(".0").into();
        let end = |end: Option<Dated>| {
            end.map_or(["-".into(), "-".into()], |it| [it.date.to_string(), exact(it.value)])
        };
        let counts = [name, grouped(self.count), grouped(self.missing)];
        counts.into_iter().chain(end(self.first)).chain(end(self.last)).collect()
    }
}
