//! What is built on forecasts: averages, floors, outside columns, benchmarks and intervals.

use outsample::{Frequency, Table};

use crate::support::*;

const MEMBERS: &str = "[[model]]\nname = 'a'\nfeatures = ['x']\n[[model]]\nname = 'b'\nfeatures = ['z']\n\
                       [[model]]\nname = 'c'\nfeatures = ['x', 'z']\n";

fn averaged(by: &str, rest: &str) -> Outcome {
    let text = format!(
        "target = 'future_return(P, 3)'\n{rest}\n{MEMBERS}[[model]]\nkind = 'average'\nof = ['a', 'b', 'c']\nby = '{by}'"
    );
    run(&text, &market(1, 120))
}

#[test]
fn averages_weigh_their_members_as_they_say() {
    for by in ["mean", "median", "past-error"] {
        let outcome = averaged(by, "");
        let members = ["a", "b", "c"].map(|name| outcome.of_model(name, "forecast"));
        let actual = outcome.of_model("a", "actual");
        let combine = |t: usize| {
            let now = members.each_ref().map(|member| member[t]);
            // Only the errors of forecasts made three rows ago, or earlier, are known.
            let weight =
                |f: &Vec<f64>| 1.0 / (0..=t - 3).map(|s| (actual[s] - f[s]).powi(2)).sum::<f64>();
            match by {
                "median" => quantile(&now, 0.5),
                "past-error" if t >= 3 => {
                    mean(members.iter().map(|f| weight(f) * f[t]))
                        / mean(members.iter().map(weight))
                }
                _ => mean(now),
            }
        };
        let expected: Vec<f64> = (0..actual.len()).map(combine).collect();
        let found = outcome.of_model("average", "forecast");
        assert_close(&found, &expected, 1e-15, by);
        let tested = averaged(by, "backtest.test = 10").of_model("average", "forecast");
        assert_eq!(tested, found[found.len() - 13..], "{by}");
    }
}

#[test]
fn looking_ahead_taints_whatever_is_built_on_it() {
    let study = |benchmark: &str| {
        format!(
            "target = 'future_return(P, 3)'\nscore.benchmark = '{benchmark}'\nstrategy.weight = 'forecast'\n\
             {MEMBERS}purge = false\n\
             [[model]]\nname = 'clean'\nkind = 'average'\nof = ['a', 'b']\n\
             [[model]]\nname = 'tainted'\nkind = 'average'\nof = ['a', 'c']\n\
             [[model]]\nname = 'twice'\nkind = 'average'\nof = ['clean', 'tainted']"
        )
    };
    for (benchmark, honest) in [("mean", &["a", "b", "clean"][..]), ("c", &[])] {
        for model in run(&study(benchmark), &market(1, 120)).summary.models {
            let found = [model.out_of_sample, model.strategy.is_some(), !model.live.is_empty()];
            assert_eq!(found, [honest.contains(&&*model.name); 3], "{}", model.name);
        }
    }
}

#[test]
fn a_floor_lifts_forecasts_before_they_are_averaged() {
    let text = "target = 'future_return(P, 1)'\nmodel = [{ name = 'free', features = ['x'] }, \
                { name = 'floored', features = ['x'], floor = 0 }, { kind = 'average', of = ['floored'] }]";
    let outcome = run(text, &market(1, 120));
    let free = outcome.of_model("free", "forecast");
    assert!(free.iter().any(|&f| f < 0.0) && free.iter().any(|&f| f > 0.0));
    let lifted: Vec<f64> = free.iter().map(|f| f.max(0.0)).collect();
    assert_eq!(outcome.of_model("floored", "forecast"), lifted);
    assert_eq!(outcome.of_model("average", "forecast"), lifted);
}

