//! The audit's checks, each on data that was made to trip it.

use outsample::summary::{LuckMethod, ModelAudit, Verdict};
use outsample::{Discard, ErrorKind, Frequency, Output, Plan, Progress, Summary, Table};

use crate::support::*;

fn of(summary: &Summary, model: usize) -> &ModelAudit {
    summary.models[model].audit.as_ref().unwrap()
}

/// `x` gives away much of the next return.
fn signalled(seed: u64, rows: usize) -> Table {
    let (x, noise) = (normals(seed, rows + 1), normals(seed + 1, rows));
    let r = x.iter().zip(noise).map(|(x, noise)| 0.01 * (0.4 * x + noise)).collect();
    daily([("r", r), ("x", x[1..].to_vec()), ("z", normals(seed + 2, rows))])
}

#[test]
fn p_values_count_the_draws_that_did_as_well() {
    let text = "target = 'future_return(P, 5)'\nbacktest.window = 60\n\
                model = [{ features = ['x'] }, { features = ['z'] }, { features = ['returns(P, 20)'], purge = false }]";
    let summary = audit(text, &[market(1, 400)], 199);
    let draws = |model: usize| &of(&summary, model).placebo.scores;
    let p = |real: f64, draws: Vec<f64>| {
        (1 + draws.iter().filter(|&&it| it >= real).count()) as f64 / 200.0
    };
    for (at, model) in summary.models.iter().enumerate().take(2) {
        let best = draws(0).iter().zip(draws(1)).map(|(a, b)| a.max(*b)).collect();
        assert_eq!(of(&summary, at).placebo.p, p(model.scores.r2_oos, draws(at).clone()));
        assert_eq!(of(&summary, at).placebo.p_adjusted, p(model.scores.r2_oos, best));
    }
    assert!(of(&summary, 2).verdict.is_none() && of(&summary, 2).placebo.p_adjusted.is_nan());
    assert!(of(&summary, 2).placebo.median_hit_rate > of(&summary, 0).placebo.median_hit_rate);
}

#[test]
fn twins_score_what_the_same_models_would_if_written_out() {
    let (top, table) = ("target = 'future_return(P, 5)'\nbacktest.window = 60\n", market(2, 300));
    let summary = audit(
        &format!("{top}model.features = ['x', 'returns(P, 9)']"),
        std::slice::from_ref(&table),
        19,
    );
    let beside = |twin: &str| {
        let text = format!("{top}model = [{{ features = ['x', 'returns(P, 9)'] }}, {{ {twin} }}]");
        run(&text, &table).summary.models[1].scores.r2_oos
    };
    let found = of(&summary, 0);
    assert_eq!(
        found.overlap.as_ref().unwrap().r2_oos,
        beside("features = ['x', 'returns(P, 9)'], purge = false")
    );
    assert_eq!(
        found.delay.as_ref().unwrap().twin.r2_oos,
        beside("features = ['lag(x, 1)', 'lag(returns(P, 9), 1)']")
    );
}

#[test]
fn a_gain_that_needs_exact_timing_names_its_feature() {
    let summary =
        audit("target = 'future_sum(r, 1)'\nmodel.features = ['z', 'x']", &[signalled(3, 600)], 99);
    let (found, delay) = (of(&summary, 0), of(&summary, 0).delay.as_ref().unwrap());
    assert_eq!((found.verdict, delay.feature.as_deref()), (Some(Verdict::Skill), Some("x")));
    assert!(found.overlap.is_none() && summary.answer.contains("`x` one row older"));
}

#[test]
fn fresh_noise_passes_the_cutoff_in_one_window_of_twenty() {
    let text = "target = 'future_return(P, 1)'\nbacktest.window = 200\nmodel.features = ['x']";
    let summary = audit(text, &[market(4, 4000)], 1);
    let fresh = &of(&summary, 0).noise[1];
    assert_eq!(fresh.name, "fresh_noise()");
    assert!((0.035..0.06).contains(&fresh.share_passed), "{}", fresh.share_passed);
}

#[test]
fn an_outcome_that_has_partly_happened_is_partly_known() {
    let summary = audit(
        "target = 'future(returns(P, 5), 1)'\nmodel.features = ['returns(P, 4)']",
        &[market(5, 400)],
        99,
    );
    assert_eq!(of(&summary, 0).verdict, Some(Verdict::PartlyKnown));
}

#[test]
fn averaged_prices_are_named_as_the_source_of_skill() {
    let averages = random_walk(6, 21 * 600).chunks(21).map(|days| mean(days.to_vec())).collect();
    let table =
        Table::new("data", dates(Frequency::Months(1), "1970-01-31", 600), [("P", averages)]);
    let (text, tables) = (
        "target = 'future_return(P, 1)'\nmodel.features = ['returns(P)']\nsweep.values.backtest.window = [200, 300]",
        [table],
    );
    for summary in [audit(text, &tables, 99), try_sweep(text, &tables, None).unwrap()] {
        assert!(summary.answer.contains("period averages"), "{}", summary.answer);
    }
}

