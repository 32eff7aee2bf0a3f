//! Several steps ahead: holdouts, recursion and the baselines.

use outsample::{Frequency, Output, Table};

use crate::support::*;

fn quarterly(y: Vec<f64>) -> Table {
    Table::new("data", dates(Frequency::Months(3), "2000-03-31", y.len()), [("y", y)])
}

#[test]
fn held_out_rows_change_no_forecast_interval_or_in_sample_table() {
    let text = "target = 'future(y, 1..4)'\nbacktest.holdout = 4\nmodel = [\
        { name = 'direct', features = ['lags(y, 2)'], select = 'aic' }, \
        { name = 'ar', features = ['y', 'trend()'], recursive = true }, \
        { kind = 'forest', features = ['y'], trees = 5 }, \
        { kind = 'naive' }, { kind = 'mean' }, { kind = 'drift' }, { kind = 'seasonal-naive' }, \
        { kind = 'average', of = ['direct', 'ar', 'drift'], by = 'past-error' }]";
    let run_with = |factor: f64| {
        let mut y = random_walk(1, 40);
        y[36..].iter_mut().for_each(|it| *it *= factor);
        let outcome = run(text, &quarterly(y));
        let outputs = [Output::Forecasts, Output::Fitted, Output::Coefficients, Output::Fits];
        let rows = outputs.into_iter().flat_map(|output| outcome.rows(output));
        let (before, live): (Vec<Row>, Vec<Row>) = rows
            .map(|row| row.clone().without(&["actual"]))
            .partition(|row| row.text("origin") <= "2008-12-31");
        let tables = outcome.summary.models.iter().map(|model| {
            assert_eq!((model.scores.n, model.live.len()), (4, 4), "{}", model.name);
            assert_eq!(model.scores.intervals, if model.kind == "forest" { 0 } else { 4 });
            format!(
                "{:?} {:?}",
                model.in_sample,
                model.steps.iter().map(|it| &it.in_sample).collect::<Vec<_>>()
            )
        });
        ((before, tables.collect::<Vec<_>>(), outcome.summary.benchmark.clone()), live)
    };
    let ((plain, plain_live), (changed, changed_live)) = (run_with(1.0), run_with(-50.0));
    assert!(plain == changed);
    assert!(plain_live != changed_live, "live forecasts come from a second fit, on all the rows");
}

#[test]
fn drift_and_seasonal_naive_follow_their_formulas_to_future_dates() {
    let y = vec![10.0, 14.0, 11.0, 17.0, 12.0, 18.0, 13.0, 20.0, 18.0, 21.0];
    let text = "target = 'future(y, 1..5)'\nbacktest.holdout = 1\nmodel = [{ kind = 'drift', min_train = 1 }, \
                { kind = 'seasonal-naive', min_train = 1 }, { name = 'two', kind = 'seasonal-naive', period = 2, min_train = 1 }]";
    let outcome = run(text, &quarterly(y));
    assert_eq!(outcome.of_model("drift", "forecast")[..5], [19.0, 20.0, 21.0, 22.0, 23.0]);
    assert_eq!(outcome.of_model("seasonal-naive", "forecast")[..5], [18.0, 13.0, 20.0, 18.0, 18.0]);
    assert_eq!(outcome.of_model("two", "forecast")[..5], [20.0, 18.0, 20.0, 18.0, 20.0]);
    let live: Vec<String> =
        outcome.summary.models[0].live.iter().map(|it| it.date.to_string()).collect();
    assert_eq!(live, ["2002-09-30", "2002-12-31", "2003-03-31", "2003-06-30", "2003-09-30"]);
}

#[test]
fn a_recursive_walk_gives_at_each_origin_what_a_holdout_there_gives() {
    let table = quarterly(random_walk(2, 50));
    let study = |sample: &str| {
        let text = format!(
            "target = 'future(y, 2..3)'\n{sample}\nmodel = {{ features = ['lags(y, 2)', 'ewm(y, 5)'], recursive = true }}"
        );
        run(&text, &table)
    };
    let walked = study("");
    for (held_out, origin) in [(4, "2011-06-30"), (10, "2009-12-31")] {
        let at = |outcome: &Outcome| {
            outcome.numbers_of(Output::Forecasts, ("origin", origin), "forecast")
        };
        assert_eq!(at(&walked).len(), 2);
        assert_eq!(at(&walked), at(&study(&format!("backtest.holdout = {held_out}"))));
    }
}

#[test]
fn recursion_refuses_another_series_and_suggests_direct_steps() {
    let text =
        "target = 'future(P, 1..3)'\nmodel = { features = ['P', 'lag(x, 1)'], recursive = true }";
    let message = refusal(text, &[market(1, 100)]);
    assert!(message.contains("`lag(x, 1)`") && message.contains("direct fit"), "{message}");
}

#[test]
fn an_exploding_recursion_is_flagged_and_steady_growth_is_not() {
    let text = "target = 'future(y, 1..8)'\nbacktest.holdout = 8\nmodel = { features = ['y'], recursive = true }";
    let grown = |rate: f64| (0..20).map(|t| 100.0 * rate.powi(t.min(11))).collect();
    let wild = run(text, &quarterly(grown(1.6)));
    assert_eq!(wild.summary.models[0].exploded, 1);
    assert!(
        wild.notes().contains("`ols` explodes from 1 origin, first on 2002-12-31"),
        "{}",
        wild.notes()
    );
    assert_eq!(run(text, &quarterly(grown(1.03))).summary.models[0].exploded, 0);
}
