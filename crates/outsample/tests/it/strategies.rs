//! Strategies, against sums done on paper.

use outsample::{Frequency, Output, Table};

use crate::support::*;

const NAN: f64 = f64::NAN;

/// Trades on the column `w` as its forecast, so that the weights are known.
fn study_of(horizon: usize, strategy: &str) -> String {
    format!(
        "target = 'future_compound(r, {horizon})'\nscore.benchmark = 'zero'\n\
         model = {{ name = 'm', kind = 'column', features = ['w'], dated_by = 'origin' }}\n\
         [strategy]\nweight = 'forecast'\n{strategy}"
    )
}

fn traded(outcome: &Outcome, model: &str, column: &str) -> Vec<f64> {
    outcome.numbers_of(Output::Strategies, ("model", model), column)
}

fn held(returns: &[f64], weight: f64) -> Outcome {
    let r = [&[0.0], returns].concat();
    run(&study_of(1, ""), &daily([("w", vec![weight; r.len()]), ("r", r)]))
}

#[test]
fn overlapping_weights_with_costs_and_delay_match_a_sum_on_paper() {
    let table = daily([
        ("w", vec![1.0, 0.0, -1.0, 2.0, 2.0, 9.0, 9.0]),
        ("r", vec![0.07, 0.07, 0.02, -0.04, 0.01, 0.03, -0.02]),
    ]);
    let outcome = run(&study_of(2, "cost_bps = 10\ndelay = 1"), &table);
    // The weight of row 0 first earns on row 2. Each is half of the position, for two rows.
    assert_eq!(outcome.rows(Output::Strategies)[0].text("date"), "2000-01-05");
    assert_eq!(traded(&outcome, "m", "weight"), [1.0, 0.0, -1.0, 2.0, 2.0]);
    assert_eq!(traded(&outcome, "m", "position"), [0.5, 0.5, -0.5, 0.5, 2.0]);
    let returns = [0.01 - 0.0005, -0.02, -0.005 - 0.001, 0.015 - 0.001, -0.04 - 0.0015];
    assert_close(&traded(&outcome, "m", "return"), &returns, 1e-15, "returns");
    let wealth = 1.0095 * 0.98 * 0.994 * 1.014 * 0.9585;
    assert_close(&traded(&outcome, "m", "wealth")[4..], &[wealth], 1e-15, "wealth");
    assert_close(
        &traded(&outcome, "passive", "return"),
        &[0.02, -0.04, 0.01, 0.03, -0.02],
        1e-15,
        "passive",
    );
    let turnover = outcome.summary.models[0].strategy.as_ref().unwrap().turnover;
    assert_close(&[turnover], &[4.0 / 5.0 * 252.0], 1e-15, "turnover");
}

