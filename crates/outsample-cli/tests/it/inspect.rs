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

#[test]
fn every_sheet_is_described_and_init_takes_the_first_with_a_table() {
    let folder = Folder::with_demo();
    let flags = ["--format", "xlsx", "--write", "coefficients", "--out", ".", "--test", "200"];
    let model = ["--target", "future_return(WALK, 1)", "--feature", "returns(WALK)"];
    folder.succeed(&[&["run", "--data", "simulated_prices.csv"][..], &model, &flags].concat());
    let all = folder.summary(&["inspect", "results.xlsx"]);
    assert_eq!(all["tables"][0]["read_with"]["sheet"], "fits");
    assert_eq!(all["unreadable_sheets"][0]["name"], "scores");
    let clean = folder.succeed(&["inspect", "results.xlsx", "--sheet", "fits", "--csv"]).stdout;
    assert_eq!(clean.lines().count(), 1 + 201);
    folder.succeed(&["init", "results.xlsx"]);
    assert_eq!(folder.summary(&["run", "study.toml"])["study"]["data"][0]["sheet"], "fits");
}

#[test]
fn a_panel_is_printed_with_its_entities_and_groups() {
    let folder = Folder::new();
    let long = "firm,sector,day,x\nB,oil,2024-03-14,3\nA,gas,2024-03-15,2\nA,gas,2024-03-14,1\n";
    folder.write("long.csv", long);
    let words = ["inspect", "long.csv", "--entity", "firm", "--group", "sector"];
    assert_eq!(
        folder.succeed(&[&words[..], &["--csv"]].concat()).stdout,
        "date,entity,group,x\n2024-03-14,A,gas,1.0\n2024-03-15,A,gas,2.0\n2024-03-14,B,oil,3.0\n"
    );
    assert!(folder.succeed(&words).stdout.contains("2 entities: A, B"));
}
