//! The clock: which rows count, and what they are dated.

use outsample::{Frequency, Output, Table};

use crate::support::*;

/// The clock's dates and values, read back as the outcomes of one-row-ahead pairs.
fn clock(calendar: &str, target: &str, table: &Table) -> (Vec<(String, f64)>, Outcome) {
    let text = format!(
        "target = '{target}'\ncalendar = {{ {calendar} }}\nmodel = {{ features = [], min_train = 1 }}"
    );
    let outcome = run(&text, table);
    let rows = outcome.rows(Output::Fitted);
    (rows.iter().map(|row| (row.text("date").into(), row.number("actual"))).collect(), outcome)
}

fn counting(rows: usize) -> Table {
    daily([("n", (1..=rows).map(|n| n as f64).collect()), ("r", vec![0.01; rows])])
}

#[test]
fn from_and_to_are_inclusive() {
    let clock = clock("from = 2000-01-05, to = '2000-01-11'", "future(n, 1)", &counting(20))
        .1
        .summary
        .clock;
    assert_eq!(
        (clock.first.to_string(), clock.last.to_string(), clock.rows),
        ("2000-01-05".into(), "2000-01-11".into(), 5)
    );
}

#[test]
fn resampling_keeps_last_values_and_drops_an_unfinished_period() {
    // Wednesday 2000-01-26 is the last row.
    let (rows, outcome) = clock("resample = 'W-FRI'", "future(n, 1)", &counting(18));
    assert_eq!(rows, [("2000-01-14".into(), 10.0), ("2000-01-21".into(), 15.0)]);
    assert!(outcome.notes().contains("2000-01-28"));
    // Friday 2000-04-28 is April's last weekday.
    let (rows, _) = clock("resample = 'M'", "future(n, 1)", &counting(85));
    assert_eq!(rows[2], ("2000-04-30".into(), 85.0));
}

#[test]
fn returns_are_compounded_or_summed_when_resampled() {
    for (calendar, target, expected) in [
        ("", "future_compound(r, 1)", 1.01_f64.powi(5) - 1.0),
        ("", "future_sum(r, 1)", 0.05),
        (", sum = ['r']", "future(r, 1)", 0.05),
        (", compound = 'r'", "future(r, 1)", 1.01_f64.powi(5) - 1.0),
    ] {
        let (rows, _) = clock(&format!("resample = 'W-FRI'{calendar}"), target, &counting(20));
        assert_close(&[rows[0].1], &[expected], 1e-15, target);
    }
}

#[test]
fn a_skipped_month_is_an_empty_row_but_a_skipped_day_is_not() {
    let mut values: Vec<f64> = (1..=8).map(f64::from).collect();
    values[4] = f64::NAN;
    let monthly =
        Table::new("data", dates(Frequency::Months(1), "2020-01-31", 8), [("n", values.clone())]);
    let steps = |table: &Table| {
        clock("", "future(diff(n), 1)", table).0.iter().map(|row| row.1).collect::<Vec<_>>()
    };
    assert_eq!(steps(&monthly), [1.0; 5]);
    assert_eq!(steps(&daily([("n", values)])), [1.0, 1.0, 1.0, 2.0, 1.0, 1.0]);
}

#[test]
fn live_forecasts_are_dated_by_the_clock() {
    for (frequency, first, expected) in [
        (Frequency::TradingDays, "2021-01-01", "2021-02-02"),
        (Frequency::Days, "2021-01-01", "2021-01-23"),
        (Frequency::Weeks(1), "2021-01-01", "2021-06-04"),
        (Frequency::Months(1), "2020-07-31", "2022-05-31"),
        (Frequency::Months(3), "2020-01-01", "2025-07-01"),
    ] {
        let table = Table::new("data", dates(frequency, first, 20), [("x", normals(1, 20))]);
        assert_eq!(
            clock("", "future(x, 3)", &table).1.summary.models[0].live[0].date.to_string(),
            expected
        );
    }
}

#[test]
fn a_test_date_is_that_of_the_first_outcome_scored() {
    let text = "target = 'future_return(P, 5)'\nmodel.features = ['x']\nbacktest.test = 2000-04-01";
    assert_eq!(run(text, &market(1, 100)).summary.clock.test_from.to_string(), "2000-04-03");
}

#[test]
fn a_feature_in_percent_is_not_compounded() {
    let tables = [daily([("P", random_walk(1, 400)), ("r", normals(2, 400))])];
    let text = "target = 'future_return(P, 1)'\ncalendar = { resample = 'W-FRI', compound = ['r'] }\nmodel.features = ['r']";
    assert!(refusal(text, &tables).contains("r / 100"));
    let mended =
        text.replace("'r'", "'decimal'") + "\n[[data]]\npath = 'data'\nseries.decimal = 'r / 100'";
    assert!(run_all(&mended, &tables).summary.models[0].scores.n > 0);
}
