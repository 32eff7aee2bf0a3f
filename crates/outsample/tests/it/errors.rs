//! A bad study is refused with its line, the cause and the mend.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::*;

const GOOD: &str = "target = 'future_return(P, 5)'
[parameters]
back = 20
[backtest]
window = 50
[[model]]
name = 'first'
features = ['returns(P, back)']
";

#[test]
fn mistakes_are_placed_and_explained() {
    let feature = "returns(P, back)";
    for (good, bad, expected) in [
        ("window =", "windw =", &["line 5", "unknown key `windw`", "did you mean `window`"][..]),
        ("target", "taget", &["line 1", "did you mean `target`"]),
        ("name =", "test =", &["line 7", "belongs in [backtest]"]),
        ("50", "'bak'", &["line 5", "expanding"]),
        ("50", "1", &["line 5", "cannot fit the 2 coefficients"]),
        ("50", "2.5", &["line 5", "whole number"]),
        ("50", "500", &["too few rows", "needs 505", "has 175"]),
        ("50", "50 50", &["line 5", "not valid TOML"]),
        ("name = 'first'", "kind = 'osl'", &["line 7", "did you mean `ols`"]),
        ("name = 'first'", "kind = 'mean'", &["line 8", "takes no `features`"]),
        ("name = 'first'", "cutoff = 3", &["line 7", "add select"]),
        ("name = 'first'", "keep = ['x']", &["line 7", "not a feature"]),
        ("back = 20", "back = 20\nx = 1", &["line 4", "already the name of a column"]),
        (
            "back = 20",
            "back = 20\n[series]\nunused = 'log(Q)'",
            &["line 5", "no column, series or parameter `Q`"],
        ),
        ("back = 20", "back = 20\n[series]\na = 'b'\nb = 'a + 1'", &["in terms of itself"]),
        ("future_return", "returns", &["line 1", "must be one future"]),
        ("P, 5", "P, 0", &["line 1", "whole number from 1"]),
        ("P, 5", "P, 4..2", &["line 1", "must rise"]),
        (
            "future_return(P, 5)",
            "future_compound(P, 5)",
            &["looks like prices", "future_return(P, h)"],
        ),
        ("future_return(P, 5)", "future_compound(x, 5)", &["looks like percent", "x / 100"]),
        (feature, "retruns(P, back)", &["line 8", "did you mean `returns`"]),
        (feature, "returns(P, bakc)", &["line 8", "did you mean `back`"]),
        (feature, "lag(P, -1)", &["line 8", "look into the future"]),
        (feature, "future(P, 1)", &["line 8", "looks into the future"]),
        (feature, "1 + future_return(P, 1)", &["line 8", "looks into the future"]),
        (feature, "mean(P)", &["too few arguments", "mean(x, n)"]),
        (feature, "mean(P, x)", &["must be a whole number"]),
        (feature, "quantile(P, 5, 95)", &["from 0 to 1"]),
        (feature, "lags(P, 1e8)", &["at most 1000"]),
        (feature, "2 * moments(P, 9)", &["whole feature"]),
        (feature, "0 < x < 1", &["cannot be chained"]),
        (feature, "log(P", &["expected `,` or `)`"]),
        (feature, "log(-P)", &["`log(-P)` has no value"]),
    ] {
        let message = refusal(&GOOD.replacen(good, bad, 1), &[market(1, 200)]);
        for part in expected {
            assert!(message.contains(part), "`{bad}` should say `{part}`:\n{message}");
        }
    }
}

#[test]
fn deep_nesting_is_refused_in_a_short_message() {
    let chain: String = (0..10_000).map(|at| format!("s{at} = 's{} + 1'\n", at + 1)).collect();
    let nested = |open: &str, close: &str| {
        GOOD.replace(
            "returns(P, back)",
            &format!("{}x{}", open.repeat(10_000), close.repeat(10_000)),
        )
    };
    for text in [
        nested("(", ")"),
        nested("abs(", ")"),
        nested("-", ""),
        nested("x^", ""),
        format!("{GOOD}[series]\n{chain}s10000 = 'x'"),
    ] {
        let message = refusal(&text, &[market(1, 200)]);
        assert!(message.contains("nested more than") && message.len() < 600, "{message}");
    }
}

#[test]
fn set_reaches_parameters_sections_and_models() {
    let tables = [market(1, 200)];
    let mut changed = study(GOOD).unwrap();
    for (name, value) in
        [("back", "7"), ("backtest.window", "expanding"), ("model.first.select", "aic")]
    {
        changed.set(name, value).unwrap();
    }
    let text = GOOD.replace("20", "7").replace("50", "'expanding'") + "select = 'aic'";
    let scores = |outcome: Outcome| outcome.summary.models[0].scores.rmse;
    assert_eq!(scores(try_run(&changed, &tables).unwrap()), scores(run_all(&text, &tables)));
    assert!(changed.set("window", "5").unwrap_err().to_string().contains("`backtest.window`"));
    assert!(changed.set("model.frist.cutoff", "5").unwrap_err().to_string().contains("`first`"));
    changed.set("backtest.window", "-5").unwrap();
    assert!(
        try_run(&changed, &tables)
            .err()
            .unwrap()
            .to_string()
            .contains("the setting `backtest.window`")
    );
}

#[test]
fn messages_cannot_drive_a_terminal() {
    let message =
        refusal(&GOOD.replace("'returns(P, back)'", r#""`\u001b[2J`""#), &[market(1, 200)]);
    assert!(message.contains("[2J") && !message.contains('\u{1b}'), "{message}");
}

#[test]
fn random_formulas_run_or_are_refused_without_a_panic() {
    let signatures = outsample::signatures();
    let calls = signatures.iter().map(|signature| &signature[..=signature.find('(').unwrap()]);
    let parts = "x P all 0 1 2 3 1e9 1e999 0.5 . .. - + * / ^ < = , , , , ( ) ) ) ) ` é n= future(";
    let pieces: Vec<&str> = parts.split(' ').cycle().take(150).chain(calls).collect();
    let (tables, mut random, mut ran) = ([market(1, 40)], Random::seed_from_u64(1), 0);
    for _ in 0..20_000 {
        let formula: String =
            (0..random.random_range(1..8)).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        let text = format!("target = 'future(r, 1)'\nmodel.features = ['{formula}']");
        ran += usize::from(try_run(&study(&text).unwrap(), &tables).is_ok());
    }
    assert!(ran > 100, "only {ran} formulas were valid");
}
