//! Times with UTC offsets are ordered in UTC, but their days are local.

use std::collections::BTreeMap;

use jiff::civil::{DateTime, date};
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};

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
fn times_with_no_zone_are_not_joined_to_times_with_one_until_it_is_named() {
    let folder = folder_with([9, 9]);
    folder
        .write("naive.csv", folder.read("hours.csv").replace("+09:00", "").replace("hourly", "x"));
    let zone = ", time_zone = 'Asia/Tokyo'";
    let files = ["{ path = 'hours.csv' }".into(), format!("{{ path = 'naive.csv'{zone} }}")];
    for (formula, resample) in
        [("x - hourly + 7", ""), ("hourly - x + 7", "calendar.resample = 'D'")]
    {
        for [own, joined] in [[0, 1], [1, 0]].map(|order| order.map(|at| &files[at])) {
            let seen = seen(&folder, formula, &format!("{resample}\ndata = [{own}, {joined}]"));
            assert!(seen.len() > 5 && seen.values().all(|&value| value == 7), "{seen:?}");
            let vouched = folder.read("study.toml").replace(zone, ", known_after = '0d'");
            folder.write("study.toml", vouched);
            let ran = folder.run(&["run", "study.toml"]);
            assert!(ran.code == Some(2) && ran.stderr.contains("time_zone"), "{}", ran.stderr);
        }
    }
}

/// The same instants in another zone, with their hours since 1970 as the column `name`.
fn write_instants(folder: &Folder, name: &str, ahead: i8, keep: impl Fn(DateTime) -> bool) {
    let offset = Offset::constant(ahead);
    let hours = (450_000..450_400)
        .map(|hour| (hour, offset.to_datetime(Timestamp::constant(3600 * hour, 0))));
    let rows = hours
        .filter(|it| keep(it.1))
        .map(|(hour, local)| format!("{local}{ahead:+03}:00,{hour}\n"));
    folder.write(&format!("{name}.csv"), format!("time,{name}\n{}", rows.collect::<String>()));
}

const TWO: &str = "data = [{ path = 'now.csv' }, { path = 'then.csv' }]";
const PAIRS: [(i8, i8); 4] = [(9, -5), (-5, 9), (-8, -8), (10, 10)];

#[test]
fn nothing_is_seen_before_it_happened_in_any_two_zones() {
    let folder = Folder::new();
    for (own, other) in PAIRS {
        for (is_daily, allowed) in [(false, 0..=0), (true, 7..=48)] {
            write_instants(&folder, "now", own, |_| true);
            write_instants(&folder, "then", other, |local| !is_daily || local.hour() == 16);
            for resample in ["", "calendar.resample = 'D'"] {
                let ages = seen(&folder, "now - then", &format!("{resample}\n{TWO}"));
                // The data ends before its last local day does.
                let ages = Vec::from_iter(ages.into_values().rev().skip(1));
                let case = format!("{own} {other} {resample} {is_daily}: {ages:?}");
                assert!(ages.len() > 8 && ages.iter().all(|age| allowed.contains(age)), "{case}");
            }
        }
    }
}

#[test]
fn a_daily_row_with_a_time_sees_no_later_bar() {
    let folder = Folder::new();
    let study = "target = 'future(now, 1)'\nscore.benchmark = 'naive'\n\
                 model = { kind = 'column', features = ['then'], dated_by = 'origin' }";
    folder.write("study.toml", format!("{study}\n{TWO}"));
    for (own, other) in PAIRS {
        write_instants(&folder, "now", own, |local| local.hour() == 16);
        write_instants(&folder, "then", other, |_| true);
        folder.succeed(&["run", "study.toml", "--out", "out", "--write", "forecasts"]);
        let rows = read_csv(folder.path("out/forecasts.csv"));
        assert!(rows.len() > 14 && rows.iter().all(|row| row["forecast"] == row["benchmark"]));
    }
}

#[test]
fn joined_times_are_cut_at_the_clock_s_instants() {
    let folder = Folder::new();
    write_instants(&folder, "now", -5, |_| true);
    write_instants(&folder, "then", 9, |_| true);
    let last = |calendar: &str| {
        let rest = format!("{TWO}\n{calendar}");
        seen(&folder, "now + then", &rest).into_keys().next_back().unwrap()
    };
    assert_eq!(last("calendar.to = 2021-05-10"), "2021-05-11T04:00:00");
    assert_eq!(last("calendar.to = 2021-05-10T00:00:00Z"), "2021-05-10T00:00:00");
    let span = "calendar = { from = 2021-05-10T09:00:00+09:00, to = 2021-05-10T08:00:00-04:00 }";
    assert_eq!(last(span), "2021-05-10T12:00:00");
}

#[test]
fn a_daily_row_s_own_timestamp_names_that_row() {
    let folder = Folder::new();
    write_instants(&folder, "now", 9, |local| local.hour() == 6);
    for held in ["2021-05-15T06:00:00+09:00", "2021-05-14T21:00:00Z", "2021-05-15T06:00:00"] {
        let seen =
            seen(&folder, "now", &format!("data.path = 'now.csv'\nbacktest.holdout = {held}"));
        assert_eq!(seen.keys().next().unwrap(), "2021-05-14", "{held}");
    }
}
