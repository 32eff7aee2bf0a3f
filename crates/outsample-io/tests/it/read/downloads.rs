//! Real downloads, against the values that the README beside them lists.

use std::path::{Path, PathBuf};

use outsample::{ReadOptions, Stamp};
use outsample_io::read_table;

fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data")
}

#[test]
#[ignore = "needs ../shared"]
fn every_download_gives_its_listed_values_with_no_option_but_the_sheet() {
    let readme = std::fs::read_to_string(data().join("README.md")).unwrap();
    let mut checked = 0;
    for entry in std::fs::read_dir(data().join("downloads")).unwrap() {
        let path = entry.unwrap().path();
        let file = path.file_name().unwrap().to_str().unwrap();
        let listing = readme.lines().find(|line| line.starts_with(&format!("| `{file}`"))).unwrap();
        let [_, about, name, count, oldest, newest, _] = listing.split('|').collect::<Vec<_>>()[..]
        else {
            panic!("{listing}");
        };
        let dated_value = |cell: &str| {
            let (date, value) = cell.trim().split_once(", ").unwrap();
            let date: jiff::civil::DateTime = date.parse().unwrap();
            (Stamp::from(date), value.replace('−', "-").parse::<f64>().unwrap())
        };

        let sheet = about.split_once(", sheet ").map(|(_, sheet)| sheet.trim().into());
        let table = read_table(&path, &ReadOptions { sheet, ..Default::default() }).unwrap();
        assert!(table.unreadable.is_empty() || file.contains(".xls"), "{file}");
        let is_listed = |header: &str| match name.trim().strip_prefix("the one headed ") {
            Some(start) => header.starts_with(start),
            None => header == name.trim(),
        };
        let column = table.columns.iter().find(|column| is_listed(&column.name)).expect(file);
        let rows = table.dates.iter().copied().zip(column.values.iter().copied());
        let rows: Vec<_> = rows.filter(|row| !row.1.is_nan()).collect();
        assert_eq!(rows.len().to_string(), count.trim(), "{file}");
        assert_eq!(rows[0], dated_value(oldest), "{file}");
        assert_eq!(rows[rows.len() - 1], dated_value(newest), "{file}");
        checked += 1;
    }
    assert!(checked >= 15);
}

#[test]
#[ignore = "needs ../shared"]
fn the_other_data_files_are_read_whole() {
    let named = |name: &str| Some(name.to_owned());
    let sheet = |name| ReadOptions { sheet: named(name), ..Default::default() };
    let panel =
        ReadOptions { entity: named("ticker"), group: named("sector"), ..Default::default() };
    for (file, options, columns, entities) in [
        ("tsla_spy_daily.csv", ReadOptions::default(), 2, 0),
        ("spy_daily.csv", ReadOptions::default(), 1, 0),
        ("equity_premium_monthly.csv", ReadOptions::default(), 15, 0),
        ("revenue_quarterly.csv", panel, 1, 50),
        ("spy_signals_monthly.xlsx", sheet("spy returns"), 1, 0),
        ("spy_signals_monthly.xlsx", sheet("risk-free rate"), 1, 0),
        ("spy_signals_monthly.xlsx", sheet("signals"), 7, 0),
    ] {
        let table = read_table(&data().join(file), &options).unwrap();
        let lines = std::fs::read_to_string(data().join(file)).map(|text| text.lines().count());
        assert_eq!(table.dates.len(), lines.unwrap_or(381) - 1, "{file}");
        assert_eq!((table.columns.len(), table.entities.len()), (columns, entities), "{file}");
        assert!(table.entities.iter().all(|one| one.rows.len() == 20 && one.group.is_some()));
    }
}
