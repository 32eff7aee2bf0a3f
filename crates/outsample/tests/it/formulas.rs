//! Formulas mean what the manual says.

use outsample::{Output, Table};

use crate::slow::{mean, quantile, std};
use crate::support::*;

const ROWS: usize = 60;

/// A formula's values from the third row on, read back as a naive forecast of itself.
fn values(formula: &str, table: &Table) -> Vec<f64> {
    let text = format!(
        "target = 'future(0 * P + ({formula}), 1)'\nparameters = {{ back = 2, asset = 'P' }}\n\
         series = {{ twice = '2 * once', once = 'x' }}\nmodel = {{ kind = 'naive', min_train = 1 }}"
    );
    let outcome = run(&text, table);
    let rows = outcome.rows(Output::Forecasts);
    let at = |date: String| {
        rows.iter().find(|row| row.text("origin") == date).map(|row| row.number("forecast"))
    };
    table.dates.iter().map(|date| at(date.to_string()).unwrap_or(f64::NAN)).collect()
}

#[track_caller]
fn check(formula: &str, expected: impl Fn(&[f64], &[f64], usize) -> f64) {
    let table = market(1, ROWS);
    let (p, x) = (column(&table, "P"), column(&table, "x"));
    let expected: Vec<f64> = (10..ROWS).map(|t| expected(p, x, t)).collect();
    assert_close(&values(formula, &table)[10..], &expected, 1e-12, formula);
}

#[test]
fn operators_bind_as_in_mathematics() {
    check("1 + 2 * x ^ 2 / 4 - 3", |_, x, t| 1.0 + 2.0 * x[t].powi(2) / 4.0 - 3.0);
    check("-x^2", |_, x, t| -(x[t].powi(2)));
    check("2 ^ 3 ^ 2 + 2 ** -1", |_, _, _| 512.5);
    check("10 - 4 - 3 + 8 / 4 / 2 + .5e1", |_, _, _| 9.0);
    check("(x > 0) + 2 * (x <= -1) + (x != x) + (x + 1 >= 1)", |_, x, t| {
        2.0 * f64::from(x[t] > 0.0) + 2.0 * f64::from(x[t] <= -1.0)
    });
}

#[test]
fn names_are_columns_parameters_or_series_in_any_case() {
    check("`x` + X + TWICE", |_, x, t| 4.0 * x[t]);
    check("Returns(asset, 2 * back)", |p, _, t| p[t] / p[t - 4] - 1.0);
}

#[test]
fn row_functions_match_their_definitions() {
    check("lag(x, 3) + lag(x, 0)", |_, x, t| x[t - 3] + x[t]);
    check("diff(x) * diff(x, n=4)", |_, x, t| (x[t] - x[t - 1]) * (x[t] - x[t - 4]));
    check("log_returns(P, 5)", |p, _, t| (p[t] / p[t - 5]).ln());
    check("log(P) + exp(x) + sqrt(abs(x)) * sign(x)", |p, x, t| {
        p[t].ln() + x[t].exp() + x[t].abs().sqrt() * x[t].signum()
    });
    check("clip(x, -0.5, 1)", |_, x, t| x[t].clamp(-0.5, 1.0));
    check("rebase(P)", |p, _, t| 100.0 * p[t] / p[0]);
    check("rebase(-P)", |p, _, t| 100.0 * (p[0] - p[t]) / p[0]);
    check("trend() + 100 * in_season(4, 2)", |_, _, t| {
        (t + 1) as f64 + 100.0 * f64::from(t % 4 == 1)
    });
}

