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

#[test]
fn degenerate_data_gives_a_result_or_a_cause_from_every_command() {
    let study = "target = 'TARGET'\nparameters.n = 1\ndata.path = 'odd.csv'\nbacktest = { window = 10, refit_every = 7 }\n\
        sweep.values.n = [1, 2]\nmodel = [{ name = 'a', features = ['lag(x, n)', 'y'], select = 't' },\
        { name = 'b', kind = 'lasso', features = ['x'] }, { kind = 'forest', features = ['x'], trees = 2 },\
        { kind = 'mlp', features = ['x'], hidden = 2, epochs = 2 }, { kind = 'average', of = ['a', 'b'] }, { kind = 'drift' }]\n";
    let plain: fn(usize) -> String = |row| format!("{}", 50 + row * row % 17);
    let odd: [fn(usize) -> String; 7] = [
        |row| if row % 29 == 3 { "inf".into() } else { format!("{}", 9 + row % 5) },
        |_| "-inf".into(),
        |_| String::new(),
        |_| "0".into(),
        |_| "7".into(),
        |row| format!("{}e307", 1 + row * row % 7),
        |row| format!("{}e-320", 1 + row * row % 7),
    ];
    let columns = odd.into_iter().flat_map(|odd| [(60, odd, plain), (60, plain, odd)]);
    let folder = Folder::new();
    for (rows, x, y) in columns.chain([0, 1, 2, 13].map(|rows| (rows, plain, plain))) {
        let lines = (0..rows).map(|row| format!("{}-12-31,{},{}\n", 1950 + row, x(row), y(row)));
        folder.write("odd.csv", format!("date,x,y\n{}", lines.collect::<String>()));
        for (target, rest) in
            [("future_return(y, 2)", "strategy.weight = 'forecast'"), ("future(y, 1..2)", "")]
        {
            folder.write("odd.toml", study.replace("TARGET", target) + rest);
            for command in ["audit", "sweep"] {
                let Ran { code, stdout, stderr } =
                    folder.run(&[command, "odd.toml", "--placebos", "3"]);
                let is_clear = code == Some(0) || (code == Some(2) && stderr.contains("help: "));
                let is_worded = !stdout.contains("NaN") && !stdout.contains("inf%");
                assert!(
                    is_clear && is_worded,
                    "{command} {target} on {}, {}:\n{stderr}{stdout}",
                    x(3),
                    y(3)
                );
            }
        }
    }
}

#[test]
fn a_sweep_writes_its_tables_and_the_run_of_its_best_cell() {
    let folder = Folder::with_demo();
    let few = ["sweep", "momentum.toml", "--set", "sweep.values.back=[20, 60, 6000]"];
    let ran = folder.succeed(&few);
    assert!(
        ran.stdout.contains("back = 20, backtest.window = 750")
            && ran.stderr.contains("3 of 9 cells could not run")
    );
    let cells = read_csv(folder.path("results/momentum/sweep.csv"));
    assert_eq!((cells.len(), cells.iter().filter(|it| !it["error"].is_empty()).count()), (15, 3));
    let best = folder.read("results/momentum/forecasts.csv");
    folder.succeed(&["run", "momentum.toml"]);
    assert!(
        best == folder.read("results/momentum/forecasts.csv")
            && !folder.path("results/momentum/sweep.csv").exists()
    );
    for format in ["parquet", "xlsx"] {
        folder.succeed(&[&few[..], &["--format", format]].concat());
    }
    assert!(
        folder
            .run(&["sweep", "momentum.toml", "--window", "90"])
            .stderr
            .contains("which the sweep varies")
    );
}
