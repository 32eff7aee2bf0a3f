//! Published studies, against values from NumPy, statsmodels and Excel.

use std::collections::HashMap;

use serde_json::Value;

use crate::support::*;

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64, place: &str) {
    assert!(
        (found - expected).abs() <= tolerance * expected.abs().max(1.0),
        "{place}: {found} != {expected}"
    );
}

/// Lists are matched by `name` or `tolerance`.
fn assert_contains(found: &Value, expected: &Value, place: &str) {
    match expected {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| {
                assert_contains(&found[key], value, &format!("{place}.{key}"))
            });
        }
        Value::Array(items) => {
            for item in items {
                let key = if item["name"].is_null() { "tolerance" } else { "name" };
                let twin =
                    found.as_array().and_then(|all| all.iter().find(|it| it[key] == item[key]));
                assert_contains(
                    twin.unwrap_or(&Value::Null),
                    item,
                    &format!("{place}[{}]", item[key]),
                );
            }
        }
        Value::Number(number) if number.is_f64() => {
            assert_close(found.as_f64().unwrap_or(f64::NAN), number.as_f64().unwrap(), 1e-8, place);
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

/// Runs a study, checks its summary and forecasts, and returns the folder that holds `out`.
fn check(name: &str, study: &str, prefix: &str) -> Folder {
    let file = |file: &str| shared(&format!("reference/{name}/{file}"));
    let folder = Folder::new();
    folder.succeed(&["run", &file(study), "--out", "out"]);
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    let expected = std::fs::read_to_string(file(&format!("{prefix}expected.json"))).unwrap();
    assert_contains(&parse(folder.read("out/summary.json")), &parse(expected), name);

    let expected = read_csv(file(&format!("{prefix}forecasts.csv")));
    let numbers = ["forecast", "actual", "benchmark"];
    let labels: Vec<&String> =
        expected[0].keys().filter(|it| !numbers.contains(&it.as_str())).collect();
    let key = |row: &HashMap<String, String>| {
        labels.iter().map(|it| row[*it].clone()).collect::<Vec<_>>()
    };
    let found: HashMap<_, _> = read_csv(folder.path("out/forecasts.csv"))
        .into_iter()
        .map(|row| (key(&row), row))
        .collect();
    for row in &expected {
        let place = format!("{:?}", key(row));
        let twin = found.get(&key(row)).unwrap_or_else(|| panic!("no forecast for {place}"));
        numbers.iter().for_each(|it| {
            assert_close(twin[*it].parse().unwrap(), row[*it].parse().unwrap(), 1e-8, &place)
        });
    }
    folder
}

#[test]
#[ignore = "needs ../shared"]
fn moments_gives_its_expected_values_and_those_that_excel_stored() {
    let mut found = read_csv(check("moments", "study.toml", "").path("out/forecasts.csv"));
    found.retain(|row| row["model"] == "tsla_overlap");
    let stored = read_csv(shared("reference/moments/spreadsheet.csv"));
    assert_eq!((found.len(), stored.len()), (252, 252));
    for (found, stored) in found.iter().zip(&stored) {
        assert_eq!(found["date"], stored["date"]);
        assert_close(
            found["forecast"].parse().unwrap(),
            stored["tsla_overlap"].parse().unwrap(),
            1e-9,
            &found["date"],
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn momentum_gives_its_expected_values_with_and_without_purging() {
    check("momentum", "study.toml", "");
    check("momentum", "overlap.toml", "overlap_");
}

#[test]
#[ignore = "needs ../shared"]
fn momentum_gives_the_in_sample_table_of_every_parameter_pair() {
    let (folder, study) = (Folder::new(), shared("reference/momentum/study.toml"));
    for cell in read_csv(shared("reference/momentum/grid.csv")) {
        let [back, forward] = ["back", "forward"].map(|name| format!("{name}={}", cell[name]));
        let summary =
            folder.summary(&["run", &study, "--set", &back, "--set", &forward, "--write", "none"]);
        let model = &summary["models"][0];
        let terms = &model["in_sample"]["terms"];
        for (column, found) in [
            ("intercept", &terms[0]["estimate"]),
            ("slope", &terms[1]["estimate"]),
            ("p_classic", &terms[1]["p_classic"]),
            ("p_newey_west", &terms[1]["p"]),
            ("r2_oos", &model["r2_oos"]),
        ] {
            assert_close(found.as_f64().unwrap(), cell[column].parse().unwrap(), 1e-8, column);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn timing_gives_its_expected_values() {
    check("timing", "study.toml", "");
}

#[test]
#[ignore = "needs ../shared"]
fn equity_premium_gives_its_expected_values_and_the_published_ones() {
    let summary = check("equity-premium", "study.toml", "").read("out/summary.json");
    let summary: Value = serde_json::from_str(&summary).unwrap();
    let published = read_csv(shared("reference/equity-premium/published.csv"));
    assert_eq!(published.len(), 16);
    for row in published {
        let models = summary["models"].as_array().unwrap();
        let model = models.iter().find(|model| model["name"] == row["model"]).unwrap();
        let (r2, p) =
            (model["r2_oos"].as_f64().unwrap(), model["clark_west"]["p"].as_f64().unwrap());
        for (found, column) in [(100.0 * r2, "r2os_pct"), (p, "cw_p")] {
            assert_close(
                found,
                row[column].parse().unwrap(),
                0.005 / found.abs().max(1.0),
                &row["model"],
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn revenue_gives_its_expected_values() {
    check("revenue", "study.toml", "");
}

#[test]
#[ignore = "needs ../shared"]
fn the_audit_finds_no_skill_in_moments_and_shows_what_overlap_gives_a_random_walk() {
    let summary = Folder::new().summary(&[
        "audit",
        &shared("reference/moments/study.toml"),
        "--write",
        "none",
    ]);
    let models = summary["models"].as_array().unwrap();
    for model in models {
        assert_eq!(model["verdict"].is_null(), model["out_of_sample"] == false);
        assert_ne!(model["verdict"], "skill");
    }
    for (name, range) in [("both_overlap", 0.63..0.68), ("both", 0.48..0.53)] {
        let placebo = &models.iter().find(|it| it["name"] == name).unwrap()["placebo"];
        assert!(range.contains(&placebo["median_hit_rate"].as_f64().unwrap()), "{name}: {placebo}");
        assert_eq!(placebo["draws"], 999);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_audit_finds_that_volatility_can_be_forecast_and_returns_cannot() {
    let verdict = |target: &str, feature: &str| {
        let data = shared("data/spy_daily.csv");
        let flags =
            ["--data", &data, "--target", target, "--feature", feature, "--benchmark", "mean"];
        Folder::new().summary(&[&["audit", "--write", "none"], &flags[..]].concat())["models"][0]["verdict"].clone()
    };
    assert_eq!(verdict("future(std(returns(SPY), 21), 21)", "std(returns(SPY), 21)"), "skill");
    assert_ne!(verdict("future_return(SPY, 21)", "returns(SPY, 21)"), "skill");
}

#[test]
#[ignore = "needs ../shared"]
fn the_sweep_of_momentum_matches_its_grid() {
    let folder = Folder::new();
    folder.succeed(&["sweep", &shared("reference/momentum/study.toml"), "--out", "out"]);
    let [scores, terms] =
        ["out/sweep.csv", "out/sweep_terms.csv"].map(|it| read_csv(folder.path(it)));
    let grid = read_csv(shared("reference/momentum/grid.csv"));
    assert_eq!((scores.len(), terms.len()), (grid.len(), 2 * grid.len()));
    for ((expected, cell), terms) in grid.iter().zip(&scores).zip(terms.chunks(2)) {
        let found = [
            ("back", &cell["back"]),
            ("forward", &cell["forward"]),
            ("n", &cell["n"]),
            ("r2_oos", &cell["r2_oos"]),
            ("intercept", &terms[0]["estimate"]),
            ("slope", &terms[1]["estimate"]),
            ("p_classic", &terms[1]["p_classic"]),
            ("p_newey_west", &terms[1]["p"]),
        ];
        found.iter().for_each(|(key, value)| {
            assert_close(value.parse().unwrap(), expected[*key].parse().unwrap(), 1e-9, key)
        });
    }
}
