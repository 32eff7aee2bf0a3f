//! Times with UTC offsets are ordered in UTC, but their days are local.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::{DateTime, date};

use crate::support::*;

/// Los Angeles' and Sydney's hours ahead of UTC, and after their clocks change on the fifth day.
const ZONES: [[i64; 2]; 3] = [[-8, -7], [11, 10], [0, 0]];

/// Ten days of hourly rows, as their text and their local time.
fn hours([before, after]: [i64; 2]) -> Vec<(String, DateTime)> {
    let row = |hour: i64| {
        let ahead = if hour < 4 * 24 + 2 { before } else { after };
        let local = date(2021, 3, 10).at(0, 0, 0, 0) + (hour + ahead - before).hours();
        (format!("{local}{ahead:+03}:00"), local)
    };
    (0..240).map(row).collect()
}

/// A value that tells its row's local day and hour: 1213 at 13:00 on the 12th.
fn code(local: DateTime) -> i64 {
    100 * i64::from(local.day()) + i64::from(local.hour())
}

fn folder_with(zone: [i64; 2]) -> Folder {
    let folder = Folder::new();
    let rows = hours(zone).into_iter().map(|(text, local)| format!("{text},{}\n", code(local)));
    folder.write("hours.csv", format!("time,hourly\n{}", rows.collect::<String>()));
    let days: String = (8..=19).map(|day| format!("2021-03-{day:02},{day}\n")).collect();
    folder.write("days.csv", format!("date,daily\n{days}"));
    folder
}

/// The value of `formula` at each origin, which is its naive forecast.
fn seen(folder: &Folder, formula: &str, rest: &str) -> BTreeMap<String, i64> {
    let study = format!(
        "target = 'future({formula}, 1)'\nmodel = {{ kind = 'naive', min_train = 1 }}\nscore.benchmark = 'naive'\n{rest}"
    );
    folder.write("study.toml", study);
    folder.succeed(&["run", "study.toml", "--out", "out", "--write", "forecasts"]);
    let rows = read_csv(folder.path("out/forecasts.csv"));
    let value = |text: &str| text.parse::<f64>().unwrap() as i64;
    rows.iter().map(|row| (row["origin"].clone(), value(&row["forecast"]))).collect()
}

const BOTH: &str = "data = [{ path = 'hours.csv' }, { path = 'days.csv' }]";

#[test]
fn a_day_s_value_is_unseen_until_that_day_has_ended_locally() {
    for zone in ZONES {
        let seen = seen(&folder_with(zone), "10000 * daily + hourly", BOTH);
        assert!(seen.len() > 230);
        for value in seen.values() {
            let (daily, today, hour) = (value / 10_000, value / 100 % 100, value % 100);
            // East of Greenwich it waits for the day to end in UTC too, as its own zone is unknown.
            let waits = hour < zone[0] && daily == today - 2;
            assert!(daily == today - 1 || waits, "{zone:?}: {value}");
        }
    }
}

#[test]
fn resampling_takes_local_days_and_sees_no_bar_of_the_next() {
    for zone in ZONES {
        let folder = folder_with(zone);
        folder.write("copy.csv", folder.read("hours.csv").replace("hourly", "copy"));
        let rest =
            "calendar.resample = 'D'\ndata = [{ path = 'hours.csv' }, { path = 'copy.csv' }]";
        let seen = seen(&folder, "10000 * copy + hourly", rest);
        assert!(seen.len() > 6);
        for (origin, value) in seen.iter().filter(|(origin, _)| origin.as_str() < "2021-03-19") {
            let last_bar = 100 * origin[8..].parse::<i64>().unwrap() + 23;
            assert_eq!(value % 10_000, last_bar, "{zone:?}");
            // The day on which the clocks change may lose its last hour.
            assert!((last_bar - 1..=last_bar).contains(&(value / 10_000)), "{zone:?}: {value}");
        }
    }
}

#[test]
fn a_study_s_dates_are_local_unless_they_give_an_offset() {
    let folder = folder_with(ZONES[0]);
    let ends = |keys: &str| {
        let seen = seen(&folder, "hourly", &format!("data.path = 'hours.csv'\n{keys}"));
        [seen.values().next(), seen.values().next_back()].map(|value| *value.unwrap())
    };
    assert_eq!(ends("calendar = { from = 2021-03-11, to = 2021-03-15 }"), [1101, 1523]);
    assert_eq!(ends("calendar.to = '2021-03-15 09:00'")[1], 1509);
    assert_eq!(ends("calendar.to = 2021-03-15T09:00:00Z")[1], 1502);
    assert_eq!(ends("backtest.test = 2021-03-16")[0], 1523);
    assert_eq!(ends("backtest.holdout = 2021-03-12T10:00:00-05:00")[0], 1206);
}

#[test]
fn each_entity_of_a_panel_keeps_its_own_zone() {
    let folder = Folder::new();
    let mut rows = Vec::new();
    for (name, zone) in ["west", "east"].into_iter().zip(ZONES) {
        let own =
            hours(zone).into_iter().map(|(text, local)| format!("{name},{text},{}\n", code(local)));
        let own: Vec<String> = own.collect();
        folder.write(&format!("each/{name}.csv"), format!("name,time,hourly\n{}", own.concat()));
        rows.extend(own);
    }
    rows.reverse();
    folder.write("long.csv", format!("name,time,hourly\n{}", rows.concat()));
    for data in ["path = 'long.csv', entity = 'name'", "path = 'each/*.csv'"] {
        seen(&folder, "hourly", &format!("data = {{ {data} }}\ncalendar.to = 2021-03-15"));
        let rows = read_csv(folder.path("out/forecasts.csv"));
        let live = rows.iter().filter(|row| row["actual"].is_empty());
        let live: Vec<f64> = live.map(|row| row["forecast"].parse().unwrap()).collect();
        assert_eq!(live, [1523.0; 2], "{data}");
    }
}

#[test]
fn times_with_a_zone_are_not_joined_to_times_without_until_that_is_confirmed() {
    let folder = folder_with(ZONES[2]);
    folder
        .write("naive.csv", folder.read("hours.csv").replace("+00:00", "").replace("hourly", "x"));
    for [own, joined] in [["hours", "naive"], ["naive", "hours"]] {
        let data =
            |more| format!("data = [{{ path = '{own}.csv' }}, {{ path = '{joined}.csv'{more} }}]");
        let seen = seen(&folder, "x - hourly + 7", &data(", known_after = '0d'"));
        assert!(seen.len() > 230 && seen.values().all(|&value| value == 7));
        folder.write("study.toml", folder.read("study.toml").replace(", known_after = '0d'", ""));
        let ran = folder.run(&["run", "study.toml"]);
        assert!(ran.code == Some(2) && ran.stderr.contains("time zone"), "{}", ran.stderr);
    }
}
