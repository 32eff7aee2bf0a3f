//! A path with wildcards: a panel of one entity for each file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use outsample::{
    Column, Dating, EntityRows, Error, LocalTime, ReadOptions, Result, Table, UnreadableColumn,
};
use rayon::prelude::*;

use super::cells::{counted, listed};
use super::limits::{MAX_ABSENT_VALUES, past_limit};
use super::words::is_price_field;
use super::{input, layout, read_file};

const WILDCARDS: [char; 4] = ['*', '?', '[', ']'];

pub(super) struct Pattern {
    /// What messages call it.
    name: String,
    /// The start of the path that exists as it is written.
    folder: PathBuf,
    rest: String,
}

/// An entity, and its table unless its file has no rows.
type Member = (String, Option<Table>);

impl Pattern {
    /// `None` for a path that exists, or that has no wildcard.
    pub(super) fn of(path: &Path) -> Option<Pattern> {
        let folder =
            path.ancestors().find(|start| start.as_os_str().is_empty() || start.exists())?;
        let rest = slashed(path.strip_prefix(folder).ok()?);
        let name = path.display().to_string();
        rest.contains(WILDCARDS).then(|| Pattern { name, folder: folder.into(), rest })
    }

    pub(super) fn read(&self, options: &ReadOptions) -> Result<Table> {
        if options.entity.is_some() {
            return Err(Error::study("`entity` does not go with a wildcard in `path`")
                .at(&self.name)
                .mend(
                    "remove `entity`, so that each file is one entity; or join the files into one",
                ));
        }
        let files = self.files()?;
        let mut tables: Vec<Result<Table>> =
            files.par_iter().map(|(_, path)| read_file(path, options)).collect();
        // A short file may leave in doubt an order of day and month that the others all prove.
        let orders = tables.iter().flatten().filter_map(|table| table.resolved.date_format.clone());
        if let Some(order) = agreed(orders).filter(|_| options.date_format.is_none()) {
            let options = ReadOptions { date_format: Some(order), ..options.clone() };
            for (table, (_, path)) in tables.iter_mut().zip(&files).filter(|file| file.0.is_err()) {
                *table = read_file(path, &options);
            }
        }
        let mut members = Vec::new();
        for ((entity, _), table) in files.into_iter().zip(tables) {
            members.push(match table {
                Err(error) if layout::is_for_no_rows(&error) => (entity, None),
                table => (entity, Some(table?)),
            });
        }
        merge(members, &self.name, options)
    }

    /// The entities and their files, sorted by name.
    fn files(&self) -> Result<Vec<(String, PathBuf)>> {
        let unreadable = |error| input::cannot_read(&self.name, &error);
        let root = Path::new(".").join(&self.folder).canonicalize().map_err(unreadable)?;
        let pattern = format!("{}/{}", glob::Pattern::escape(&root.to_string_lossy()), self.rest);
        let options =
            glob::MatchOptions { require_literal_leading_dot: true, ..Default::default() };
        let options = glob::MatchOptions { case_sensitive: true, ..options };
        let matches = glob::glob_with(&pattern, options).map_err(|error| {
            Error::study(format!("`path` is not a pattern: {}", error.msg))
                .at(&self.name)
                .mend("write it as in \"prices/*.csv\"")
        })?;
        let mut paths = Vec::new();
        for path in matches {
            let path = path.map_err(|error| unreadable(error.into()))?;
            // Excel keeps a lock file beside each workbook that is open.
            let is_lock = path.file_name().is_some_and(|n| n.as_encoded_bytes().starts_with(b"~$"));
            if path.is_file() && !is_lock {
                paths.push(path.strip_prefix(&root).unwrap_or(&path).to_owned());
            }
        }
        if paths.is_empty() {
            return Err(Error::input("no file matches the path")
                .at(&self.name)
                .mend("check `path` in its [[data]] section"));
        }
        paths.sort_unstable();
        paths.dedup();
        let stem = |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().into();
        let mut names: Vec<String> = paths.iter().map(stem).collect();
        let is_one_name = !self.rest.rsplit('/').next().unwrap_or_default().contains(WILDCARDS);
        if is_one_name || names.iter().collect::<HashSet<_>>().len() < names.len() {
            names = paths.iter().map(|path| self.matched_part(&slashed(path))).collect();
        }
        let paths = paths.iter().map(|path| self.folder.join(path));
        let mut files: Vec<_> = names.into_iter().zip(paths).collect();
        files.sort_unstable();
        Ok(files)
    }

