//! Reading files. The numbers in these files are invented.

mod dates;
mod downloads;
mod large;
mod layouts;
mod mutations;
mod numbers;
mod rows;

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
