//! Files that span many blocks and threads, and the limits.

use std::fmt::Write;

use outsample::{ReadOptions, Stamp};

use super::{assert_refused, read, read_with};

const ROWS: i64 = 100_000;

/// About 5 MB, in which only the last row shows that `1.234` holds a thousands mark.
fn large_file() -> String {
    let mut text = String::from("Date;note;x\r\n");
    for row in 0..ROWS {
        let (date, x) = (Stamp::from_days(row), 1 + row % 999);
        write!(text, "{date};\"é; \"\"two\"\"\r\nlines of text\";{x}.000\r\n").unwrap();
    }
    text + &format!("{};;1.000.000\r\n", Stamp::from_days(ROWS))
}

#[test]
fn a_large_file_is_read_whole_and_judged_by_its_last_row_too() {
    let text = large_file();
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_be_bytes);
    for bytes in [utf16.collect(), text.into_bytes()] {
        let table = read_with(&bytes, &ReadOptions::default()).unwrap();
        assert!(table.dates.iter().copied().eq((0..=ROWS).map(Stamp::from_days)));
        let expected = (0..ROWS).map(|row| 1000.0 * (1 + row % 999) as f64).chain([1e6]);
        assert!(table.columns[0].values.iter().copied().eq(expected));
        assert_eq!(table.hash, Some(format!("blake3:{}", blake3::hash(&bytes))));
    }
}

#[test]
fn an_error_deep_in_a_large_file_names_its_line() {
    assert_refused(large_file() + "2400-13-01;;1\r\n", &[&format!("line {},", 2 * ROWS + 3)]);
}

fn wide_header(columns: usize) -> String {
    (0..columns).fold("Date".to_owned(), |text, column| text + ",e" + &column.to_string()) + "\n"
}

#[test]
fn a_hundred_thousand_columns_are_read() {
    let row = |date: &str, cell: &str| format!("{date}{}\n", cell.repeat(100_000));
    let table =
        read(&(wide_header(100_000) + &row("2024-03-13", ",2.5") + &row("2024-03-12", ",1")));
    assert_eq!(table.columns.len(), 100_000);
    assert!(table.columns.iter().all(|column| column.values == [1.0, 2.5]));
}

#[test]
fn files_past_a_limit_are_refused() {
    assert_refused(wide_header(250_000), &["limit of 250000 columns"]);
    assert_refused(
        wide_header(100_000) + &"2024-03-12,1\n".repeat(50_000),
        &["limit", "short rows"],
    );
    assert_refused("1".repeat(140 << 20), &["limit of 64 MB in a line"]);
}
