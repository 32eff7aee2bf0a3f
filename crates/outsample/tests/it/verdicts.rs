//! How often the verdict is `skill` where there is none, and where there is some.
//!
//! `OUTSAMPLE_STUDIES` sets how many studies each case simulates.

use outsample::summary::Verdict;
use outsample::{Frequency, Table};
use rand::SeedableRng;
use rand_distr::{Distribution, StudentT};
use rayon::prelude::*;

use crate::support::*;

const ROWS: usize = 400;
/// With one less than a multiple of 20, the level is exactly 5%, as it is with 999.
const DRAWS: usize = 99;

/// The share of simulated studies in which any model gets the verdict `skill`.
fn rate(name: &str, text: &str, simulate: impl Fn(u64) -> Table + Sync) -> f64 {
    let is_sweep = text.contains("sweep");
    let quick = if is_sweep { 25 } else { 100 };
    let studies = std::env::var("OUTSAMPLE_STUDIES").map_or(quick, |it| it.parse().unwrap());
    let has_skill = |seed: u64| {
        let (text, tables) = (format!("seed = {seed}\n{text}"), [simulate(100 * seed)]);
        let verdicts: Vec<_> = match is_sweep {
            true => vec![try_sweep(&text, &tables, Some(DRAWS)).unwrap().sweep.unwrap().verdict],
            false => audit(&text, &tables, DRAWS)
                .models
                .into_iter()
                .map(|it| it.audit.unwrap().verdict)
                .collect(),
        };
        assert!(verdicts.iter().all(|it| it.is_some_and(|it| it != Verdict::PartlyKnown)));
        verdicts.contains(&Some(Verdict::Skill))
    };
    let rate = (0..studies).into_par_iter().filter(|&seed| has_skill(seed)).count() as f64
        / studies as f64;
    println!("| {name} | {:.1}% of {studies} |", 100.0 * rate);
    rate
}

#[track_caller]
fn assert_rare(name: &str, text: &str, simulate: impl Fn(u64) -> Table + Sync) {
    assert!(rate(name, text, simulate) <= 0.08);
}

fn monthly<const N: usize>(columns: [(&str, Vec<f64>); N]) -> Table {
    Table::new("data", dates(Frequency::Months(1), "1980-01-31", columns[0].1.len()), columns)
}

/// GARCH(1, 1) with Student shocks of five degrees of freedom: a mean of 0, and a deviation of 4%.
fn garch(seed: u64, rows: usize) -> Vec<f64> {
    let shocks = StudentT::new(5.0).unwrap().sample_iter(Random::seed_from_u64(seed));
    let next = |variance: &mut f64, shock: f64| {
        let value = (*variance * 0.6).sqrt() * shock;
        *variance = 0.05 + 0.1 * value * value + 0.85 * *variance;
        Some(0.04 * value)
    };
    shocks.scan(1.0, next).take(rows).collect()
}

fn prices(log_returns: impl IntoIterator<Item = f64>) -> Vec<f64> {
    persistent(1.0, log_returns.into_iter().map(|r| 0.005 + r).collect())
        .iter()
        .map(|x| 50.0 * x.exp())
        .collect()
}

fn blend((a, x): (f64, &[f64]), (b, y): (f64, &[f64])) -> Vec<f64> {
    x.iter().zip(y).map(|(x, y)| a * x + b * y).collect()
}

/// Returns of which the last row's `x` explains the share `r2`, and a useless `z`.
fn planted(seed: u64, r2: f64) -> Table {
    let x =
        persistent(0.5, normals(seed, ROWS + 1).iter().map(|it| it * 0.75_f64.sqrt()).collect());
    let r = blend((0.04 * r2.sqrt(), &x), (0.04 * (1.0 - r2).sqrt(), &normals(seed + 1, ROWS)));
    monthly([("r", r), ("x", x[1..].to_vec()), ("z", persistent(0.9, normals(seed + 2, ROWS)))])
}

#[test]
fn fat_tails_and_clustered_volatility() {
    let text = "target = 'future_log_return(P, 1)'\n\
                model = [{ features = ['returns(P)'] }, { features = ['std(returns(P), 12)'] }, { features = ['returns(P, 12)'] }]";
    assert_rare("fat-tailed GARCH returns, best of three models", text, |seed| {
        monthly([("P", prices(garch(seed, ROWS)))])
    });
}

#[test]
fn a_persistent_predictor_whose_shocks_move_against_returns() {
    let name = "a predictor of persistence 0.98, whose shocks correlate −0.9 with returns";
    assert_rare(name, "target = 'future_sum(r, 1)'\nmodel.features = ['x']", |seed| {
        let (r, own) = (normals(seed, ROWS), normals(seed + 1, ROWS));
        let x = persistent(0.98, blend((-0.9, &r), (0.19_f64.sqrt(), &own)));
        monthly([("r", r.iter().map(|r| 0.005 + 0.04 * r).collect()), ("x", x)])
    });
}

#[test]
fn overlapping_horizons_with_selection() {
    let text = "target = 'future_log_return(P, 12)'\n\
                model = { features = ['returns(P, 12)', 'x', 'z', 'std(returns(P), 24)'], select = 't' }";
    assert_rare("a 12-row horizon, with selection among four features", text, |seed| {
        let [x, z] = [1, 2].map(|at| persistent(0.95, normals(seed + at, ROWS)));
        monthly([("P", prices(garch(seed, ROWS))), ("x", x), ("z", z)])
    });
}

