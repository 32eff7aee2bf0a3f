//! Reading files. The numbers in these files are invented.

mod dates;
mod downloads;
mod globs;
mod large;
mod layouts;
mod mutations;
mod numbers;
mod panels;
mod parquet;
mod rows;
mod workbooks;

use outsample::{ReadOptions, Result, Table};

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Table> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    outsample_io::read_table(file.path(), options)
}

#[track_caller]
fn read(text: &str) -> Table {
    read_with(text, &ReadOptions::default()).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// A table as `dates | name: values | …`, with unreadable columns as `!name`.
fn show(table: &Table) -> String {
    let columns = table.columns.iter().map(|column| {
        let values: Vec<String> = column.values.iter().map(f64::to_string).collect();
        format!(" | {}: {}", column.name, values.join(" "))
    });
    let unreadable = table.unreadable.iter().map(|column| format!(" | !{}", column.name));
    dates(table) + &columns.chain(unreadable).collect::<String>()
}

/// A panel as `name (group): date value, …; …`, from its first column.
fn show_panel(table: &Table) -> String {
    let entity = |entity: &outsample::EntityRows| {
        let row = |row: usize| format!(" {} {}", table.dates[row], table.columns[0].values[row]);
        let rows: Vec<String> = entity.rows.clone().map(row).collect();
        let group = entity.group.as_ref().map_or(String::new(), |group| format!(" ({group})"));
        format!("{}{group}:{}", entity.name, rows.join(","))
    };
    table.entities.iter().map(entity).collect::<Vec<_>>().join("; ")
}

fn panel(entity: &str, group: Option<&str>) -> ReadOptions {
    ReadOptions { entity: Some(entity.into()), group: group.map(Into::into), ..Default::default() }
}

/// A file that `files/make.py` wrote.
fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/it/read/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_fails(outcome: Result<Table>, words: &[&str]) {
    let message = outcome.map(|table| show(&table)).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} not in: {message}");
}

fn dates(table: &Table) -> String {
    table.dates.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

/// Checks every case before failing, and shows all that differ.
#[track_caller]
fn assert_reads<'a>(cases: impl IntoIterator<Item = (impl AsRef<str>, &'a str)>) {
    let differences = cases.into_iter().filter_map(|(text, expected)| {
        let (text, options) = (text.as_ref(), ReadOptions::default());
        let got = read_with(text, &options).map_or_else(|e| e.to_string(), |table| show(&table));
        (got != expected).then(|| format!("{text:?}\n     got {got}\nexpected {expected}\n"))
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
}

/// Checks that the file, or else its first unreadable column, fails with these words.
#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, words: &[&str]) {
    let message = match read_with(text, &ReadOptions::default()) {
        Ok(table) if table.unreadable.is_empty() => panic!("read as {}", show(&table)),
        Ok(table) => table.unreadable[0].error.to_string(),
        Err(error) => error.to_string(),
    };
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} not in: {message}");
}

#[track_caller]
fn assert_noted(table: &Table, words: &str) {
    assert!(table.notes.iter().any(|note| note.contains(words)), "{:?}", table.notes);
}
