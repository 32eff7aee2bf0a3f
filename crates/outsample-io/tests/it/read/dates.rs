use outsample::{Dating, Period, ReadOptions};

use super::{assert_noted, assert_reads, assert_refused, dates, read, read_with, show};

/// A file with these dates, which are separated by `|`.
fn file(dates: &str) -> String {
    let rows = dates.split('|').zip(1..).map(|(date, value)| format!("{date};{value}\n"));
    format!("Date;x\n{}", rows.collect::<String>())
}

fn assert_all_read_as(spellings: &[&str], expected: &str) {
    let expected = format!("{expected} | x: 1 2");
    assert_reads(spellings.iter().map(|dates| (file(dates), expected.as_str())));
}

#[test]
fn days_are_read_in_every_usual_spelling() {
    let spellings = [
        "2024-03-12|2024-03-13",
        "2024/3/12|2024/3/13",
        "2024.03.12|2024.03.13",
        "12/03/2024|13/03/2024",
        "3/12/2024|3/13/2024",
        "12.03.24|13.03.24",
        "3/12/24|3/13/24",
        "12 Mar 24|13 Mar 24",
        "12-MAR-2024|13-MAR-2024",
        "12MAR2024|13MAR2024",
        "March 12th, 2024|Wednesday, March 13, 2024",
        "12. März 2024|13 de marzo de 2024",
        "2024年3月12日|2024년 03월 13일",
        "20240312|20240313",
        "45363|45364",
        "45363|2024-03-13",
        "1710201600|1710288000",
        "1710201600000|1710288000000000",
        "2024-03-12T00:00:00.000Z|2024-03-13T00:00:00.000Z",
        "2024-03-12 00:00:00+09:00|2024-03-13 00:00:00+09:00",
        "2024-03-12 23:00:00-05:00|2024-03-13 23:00:00-04:00",
        "3/12/2024 4:00:00 PM|3/13/2024 12:00:00 AM",
        "Tue Mar 12 2024 00:00:00 GMT+0100 (CET)|Wed Mar 13 00:00:00 UTC 2024",
    ];
    assert_all_read_as(&spellings, "2024-03-12 2024-03-13");
}

#[test]
fn a_period_is_dated_on_its_last_day() {
    let months = [
        "2020-09|2020-10",
        "202009|202010",
        "2020M09|2020M10",
        "2020:09|2020:10",
        "9/2020|10/2020",
        "09.2020|10.2020",
        "Sep-20|Oct-20",
        "Sept 2020|2020 OCT",
        "2020.09|2020.1",
        "2020,09|2020,1",
        "2020.667|2020.75",
    ];
    assert_all_read_as(&months, "2020-09-30 2020-10-31");
    let quarters = ["2020Q3|2020-Q4", "Q3 2020|4Q20", "2020.3|2020.4", "2020.5|2020.75"];
    assert_all_read_as(&quarters, "2020-09-30 2020-12-31");
    assert_all_read_as(&["1789|1790"], "1789-12-31 1790-12-31");
    assert_all_read_as(&["2020-W52|2020-W53"], "2020-12-27 2021-01-03");
    assert_eq!(read(&file("2020Q3|2020Q4")).dating, Dating::Periods(Period::Quarter));
}

#[test]
fn times_within_a_day_go_to_utc() {
    let spellings = [
        "2024-03-12 14:30|2024-03-12 15:30",
        "2024-03-12 09:30:00-05:00|2024-03-12T21:00:00+0530",
        "12 Mar 2024 2:30 pm|12 Mar 2024 3:30 p.m.",
        "1710253800|1710257400",
        "45363.6041666667|45363.6458333333",
        "20240312 143000|20240312 153000",
        "202403121430|20240312153000",
    ];
    assert_all_read_as(&spellings, "2024-03-12T14:30:00 2024-03-12T15:30:00");
    let repeated_hour =
        read(&file("2024-11-03 01:00-04:00|2024-11-03 01:00-05:00|2024-11-03 02:00-05:00"));
    assert_eq!(
        dates(&repeated_hour),
        "2024-11-03T05:00:00 2024-11-03T06:00:00 2024-11-03T07:00:00"
    );
    assert_eq!(repeated_hour.dating, Dating::Instants);
    assert_eq!(read(&file("2024-03-12 16:00|2024-03-13 16:00")).dating, Dating::Days);
}