#[test]
fn features_from_the_open_and_the_close() {
    let text = "target = 'future_log_return(Close, 1)'\n\
                model = [{ features = ['Close / Open'] }, { features = ['Open / lag(Close, 1)'] }, { features = ['log(Close) - log(mean(Open, 10))'] }]";
    assert_rare("features from the same asset's open and close", text, |seed| {
        let path = prices(garch(seed, 2 * ROWS));
        let [open, close] = [0, 1].map(|at| path.iter().skip(at).step_by(2).copied().collect());
        daily([("Open", open), ("Close", close)])
    });
}

/// Twenty entities on ten calendars, whose quarters share weekly shocks where they overlap.
fn fiscal_panel(seed: u64) -> Table {
    const QUARTERS: usize = 60;
    let common = normals(seed, 13 * QUARTERS + 13);
    let entity = |at: usize| {
        let (shift, own) = (at % 10, normals(seed + 1 + at as u64, QUARTERS));
        let shared: Vec<f64> =
            common[shift..].chunks_exact(13).map(|weeks| weeks.iter().sum()).collect();
        let date =
            |quarter: usize| Frequency::Weeks(1).after(date("2000-02-05"), 13 * quarter + shift);
        let values = prices(blend((0.02, &shared), (0.05, &own)));
        (
            format!("e{at:02}"),
            Table::new("part", (0..QUARTERS).map(date).collect(), [("P", values)]),
        )
    };
    stacked(&(0..20).map(entity).collect::<Vec<_>>())
}

#[test]
fn a_correlated_panel_on_ten_fiscal_calendars() {
    let text = "target = 'future_log_return(P, 1)'\nmodel.features = ['log_returns(P)']";
    assert_rare("a correlated panel on ten fiscal calendars: returns", text, fiscal_panel);
    let text = "target = 'future(log(P), 1)'\nmodel.features = ['log(P)']";
    assert_rare("the same panel: levels", text, fiscal_panel);
}

fn drifting(seed: u64) -> Table {
    let level = persistent(1.0, normals(seed, ROWS).iter().map(|shock| 0.3 + shock).collect());
    monthly([("guess", blend((1.0, &level), (0.1, &normals(seed + 1, ROWS)))), ("y", level)])
}

#[test]
fn a_drifting_random_walk_as_a_level() {
    let text =
        "target = 'future(y, 1)'\nmodel = [{ features = ['y'] }, { features = ['y', 'trend()'] }]";
    assert_rare("a drifting random walk as a level target", text, drifting);
}

#[test]
fn a_column_that_is_the_last_value_plus_noise() {
    let text = "target = 'future(y, 1)'\nmodel = { kind = 'column', features = ['guess'], dated_by = 'origin' }";
    assert_rare("a `column` forecast that is the last value plus noise", text, drifting);
}

#[test]
fn a_column_of_noise_against_a_mean_that_is_truly_zero() {
    let text = "target = 'future_sum(r, 1)'\nmodel = { kind = 'column', features = ['z / 10000'], dated_by = 'origin' }";
    assert_rare("a `column` of tiny noise, for returns with no drift", text, |seed| {
        planted(seed, 0.0)
    });
}

#[test]
fn dummies_made_from_a_column_of_codes() {
    let models: Vec<String> =
        (0..5).map(|code| format!("{{ features = ['code == {code}'] }}")).collect();
    let text = format!("target = 'future_log_return(P, 1)'\nmodel = [{}]", models.join(", "));
    assert_rare("the best of five dummies, made from a column of codes", &text, |seed| {
        let codes =
            normals(seed + 1, ROWS).iter().map(|it| (1e3 * it).abs().floor() % 5.0).collect();
        monthly([("P", prices(garch(seed, ROWS))), ("code", codes)])
    });
}

#[test]
fn junk_added_to_a_good_benchmark() {
    let text = "target = 'future_sum(r, 1)'\nscore.benchmark = 'good'\n\
                model = [{ name = 'good', features = ['x'] }, { features = ['x', 'z'] }]";
    assert_rare("junk added to a good model that is the benchmark", text, |seed| {
        planted(seed, 0.2)
    });
}

/// The hardest null for resampling, since the expected gain is not negative but zero.
#[test]
fn a_model_exactly_as_good_as_its_benchmark() {
    let text = "target = 'future_sum(r, 1)'\nscore.benchmark = 'good'\n\
                model = [{ name = 'good', features = ['x'] }, { features = ['z'] }]";
    assert_rare("a model exactly as good as the benchmark model, under GARCH", text, |seed| {
        let [x, z] = [1, 2].map(|at| persistent(0.5, normals(seed + at, ROWS + 1)));
        let r = blend((1.0, &blend((0.01, &x), (0.01, &z))), (1.0, &garch(seed, ROWS)));
        monthly([("r", r), ("x", x[1..].to_vec()), ("z", z[1..].to_vec())])
    });
}

#[test]
fn the_best_of_fifty_cells() {
    let text = "target = 'future_log_return(P, 1)'\nmodel.features = ['returns(P, back)']\n\
                sweep.values.back = { from = 1, to = 50 }";
    assert_rare("the best of a 50-cell sweep", text, |seed| {
        monthly([("P", prices(garch(seed, ROWS)))])
    });
    let text = "target = 'future(y, 1)'\nmodel.features = ['y', 'diff(y, back)']\n\
                sweep.values.back = { from = 1, to = 50 }";
    assert_rare("the same on a drifting level", text, drifting);
}

#[test]
fn a_planted_signal_is_found() {
    let text = "target = 'future_sum(r, 1)'\nmodel.features = ['x']";
    assert!(rate("a planted R² of 4% in 400 rows", text, |seed| planted(seed, 0.04)) >= 0.8);
}
