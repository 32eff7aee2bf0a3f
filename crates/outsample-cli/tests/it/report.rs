//! The report's file. `in_browser.rs` looks at the page.

use serde_json::Value;

use crate::support::*;

fn figure(page: &str, name: &str) -> Value {
    let (_, chart) = page.split_once(&format!("class=\"chart\" data-name=\"{name}\"")).unwrap();
    let (_, json) = chart.split_once("application/json\">").unwrap();
    serde_json::from_str(json.split_once("</script>").unwrap().0).unwrap()
}

fn noise(row: usize) -> f64 {
    (1e4 * (row as f64).sin()).fract()
}

#[test]
fn the_report_is_written_by_default_and_never_over_a_users_page() {
    let folder = Folder::with_demo();
    folder.succeed(&["run", "momentum.toml", "--out", "out"]);
    let page = folder.read("out/report.html");
    folder.succeed(&["run", "momentum.toml", "--out", "out", "--write", "report"]);
    assert!(folder.contents("out").keys().eq(["report.html"]));
    assert!(folder.read("out/report.html") == page);

    folder.write("out/report.html", "<p>mine");
    let ran = folder.run(&["run", "momentum.toml", "--out", "out"]);
    assert!(ran.code == Some(2) && ran.stderr.contains("did not write"), "{}", ran.stderr);
    assert_eq!(folder.read("out/report.html"), "<p>mine");
}

#[cfg(target_os = "linux")]
#[test]
fn open_hands_the_report_to_the_desktop_or_says_where_it_is() {
    use std::os::unix::fs::symlink;

    let folder = Folder::with_demo();
    let run = || -> Ran {
        let words = ["run", "momentum.toml", "--out", "out", "--write", "summary", "--open"];
        folder.command(PROGRAM, &words).env("PATH", folder.path("")).output().unwrap().into()
    };
    let ran = run();
    assert!(
        ran.code == Some(0) && ran.stderr.contains("open out/report.html yourself"),
        "{}",
        ran.stderr
    );

    // A launcher that shows which file it was given, by removing it.
    symlink("/bin/rm", folder.path("xdg-open")).unwrap();
    assert!(!run().stderr.contains("yourself"));
    let is_gone = |_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        !folder.path("out/report.html").exists()
    };
    assert!((0..1000).any(is_gone));
}

#[test]
fn thinning_keeps_the_extremes_and_is_stated_while_scores_use_every_row() {
    let folder = Folder::new();
    let value = |row| {
        if row == 31_234 {
            50.0
        } else if row == 777 {
            -40.0
        } else {
            noise(row)
        }
    };
    let rows = (0..50_000)
        .map(|row| format!("{}-{:02}-28,{}\n", 2000 + row / 12, 1 + row % 12, value(row)));
    folder.write("long.csv", format!("date,y\n{}", rows.collect::<String>()));
    let flags = ["--target", "future(y, 1)", "--feature", "y", "--write", "report", "--out", "out"];
    let summary = folder.summary(&[&["run", "--data", "long.csv"][..], &flags].concat());
    let page = folder.read("out/report.html");
    for (chart, trace) in [("forecasts", 2), ("scatter:ols", 0)] {
        let figure = figure(&page, chart);
        let outcomes = figure["data"][trace]["y"].as_array().unwrap();
        assert!(
            outcomes.len() <= 3000
                && outcomes.contains(&50.0.into())
                && outcomes.contains(&(-40.0).into())
        );
        assert!(
            figure["layout"]["annotations"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with("thinned from 49,9")
        );
    }
    let gain = figure(&page, "gain");
    let end = gain["data"][0]["y"].as_array().unwrap().last().unwrap().as_f64().unwrap();
    assert!((end - summary["models"][0]["r2_oos"].as_f64().unwrap()).abs() < 1e-6);
}

#[test]
fn a_large_panel_keeps_its_extreme_entities_on_any_number_of_threads() {
    let folder = Folder::new();
    let rows = (0..5000 * 30)
        .map(|at| format!("e{},{}-12-31,{:.4}\n", at / 30, 1990 + at % 30, noise(at)));
    folder.write("panel.csv", format!("id,date,y\n{}", rows.collect::<String>()));
    for threads in ["1", "5"] {
        let study = [
            "run",
            "--data",
            "panel.csv",
            "--entity",
            "id",
            "--target",
            "future(y, 1)",
            "--feature",
            "y",
        ];
        let flags = ["--write", "report,entities", "--threads", threads, "--out", threads];
        folder.succeed(&[&study[..], &flags].concat());
    }
    let page = folder.read("1/report.html");
    assert!(page == folder.read("5/report.html"));
    assert!(page.len() < 15_000_000 && page.contains("lists 2,000 of 5,000 entities"));
    let counts = figure(&page, "entity_r2")["data"][0]["y"].take();
    assert_eq!(serde_json::from_value::<Vec<usize>>(counts).unwrap().iter().sum::<usize>(), 5000);

    let mut entities = read_csv(folder.path("1/entities.csv"));
    entities.sort_by(|a, b| {
        a["r2_oos"].parse::<f64>().unwrap().total_cmp(&b["r2_oos"].parse().unwrap())
    });
    for entity in [&entities[0], &entities[4999]] {
        assert!(figure(&page, &format!("path:{}", entity["entity"]))["data"].is_array());
    }
}

#[test]
fn the_smallest_and_flattest_studies_get_a_report() {
    let folder = Folder::new();
    let rows = (0..24).map(|row| format!("{}-12-31,{},5,0\n", 1990 + row, noise(row)));
    folder.write("short.csv", format!("date,y,flat,zero\n{}", rows.collect::<String>()));
    let settings: [&[&str]; 6] = [
        &["--feature", "y", "--test", "1"],
        &["--feature", "flat", "--select", "t"],
        &["--feature", "y", "--holdout", "2"],
        &["--feature", "y", "--purge", "false"],
        &["--feature", "y", "--kind", "lasso", "--penalty", "9"],
        &["--kind", "mean"],
    ];
    for target in
        ["future(y, 1..2)", "future(flat, 1)", "future_sum(zero, 1)", "future_return(flat, 2)"]
    {
        for (settings, command) in settings.iter().zip(["run", "audit"].into_iter().cycle()) {
            let study = [
                command,
                "--data",
                "short.csv",
                "--target",
                target,
                "--write",
                "report",
                "--out",
                "out",
            ];
            let ran = folder.run(&[&study[..], settings].concat());
            assert!(matches!(ran.code, Some(0 | 2)), "{target} {settings:?}: {}", ran.stderr);
            assert!(ran.code == Some(2) || !folder.read("out/report.html").contains(">NaN"));
        }
    }
}
