//! Other files are joined by when each value was known.

use std::collections::BTreeMap;

use outsample::{Dating, Frequency, Output, Period, Stamp, Table};

use crate::support::*;

fn table(name: &str, dates: Vec<Stamp>, column: &str) -> Table {
    let values = (1..=dates.len()).map(|row| row as f64).collect();
    Table::new(name, dates, [(column, values)])
}

fn weekdays(first: &str, rows: usize) -> Vec<Stamp> {
    dates(Frequency::TradingDays, first, rows)
}

fn months(first: &str, rows: usize) -> Vec<Stamp> {
    dates(Frequency::Months(1), first, rows)
}

/// The last weekday of each month of 2021 and 2022.
fn last_weekdays() -> Vec<Stamp> {
    let days = weekdays("2021-01-01", 530);
    let ends = days.windows(2).filter(|pair| pair[0].date().month() != pair[1].date().month());
    ends.map(|pair| pair[0]).collect()
}

/// With no intercept and one pair, fitting a constant 1 on `v` gives the estimate 1 / v.
fn study_of(own: &str, joined: &str, rest: &str) -> String {
    format!(
        "target = 'future(1 + 0 * P, 1)'\nmodel = {{ features = ['v'], intercept = false, window = 1 }}\n\
         {rest}\n[[data]]\npath = 'a'\n{own}\n[[data]]\npath = 'b'\n{joined}"
    )
}

/// The value of `v` on each row of the clock but the last.
fn seen(own: &str, joined: &str, rest: &str, tables: &[Table]) -> BTreeMap<String, f64> {
    let outcome = run_all(&study_of(own, joined, rest), tables);
    let slope = outcome.summary.models[0].in_sample.as_ref().unwrap().terms[0].estimate;
    let value = |row: &&Row| {
        (row.text("origin").into(), (row.number("fitted") / slope * 1e6).round() / 1e6)
    };
    outcome.rows(Output::Fitted).iter().map(value).collect()
}

#[track_caller]
fn assert_seen(seen: &BTreeMap<String, f64>, expected: &[(&str, Option<f64>)]) {
    expected
        .iter()
        .for_each(|(date, value)| assert_eq!(seen.get(*date).copied(), *value, "{date}"));
}

#[test]
fn a_monthly_value_dated_on_the_first_is_unseen_until_it_is_published() {
    let tables =
        [table("a", weekdays("2021-01-01", 200), "P"), table("b", months("2021-01-01", 4), "v")];
    let message = refusal(&study_of("", "", ""), &tables);
    assert!(message.contains("known_after") && message.contains("--> b"), "{message}");
    assert_seen(
        &seen("", "known_after = '45d'", "", &tables),
        &[
            ("2021-03-16", None),
            ("2021-03-17", Some(1.0)),
            ("2021-04-13", Some(1.0)),
            ("2021-04-14", Some(2.0)),
            // May's row was due 45 days after May 31.
            ("2021-07-14", Some(4.0)),
            ("2021-07-15", None),
        ],
    );
    assert_seen(
        &seen("", "known_after = '1mo'", "", &tables),
        &[("2021-03-30", Some(1.0)), ("2021-03-31", Some(2.0))],
    );
    assert_seen(
        &seen("", "dated = 'day'", "", &tables),
        &[("2021-01-29", Some(1.0)), ("2021-02-01", Some(2.0))],
    );
    assert!(refusal(&study_of("", "known_after = '1m'", ""), &tables).contains("\"1mo\""));
}

#[test]
fn dates_spelt_as_periods_and_weeks_dated_on_monday_need_a_lag_too() {
    let clock = table("a", weekdays("2021-01-01", 200), "P");
    let spelt = Table {
        dating: Dating::Periods(Period::Month),
        ..table("b", months("2021-01-31", 6), "v")
    };
    assert!(refusal(&study_of("", "", ""), &[clock.clone(), spelt]).contains("known_after"));
    let tables = [clock, table("b", dates(Frequency::Weeks(1), "2021-01-04", 20), "v")];
    assert!(refusal(&study_of("", "", ""), &tables).contains("known_after"));
    assert_seen(
        &seen("", "known_after = '0d'", "", &tables),
        &[("2021-01-08", None), ("2021-01-11", Some(1.0))],
    );
}

