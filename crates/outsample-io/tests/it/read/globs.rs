use outsample::{ReadOptions, Result, Table};

use super::{assert_fails, assert_noted, show_panel};

fn read_with(files: &[(&str, &str)], pattern: &str, options: &ReadOptions) -> Result<Table> {
    let folder = tempfile::Builder::new().prefix("data [1]").tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    outsample_io::read_table(&folder.path().join(pattern), options)
}

fn read(files: &[(&str, &str)], pattern: &str) -> Result<Table> {
    read_with(files, pattern, &ReadOptions::default())
}

const ONE: &str = "Date,x\n2024-03-12,1\n";

#[test]
fn each_file_is_an_entity_and_columns_are_matched_by_name() {
    let files = [
        ("BRK.B.csv", "Date,y,x\n13/03/2024,9,3\n12/03/2024,9,2\n"),
        ("A.csv", "Date,x\n02/03/2024,1\n"),
        ("empty.csv", ""),
        ("header.csv", "Date,x\n"),
        ("._A.csv", "\0"),
        ("~$A.csv", "\0"),
        ("notes.txt", "Not data"),
    ];
    let table = read(&files, "*.csv").unwrap();
    assert_eq!(
        show_panel(&table),
        "A: 2024-03-02 1; BRK.B: 2024-03-12 2, 2024-03-13 3; empty:; header:"
    );
    assert_eq!(format!("{:?}", table.columns[1].values), "[NaN, 9.0, 9.0]");
    assert_noted(&table, "2 files have no rows: empty and header");
    assert_noted(&table, "Only some files have y");
}

#[test]
fn files_with_one_stem_are_named_by_what_the_wildcard_matched() {
    let table = read(&[("t=A/p.csv", ONE), ("t=B/p.csv", ONE)], "t=*/p.csv").unwrap();
    assert_eq!(show_panel(&table), "A: 2024-03-12 1; B: 2024-03-12 1");
}

#[test]
fn a_path_that_exists_is_no_pattern() {
    assert!(read(&[("p[1].csv", ONE), ("p1.csv", ONE)], "p[1].csv").unwrap().entities.is_empty());
}

#[test]
fn an_entity_is_taken_out_of_its_own_headers() {
    let bars = |ticker| {
        format!("Price,Close,Adj Close\nTicker,{ticker},{ticker}\nDate,,\n2024-03-12,1,2\n")
    };
    let names =
        |table: Table| table.columns.into_iter().map(|column| column.name).collect::<Vec<_>>();
    let files = [("a.csv", &*bars("A")), ("index.csv", &bars("^IDX"))];
    assert_eq!(names(read(&files, "*.csv").unwrap()), ["Close", "Adj Close"]);
    let files = [("GS1.csv", "DATE,GS1\n2024-03-12,1\n"), ("GS2.csv", "DATE,GS2\n2024-03-12,2\n")];
    assert_eq!(names(read(&files, "*.csv").unwrap()), ["value"]);
}

#[test]
fn groups_come_from_each_file_and_notes_are_given_once() {
    let text = |group| format!("Date,g,x\n2024-03-13,{group},2\n2024-03-12,{group},1\n,,{}\n", 3);
    let files = [("A.csv", &*text("S")), ("B.csv", &text("T")), ("C.csv", &text("S"))];
    let options = ReadOptions { group: Some("g".into()), ..Default::default() };
    let table = read_with(&files, "?.csv", &options).unwrap();
    assert!(table.entities.iter().map(|one| one.group.as_deref().unwrap()).eq(["S", "T", "S"]));
    assert_eq!(table.notes.len(), 1, "{:?}", table.notes);
    assert_noted(&table, "A, and likewise 2 more files");
}

#[test]
fn a_fault_names_its_file() {
    assert_fails(read(&[("A.csv", ONE)], "*.xlsx"), &["no file matches"]);
    assert_fails(
        read(&[("A.csv", ONE), ("B.csv", "Date,x\n2024-03,1\n")], "*"),
        &["B.csv", "another kind"],
    );
    let table =
        read(&[("A.csv", ONE), ("B.csv", &format!("{ONE}2024-03-13,oops\n"))], "*").unwrap();
    assert!(
        table.columns.is_empty() && table.unreadable[0].error.to_string().contains("B.csv, line 3")
    );
}
