//! Backtests agree with a loop that fits each window afresh.

use outsample::{Error, Fitted, Learner, Output, Result, Window};

use crate::slow::{self, Ols, dot, mean};
use crate::support::*;

#[test]
fn forecasts_match_a_fresh_fit_of_each_window() {
    let mut table = market(3, 150);
    [40, 41, 42, 90].iter().for_each(|&row| table.columns[2].values[row] = f64::NAN);
    let (p, x, z) = (column(&table, "P"), column(&table, "x"), column(&table, "z"));
    let features = |t: usize| vec![1.0, x[t], z[t]];
    for (h, window, min_train, refit, purge) in [
        (1, 3, 3, 1, true),
        (1, 4, 4, 1, true),
        (2, 5, 5, 1, true),
        (5, 30, 30, 1, true),
        (5, 30, 30, 1, false),
        (3, 30, 10, 7, true),
        (4, 1000, 25, 1, true),
    ] {
        let span = if window == 1000 { "'expanding'".into() } else { window.to_string() };
        let text = format!(
            "target = 'future_return(P, {h})'\nmodel = {{ features = ['x', 'z'], purge = {purge} }}\n\
             backtest = {{ window = {span}, min_train = {min_train}, refit_every = {refit} }}"
        );
        let outcome = |s: usize| p[s + h] / p[s] - 1.0;
        let (mut forecasts, mut errors, mut fit) = (Vec::new(), Vec::new(), None);
        for t in (0..150).filter(|&t| !x[t].is_nan()) {
            let admitted = |&s: &usize| !x[s].is_nan() && (s + h <= t || !purge);
            let known: Vec<usize> = (0..t.min(150 - h)).filter(admitted).collect();
            if known.len() < min_train {
                continue;
            }
            if forecasts.len() % refit == 0 {
                let rows = &known[known.len().saturating_sub(window)..];
                let target: Vec<f64> = rows.iter().map(|&s| outcome(s)).collect();
                let fresh =
                    Ols::fit(&rows.iter().map(|&s| features(s)).collect::<Vec<_>>(), &target);
                errors.extend(
                    (0..3).map(|term| if window == 3 { f64::NAN } else { fresh.std_error(term) }),
                );
                fit = Some(fresh);
            }
            if purge || t + h < 150 {
                forecasts.push(dot(&fit.as_ref().unwrap().estimates, &features(t)));
            }
        }
        let found = run(&text, &table);
        assert_close(&found.numbers(Output::Forecasts, "forecast"), &forecasts, 1e-8, &text);
        assert_close(&found.numbers(Output::Coefficients, "std_error"), &errors, 1e-8, &text);
    }
}

#[test]
fn scores_match_their_definitions() {
    for (target, h, level) in
        [("future_return(P, 1)", 1, 0.0), ("future_return(P, 4)", 4, 0.0), ("future(x, 1)", 1, 1.0)]
    {
        let text = format!(
            "target = '{target}'\nmodel.features = ['z']\nbacktest = {{ window = 20, test = 200 }}\n\
             score.zero_tolerance = [0.003]"
        );
        let found = run(&text, &market(4, 300));
        let [f, a, b] =
            ["forecast", "actual", "benchmark"].map(|it| found.numbers(Output::Forecasts, it));
        assert_eq!(f.len(), 200 + h, "the last h rows are live");
        let each = |value: &dyn Fn(f64, f64, f64) -> f64| {
            (0..200).map(|t| value(f[t], a[t], b[t])).collect::<Vec<_>>()
        };
        let average = |value: &dyn Fn(f64, f64, f64) -> f64| mean(&each(value));
        let (mean_f, mean_a) = (mean(&f[..200]), mean(&a[..200]));
        let hit = |f: f64, a: f64, b: f64| f64::from((f - level * b) * (a - level * b) > 0.0);
        let bold = |f: f64, b: f64| f64::from((f - level * b).abs() > 0.003);
        let gains = each(&|f, a, b| (a - b).powi(2) - (a - f).powi(2) + (b - f).powi(2));
        let centred: Vec<f64> = gains.iter().map(|gain| gain - mean(&gains)).collect();
        let expected = [
            1.0 - average(&|f, a, _| (a - f).powi(2)) / average(&|_, a, b| (a - b).powi(2)),
            average(&|f, a, _| (f - mean_f) * (a - mean_a)).powi(2)
                / average(&|f, _, _| (f - mean_f).powi(2))
                / average(&|_, a, _| (a - mean_a).powi(2)),
            average(&|f, a, _| (a - f).powi(2)).sqrt(),
            average(&|f, a, _| (a - f).abs()),
            average(&|f, a, _| a - f),
            average(&|f, a, _| f64::from(f > a)),
            200.0 * average(&hit),
            200.0 * average(&|f, _, b| bold(f, b)),
            200.0 * average(&|f, a, b| bold(f, b) * hit(f, a, b)),
            200.0 * mean(&gains)
                / slow::bartlett_sum(&centred, if h == 1 { 0 } else { 2 * h }).sqrt(),
        ];
        let model = &found.summary.models[0];
        let (it, bold) = (&model.scores, &model.scores.zero_tolerance[0]);
        let scores = [
            it.r2_oos,
            it.corr2,
            it.rmse,
            it.mae,
            it.mean_residual,
            it.share_above,
            it.hits as f64,
            bold.n as f64,
            bold.hits as f64,
            model.tests.clark_west.statistic,
        ];
        assert_close(&scores, &expected, 1e-11, target);
    }
}