    /// A path from the first wildcard to the last.
    fn matched_part(&self, path: &str) -> String {
        let before = self.rest.split(WILDCARDS).next().unwrap_or_default();
        let after = self.rest.rsplit(WILDCARDS).next().unwrap_or_default();
        let part = path.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        part.filter(|part| !part.is_empty()).unwrap_or(path).into()
    }
}

/// A relative path, spelt alike on every system.
fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The one value that all have.
fn agreed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|value| value == *first))
}

fn merge(mut members: Vec<Member>, name: &str, options: &ReadOptions) -> Result<Table> {
    let mut notes = Vec::new();
    for (entity, table) in &mut members {
        table.iter_mut().for_each(|table| drop_own_name(entity, table));
    }
    let tables = || members.iter().filter_map(|member| member.1.as_ref());
    let dating = common_dating(tables(), name)?;
    let rows: usize = tables().map(|table| table.dates.len()).sum();

    let mut unreadable: IndexMap<&str, &UnreadableColumn> = IndexMap::new();
    for column in tables().flat_map(|table| &table.unreadable) {
        unreadable.entry(&column.name).or_insert(column);
    }
    // For each column, the files and rows that have it.
    let mut found: IndexMap<String, (usize, usize)> = IndexMap::new();
    for column in tables().flat_map(|table| &table.columns) {
        if !unreadable.contains_key(column.name.as_str()) {
            let (files, rows) = found.entry(column.name.clone()).or_default();
            (*files, *rows) = (*files + 1, *rows + column.values.len());
        }
    }
    if found.values().map(|has| rows.saturating_sub(has.1)).sum::<usize>() > MAX_ABSENT_VALUES {
        let limit = format!("{MAX_ABSENT_VALUES} cells in columns that only some files have");
        return Err(past_limit(&limit).at(name).mend("give the files the same headers"));
    }
    let files = tables().count();
    let partial = found.iter().filter(|(_, has)| has.0 < files);
    let partial: Vec<&str> = partial.map(|(name, _)| name.as_str()).collect();
    if !partial.is_empty() {
        notes.push(format!(
            "Only some files have {}; the rest have no values there.",
            listed(&partial)
        ));
    }
    let empty: Vec<&str> = members.iter().filter(|m| m.1.is_none()).map(|m| m.0.as_str()).collect();
    if !empty.is_empty() {
        let files = counted(empty.len(), "file has", "files have");
        notes.push(format!("{files} no rows: {}.", listed(&empty)));
    }
    notes.extend(summarised_notes(&members));

    let hashes = members.iter().map(|(entity, table)| (entity, table.as_ref().map(|t| &t.hash)));
    let hashes: String = hashes
        .map(|(entity, hash)| {
            format!("{entity}\0{}\n", hash.and_then(Option::as_deref).unwrap_or(""))
        })
        .collect();
    let mut panel = Table {
        name: name.into(),
        dates: Vec::with_capacity(rows),
        dating,
        local_times: Vec::new(),
        columns: Vec::new(),
        unreadable: unreadable.into_values().cloned().collect(),
        entities: Vec::new(),
        notes,
        resolved: ReadOptions {
            date_format: agreed(tables().map(|table| table.resolved.date_format.clone())).flatten(),
            ..options.clone()
        },
        hash: Some(input::hash(hashes.as_bytes())),
    };
    let column = |name: &String| Column { name: name.clone(), values: Vec::with_capacity(rows) };
    panel.columns = found.keys().map(column).collect();
    for (name, table) in members {
        let (start, mut group) = (panel.dates.len(), None);
        if let Some(mut table) = table {
            panel.dates.append(&mut table.dates);
            if !table.local_times.is_empty() {
                panel.local_times.resize(start, LocalTime::default());
                panel.local_times.append(&mut table.local_times);
            }
            group = table.entities.pop().and_then(|only| only.group);
            for mut column in table.columns {
                if let Some(index) = found.get_index_of(&column.name) {
                    panel.columns[index].values.append(&mut column.values);
                }
            }
        }
        let end = panel.dates.len();
        panel.columns.iter_mut().for_each(|column| column.values.resize(end, f64::NAN));
        panel.entities.push(EntityRows { name, group, rows: start..end });
    }
    if !panel.local_times.is_empty() {
        panel.local_times.resize(panel.dates.len(), LocalTime::default());
    }
    Ok(panel)
}

