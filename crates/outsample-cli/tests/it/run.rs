//! `run` and `demo`.

use crate::support::*;

#[test]
fn the_demo_finds_its_planted_signal_and_all_its_studies_run() {
    let folder = Folder::new();
    let ran = folder.succeed(&["demo"]);
    assert!(
        ran.stderr.contains("simulated") && ran.stdout.contains("Live forecasts"),
        "{}",
        ran.stdout
    );
    let summary = folder.summary(&["run", "outsample-demo/momentum.toml"]);
    let r2 = |model: usize| summary["models"][model]["r2_oos"].as_f64().unwrap();
    assert!(r2(0) > 0.03 && r2(1) < 0.0);
    for study in folder.contents("outsample-demo").keys().filter(|name| name.ends_with(".toml")) {
        folder.succeed(&["run", &format!("outsample-demo/{study}"), "--write", "summary"]);
    }
}

#[test]
fn the_demo_keeps_a_study_that_was_edited() {
    let folder = Folder::with_demo();
    let edited = folder.read("momentum.toml").replace("back = 20", "back = 30");
    folder.write("momentum.toml", &edited);
    folder.succeed(&["demo", "."]);
    assert_eq!(folder.read("momentum.toml"), edited);
}

#[test]
fn flags_give_the_same_model_as_a_study_file() {
    let folder = Folder::with_demo();
    let flags = folder.summary(&[
        "run",
        "--data",
        "simulated_prices.csv",
        "--target",
        "future_return(WALK, 5)",
        "--feature",
        "moments(returns(WALK), 200)",
        "--window",
        "100",
        "--test",
        "500",
        "--select",
        "t",
        "--name",
        "selected",
        "--zero-tolerance",
        "0.01,0.02",
    ]);
    assert_eq!(flags["models"][0], folder.summary(&["run", "moments.toml"])["models"][1]);
    assert!(folder.path("results/simulated_prices/forecasts.csv").exists());
}

#[test]
fn newest_first_gives_the_same_results_as_oldest_first() {
    let folder = Folder::with_demo();
    let before = folder.summary(&["run", "momentum.toml"]);
    let prices = folder.read("simulated_prices.csv");
    let mut lines: Vec<&str> = prices.lines().collect();
    lines[1..].reverse();
    folder.write("simulated_prices.csv", lines.join("\n"));
    assert_eq!(folder.summary(&["run", "momentum.toml"])["models"], before["models"]);
}

#[test]
fn bad_studies_and_files_exit_2_with_the_cause_and_write_nothing() {
    let folder = Folder::with_demo();
    folder.write("empty.csv", "");
    let (good, feature) = (folder.read("momentum.toml"), "returns(TREND, back)");
    let deep = format!("{}TREND{}", "(".repeat(10_000), ")".repeat(10_000));
    for (right, wrong, cause) in [
        ("window =", "widow =", "did you mean `window`"),
        (feature, "returns(TRENT, back)", "did you mean `TREND`"),
        (feature, "lag(TREND, -1)", "negative"),
        (feature, "future_return(TREND, 1)", "looks into the future"),
        ("window = 750", "window = 7500", "too few rows"),
        ("simulated_prices.csv", "empty.csv", "empty"),
        ("simulated_prices.csv", "absent.csv", "absent.csv"),
        (feature, &deep, "nested more than"),
        (&good, "", "`data` is missing"),
    ] {
        folder.write("bad.toml", good.replace(right, wrong));
        let ran = folder.run(&["run", "bad.toml"]);
        assert!(ran.code == Some(2) && ran.stderr.contains(cause), "{cause}: {}", ran.stderr);
        assert!(ran.stdout.is_empty() && !folder.path("results").exists());
    }
}

#[test]
fn completions_know_the_commands_and_the_study_keys() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::new().succeed(&["completions", shell]).stdout;
        assert!(script.contains("inspect") && script.contains("min-train"), "{shell}");
    }
}
