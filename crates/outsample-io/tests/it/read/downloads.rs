//! Real downloads, against the values that the README beside them lists.

use std::path::Path;

use outsample::{ReadOptions, Stamp};

#[test]
#[ignore = "needs ../shared"]
fn every_text_download_gives_its_listed_values_with_no_options() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let readme = std::fs::read_to_string(data.join("README.md")).unwrap();
    let mut checked = 0;
    for entry in std::fs::read_dir(data.join("downloads")).unwrap() {
        let path = entry.unwrap().path();
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            continue;
        }
        let file = path.file_name().unwrap().to_str().unwrap();
        let listing = readme.lines().find(|line| line.starts_with(&format!("| `{file}`"))).unwrap();
        let [_, _, name, count, oldest, newest, _] = listing.split('|').collect::<Vec<_>>()[..]
        else {
            panic!("{listing}");
        };
        let dated_value = |cell: &str| {
            let (date, value) = cell.trim().split_once(", ").unwrap();
            let date: jiff::civil::DateTime = date.parse().unwrap();
            (Stamp::from(date), value.replace('−', "-").parse::<f64>().unwrap())
        };

        let table = outsample_io::read_table(&path, &ReadOptions::default()).unwrap();
        assert!(table.unreadable.is_empty(), "{file}");
        let column = table.columns.iter().find(|column| column.name == name.trim()).unwrap();
        let rows = table.dates.iter().copied().zip(column.values.iter().copied());
        let rows: Vec<_> = rows.filter(|row| !row.1.is_nan()).collect();
        assert_eq!(rows.len().to_string(), count.trim(), "{file}");
        assert_eq!(rows[0], dated_value(oldest), "{file}");
        assert_eq!(rows[rows.len() - 1], dated_value(newest), "{file}");
        checked += 1;
    }
    assert!(checked >= 12);
}
