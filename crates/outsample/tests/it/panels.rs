//! Many entities in one study.

use outsample::summary::Scores;
use outsample::{Frequency, Output, Table};

use crate::support::*;

const REVENUE: &str = "target = 'future(y, 1..3)'\nbacktest = { test = 6, min_train = 8 }\nscore.benchmark = 'naive'\n\
                       model = [{ name = 'ar', features = ['y'], recursive = true }, { kind = 'drift' }]";

fn company(seed: u64, first: &str, rows: usize) -> Table {
    let y = random_walk(seed, rows).iter().map(|it| it * seed as f64).collect();
    Table::new("data", dates(Frequency::Months(3), first, rows), [("y", y)])
}

fn companies() -> Vec<(&'static str, Table)> {
    vec![
        ("A1", company(1, "2000-03-31", 30)),
        ("A2", company(2, "2001-01-31", 26)),
        ("B1", company(9, "2000-03-31", 28)),
    ]
}

#[test]
fn pooled_scores_match_their_definitions_by_entity_group_and_step() {
    let parts = companies();
    let outcome = run(REVENUE, &stacked(&parts));
    let mut scored = outcome.rows(Output::Forecasts);
    scored.retain(|row| row.text("model") == "ar" && !row.number("actual").is_nan());
    let seasonal_change = |row: &Row| {
        let part = &parts.iter().find(|(name, _)| *name == row.text("entity")).unwrap().1;
        let (y, origin) =
            (column(part, "y"), part.dates.binary_search(&date(row.text("origin"))).unwrap());
        mean((4..=origin).map(|t| (y[t] - y[t - 4]).abs()))
    };
    // n, R², rmse, scaled rmse, sMAPE and MASE over the rows whose `key` holds `value`.
    let plain = |key: &str, value: &str| {
        let rows: Vec<&Row> = scored.iter().copied().filter(|row| row.text(key) == value).collect();
        let over = |of: &dyn Fn(f64, f64, &Row) -> f64| {
            mean(rows.iter().map(|row| of(row.number("actual"), row.number("forecast"), row)))
        };
        let square = over(&|a, f, _| (a - f).powi(2));
        [
            rows.len() as f64,
            1.0 - square / over(&|a, _, row| (a - row.number("benchmark")).powi(2)),
            square.sqrt(),
            square.sqrt() / over(&|a, _, _| a),
            over(&|a, f, _| 200.0 * (a - f).abs() / (a.abs() + f.abs())),
            over(&|a, f, row| (a - f).abs() / seasonal_change(row)),
        ]
    };
    let check = |it: &Scores, key: &str, value: &str| {
        let found = [it.n as f64, it.r2_oos, it.rmse, it.scaled_rmse, it.smape, it.mase];
        assert_close(&found, &plain(key, value), 1e-12, value);
    };
    let model = &outcome.summary.models[0];
    assert_eq!((model.scores.n, model.groups.len(), model.steps.len()), (54, 2, 3));
    check(&model.scores, "model", "ar");
    model.groups.iter().for_each(|group| check(&group.scores, "group", &group.name));
    model.steps.iter().for_each(|step| check(&step.scores, "step", &step.step.to_string()));

    let entities = ["A1", "A2", "B1"].map(|name| {
        let columns = ["n", "r2_oos", "rmse", "scaled_rmse", "smape", "mase"];
        let found = columns.map(|it| outcome.numbers_of(Output::Entities, ("entity", name), it)[0]);
        assert_close(&found, &plain("entity", name), 1e-12, name);
        found
    });
    let (across, r2s) = (model.entities.as_ref().unwrap(), entities.map(|it| it[1]));
    let squares = entities.map(|it| it[2] * it[2]);
    assert_eq!(across.largest_contributor.entity, "B1");
    assert_close(
        &[across.median_r2_oos, across.share_won, across.largest_contributor.share],
        &[
            quantile(&r2s, 0.5),
            mean(r2s.map(|r2| f64::from(r2 > 0.0))),
            squares[2] / squares.iter().sum::<f64>(),
        ],
        1e-12,
        "headline",
    );
}

