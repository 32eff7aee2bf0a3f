//! Tests, intervals and recursion, against figures that statsmodels 0.15 gave on the same rows.

use outsample::{Output, Table};

use crate::support::*;

const ROWS: usize = 150;

/// `((k*t*t + 7*t) % 1009) / 1009 - 0.5`, which any language computes alike.
fn scatter(k: usize) -> Vec<f64> {
    (0..ROWS).map(|t| ((k * t * t + 7 * t) % 1009) as f64 / 1009.0 - 0.5).collect()
}

fn walk_forward(horizon: usize) -> Outcome {
    let (x, shocks) = (scatter(113), scatter(389));
    let r = (0..ROWS).map(|t| 0.1 * (shocks[t] + if t > 0 { 0.3 * x[t - 1] } else { 0.0 }));
    let table = daily([("r", r.collect()), ("x", x)]);
    run(&format!("target = 'future_sum(r, {horizon})'\nmodel.features = ['x']"), &table)
}

/// Each statistic and its p, with f from `OLS` refitted at every origin, of
/// - `diebold_mariano_test(a, b, f, lags=6, harvey_adj=True, horizon=h)`, and `t.sf` of it;
/// - `pesaran_timmermann(a, f, "larger")`, or for h > 1 the `HAC` t-score, with 2h lags, of the mean
///   product of the centred directions;
/// - on every h-th forecast: `acorr_ljungbox(e, [min(10, n // 5)])`, `het_breuschpagan(e,
///   add_constant(f))`, `jarque_bera(e)` and `runstest_1samp(hits, cutoff=0.5)`;
/// - `n - OLS(ones, u * g).fit().ssr`, with u and g the centred e² and f, and `chi2.sf` of it.
#[test]
fn the_tests_agree() {
    #[rustfmt::skip]
    let cases = [
        (1, 129, [
            [1.7050250270144391, 0.04530780073833428], [2.2416663817123874, 0.012491471095334477],
            [7.110150125477676, 0.7150068020127763], [0.9356579916825386, 0.33339700239983894],
            [8.058918444068093, 0.017783944519096245], [1.196320475453238, 0.23157152144746962],
            [1.0409405192994683, 0.30760283286540313],
        ]),
        (3, 42, [
            [0.23310878491622666, 0.40803064653313137], [1.1547078279863725, 0.12410504641624187],
            [5.6462247760110165, 0.6867912296593908], [1.678074860851285, 0.1951804547220132],
            [1.078747977189493, 0.5831131736368862], [1.794619778688959, 0.07271429969273834],
            [1.5070364345261211, 0.21959185767094738],
        ]),
    ];
    for (horizon, apart, expected) in cases {
        let model = walk_forward(horizon).summary.models.remove(0);
        let (tests, of) = (model.tests, model.residuals.unwrap());
        assert_eq!((tests.diebold_mariano.lags, of.n), (Some(6), apart));
        let found = [
            tests.diebold_mariano,
            tests.pesaran_timmermann,
            of.ljung_box,
            of.breusch_pagan_classic,
            of.jarque_bera,
            of.runs,
            of.breusch_pagan,
        ];
        let found = found.map(|test| [test.statistic, test.p]);
        assert_close(
            found.as_flattened(),
            expected.as_flattened(),
            1e-9,
            &format!("h = {horizon}"),
        );
    }
}

/// `OLS(…).fit().get_prediction([1, x]).conf_int(obs=True, alpha=0.1)` at the first origin and the sixth.
#[test]
fn the_first_intervals_are_the_textbook_ones() {
    #[rustfmt::skip]
    let cases = [
        (1, [-0.028754646901856612, 0.07311187366808002, -0.05801086094856485, 0.04057744207569909]),
        (3, [-0.09086864859558813, 0.09574130231848166, -0.10810363049133918, 0.0871697785858503]),
    ];
    for (horizon, expected) in cases {
        let outcome = walk_forward(horizon);
        let [lower, upper] = ["lower", "upper"].map(|it| outcome.numbers(Output::Forecasts, it));
        assert_close(&[lower[0], upper[0], lower[5], upper[5]], &expected, 1e-9, "bounds");
    }
}

fn seasonal() -> Table {
    let next = |y: &mut f64, (t, shock): (usize, f64)| {
        *y = 10.0 + 0.02 * t as f64 + [0.0, 1.0, -1.0, 2.0][t % 4] + shock + 0.5 * *y;
        Some(*y)
    };
    daily([("y", scatter(389).into_iter().enumerate().scan(0.0, next).collect())])
}

/// Steps 1, 2 and 6 of `AutoReg(y[:-6], lags, trend, seasonal, period=4).fit().forecast(6)`.
#[test]
fn recursive_forecasts_are_those_of_an_autoregression() {
    #[rustfmt::skip]
    let cases = [
        ("'y'", [26.657724849408297, 25.77768260779358, 24.37144725287468]),
        ("'lags(y, 3)'", [26.003572623404487, 27.179835992330958, 26.08975758745409]),
        ("'lags(y, 2)', 'trend()'", [26.21317105951984, 27.443851726479487, 27.195792505707658]),
        // The same three lags, spelt as formulas that have to be computed afresh at each step.
        ("'y', 'diff(y)', 'mean(y, 3)'", [26.003572623404487, 27.179835992330958, 26.08975758745409]),
        ("'lags(y, 5)', 'trend()', 'season(4)'", [26.933678819020088, 27.32829414464329, 27.43928778503187]),
    ];
    for (features, expected) in cases {
        let text = format!(
            "target = 'future(y, 1..6)'\nbacktest.holdout = 6\nmodel = {{ features = [{features}], recursive = true }}"
        );
        let found = run(&text, &seasonal()).numbers(Output::Forecasts, "forecast");
        assert_close(&[found[0], found[1], found[5]], &expected, 1e-10, features);
    }
}