#[test]
fn window_functions_match_their_definitions() {
    let last = |x: &[f64], t: usize| x[t - 7..=t].to_vec();
    let power = |x: &[f64], k| x.iter().map(|v| ((v - mean(x)) / std(x)).powi(k)).sum::<f64>();
    check("mean(x, 8) + sum(x, all)", |_, x, t| mean(&last(x, t)) + x[..=t].iter().sum::<f64>());
    check("max(x, 8) - 2 * min(x, all)", |_, x, t| {
        quantile(&last(x, t), 1.0) - 2.0 * quantile(&x[..=t], 0.0)
    });
    check("zscore(x, 8) + std(x, 8)", |_, x, t| {
        (x[t] - mean(&last(x, t))) / std(&last(x, t)) + std(&last(x, t))
    });
    check("skew(x, 8)", |_, x, t| power(&last(x, t), 3) * 8.0 / 42.0);
    check("kurt(x, 8)", |_, x, t| power(&last(x, t), 4) * 72.0 / 210.0 - 147.0 / 30.0);
    check("tail_ratio(x, 8, 0.9)", |_, x, t| {
        quantile(&last(x, t), 0.9) / quantile(&last(x, t), 0.1).abs()
    });
    check("compound(returns(P), 8)", |p, _, t| p[t] / p[t - 8] - 1.0);
    check("ewm(x, 9)", |_, x, t| {
        let weight = |s: usize| 0.8_f64.powi((t - s) as i32);
        (0..=t).map(|s| weight(s) * x[s]).sum::<f64>() / (0..=t).map(weight).sum::<f64>()
    });
}

#[test]
fn undefined_results_are_missing() {
    let if_positive = |x: f64, value: f64| if x > 0.0 { value } else { f64::NAN };
    check("1 / (x > 0)", |_, x, t| if_positive(x[t], 1.0));
    check("log(x) > -1000", |_, x, t| if_positive(x[t], 1.0));
    check("1 ^ sqrt(x)", |_, x, t| if_positive(x[t], 1.0));
    check("returns(x + 1)", |_, x, t| {
        if_positive(x[t].min(x[t - 1]) + 1.0, (x[t] + 1.0) / (x[t - 1] + 1.0) - 1.0)
    });
}

#[test]
fn groups_stand_for_named_features() {
    let text =
        "target = 'future(P, 1)'\nmodel.features = ['moments(r, 20)', 'lags(x, 2)', 'season(3)']";
    let outcome = run(text, &market(1, 200));
    let names: Vec<&str> =
        outcome.summary.models[0].terms.iter().map(|term| term.name.as_str()).collect();
    let expected = "intercept; mean(r, 20); std(r, 20); skew(r, 20); kurt(r, 20); tail_ratio(r, 20, 0.95); \
                    tail_ratio(r, 20, 0.75); x; lag(x, 1); in_season(3, 2); in_season(3, 3)";
    assert_eq!(names.join("; "), expected);
}

#[test]
fn each_target_is_its_outcome_h_rows_later() {
    let table = market(2, ROWS);
    let (p, r) = (column(&table, "P"), column(&table, "r"));
    let targets: [(&str, &dyn Fn(usize) -> f64); 5] = [
        ("future_return(P, 3)", &|t| p[t + 3] / p[t] - 1.0),
        ("future_log_return(P, 3)", &|t| (p[t + 3] / p[t]).ln()),
        ("future_compound(r, 3)", &|t| {
            (1.0 + r[t + 1]) * (1.0 + r[t + 2]) * (1.0 + r[t + 3]) - 1.0
        }),
        ("future_sum(r, 3)", &|t| r[t + 1] + r[t + 2] + r[t + 3]),
        ("future(P, 3)", &|t| p[t + 3]),
    ];
    for (target, outcome) in targets {
        let found = run(&format!("target = '{target}'\nmodel.features = ['x']"), &table);
        let expected: Vec<f64> = (0..ROWS - 3).map(outcome).collect();
        assert_close(&found.numbers(Output::Fitted, "actual"), &expected, 1e-14, target);
    }
}

#[test]
fn targets_that_reach_behind_their_origin_are_marked() {
    for (target, partly_known) in [
        ("future(returns(P, 5), 1)", true),
        ("future(returns(P, 5), 5)", false),
        ("future(std(returns(P), 21), 21)", false),
        ("future(std(r, 21), 20)", true),
        ("future(P / lag(P, 1) - 1, 1)", false),
        ("future(log(P) - log(lag(P, 3)), 2)", true),
        ("future(lag(x, 1), 1)", true),
        ("future_return(mean(P, 5), 1)", true),
        ("future(rebase(P), 1..4)", false),
    ] {
        let outcome = run(&format!("target = '{target}'\nmodel.features = ['x']"), &market(1, 100));
        assert_eq!(outcome.summary.target.partly_known, partly_known, "{target}");
    }
}

#[test]
fn a_long_sum_is_not_mistaken_for_deep_nesting() {
    check(&vec!["(x > 0)"; 5000].join(" + "), |_, x, t| 5000.0 * f64::from(x[t] > 0.0));
}