#[test]
fn each_entity_has_the_regression_that_it_would_have_alone() {
    let parts = companies();
    let panel = run(REVENUE, &stacked(&parts));
    for (name, part) in &parts {
        let terms = run(REVENUE, part).summary.models.remove(0).in_sample.unwrap().terms;
        let found = |column| panel.numbers_of(Output::Regressions, ("entity", name), column);
        assert_eq!(found("estimate"), [terms[0].estimate, terms[1].estimate]);
        assert_eq!(found("p"), [terms[0].p, terms[1].p]);
    }
}

#[test]
fn entities_that_cannot_be_tested_are_named_and_touch_no_score() {
    let level = |value: f64| {
        Table::new("data", dates(Frequency::Months(3), "2000-03-31", 30), [("y", vec![value; 30])])
    };
    let mut parts = companies();
    parts.extend([
        ("C blank", level(f64::NAN)),
        ("C constant", level(5.0)),
        ("C empty", company(1, "2000-03-31", 0)),
        ("C one", company(1, "2000-03-31", 1)),
        ("C short", company(1, "2000-03-31", 9)),
        ("C two", company(1, "2000-03-31", 2)),
    ]);
    for text in [REVENUE.to_string(), REVENUE.replace("test = 6", "holdout = 3")] {
        let (messy, clean) = (run(&text, &stacked(&parts)), run(&text, &stacked(&companies())));
        let skipped = &messy.summary.panel.as_ref().unwrap().skipped;
        let names: Vec<&str> = skipped.iter().map(|it| &it.entity[2..]).collect();
        assert_eq!(names, ["blank", "constant", "empty", "one", "short", "two"]);
        for (at, reason) in [(0, "no row has a value"), (1, "constant, at 5"), (4, "too few rows")]
        {
            assert!(skipped[at].reason.contains(reason), "{}", skipped[at].reason);
        }
        assert!(messy.notes().contains("Skipped C constant: "));
        assert_eq!(format!("{:?}", messy.summary.models), format!("{:?}", clean.summary.models));
        assert!(messy.rows(Output::Forecasts) == clean.rows(Output::Forecasts));
    }
    assert!(refusal(REVENUE, &[stacked(&parts[3..])]).contains("none of 6 entities can be tested"));
}

#[test]
fn a_shared_file_joins_every_entity_and_a_panel_file_each_its_own() {
    let days = || dates(Frequency::TradingDays, "2000-01-03", 80);
    let own = |seed| Table::new("own", days(), [("v", normals(seed, 80))]);
    let shared = Table::new("shared", days(), [("s", normals(7, 80))]);
    let text = "target = 'future_return(P, 2)'\nmodel.features = ['s', 'v']\n\
                [[data]]\npath = 'a'\n[[data]]\npath = 'b'\n[[data]]\npath = 'c'\nknown_after = '1d'";
    let prices = stacked(&[("A", market(1, 80)), ("B", market(2, 70)), ("C", market(3, 80))]);
    let signals = stacked(&[("0", own(4)), ("1", own(5)), ("A", own(1)), ("B", own(2))]);
    let panel = run_all(text, &[prices, shared.clone(), signals]);
    for (name, seed, rows) in [("A", 1, 80), ("B", 2, 70)] {
        let alone = run_all(text, &[market(seed, rows), shared.clone(), own(seed)]);
        assert_eq!(
            panel.numbers_of(Output::Forecasts, ("entity", name), "forecast"),
            alone.of_model("ols", "forecast")
        );
    }
    assert!(
        panel.notes().contains("Skipped C: panel has no entity of this name"),
        "{}",
        panel.notes()
    );
}

const TRADED: &str = "target = 'future_return(P, 2)'\nstrategy = { weight = 'sign(forecast)', cost_bps = 5 }\n\
                      model = [{ features = ['x', 'noise()'] }, { kind = 'neighbour', features = ['z'] }]";

