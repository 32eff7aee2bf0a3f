//! The files that a run writes.

use crate::support::*;

#[test]
fn one_thread_and_many_write_identical_files() {
    let folder = Folder::with_demo();
    for threads in ["1", "7"] {
        folder.succeed(&[
            "run",
            "moments.toml",
            "--test",
            "5000",
            "--threads",
            threads,
            "--out",
            threads,
        ]);
    }
    assert!(folder.contents("1").len() >= 5);
    assert!(folder.contents("1") == folder.contents("7"));
}

#[test]
fn numbers_read_back_exactly() {
    let folder = Folder::with_demo();
    let summary = folder.summary(&["run", "momentum.toml", "--out", "out"]);
    let last = read_csv(folder.path("out/forecasts.csv")).pop().unwrap();
    assert_eq!(last["forecast"].parse().ok(), summary["models"][1]["live"][0]["forecast"].as_f64());
    assert_eq!(last["actual"], "");
}

#[test]
fn a_rerun_removes_stale_results_and_nothing_else() {
    let folder = Folder::with_demo();
    folder.succeed(&["run", "momentum.toml", "--out", "out"]);
    folder.write("out/notes.txt", "mine");
    folder.write("out/fits.csv", "mine too");
    folder.succeed(&["run", "momentum.toml", "--out", "out", "--write", "summary"]);
    assert!(folder.contents("out").keys().eq(["fits.csv", "notes.txt", "summary.json"]));
}

#[test]
fn a_failed_run_leaves_earlier_results_whole() {
    let folder = Folder::with_demo();
    folder.succeed(&["run", "momentum.toml", "--out", "out"]);
    std::fs::remove_file(folder.path("out/fits.csv")).unwrap();
    folder.write("out/fits.csv/in the way", "");
    let before = folder.contents("out");
    assert_eq!(folder.run(&["run", "moments.toml", "--out", "out"]).code, Some(2));
    assert!(folder.contents("out") == before);
}

#[test]
fn results_never_replace_an_input() {
    let folder = Folder::with_demo();
    let prices = folder.read("simulated_prices.csv");
    folder.write("forecasts.csv", &prices);
    let ran = folder.run(&["run", "momentum.toml", "--data", "./forecasts.csv", "--out", "."]);
    assert!(ran.code == Some(2) && ran.stderr.contains("would replace"), "{}", ran.stderr);
    assert_eq!(folder.read("forecasts.csv"), prices);
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_a_terminal() {
    let folder = Folder::with_demo();
    let name = "=HYPERLINK(\"x\", \"\u{1b}[2J\")";
    let ran = folder.succeed(&[
        "run",
        "momentum.toml",
        "--set",
        &format!("model.1.name={name}"),
        "--out",
        "out",
    ]);
    assert!(ran.stdout.contains("=HYPERLINK") && !ran.stdout.contains('\u{1b}'));
    assert_eq!(read_csv(folder.path("out/forecasts.csv"))[0]["model"], format!("'{name}"));
}

#[test]
fn a_rerun_in_another_format_leaves_no_file_of_the_last() {
    let folder = Folder::with_demo();
    let names = |words: &[&str]| {
        folder
            .succeed(&[&["run", "momentum.toml", "--test", "50", "--out", "out"], words].concat());
        folder.contents("out").into_keys().collect::<Vec<_>>().join(" ")
    };
    let csv = "fitted.csv forecasts.csv";
    assert_eq!(names(&["--write", "forecasts"]), csv);
    assert_eq!(names(&["--write", "none", "--format", "xlsx"]), csv);
    for _ in 0..2 {
        assert_eq!(names(&["--write", "summary", "--format", "xlsx"]), "results.xlsx summary.json");
    }
    for _ in 0..2 {
        let parquet = ["--write", "coefficients", "--format", "parquet"];
        assert_eq!(names(&parquet), "coefficients.parquet fits.parquet");
    }
    assert_eq!(names(&["--write", "forecasts"]), csv);
}

#[test]
fn a_users_file_with_the_name_of_a_result_is_never_replaced() {
    let folder = Folder::with_demo();
    for (name, format, mine) in [
        ("forecasts.csv", "csv", "date,forecast\n2024-01-01,3\n"),
        ("summary.json", "csv", "{\n  \"format\": 1\n}"),
        ("fits.parquet", "parquet", "PAR1"),
        ("results.xlsx", "xlsx", ""),
    ] {
        let out = format!("out-{name}");
        folder.write(&format!("{out}/{name}"), mine);
        let before = folder.contents(&out);
        let ran = folder.run(&["run", "momentum.toml", "--out", &out, "--format", format]);
        assert!(ran.code == Some(2) && ran.stderr.contains("did not write"), "{}", ran.stderr);
        assert!(folder.contents(&out) == before);
    }
}

#[test]
fn every_format_is_the_same_on_any_number_of_threads() {
    let folder = Folder::with_demo();
    for format in ["parquet", "xlsx"] {
        for threads in ["1", "5"] {
            let flags = ["--format", format, "--threads", threads, "--out", threads];
            folder.succeed(&[&["run", "momentum.toml", "--test", "300"][..], &flags].concat());
        }
        assert!(folder.contents("1") == folder.contents("5"), "{format}");
    }
}