#[test]
fn a_column_is_read_at_its_origin_or_its_outcome_and_marked() {
    let table = market(1, 60);
    let x = column(&table, "x");
    for (dated_by, expected) in [("origin", x), ("outcome", &x[2..])] {
        let text = format!(
            "target = 'future(z, 2)'\nmodel = [{{ kind = 'column', features = ['x'], dated_by = '{dated_by}' }}, \
             {{ kind = 'average', of = ['column', 'naive'] }}, {{ kind = 'naive' }}]"
        );
        let outcome = run(&text, &table);
        assert_eq!(outcome.of_model("column", "forecast"), expected);
        let verified: Vec<bool> =
            outcome.summary.models.iter().map(|it| it.timing_verified).collect();
        assert_eq!(verified, [false, false, true]);
        assert!(outcome.notes().contains("Timing not verified: `column`"));
    }
    let text = "target = 'future(z, 2)'\nmodel = { kind = 'column', features = ['x'] }";
    assert!(refusal(text, &[table]).contains("dated_by = \"outcome\""));
}

#[test]
fn a_column_is_never_carried_forward_though_the_same_feature_is() {
    let mut days = dates(Frequency::TradingDays, "2000-01-03", 100);
    days.retain(|day| day.date().weekday() != jiff::civil::Weekday::Wednesday);
    let tables = [market(1, 100), Table::new("b", days, [("f", normals(1, 80))])];
    let study = |models: &str| {
        let text = format!(
            "target = 'future(z, 1)'\nmodel = [{models}]\n[[data]]\npath = 'a'\n[[data]]\npath = 'b'"
        );
        run_all(&text, &tables)
    };
    let (given, fitted) =
        ("{ kind = 'column', features = ['f'], dated_by = 'origin' }", "{ features = ['f'] }");
    assert_eq!(study(given).of_model("column", "forecast"), column(&tables[1], "f"));
    assert_eq!(study(fitted).of_model("ols", "forecast").len(), 80);
}

#[test]
fn clark_west_is_read_only_where_a_model_holds_its_benchmark() {
    let table = market(1, 150);
    for (benchmark, model, nests) in [
        ("mean", "features = ['z']", true),
        ("mean", "features = ['z'], intercept = false", false),
        ("zero", "features = ['z'], intercept = false", true),
        ("naive", "features = ['z']", false),
        ("naive", "features = ['returns(P)']", true),
        ("small", "features = ['z', 'x']", true),
        ("small", "features = ['z']", false),
        ("small", "features = ['z', 'x'], intercept = false", false),
        ("small", "features = ['z', 'x'], window = 50", false),
        ("small", "features = ['z', 'x'], kind = 'ridge'", false),
        ("small", "features = ['x'], floor = 0", false),
    ] {
        let text = format!(
            "target = 'future_return(P, 1)'\nscore.benchmark = '{benchmark}'\n\
             model = [{{ {model} }}, {{ name = 'small', features = ['x'] }}]"
        );
        let outcome = run(&text, &table);
        let first = &outcome.summary.models[0];
        let test = if nests { first.tests.clark_west } else { first.tests.diebold_mariano };
        assert_eq!((first.nests_benchmark, first.p()), (nests, test.p), "{text}");
        if benchmark == "small" {
            assert_eq!(
                outcome.of_model("small", "benchmark"),
                outcome.of_model("small", "forecast")
            );
        }
    }
}

#[test]
fn intervals_are_quantiles_of_the_errors_that_had_matured() {
    for (horizon, needed) in [(1, 20), (6, 30)] {
        let text = format!(
            "target = 'future_return(P, {horizon})'\nscore.interval = 0.8\n\
             model = [{{ kind = 'neighbour', features = ['x'] }}]"
        );
        let outcome = run(&text, &market(2, 150));
        let [f, a, lower, upper] =
            ["forecast", "actual", "lower", "upper"].map(|it| outcome.of_model("neighbour", it));
        let errors: Vec<f64> = a.iter().zip(&f).map(|(a, f)| a - f).collect();
        for (found, level) in [(&lower, 0.1), (&upper, 0.9)] {
            let bound = |t: usize| match (t + 1).saturating_sub(horizon) {
                known if known >= needed => f[t] + quantile(&errors[..known], level),
                _ => f64::NAN,
            };
            assert_close(found, &(0..f.len()).map(bound).collect::<Vec<_>>(), 1e-15, "bounds");
        }
        let bounded = (0..f.len() - horizon).filter(|&t| !lower[t].is_nan());
        let coverage = mean(bounded.map(|t| f64::from(lower[t] <= a[t] && a[t] <= upper[t])));
        assert_eq!(outcome.summary.models[0].scores.coverage, coverage);
    }
}