#[test]
fn the_portfolio_holds_the_entities_of_each_date_in_equal_shares() {
    let outcome =
        run(TRADED, &stacked(&[("A", market(1, 60)), ("B", market(2, 80)), ("C", market(3, 70))]));
    let rows = outcome.rows(Output::Strategies);
    let (portfolio, parts): (Vec<&Row>, Vec<&Row>) =
        rows.iter().partition(|row| row.text("entity").is_empty());
    for row in &portfolio {
        let alike = parts
            .iter()
            .filter(|it| ["model", "date"].iter().all(|key| it.text(key) == row.text(key)));
        assert_close(
            &[row.number("return")],
            &[mean(alike.map(|it| it.number("return")))],
            1e-15,
            "return",
        );
    }
    let returns =
        portfolio.iter().filter(|row| row.text("model") == "ols").map(|row| row.number("return"));
    let measures = outcome.summary.models[0].strategy.as_ref().unwrap();
    assert_eq!(measures.n, 80 - 22);
    assert_close(&[measures.mean], &[252.0 * mean(returns)], 1e-13, "mean");
}

#[test]
fn copies_of_one_entity_are_no_more_evidence_than_it_is_alone() {
    let text = "target = 'future_return(P, 1)'\nmodel.features = ['x']";
    let copies: Vec<_> = (0..9).map(|copy| (copy.to_string(), market(1, 200))).collect();
    let [alone, pooled] = [market(1, 200), stacked(&copies)].map(|table| {
        let tests = run(text, &table).summary.models[0].tests;
        [tests.clark_west.statistic, tests.diebold_mariano.statistic]
    });
    assert_close(&pooled, &alone, 1e-12, "statistics");
}

#[test]
fn one_thread_and_many_agree_on_a_panel() {
    let parts: Vec<_> =
        (0..150).map(|at| (format!("{at:03}"), market(at, 15 + at as usize % 30))).collect();
    let panel = stacked(&parts);
    let [one, many] = [1, 5].map(|threads| {
        let outcome = on_threads(threads, || run(TRADED, &panel));
        let rows =
            Output::ALL.map(|output| outcome.rows(output).into_iter().cloned().collect::<Vec<_>>());
        (rows, serde_json::to_string(&outcome.summary).unwrap())
    });
    assert!(one == many);
}

#[test]
fn a_pattern_picks_a_download_s_columns_and_names_them() {
    let [a, b, c] = [1, 2, 3].map(|seed| random_walk(seed, 60));
    let clean = daily([("A", a.clone()), ("B", b.clone())]);
    let download =
        [daily([("A Adj Close", c.clone()), ("A Close", a), ("B Close", b), ("B Open", c)])];
    let top = "target = 'future_return(P, 1)'\nmodel.features = ['returns(P)']\n[[data]]\npath = 'x'\neach_column = 'P'\n";
    let picked = run_all(&format!("{top}columns = '* Close'"), &download);
    assert_eq!(picked.rows(Output::Forecasts), run(top, &clean).rows(Output::Forecasts));
    assert!(refusal(&format!("{top}columns = '* Last'"), &download).contains("`B Open`"));
    let said = refusal("target = 'future_return(a adj close, 1)'", &download);
    assert!(said.contains("needs backticks: `A Adj Close`"), "{said}");
}

#[test]
fn a_holdout_s_summary_is_the_same_whether_or_not_live_forecasts_are_made() {
    let tables = [stacked(&[("a", market(1, 40)), ("b", market(2, 33))])];
    let text = "target = 'future(x, 1..3)'\nbacktest.holdout = 3\nmodel = [{ features = ['x'], recursive = true },\
                { features = ['x', 'z'], select = 't' }, { kind = 'lasso', features = ['z'] }, { kind = 'neighbour', features = ['z'] }]";
    let plan = outsample::Plan::new(&study(text).unwrap(), &tables).unwrap();
    let alone =
        outsample::run(&plan, &tables, &mut outsample::Discard, &Default::default()).unwrap();
    let whole = run_all(text, &tables);
    assert_eq!(
        whole.numbers(Output::Forecasts, "actual").iter().filter(|it| it.is_nan()).count(),
        2 * 4 * 3
    );
    assert_eq!(
        serde_json::to_string(&alone).unwrap(),
        serde_json::to_string(&whole.summary).unwrap()
    );
    assert_eq!(alone.models[0].fits, 2);
}