#[test]
fn overlapping_outcomes_get_newey_west_errors_in_sample() {
    let table = market(5, 400);
    let p = column(&table, "P");
    let found = run("target = 'future_log_return(P, 12)'\nmodel.features = ['P']", &table);
    let rows: Vec<Vec<f64>> = (0..388).map(|s| vec![1.0, p[s]]).collect();
    let fit = Ols::fit(&rows, &(0..388).map(|s| (p[s + 12] / p[s]).ln()).collect::<Vec<_>>());
    let in_sample = found.summary.models[0].in_sample.as_ref().unwrap();
    let slope = &in_sample.terms[1];
    assert_eq!(in_sample.newey_west_lags, Some(12));
    let expected =
        [fit.newey_west_error(&rows, 1, 12), fit.std_error(1)].map(|it| fit.estimates[1] / it);
    assert_close(&[slope.t, slope.t_classic], &expected, 1e-8, "t-scores");
    assert!(slope.t_classic.abs() > 2.0 * slope.t.abs());
}

#[test]
fn a_random_walk_is_a_coin_toss_unless_the_loop_leaks() {
    let text = "target = 'future_return(P, 5)'\nbacktest.window = 100\n\
                [[model]]\nfeatures = ['moments(returns(P), 200)']\n\
                [[model]]\nfeatures = ['moments(returns(P), 200)']\npurge = false";
    let summary = run(text, &market(6, 4000)).summary;
    let rate =
        |at: usize| summary.models[at].scores.hits as f64 / summary.models[at].scores.n as f64;
    assert!((rate(0) - 0.5).abs() < 0.04 && rate(1) > 0.57, "{} and {}", rate(0), rate(1));
    assert!(summary.models[0].out_of_sample && summary.models[0].live.len() == 1);
    assert!(!summary.models[1].out_of_sample && summary.models[1].live.is_empty());
}

#[test]
fn baselines_read_the_target_formula_up_to_the_origin() {
    let table = market(7, 60);
    let p = column(&table, "P");
    let text = "target = 'future_return(P, 3)'\nbacktest.test = 10\n[[model]]\nkind = 'mean'\n[[model]]\nkind = 'naive'";
    let past = |t: usize| p[t] / p[t - 3] - 1.0;
    let means = (47..60).map(|t| mean(&(3..=t).map(past).collect::<Vec<_>>()));
    let expected: Vec<f64> = means.chain((47..60).map(past)).collect();
    assert_close(&run(text, &table).numbers(Output::Forecasts, "forecast"), &expected, 1e-14, text);
}

#[test]
fn a_level_target_is_compared_with_the_baseline_that_was_best_at_the_start() {
    let benchmark = |target: &str| {
        run(
            &format!("target = '{target}'\nmodel.features = ['z']\nbacktest.test = 50"),
            &market(8, 300),
        )
        .summary
        .benchmark
    };
    assert_eq!(benchmark("future(x, 1)"), "mean");
    assert_ne!(benchmark("future(P, 1)"), "mean");
}