#[test]
fn every_kind_is_audited_alike_on_any_number_of_threads() {
    let models = "backtest.refit_every = 25\nmodel = [\
        { name = 'a', features = ['x'] }, { name = 'b', kind = 'lasso', features = ['x', 'z'], penalty = [1e-4, 1e-3] },\
        { kind = 'forest', features = ['x'], trees = 3, max_depth = 2 }, { kind = 'mlp', features = ['x'], hidden = 2, epochs = 3 },\
        { kind = 'neighbour', features = ['x'] }, { kind = 'average', of = ['a', 'b'] }, { kind = 'naive' },\
        { kind = 'column', features = ['z / 100'], dated_by = 'origin' }]";
    let text = format!("target = 'future_sum(r, 1)'\nstrategy.weight = 'sign(forecast)'\n{models}");
    let panel = stacked(&[
        ("a", signalled(7, 300)),
        ("b", signalled(17, 250)),
        ("short", signalled(27, 5)),
    ]);
    for table in [signalled(7, 300), panel] {
        let [one, many] = [1, 4]
            .map(|threads| on_threads(threads, || audit(&text, std::slice::from_ref(&table), 59)));
        assert_eq!(serde_json::to_string(&one).unwrap(), serde_json::to_string(&many).unwrap());
        assert_eq!(
            (of(&one, 0).verdict, of(&one, 7).verdict),
            (Some(Verdict::Skill), Some(Verdict::NoSkill))
        );
        assert!(of(&one, 0).placebo.p_sharpe < 0.05);
        assert_eq!(of(&one, 7).placebo.method, LuckMethod::ResampledLosses);
    }
}

#[test]
fn an_audit_can_be_stopped() {
    let (tables, progress) = ([market(8, 300)], Progress::default());
    let plan = Plan::new(
        &study("target = 'future_return(P, 1)'\nmodel.features = ['x']").unwrap(),
        &tables,
    )
    .unwrap();
    std::thread::scope(|scope| {
        let work = scope
            .spawn(|| outsample::audit(&plan, &tables, Some(100_000), &mut Discard, &progress));
        while progress.fraction() < 0.001 {
            std::thread::yield_now();
        }
        progress.stop();
        assert_eq!(work.join().unwrap().unwrap_err().kind(), ErrorKind::Interrupted);
    });
}

#[test]
fn a_price_inside_a_summed_target_is_resampled_as_a_price() {
    let actual = |target: &str| {
        let text =
            format!("target = '{target}'\ncalendar.resample = 'W-FRI'\nmodel.features = ['x']");
        run(&text, &market(9, 400)).numbers(Output::Forecasts, "actual")
    };
    assert_close(
        &actual("future_sum(log_returns(P), 2)"),
        &actual("future_log_return(P, 2)"),
        1e-12,
        "outcomes",
    );
}

#[test]
fn returns_in_percent_compound_as_their_decimals_do() {
    let decimals = column(&market(10, 400), "r").to_vec();
    let table = daily([("percent", decimals.iter().map(|r| 100.0 * r).collect()), ("r", decimals)]);
    let actual = |returns: &str| {
        let text = format!(
            "target = 'future_compound({returns}, 1)'\ncalendar.resample = 'W-FRI'\nmodel.kind = 'naive'"
        );
        run(&text, &table).numbers(Output::Forecasts, "actual")
    };
    assert_close(&actual("percent / 100"), &actual("r"), 1e-12, "outcomes");
}

#[test]
fn a_window_in_a_file_s_own_series_is_partly_known_too() {
    let is_flagged = |target: &str, rest: &str| {
        let text = format!(
            "target = '{target}'\nmodel.features = ['x']\n{rest}\n[[data]]\npath = 'data'\nseries.m = 'mean(P, 5)'"
        );
        run(&text, &market(11, 900)).summary.target.partly_known
    };
    assert!(is_flagged("future_return(m, 1)", "") && is_flagged("future(m, 4)", ""));
    assert!(
        !is_flagged("future(m, 5)", "") && !is_flagged("future(m, 1)", "calendar.resample = 'M'")
    );
}

#[test]
fn skewed_returns_make_no_hit_rate_significant() {
    let is_significant = |&seed: &u64| {
        let r = normals(seed, 400).iter().map(|shock| 0.01 * (1.3 - shock * shock)).collect();
        let tables = [daily([("r", r), ("x", normals(seed + 1000, 400))])];
        of(&audit("target = 'future_sum(r, 1)'\nmodel.features = ['x']", &tables, 39), 0)
            .placebo
            .p_hit_rate
            <= 0.05
    };
    assert!((0..40).filter(is_significant).count() <= 4);
    let real =
        audit("target = 'future_sum(r, 1)'\nmodel.features = ['x']", &[signalled(12, 600)], 99);
    assert_eq!(of(&real, 0).placebo.p_hit_rate, 0.01);
}