#[test]
fn every_measure_matches_its_definition() {
    let r: Vec<f64> = normals(1, 121).iter().map(|it| 0.005 + 0.04 * it).collect();
    let (w, rate): (_, Vec<f64>) =
        (normals(2, 121), (0..121).map(|t| 0.0005 * f64::from(t)).collect());
    let months = dates(Frequency::Months(1), "2000-01-31", 121);
    let table =
        Table::new("data", months, [("r", r.clone()), ("w", w.clone()), ("rate", rate.clone())]);
    let summary = run(&study_of(1, "cost_bps = 25\nannual_risk_free = 'rate'"), &table).summary;

    let each = |of: &dyn Fn(usize) -> f64| (0..120).map(of).collect::<Vec<f64>>();
    let trades = each(&|t| (w[t] - if t > 0 { w[t - 1] } else { 0.0 }).abs());
    // Cash earns the rate that was known when the month began.
    let own = each(&|t| w[t] * r[t + 1] + (1.0 - w[t]) * rate[t] / 12.0 - 0.0025 * trades[t]);
    let (excess, market) =
        (each(&|t| own[t] - rate[t] / 12.0), each(&|t| r[t + 1] - rate[t] / 12.0));
    let average = |x: &[f64]| mean(x.iter().copied());
    let covariance = |x: &[f64], y: &[f64]| {
        average(&each(&|t| (x[t] - average(x)) * (y[t] - average(y)))) * 120.0 / 119.0
    };
    let std = |x: &[f64]| covariance(x, x).sqrt();
    let ratio = |x: &[f64]| average(x) / std(x) * 12_f64.sqrt();
    let wealth = each(&|t| own[..=t].iter().map(|it| 1.0 + it).product());
    let falls = each(&|t| wealth[t] / wealth[..t].iter().copied().fold(1.0, f64::max) - 1.0);
    let (centre, spread) = (average(&own), std(&own));
    let power = |k| own.iter().map(|it| ((it - centre) / spread).powi(k)).sum::<f64>();
    let (var_5, beta) =
        (quantile(&own, 0.05), covariance(&excess, &market) / covariance(&market, &market));

    let it = summary.models[0].strategy.as_ref().unwrap();
    let strategies = summary.strategies.as_ref().unwrap();
    assert_eq!((it.n, strategies.rows_per_year), (120, 12.0));
    for (name, found, expected) in [
        ("mean", it.mean, 12.0 * centre),
        ("vol", it.vol, spread * 12_f64.sqrt()),
        ("sharpe", it.sharpe, ratio(&excess)),
        ("cagr", it.cagr, wealth[119].powf(0.1) - 1.0),
        (
            "sortino",
            it.sortino,
            average(&excess) * (12.0 / average(&each(&|t| excess[t].min(0.0).powi(2)))).sqrt(),
        ),
        ("max_drawdown", it.max_drawdown, quantile(&falls, 0.0)),
        ("min", it.min, quantile(&own, 0.0)),
        ("max", it.max, quantile(&own, 1.0)),
        ("skew", it.skew, power(3) * 120.0 / (119.0 * 118.0)),
        (
            "kurt",
            it.kurt,
            (power(4) * 120.0 * 121.0 / 119.0 - 3.0 * 119.0 * 119.0) / (118.0 * 117.0),
        ),
        ("var_5", it.var_5, var_5),
        ("cvar_5", it.cvar_5, mean(own.iter().copied().filter(|&it| it <= var_5))),
        ("turnover", it.turnover, 12.0 * average(&trades)),
        ("alpha", it.alpha, 12.0 * (average(&excess) - beta * average(&market))),
        ("beta", it.beta, beta),
        ("information_ratio", it.information_ratio, ratio(&each(&|t| own[t] - r[t + 1]))),
        ("passive", summary.passive.as_ref().unwrap().sharpe, ratio(&market)),
        (
            "correlation",
            strategies.out_of_sample.correlation[0][1],
            covariance(&own, &r[1..]) / (spread * std(&r[1..])),
        ),
    ] {
        assert_close(&[found], &[expected], 1e-12, name);
    }
}

#[test]
fn years_are_counted_in_rows_and_a_first_loss_is_a_drawdown() {
    let measures = |returns: &[f64]| held(returns, 1.0).summary.models.remove(0).strategy.unwrap();
    let doubled = measures(&[2_f64.powf(1.0 / 504.0) - 1.0; 504]);
    assert_close(&[doubled.cagr], &[2_f64.sqrt() - 1.0], 1e-12, "cagr");
    assert_close(&[measures(&[-0.1, 0.05]).max_drawdown], &[-0.1], 1e-15, "drawdown");
}

#[test]
fn wealth_that_reaches_zero_stays_there() {
    // A second loss of more than everything must not make wealth positive again.
    let outcome = held(&[0.01, -0.06, -0.08, 0.05], 20.0);
    assert_close(&traded(&outcome, "m", "wealth"), &[1.2, 0.0, 0.0, 0.0], 1e-15, "wealth");
    let measures = outcome.summary.models[0].strategy.as_ref().unwrap();
    assert_eq!((measures.cagr, measures.max_drawdown), (-1.0, -1.0));
    assert!(
        outcome.notes().contains("`m` lost all its wealth on 2000-01-05"),
        "{}",
        outcome.notes()
    );
}

