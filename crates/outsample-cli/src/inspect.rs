//! `outsample inspect`: how a file is read.

use std::collections::HashSet;
use std::path::Path;

use outsample::{Column, ReadOptions, Result, RowDate, Study, Table};
use outsample::{count, grouped, printable, spell_name};
use outsample_io::{read_sources, write_csv};
use serde::Serialize;

use crate::args::InspectArgs;
use crate::keys::KeyFlags;
use crate::terminal::format::{paragraph, table};
use crate::{print, print_with, tell};

pub(crate) fn inspect(args: &InspectArgs) -> Result<()> {
    let study = study_of(&args.file, &args.keys)?;
    let tables = read_sources(&study, Path::new(""))?;
    if args.csv {
        return print_clean(&tables[0]);
    }
    let described: Vec<Description<'_>> = tables.iter().map(Description::of).collect();
    let text = match args.json {
        true => format!("{:#}\n", serde_json::json!({ "tables": described })),
        false => described.iter().map(Description::text).collect::<Vec<_>>().join("\n"),
    };
    print(text.as_bytes())
}

/// A study that does nothing but name a file, so that the file is read just as a run would.
pub(crate) fn study_of(file: &str, keys: &KeyFlags<true>) -> Result<Study> {
    let mut study = Study::default();
    study.set_value("data.path", file.into())?;
    keys.apply(&mut study)?;
    Ok(study)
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
            read_with: &table.resolved,
            needs_known_after: table.needs_known_after(),
            columns: table.columns.iter().map(|column| Numbers::of(table, column)).collect(),
            unreadable: unreadable
                .map(|it| Unreadable { name: &it.name, error: it.error.to_string() })
                .collect(),
            data_notes: notes(table),
        }
    }

    fn text(&self) -> String {
        let mut text = paragraph("", self.name);
        let span = self.first.zip(self.last).map(|(first, last)| format!(", {first} to {last}"));
        let rows = count(self.rows, &format!("{} row", self.frequency));
        text += &format!("  {rows}{}\n", span.unwrap_or_default());
        let keys: Vec<String> = keys_of(self.read_with).collect();
        if !keys.is_empty() {
            text += &paragraph("  ", &format!("Read with {}", keys.join(", ")));
        }
        let header = ["in a formula", "count", "missing", "from", "first", "to", "last"];
        text += &format!("\n{}", table(&header, self.columns.iter().map(Numbers::cells)));

        if !self.unreadable.is_empty() {
            text += "\nColumns that cannot be used\n";
        }
        for Unreadable { name, error } in &self.unreadable {
            text += &format!("  `{}`: {}\n", printable(name), error.replace('\n', "\n  "));
        }
        let mut notes = self.data_notes.clone();
        if self.needs_known_after {
            notes.push(NEEDS_KNOWN_AFTER.into());
        }
        if !notes.is_empty() {
            text += "\nNotes\n";
        }
        text + &notes.iter().map(|note| paragraph("  ", note)).collect::<String>()
    }
}

/// What reading did, then what stands out. A gap in the dates is told once, not for each column.
fn notes(table: &Table) -> Vec<String> {
    let observed = (0..table.columns.len()).flat_map(|column| table.observations(column));
    let mut told = HashSet::new();
    table.notes.iter().cloned().chain(observed).filter(|note| told.insert(note.clone())).collect()
}

const NEEDS_KNOWN_AFTER: &str = "These dates stand for whole periods. To join this file to another, \
    say with `known_after` how long after a period's end its value is published.";

/// Each option that is set, as a line of a study.
pub(crate) fn keys_of(options: &ReadOptions) -> impl Iterator<Item = String> {
    let options = outsample::Value::try_from(options).expect("options are plain values");
    let options = options.as_table().cloned().unwrap_or_default();
    options.into_iter().map(|(key, value)| format!("{key} = {value}"))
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