#[test]
fn a_date_may_span_columns() {
    let times = "2024-03-13T09:00:00 2024-03-13T10:00:00 | x: 1 2";
    let months = "2020-09-30 2020-10-31 | x: 1 2";
    assert_reads([
        ("<DATE>\t<TIME>\tx\n2024.03.13\t09:00:00\t1\n2024.03.13\t10:00:00\t2\n", times),
        ("<DATE>,<TIME>,x\n20240313,090000,1\n20240313,100000,2\n", times),
        ("Date,Time,x\n03/13/2024,0900,1\n03/13/2024,1000,2\n", times),
        ("Time,x,Date\n9:00 AM,1,3/13/2024\n10:00 AM,2,3/13/2024\n", times),
        ("year,month,day,hour,x\n2024,3,13,9,1\n2024,3,13,10,2\n", times),
        ("Year,Month,x\n2020,9,1\n2020,10,2\n", months),
        ("Month,Year,x\nSeptember,2020,1\nOctober,2020,2\n", months),
        ("Year,Period,x\n2020,M09,1\n2020,M10,2\n", months),
        ("year,quarter,x\n2020,3,1\n2020,Q4,2\n", "2020-09-30 2020-12-31 | x: 1 2"),
        ("year,month,day,x\n2020,9,1,1\n2020,9,2,2\n", "2020-09-01 2020-09-02 | x: 1 2"),
    ]);
}

#[test]
fn two_digit_years_follow_the_rows_across_centuries() {
    let table = read(&file("31 Jan 26|31 Jan 68|31 Jan 99|31 Jan 24"));
    assert_eq!(dates(&table), "1926-01-31 1968-01-31 1999-01-31 2024-01-31");
    assert_noted(&table, "1926 to 2024");
}

#[test]
fn dates_that_fit_two_orders_need_a_format() {
    let text = file("01/02/2024|01/03/2024");
    assert_refused(&text, &["line 2, column Date", "date_format = \"day-first\""]);
    assert_refused(file("24-03-12|24-03-13"), &["year-first"]);
    for (format, expected) in [
        ("day-first", "2024-02-01 2024-03-01"),
        ("month-first", "2024-01-02 2024-01-03"),
        ("%m/%d/%Y", "2024-01-02 2024-01-03"),
    ] {
        let options = ReadOptions { date_format: Some(format.into()), ..Default::default() };
        assert_eq!(dates(&read_with(&text, &options).unwrap()), expected);
    }
}

#[test]
fn a_pattern_reads_dates_that_nothing_else_can() {
    for (format, cells) in
        [("%d%m%Y", "12032024|13032024"), ("day %j, %Y", "day 072, 2024|day 073, 2024")]
    {
        let options = ReadOptions { date_format: Some(format.into()), ..Default::default() };
        assert_eq!(dates(&read_with(file(cells), &options).unwrap()), "2024-03-12 2024-03-13");
    }
}

#[test]
fn a_bad_date_is_refused_at_its_cell() {
    for (cells, line) in [
        ("2024-13-01|2024-01-02|2024-01-03", "line 2"),
        ("2024-01-01|2024-O1-02|2024-01-03", "line 3"),
        ("2024-01-01|2024-01-02|2024-02-30", "line 4"),
        ("2024-01-01|2024-01-02|2024-01-3x", "line 4"),
        ("13/01/2024|14/01/2024|01/15/2024", "line 4"),
        ("2024-01-01|2024-01-02|2024-02", "line 4"),
        ("2024-01-01|2024-01-02|12", "line 4"),
        ("Jan 21|Jan 22|Jan 23", "line 2"),
        ("10-Jan|11-Jan|12-Jan", "line 2"),
        ("1/2/2024|45352|1/13/2024|45382|45413|1/14/2024", "line 3"),
    ] {
        assert_refused(file(cells), &[line, "column Date"]);
    }
}

#[test]
fn rows_without_dates_need_the_study_to_vouch_for_their_order() {
    let text = ",x,y\n0,45000,1\n1,45001,2\n";
    assert_refused(text, &["date = \"none\""]);
    assert_refused("x,y\n2001,1\n2002,2\n", &["date = \"none\""]);
    let options = ReadOptions { date: Some("none".into()), ..Default::default() };
    let table = read_with(text, &options).unwrap();
    assert_eq!(table.dating, Dating::RowNumbers);
    assert_eq!(show(&table), "1970-01-02 1970-01-03 | x: 45000 45001 | y: 1 2");
    for (text, expected) in [
        ("x\n1\n\n3\n\n\n", "1970-01-02 1970-01-03 1970-01-04 | x: 1 NaN 3"),
        ("x,y\n1,2\n,\n3,4\n,\n", "1970-01-02 1970-01-03 1970-01-04 | x: 1 NaN 3 | y: 2 NaN 4"),
        ("1\n2\n", "1970-01-02 1970-01-03 | column_1: 1 2"),
        ("Title\n\nx\n\n1\n2\nThe end\n", "1970-01-02 1970-01-03 | x: 1 2"),
    ] {
        assert_eq!(show(&read_with(text, &options).unwrap()), expected);
    }
}

#[test]
fn a_column_named_like_a_time_keeps_numbers_that_are_none() {
    let table = read("Date,t,x\n2024-03-12,12,1\n2024-03-13,47,2\n");
    assert_eq!(super::show(&table), "2024-03-12 2024-03-13 | t: 12 47 | x: 1 2");
}
