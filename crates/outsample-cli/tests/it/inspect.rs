//! `inspect`.

use serde_json::json;

use crate::support::*;

const MESSY: &str = "Prices, as downloaded\n\nDatum;Adj Close;=Vol;Remark\n\
    15.03.2024;1.250,5;;fine\n14.03.2024;0,30000000000000004;2K;\u{1b}[2J\n13.03.2024;1.248,0;1K;fine\n";

#[test]
fn csv_is_clean_exact_and_reads_back_the_same() {
    let folder = Folder::new();
    folder.write("messy.csv", MESSY);
    let ran = folder.succeed(&["inspect", "messy.csv", "--csv"]);
    assert_eq!(
        ran.stdout,
        "date,Adj Close,'=Vol\n2024-03-13,1248.0,1000.0\n\
         2024-03-14,0.30000000000000004,2000.0\n2024-03-15,1250.5,\n"
    );
    assert!(ran.stderr.contains("Left out `Remark`"), "{}", ran.stderr);
    folder.write("clean.csv", &ran.stdout);
    assert_eq!(folder.succeed(&["inspect", "clean.csv", "--csv"]).stdout, ran.stdout);
}

#[test]
fn the_description_gives_each_column_as_a_formula_spells_it() {
    let folder = Folder::new();
    folder.write("messy.csv", MESSY);
    let table = &folder.summary(&["inspect", "messy.csv"])["tables"][0];
    assert_eq!((&table["rows"], &table["frequency"]), (&json!(3), &json!("daily")));
    assert_eq!(
        table["columns"][1],
        json!({
            "name": "=Vol", "formula": "`=Vol`", "count": 2, "missing": 1,
            "first": { "date": "2024-03-13", "value": 1000.0 },
            "last": { "date": "2024-03-14", "value": 2000.0 },
        })
    );
    assert_eq!(table["unreadable"][0]["name"], "Remark");
    let text = folder.succeed(&["inspect", "messy.csv"]).stdout;
    for expected in ["3 daily rows, 2024-03-13 to 2024-03-15", "`Adj Close`", "1250.5", "Remark"] {
        assert!(text.contains(expected), "{expected} in\n{text}");
    }
    assert!(!text.contains('\u{1b}'));
}

#[test]
fn reading_keys_are_flags_that_settle_an_ambiguous_file() {
    let folder = Folder::new();
    folder.write("short.csv", "date,x\n01/02/2024,1\n03/04/2024,2\n");
    let refused = folder.run(&["inspect", "short.csv"]);
    assert!(refused.code == Some(2) && refused.stderr.contains("date_format"));
    let ran = folder.succeed(&["inspect", "short.csv", "--csv", "--date-format", "day-first"]);
    assert_eq!(ran.stdout, "date,x\n2024-02-01,1.0\n2024-04-03,2.0\n");
}
