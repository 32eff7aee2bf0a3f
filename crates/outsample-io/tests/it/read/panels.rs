use std::collections::BTreeMap;
use std::fmt::Write;

use outsample::{Dating, ReadOptions, Repeated, Stamp};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{assert_fails, assert_noted, assert_refused, panel, read_with, show_panel};

fn shown(text: &str, options: &ReadOptions) -> String {
    show_panel(&read_with(text, options).unwrap())
}

#[test]
fn names_are_kept_as_spelt_even_where_they_look_like_numbers_or_dates() {
    let text =
        "id,kind,year,x\n200001,1,2021,2\n007,NA,2020,3\nNA,,2020,4\n200001,,2020,1\n7,1,2020,5\n";
    assert_eq!(
        shown(text, &panel("id", Some("kind"))),
        "007 (NA): 2020-12-31 3; 200001 (1): 2020-12-31 1, 2021-12-31 2; 7 (1): 2020-12-31 5; \
         NA: 2020-12-31 4"
    );
}

#[test]
fn a_large_panel_is_the_same_in_any_row_order() {
    let mut rows: Vec<(String, i64, f64)> = (0..150_000)
        .map(|row| (format!("e{}", row / 30), row % 30 + row / 3000, row as f64))
        .collect();
    let expected: BTreeMap<_, _> = rows.iter().map(|(e, day, x)| ((e.clone(), *day), *x)).collect();
    for _ in 0..2 {
        let mut text = String::from("date,name,group,x\n");
        for (entity, day, x) in &rows {
            writeln!(text, "{},{entity},g{},{x}", Stamp::from_days(*day), entity.len()).unwrap();
        }
        let table = &read_with(&text, &panel("name", Some("group"))).unwrap();
        let read = table.entities.iter().flat_map(|entity| {
            assert_eq!(entity.group, Some(format!("g{}", entity.name.len())));
            let row = |row: usize| {
                ((entity.name.clone(), table.dates[row].days()), table.columns[0].values[row])
            };
            entity.rows.clone().map(row)
        });
        assert!(read.eq(expected.clone()));
        rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    }
}

#[test]
fn repeated_rows_and_remarks_are_judged_within_each_entity() {
    let text =
        "e,date,x\nA,2024-03-12,1\nB,2024-03-12,2\nA,2024-03-12,1\nB,2024-03-12,0.24 Dividend\n";
    let table = read_with(text, &panel("e", None)).unwrap();
    assert_eq!(show_panel(&table), "A: 2024-03-12 1; B: 2024-03-12 2");
    assert_noted(&table, "repeated date");

    let text = format!("{text}B,2024-03-12,3\n");
    assert_fails(
        read_with(&text, &panel("e", None)),
        &["`B` dated 2024-03-12", "line 6", "line 3"],
    );
    let last = ReadOptions { repeated: Some(Repeated::Last), ..panel("e", None) };
    assert_eq!(shown(&text, &last), "A: 2024-03-12 1; B: 2024-03-12 3");
}

#[test]
fn markets_that_close_at_different_times_are_still_daily() {
    let text = "e,date,x\nA,2024-03-12 15:00,1\nB,2024-03-12 16:00,2\nA,2024-03-13 15:00,3\n";
    assert_eq!(read_with(text, &panel("e", None)).unwrap().dating, Dating::Days);
}

#[test]
fn with_no_dates_each_entity_counts_its_own_rows() {
    let options = ReadOptions { date: Some("none".into()), ..panel("e", None) };
    assert_eq!(
        shown("e,x\nB,1\nA,2\nB,3\n", &options),
        "A: 1970-01-02 2; B: 1970-01-02 1, 1970-01-03 3"
    );
}

#[test]
fn a_fault_in_the_names_is_an_error_at_its_cell() {
    let read = |rows: &str, options| {
        read_with(format!("firm,sector,date,x\nA,S,2020,1\n{rows}"), &options)
    };
    let both = || panel("firm", Some("sector"));
    assert_fails(
        read("A,T,2021,2\n", both()),
        &["`A` is in two groups", "line 3, column sector", "line 2"],
    );
    assert_fails(read(",S,2021,2\n", both()), &["names no entity", "line 3, column firm"]);
    assert_fails(read("", panel("frim", None)), &["did you mean `entity = \"firm\"`?"]);
    assert_fails(read("", ReadOptions { entity: None, ..both() }), &["`group` needs a panel"]);
}

#[test]
fn a_long_file_read_as_one_series_suggests_its_entity_column() {
    assert_refused(
        "sector,firm,date,x\nS,A,2020,1\nS,B,2020,2\nT,C,2020,3\n",
        &["entity = \"firm\""],
    );
    assert_refused("date,permno,x\n2020,10001,1.5\n2020,10002,2.5\n", &["entity = \"permno\""]);
}
