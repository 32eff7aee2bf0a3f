//! Whether tests and intervals keep their promises where nothing can be forecast.

use outsample::{Discard, Plan, Progress, Summary};
use rayon::prelude::*;

use crate::support::*;

const ROWS: usize = 1000;

/// The rates that `rejections` gives, in order.
const NAMES: [&str; 10] = [
    "Clark-West",
    "Clark-West, nested model",
    "Diebold-Mariano",
    "Diebold-Mariano, rival model",
    "Pesaran-Timmermann",
    "Ljung-Box",
    "Breusch-Pagan",
    "Jarque-Bera",
    "runs",
    "in-sample t",
];

/// Normal returns with a drift, and two features with the autocorrelation `rho` that say nothing of them.
fn simulate(seed: u64, (horizon, rho, window): (usize, f64, &str), rest: &str) -> Summary {
    let persistent = |seed: u64| persistent(rho, normals(seed, ROWS + 200)).split_off(200);
    let r = normals(3 * seed, ROWS).iter().map(|shock| 0.001 + 0.01 * shock).collect();
    let tables =
        [daily([("r", r), ("x", persistent(3 * seed + 1)), ("z", persistent(3 * seed + 2))])];
    let text = format!("target = 'future_sum(r, {horizon})'\nbacktest.window = {window}\n{rest}");
    let plan = Plan::new(&study(&text).unwrap(), &tables).unwrap();
    outsample::run(&plan, &tables, &mut Discard, &Progress::default()).unwrap()
}

/// How often each test rejects at 5%, and the mean coverage of the 90% interval.
fn rejections(case: (usize, f64, &str), trials: u64) -> ([f64; 10], f64) {
    let trial = |seed: u64| {
        let alone = simulate(seed, case, "model.features = ['x']").models.remove(0);
        let rivals = "score.benchmark = 'z'\n\
                      model = [{ features = ['x'] }, { features = ['x', 'z'] }, { name = 'z', features = ['z'] }]";
        let rivals = simulate(seed, case, rivals).models;
        let (tests, of) = (alone.tests, alone.residuals.unwrap());
        assert!(!rivals[0].nests_benchmark && rivals[1].nests_benchmark);
        let ps = [
            tests.clark_west.p,
            rivals[1].p(),
            tests.diebold_mariano.p,
            rivals[0].p(),
            tests.pesaran_timmermann.p,
            of.ljung_box.p,
            of.breusch_pagan.p,
            of.jarque_bera.p,
            of.runs.p,
            alone.in_sample.unwrap().terms[1].p,
        ];
        (ps, alone.scores.coverage)
    };
    let all: Vec<([f64; 10], f64)> = (0..trials).into_par_iter().map(trial).collect();
    let rate = |test: usize| {
        let ps: Vec<f64> = all.iter().map(|(ps, _)| ps[test]).filter(|p| !p.is_nan()).collect();
        assert!(ps.len() * 2 > all.len(), "{} is mostly undefined", NAMES[test]);
        mean(ps.iter().map(|&p| f64::from(p <= 0.05)))
    };
    (std::array::from_fn(rate), mean(all.iter().map(|(_, coverage)| *coverage)))
}

fn check(cases: &[(usize, f64, &str)], trials: u64) {
    println!("h, rho, window: {}; coverage", NAMES.join("; "));
    let mut faults = Vec::new();
    for &case in cases {
        let (rates, coverage) = rejections(case, trials);
        println!("{case:?}: {rates:.3?} {coverage:.3}");
        // The in-sample t is no test of forecasts. Its rate is shown, for the manual.
        let high = NAMES.iter().zip(rates).take(9).filter(|(_, rate)| *rate > 0.1);
        // A window of fewer than ten separate outcomes makes the errors truly autocorrelated: each
        // outcome weighs heavily in the forecasts that follow it. Ljung–Box is right to see that.
        let is_short = case.2.parse().is_ok_and(|pairs: usize| pairs < 10 * case.0);
        let high = high.filter(|(name, _)| !(is_short && **name == "Ljung-Box"));
        faults.extend(high.map(|(name, rate)| format!("{case:?}: {name} rejects {rate}")));
        if !(0.85..=0.95).contains(&coverage) {
            faults.push(format!("{case:?}: intervals cover {coverage}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn tests_and_intervals_hold_their_levels() {
    check(&[(1, 0.0, "'expanding'"), (5, 0.98, "250"), (12, 0.98, "'expanding'")], 250);
}

#[test]
#[ignore = "slow"]
fn tests_and_intervals_hold_their_levels_in_every_setting() {
    let settings =
        |h| [0.0, 0.98].map(|rho| ["'expanding'", "250", "100"].map(|window| (h, rho, window)));
    check([1, 5, 12].map(settings).as_flattened().as_flattened(), 500);
}

#[test]
#[ignore = "slow"]
fn newey_west_rejects_too_often_at_long_horizons_but_far_less_than_classic_errors() {
    for horizon in [5, 12, 60, 120] {
        let trial = |seed| {
            let summary = simulate(
                seed,
                (horizon, 0.98, "'expanding'"),
                "backtest.test = 1\nmodel.features = ['x']",
            );
            let term = &summary.models[0].in_sample.as_ref().unwrap().terms[1];
            [term.p, term.p_classic].map(|p| f64::from(p <= 0.05))
        };
        let all: Vec<[f64; 2]> = (0..2000).into_par_iter().map(trial).collect();
        let [robust, classic] = [0, 1].map(|at| mean(all.iter().map(|it| it[at])));
        println!("h = {horizon}: Newey-West {robust:.3}, classic {classic:.3}");
        assert!(0.05 < robust && robust < classic / 2.0);
    }
}
