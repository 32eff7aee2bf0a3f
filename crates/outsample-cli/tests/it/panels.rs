//! Panels in every layout, and the demo's studies of strategies and panels.

use std::collections::{BTreeMap, HashMap};

use crate::support::*;

const MODELS: &str = "target = 'future(revenue, 1..2)'\nbacktest.test = 4\nmodel = [\
    { features = ['revenue', 'noise()', 'fresh_noise()'] }, \
    { kind = 'forest', features = ['lags(revenue, 2)'], trees = 3, recursive = true }, \
    { kind = 'mlp', features = ['revenue'], hidden = [3], epochs = 3 }]";

#[test]
fn an_entity_s_forecasts_are_the_same_in_any_layout_order_or_company() {
    let folder = Folder::with_demo();
    let names = ["SIM01", "SIM02", "SIM03"];
    let mut rows = read_csv(folder.path("simulated_revenue.csv"));
    // One starts late, so that the wide file has empty cells.
    rows.retain(|row| {
        names.contains(&&*row["company"]) && (row["company"] != names[1] || &*row["date"] > "2016")
    });
    let long = |rows: &[HashMap<String, String>], only: &str| {
        let rows = rows.iter().filter(|row| row["company"].contains(only));
        let lines =
            rows.map(|row| format!("{},{},{}\n", row["date"], row["company"], row["revenue"]));
        format!("date,company,revenue\n{}", lines.collect::<String>())
    };
    folder.write("long.csv", long(&rows, ""));
    folder.write("alone.csv", long(&rows, names[1]));
    names.iter().for_each(|name| folder.write(&format!("each/{name}.csv"), long(&rows, name)));
    rows.sort_by_key(|row| row["revenue"].chars().rev().collect::<String>());
    folder.write("shuffled.csv", long(&rows, ""));
    let mut by_date = BTreeMap::<&str, [&str; 3]>::new();
    for row in &rows {
        let column = names.iter().rev().position(|name| *name == row["company"]).unwrap();
        by_date.entry(&row["date"]).or_default()[column] = &row["revenue"];
    }
    let lines = by_date.iter().rev().map(|(date, cells)| format!("{date},{}\n", cells.join(",")));
    folder.write("wide.csv", format!("date,SIM03,SIM02,SIM01\n{}", lines.collect::<String>()));

    let forecasts = |data: &str| {
        folder.write("study.toml", format!("{MODELS}\n[[data]]\n{data}"));
        folder.succeed(&["run", "study.toml", "--out", "out"]);
        read_csv(folder.path("out/forecasts.csv"))
    };
    let mut expected = forecasts("path = 'long.csv'\nentity = 'company'");
    assert_eq!(expected.len(), 3 * 3 * (5 + 6));
    for data in [
        "path = 'shuffled.csv'\nentity = 'company'",
        "path = 'wide.csv'\neach_column = 'revenue'",
        "path = 'each/*.csv'",
    ] {
        assert!(forecasts(data) == expected, "{data}");
    }
    expected.retain(|row| row["entity"] == names[1]);
    assert!(forecasts("path = 'alone.csv'\nentity = 'company'") == expected);
}

#[test]
fn the_demo_s_panel_is_scored_by_sector_and_names_the_company_that_it_skips() {
    let folder = Folder::with_demo();
    let ran = folder.succeed(&["run", "revenue.toml", "--out", "out"]);
    assert!(ran.stderr.contains("Skipped SIM41: too few rows"), "{}", ran.stderr);
    for part in ["Probably.", "of 40 entities", "median R² oos", "Utilities", "R² oos by step"] {
        assert!(ran.stdout.contains(part), "{part}\n{}", ran.stdout);
    }
    assert_eq!(read_csv(folder.path("out/entities.csv")).len(), 40 * 3);
}

#[test]
fn the_demo_s_strategies_beat_passive_and_the_forest_flatters_itself_in_sample() {
    let summary = Folder::with_demo().summary(&["run", "timing.toml"]);
    let sharpe = |strategy: &serde_json::Value| strategy["sharpe"].as_f64().unwrap();
    let (forest, average) = (&summary["models"][2], &summary["models"][4]);
    assert!(sharpe(&average["strategy"]) > sharpe(&summary["passive"]) + 0.1);
    assert!(sharpe(&forest["in_sample"]["strategy"]) > sharpe(&forest["strategy"]) + 0.2);
}