#[test]
fn a_missing_weight_holds_nothing_and_is_noted() {
    let table = daily([("w", vec![1.0, NAN, 1.0, 1.0]), ("r", vec![0.01; 4])]);
    let outcome = run(&study_of(1, ""), &table);
    assert_eq!(traded(&outcome, "m", "position"), [1.0, 0.0, 1.0]);
    assert!(outcome.notes().contains("A weight was missing at 1 origin"));
}

#[test]
fn every_row_of_a_wavering_calendar_is_traded() {
    // The fifth working day of a month falls on either side of its 7th.
    let days = dates(Frequency::TradingDays, "2000-01-03", 1100);
    let months = days.chunk_by(|a, b| a.date().month() == b.date().month()).take(48);
    let dates = months.map(|month| month[5]).collect();
    let table = Table::new("data", dates, [("w", normals(1, 48)), ("r", vec![0.01; 48])]);
    assert_eq!(run(&study_of(1, ""), &table).summary.passive.unwrap().n, 47);
}

#[test]
fn log_returns_are_traded_as_simple_ones() {
    let table = market(1, 100);
    let passive = |target: &str| {
        let text = format!(
            "target = '{target}'\nmodel.features = ['x']\nstrategy.weight = 'sign(forecast)'"
        );
        traded(&run(&text, &table), "passive", "return")
    };
    for target in ["future_log_return(P, 1)", "future_sum(log_returns(P), 1)"] {
        assert_close(&passive(target), &passive("future_return(P, 1)"), 1e-14, target);
    }
}

#[test]
fn confused_units_stop_the_run_with_the_mend() {
    let scaled = |by: f64, around: f64| normals(1, 300).iter().map(|it| around + by * it).collect();
    for (r, rate, mend) in [
        (scaled(0.01, 0.0), 5.2, "annual_risk_free = \"rate / 100\""),
        (scaled(1.0, 0.0), 0.05, "future_compound(r / 100, h)"),
        // A bond fund's daily percent never reaches −1, and a currency's price may never reach 1.
        (scaled(0.25, 0.0), 0.05, "future_compound(r / 100, h)"),
        (random_walk(1, 300), 0.05, "future_return(r, h)"),
        (scaled(0.01, 0.7), 0.05, "future_return(r, h)"),
    ] {
        let table = daily([("r", r), ("w", vec![1.0; 300]), ("rate", vec![rate; 300])]);
        let message = refusal(&study_of(1, "annual_risk_free = 'rate'"), &[table]);
        assert!(message.contains(mend), "{message}");
    }
    // The wildest real returns still pass.
    run(&study_of(1, ""), &daily([("r", scaled(0.1, 0.0)), ("w", vec![1.0; 300])]));
}

#[test]
fn a_position_is_held_over_a_price_below_zero_and_earns_the_whole_move() {
    let prices = vec![10.0, 10.0, 10.0, 20.0, -30.0, 5.0, 6.0];
    let weights = vec![1.0, 1.0, 1.0, 0.5, -1.0, 1.0, 1.0];
    let text = "target = 'future_return(P, 1)'\nmodel = { name = 'm', kind = 'mean', min_train = 1 }\nstrategy.weight = 'w'";
    let outcome = run(text, &daily([("P", prices), ("w", weights)]));
    let returns = |model| outcome.numbers_of(Output::Strategies, ("model", model), "return");
    assert_close(&returns("passive"), &[0.0, 1.0, -0.75, 0.2], 1e-15, "passive");
    assert_close(&returns("m"), &[0.0, 1.0, -0.375, 0.2], 1e-15, "traded");
    assert!(outcome.notes().contains("held their positions over 1 row"));
}