fn common_dating<'a>(mut tables: impl Iterator<Item = &'a Table>, name: &str) -> Result<Dating> {
    let Some(first) = tables.next() else {
        return Err(Error::input("none of the files has any rows")
            .at(name)
            .mend("export or download them again"));
    };
    let kind = |it: &Table| (it.dating, it.dating == Dating::Instants && it.local_times.is_empty());
    match tables.find(|table| kind(table) != kind(first)) {
        Some(other) => Err(Error::input(format!(
            "its dates are of another kind than those of {}: days, periods, or times with or without a zone",
            first.name
        ))
        .at(&other.name)
        .mend("date every file alike, set `time_zone`, or narrow `path` to those that are alike")),
        None => Ok(first.dating),
    }
}

/// Takes the entity out of its file's headers, so that columns match across files: `SPY Close`
/// becomes `Close`, and `GS10` in GS10.csv becomes `value`.
fn drop_own_name(entity: &str, table: &mut Table) {
    let tickers = table.columns.iter().filter_map(|column| column.name.split_once(' '));
    let tickers = tickers.filter(|(first, field)| is_price_field(field) && *first != "Adj");
    let is_open = |column: &Column| is_price_field(&column.name);
    let ticker = agreed(tickers.map(|(ticker, _)| ticker.to_owned()))
        .filter(|_| !table.columns.iter().any(is_open));
    let own = ticker.as_deref().unwrap_or(entity);
    let names = table.columns.iter_mut().map(|column| &mut column.name);
    let mut names: Vec<_> = names.chain(table.unreadable.iter_mut().map(|c| &mut c.name)).collect();
    let mut taken: HashSet<String> = names.iter().map(|name| name.to_string()).collect();
    for name in &mut names {
        let plain = match name.split_at_checked(own.len()) {
            Some((start, "")) if start.eq_ignore_ascii_case(own) => Some("value"),
            Some((start, rest)) if start.eq_ignore_ascii_case(own) => rest.strip_prefix(' '),
            _ => None,
        };
        if let Some(plain) = plain.map(String::from).filter(|plain| taken.insert(plain.clone())) {
            **name = plain;
        }
    }
}

/// Each kind of note once, from the first file that has it.
fn summarised_notes(members: &[Member]) -> Vec<String> {
    let mut kinds: IndexMap<String, (&str, &str, usize)> = IndexMap::new();
    for (entity, table) in members {
        for note in table.iter().flat_map(|table| &table.notes) {
            // Notes of one kind start alike, apart from counts and plurals.
            let words = note.split(' ').filter(|word| !word.contains(char::is_numeric));
            let words = words.map(|word| word.trim_end_matches('s').replace("were", "wa"));
            kinds.entry(words.take(4).collect()).or_insert((entity, note, 0)).2 += 1;
        }
    }
    let note = |(entity, note, files): (&str, &str, usize)| match files {
        1 => format!("{entity}: {note}"),
        _ => format!(
            "{entity}, and likewise {}: {note}",
            counted(files - 1, "more file", "more files")
        ),
    };
    kinds.into_values().map(note).collect()
}