#[test]
fn a_daily_value_lasts_five_days_and_is_never_filled_backwards() {
    let mut joined = table("b", weekdays("2021-01-06", 40), "v");
    joined.columns[0].values[3..9].fill(f64::NAN);
    let tables = [table("a", weekdays("2021-01-01", 50), "P"), joined];
    assert_seen(
        &seen("", "", "", &tables),
        &[
            ("2021-01-05", None),
            ("2021-01-08", Some(3.0)),
            ("2021-01-13", Some(3.0)),
            ("2021-01-14", None),
            ("2021-01-19", Some(10.0)),
        ],
    );
    assert!(run_all(&study_of("", "", ""), &tables).notes().contains("`v` was carried forward to"));
}

#[test]
fn a_last_trading_day_lines_up_with_the_calendar_month_end() {
    for (clock, joined) in
        [(last_weekdays(), months("2021-01-31", 24)), (months("2021-01-31", 24), last_weekdays())]
    {
        let tables = [table("a", clock, "P"), table("b", joined, "v")];
        let expected: Vec<f64> = (1..24).map(f64::from).collect();
        assert_eq!(seen("", "", "", &tables).into_values().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_clock_dated_late_in_the_month_sees_no_later_day() {
    let on_28th = (1..=12).map(|month| date(&format!("2021-{month:02}-28"))).collect();
    let tables =
        [table("a", on_28th, "P"), table("b", dates(Frequency::Days, "2021-01-01", 365), "v")];
    assert_seen(
        &seen("", "", "", &tables),
        &[("2021-01-28", Some(28.0)), ("2021-05-28", Some(148.0))],
    );
}

#[test]
fn a_clock_dated_on_first_days_needs_to_say_what_they_mean() {
    let tables = [
        table("a", months("2021-01-01", 12), "P"),
        table("b", dates(Frequency::Days, "2021-01-01", 365), "v"),
    ];
    assert!(refusal(&study_of("", "", ""), &tables).contains("dated = \"period\""));
    assert_seen(&seen("dated = 'period'", "", "", &tables), &[("2021-01-31", Some(31.0))]);
    assert_seen(&seen("dated = 'day'", "", "", &tables), &[("2021-02-01", Some(32.0))]);
    assert_seen(
        &seen("dated = 'period'\nknown_after = '10d'", "", "", &tables),
        &[("2021-02-10", Some(41.0))],
    );
}

#[test]
fn a_day_is_known_only_at_its_end_on_an_intraday_clock() {
    let hours =
        |step: i64, rows| dates(Frequency::Intraday(step * 3_600_000_000), "2021-01-04", rows);
    let hourly = Table { dating: Dating::Instants, ..table("a", hours(1, 100), "P") };
    let seen = seen("", "", "", &[hourly.clone(), table("b", weekdays("2021-01-04", 5), "v")]);
    assert_seen(&seen, &[("2021-01-04T23:00:00", None), ("2021-01-05T00:00:00", Some(1.0))]);
    let longer_bars = Table { dating: Dating::Instants, ..table("b", hours(4, 30), "v") };
    assert!(refusal(&study_of("", "", ""), &[hourly, longer_bars]).contains("known_after"));
}

#[test]
fn a_file_s_series_counts_its_own_rows() {
    let tables = [
        table("a", weekdays("2021-01-01", 200), "P"),
        table("b", months("2021-01-31", 9), "level"),
    ];
    let seen = seen("", "series = { v = 'diff(squared)', squared = 'level ^ 2' }", "", &tables);
    assert_seen(
        &seen,
        &[("2021-02-26", None), ("2021-03-01", Some(3.0)), ("2021-04-15", Some(5.0))],
    );
}

#[test]
fn joined_columns_are_summed_over_resampled_periods() {
    let tables =
        [table("a", weekdays("2021-01-04", 50), "P"), table("b", weekdays("2020-12-28", 60), "v")];
    let summed = seen("", "", "calendar = { resample = 'W-FRI', sum = ['v'] }", &tables);
    assert_seen(&summed, &[("2021-01-08", Some(40.0)), ("2021-01-15", Some(65.0))]);
    assert_seen(
        &seen("", "", "calendar.resample = 'W-FRI'", &tables),
        &[("2021-01-08", Some(10.0))],
    );
}

#[test]
fn a_target_over_two_files_uses_only_the_dates_that_both_have() {
    let mut other = table("b", weekdays("2021-01-04", 60), "Q");
    other.columns[0].values[10] = f64::NAN;
    let text = "target = 'future_return(P / Q, 1)'\nmodel.kind = 'mean'\n[[data]]\npath = 'a'\n[[data]]\npath = 'b'";
    assert_eq!(
        run_all(text, &[table("a", weekdays("2021-01-04", 60), "P"), other]).summary.clock.rows,
        59
    );
}

#[test]
fn a_shared_name_is_an_error_only_when_it_is_used() {
    let tables = [market(1, 100), Table { name: "data/spy.csv".into(), ..market(2, 100) }];
    let study = |target: &str, columns: &str| {
        format!(
            "target = '{target}'\nmodel.kind = 'mean'\n[[data]]\npath = 'a'\nseries.own = 'P'\n[[data]]\npath = 'b'\n{columns}"
        )
    };
    run_all(&study("future(own, 1)", ""), &tables);
    let message = refusal(&study("future(P, 1)", ""), &tables);
    assert!(message.contains("columns = { SPY = \"P\" }"), "{message}");
    run_all(&study("future(P / SPY, 1)", "columns = { SPY = \"P\" }"), &tables);
}

#[test]
fn a_market_that_closes_later_stops_the_run() {
    let late = random_walk(1, 2000);
    let own = random_walk(2, 2000);
    let early: Vec<f64> =
        (0..2000_usize).map(|row| own[row] * late[row.saturating_sub(1)].powf(0.4)).collect();
    let tables = [daily([("EARLY", early)]), daily([("LATE", late)])];
    let study = |feature: &str, keys: &str| {
        format!(
            "target = 'future_return(EARLY, 1)'\nmodel.features = ['{feature}']\n[[data]]\npath = 'a'\n[[data]]\npath = 'b'\n{keys}"
        )
    };
    assert!(refusal(&study("returns(LATE)", ""), &tables).contains("known_after = \"1d\""));
    assert!(refusal(&study("r", "series.r = 'returns(LATE)'"), &tables).contains("known_after"));
    let as_level =
        study("returns(LATE)", "").replace("future_return(EARLY", "future(returns(EARLY)");
    assert!(refusal(&as_level, &tables).contains("known_after"));
    let r2 = |keys: &str| {
        run_all(&study("returns(LATE)", keys), &tables).summary.models[0].scores.r2_oos
    };
    assert!(r2("known_after = '0d'") > 0.1 && r2("known_after = '1d'") < 0.01);
}

#[test]
fn gaps_and_unadjusted_splits_are_noted() {
    let text = "target = 'future_return(P, 1)'\nmodel.kind = 'mean'";
    let mut table = market(1, 300);
    assert_eq!(run(text, &table).notes(), "");
    table.columns[0].values[100..].iter_mut().for_each(|price| *price /= 4.0);
    table.dates[200..].iter_mut().for_each(|date| *date = Stamp::from_days(date.days() + 70));
    let notes = run(text, &table).notes();
    assert!(
        notes.contains("2000-05-22") && notes.contains("4-for-1") && notes.contains("1 gap"),
        "{notes}"
    );
}