#[test]
fn collinear_terms_are_dropped_counted_and_named() {
    let table = market(9, 200);
    let study = |features: &str| {
        format!("target = 'future(r, 1)'\nbacktest.window = 30\nmodel.features = [{features}]")
    };
    let found = run(&study("'x', 'z', 'x + z', 'trend() > 100'"), &table);
    let model = &found.summary.models[0];
    assert_eq!(model.terms[3].collinear, model.fits);
    assert_eq!(
        model.terms[4].kept, 29,
        "the dummy varies only in windows that hold rows 100 and 101"
    );
    assert!(found.notes().contains("`x + z` in 170"), "{}", found.notes());
    let plain = run(&study("'x', 'z'"), &table).numbers(Output::Forecasts, "forecast");
    assert_close(
        &found.numbers(Output::Forecasts, "forecast")[..60],
        &plain[..60],
        1e-10,
        "forecasts",
    );
}

#[test]
fn keep_protects_a_feature_from_selection() {
    let text = "target = 'future(r, 1)'\nmodel = { features = ['x', 'lag(z, 1)'], select = 't', cutoff = 9, keep = ['lag(z,1)'] }";
    let model = &run(text, &market(10, 100)).summary.models[0];
    assert_eq!(
        model.terms.iter().map(|term| term.kept).collect::<Vec<_>>(),
        [model.fits, 0, model.fits]
    );
}

#[test]
fn models_are_scored_on_the_forecasts_that_all_of_them_made() {
    let text = "target = 'future(r, 1)'\n[[model]]\nfeatures = ['x']\n[[model]]\nname = 'slow'\nfeatures = ['mean(x, 50)']";
    let found = run(text, &market(11, 100));
    assert_eq!(
        found.summary.models.iter().map(|model| model.scores.n).collect::<Vec<_>>(),
        [30, 30]
    );
    assert!(found.notes().contains("`slow`"));
}

#[test]
fn fresh_noise_is_drawn_anew_for_every_fit() {
    let persistence = |noise: &str| {
        let text =
            format!("target = 'future(r, 1)'\nbacktest.window = 60\nmodel.features = ['{noise}']");
        let t = run(&text, &market(12, 1000)).numbers(Output::Coefficients, "t");
        let t: Vec<f64> = t.into_iter().skip(1).step_by(2).collect();
        dot(&t, &t[1..]) / dot(&t, &t)
    };
    assert!(persistence("noise()") > 0.9);
    assert!(persistence("fresh_noise()").abs() < 0.1);
}

#[test]
fn a_learner_is_handed_only_finished_pairs_and_its_error_ends_the_run() {
    let table = daily([("row", (0..50).map(f64::from).collect())]);
    let text = "target = 'future(row, 4)'\nmodel = { kind = 'neighbour', features = ['row'] }";
    // The nearest pair is the latest, whose outcome is the origin's own row.
    let expected: Vec<f64> = (23..50).map(f64::from).collect();
    assert_close(&run(text, &table).numbers(Output::Forecasts, "forecast"), &expected, 1e-8, text);

    struct Broken;
    impl Learner for Broken {
        fn fit<'a>(&'a self, _: &'a Window<'a>, _: u64) -> Result<Box<dyn Fitted + 'a>> {
            Err(Error::other("it broke"))
        }
    }
    let mut study = study(&text.replace("neighbour", "broken")).unwrap();
    study.add_learner("broken", std::sync::Arc::new(Broken));
    assert_eq!(try_run(&study, &[table]).err().unwrap().cause(), "it broke");
}

#[test]
fn each_step_of_a_range_is_its_own_direct_fit() {
    let table = market(13, 120);
    let study = |h: &str| format!("target = 'future_return(P, {h})'\nmodel.features = ['x']");
    let range = run(&study("1..3"), &table);
    for h in ["1", "2", "3"] {
        let mut rows = range.rows(Output::Forecasts);
        rows.retain(|row| row.text("step") == h);
        assert_eq!(rows, run(&study(h), &table).rows(Output::Forecasts));
    }
}
