//! Real downloads whose dates would leak if they were joined as written.

use std::collections::HashMap;

use crate::support::*;

#[test]
#[ignore = "needs ../shared"]
fn new_york_s_close_seems_to_forecast_tokyo_until_it_is_dated_rightly() {
    let folder = Folder::new();
    let write = |known_after: &str| {
        let (nikkei, spy) =
            (shared("data/downloads/yahoo_classic_N225_null.csv"), shared("data/spy_daily.csv"));
        let study = format!(
            "target = 'future_return(`Adj Close`, 1)'\nmodel.features = ['change']\nbacktest.min_train = 250\n\
             [[data]]\npath = '{nikkei}'\n[[data]]\npath = '{spy}'\nseries.change = 'returns(SPY)'\n{known_after}"
        );
        folder.write("study.toml", study);
    };
    write("");
    let ran = folder.run(&["run", "study.toml"]);
    assert!(ran.code == Some(2) && ran.stderr.contains("known_after"), "{}", ran.stderr);
    for (lag, expected) in [("0d", 0.12..0.2), ("1d", -0.02..0.02)] {
        write(&format!("known_after = '{lag}'"));
        let r2 = folder.summary(&["run", "study.toml"])["models"][0]["r2_oos"].as_f64().unwrap();
        assert!(expected.contains(&r2), "{lag}: {r2}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_monthly_mean_dated_on_the_first_is_unseen_until_after_its_month() {
    let (folder, rates) = (Folder::new(), shared("data/downloads/fred_new_GS10.csv"));
    // The naive forecast of a joined column is its value at the origin.
    let study = format!(
        "target = 'future(GS10 + 0 * SPY, 1)'\nmodel.kind = 'naive'\n[[data]]\npath = '{}'\n[[data]]\npath = '{rates}'\n",
        shared("data/spy_daily.csv")
    );
    folder.write("study.toml", &study);
    let ran = folder.run(&["run", "study.toml"]);
    assert!(ran.code == Some(2) && ran.stderr.contains("known_after"), "{}", ran.stderr);

    folder.write("study.toml", study + "known_after = '3d'");
    folder.succeed(&["run", "study.toml", "--out", "out"]);
    let by = |path, [key, value]: [&str; 2]| -> HashMap<String, f64> {
        read_csv(path).iter().map(|row| (row[key].clone(), row[value].parse().unwrap())).collect()
    };
    let seen = by(folder.path("out/forecasts.csv"), ["origin", "forecast"]);
    let published = by(rates.into(), ["observation_date", "GS10"]);
    for (day, month) in
        [("03-02", "01"), ("03-03", "02"), ("03-31", "02"), ("04-02", "02"), ("04-03", "03")]
    {
        assert_eq!(seen[&format!("2020-{day}")], published[&format!("2020-{month}-01")], "{day}");
    }
}

#[test]
fn a_lag_from_the_command_line_must_name_its_file() {
    let folder = Folder::new();
    let rows: String = (1..=28).map(|day| format!("2021-02-{day:02},{day}\n")).collect();
    folder.write("own.csv", format!("date,own\n{rows}"));
    folder.write("other.csv", format!("date,other\n{rows}"));
    let study = "target = 'future(own, 1)'\ndata = [{ path = 'own.csv' }, { path = 'other.csv' }]\n\
                 model = { kind = 'column', features = ['own - other'], dated_by = 'origin' }";
    folder.write("study.toml", study);
    for flag in [["--known-after", "1d"], ["--set", "data.known_after=1d"], ["--dated", "day"]] {
        let ran = folder.run(&["run", "study.toml", flag[0], flag[1]]);
        assert!(ran.code == Some(2) && ran.stderr.contains("`data.2."), "{}", ran.stderr);
    }
    let summary = folder.summary(&["run", "study.toml", "--set", "data.2.known_after=3d"]);
    assert_eq!(summary["models"][0]["live"][0]["forecast"], 3.0);
}
