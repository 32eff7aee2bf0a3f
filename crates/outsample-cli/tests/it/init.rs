//! `init`, followed by `run`.

use outsample::{Frequency, Stamp};
use serde_json::Value;

use crate::support::*;

/// Rows from 2015-01-01 on. Each column is a seeded walk from 100, but for one called `ret`,
/// which holds that walk's steps.
fn file(frequency: Frequency, rows: usize, headers: &[&str]) -> Vec<u8> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(["date"].iter().chain(headers)).unwrap();
    let (mut state, mut walks) = (rows as u64, vec![100.0; headers.len()]);
    for row in 0..rows {
        let mut cells = vec![frequency.after(Stamp::from_days(16_436), row).to_string()];
        for (walk, header) in walks.iter_mut().zip(headers) {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let step = (state >> 40) as f64 / f64::from(1 << 24) - 0.5;
            *walk += step;
            cells.push(if *header == "ret" { step } else { *walk }.to_string());
        }
        csv.write_record(cells).unwrap();
    }
    csv.into_inner().unwrap()
}

#[track_caller]
fn init_and_run(folder: &Folder, files: &[&str]) -> Value {
    drop(std::fs::remove_file(folder.path("study.toml")));
    let printed = folder.succeed(&[&["init"], files].concat()).stdout;
    assert_eq!(printed, folder.read("study.toml"));
    folder.summary(&["run", "study.toml", "--write", "none"])
}

#[test]
fn the_target_is_the_best_price_or_else_suits_the_first_column() {
    let (folder, daily, monthly) = (Folder::new(), Frequency::TradingDays, Frequency::Months(1));
    for (frequency, headers, target) in [
        (daily, &["Open", "Close", "Adj Close", "Volume"][..], "future_return(`Adj Close`, ahead)"),
        (daily, &["Closetime", "Price", "Close SPY"], "future_return(`Close SPY`, ahead)"),
        (daily, &["Apertura", "Último"], "future_return(Último, ahead)"),
        (daily, &["TSLA", "SPY"], "future_return(TSLA, ahead)"),
        (monthly, &["D12", "Index"], "future_return(Index, ahead)"),
        (monthly, &["ret"], "future_sum(ret, ahead)"),
        (monthly, &["revenue"], "future(revenue, ahead)"),
    ] {
        folder.write("a.csv", file(frequency, 400, headers));
        assert_eq!(init_and_run(&folder, &["a.csv"])["study"]["target"], target);
    }
}

#[test]
fn short_files_run_and_one_that_is_too_short_is_refused() {
    let folder = Folder::new();
    for rows in [10, 13, 25, 60] {
        for (frequency, header) in [(Frequency::Days, "Close"), (Frequency::Months(3), "sales")] {
            folder.write("a.csv", file(frequency, rows, &[header]));
            let scored = init_and_run(&folder, &["a.csv"])["models"][0]["n"].as_u64().unwrap();
            assert!(scored as usize >= rows / 4, "{scored} of {rows}");
        }
    }
    folder.write("a.csv", file(Frequency::Days, 3, &["Close"]));
    let ran = folder.run(&["init", "a.csv", "--out", "none.toml"]);
    assert!(ran.code == Some(2) && ran.stderr.contains("too few rows"), "{}", ran.stderr);
    assert!(!folder.path("none.toml").exists());
}

#[test]
fn any_header_survives_into_toml_and_formulas() {
    let folder = Folder::new();
    for header in ["a \"b\" 'c'", "a`b", "a\nb", "a\\b # c", "\u{1b}[2J", "back", "mean", "'''"] {
        for name in ["1 \"odd\".csv", "b.csv"] {
            folder.write(name, file(Frequency::Days, 100 + name.len(), &[header]));
        }
        folder.write("c.csv", file(Frequency::Days, 100, &["Close"]));
        for files in [["b.csv", "1 \"odd\".csv"], ["b.csv", "c.csv"], ["c.csv", "b.csv"]] {
            assert_eq!(init_and_run(&folder, &files)["models"][1]["name"], "with_others");
            assert!(!folder.read("study.toml").contains('\u{1b}'));
        }
    }
}

#[test]
fn joined_files_get_their_own_names_and_cautious_timing() {
    let folder = Folder::new();
    folder.write("SPY.csv", file(Frequency::TradingDays, 1500, &["Close"]));
    folder.write("N225.csv", file(Frequency::TradingDays, 1400, &["Close"]));
    folder.write("cpi.csv", file(Frequency::Months(1), 70, &["CPI"]));
    let study = &init_and_run(&folder, &["SPY.csv", "N225.csv", "cpi.csv"])["study"];
    assert_eq!(study["target"], "future_return(SPY, ahead)");
    assert_eq!(study["data"][1]["columns"]["N225"], "Close");
    assert_eq!([1, 2].map(|file| &study["data"][file]["known_after"]), ["1d", "45d"]);
    assert_eq!(init_and_run(&folder, &["cpi.csv", "SPY.csv"])["study"]["data"][0]["dated"], "day");
}

#[test]
fn a_file_that_shares_no_dates_is_left_out_in_plain_sight() {
    let folder = Folder::new();
    folder.write("a.csv", file(Frequency::Days, 100, &["Close"]));
    folder.write("old.csv", "date,x\n1990-01-01,1\n1990-01-02,5\n1990-01-03,3\n");
    assert_eq!(init_and_run(&folder, &["a.csv", "old.csv"])["inputs"].as_array().unwrap().len(), 1);
    let study = folder.read("study.toml");
    assert!(study.contains("no date is shared") && study.contains("# path = \"old.csv\""));
}

#[test]
fn a_study_elsewhere_finds_its_file_keeps_the_flags_and_is_never_overwritten() {
    let folder = Folder::new();
    folder.write("data/a.csv", file(Frequency::Days, 100, &["Close"]));
    let words = ["init", "data/a.csv", "--out", "studies/a.toml", "--missing", "-999"];
    folder.succeed(&words);
    let summary = folder.summary(&["run", "studies/a.toml"]);
    assert_eq!(summary["study"]["data"][0]["missing"][0], "-999");
    folder.write("studies/a.toml", "mine");
    assert_eq!(folder.run(&words).code, Some(2));
    assert_eq!(folder.read("studies/a.toml"), "mine");
}

#[test]
#[ignore = "needs ../shared"]
fn every_download_runs_alone_and_with_every_other() {
    let folder = Folder::new();
    let entries = std::fs::read_dir(shared("data/downloads")).unwrap();
    let files: Vec<_> = entries.map(|it| it.unwrap().path().display().to_string()).collect();
    for first in &files {
        init_and_run(&folder, &[first]);
        for second in files.iter().filter(|second| *second != first) {
            let joined = init_and_run(&folder, &[first, second])["inputs"][1].is_object();
            let brief = [first, second].iter().any(|name| name.contains("binance"));
            let study = folder.read("study.toml");
            assert!(joined || brief || study.contains("no date is shared"), "{study}");
        }
    }
}
