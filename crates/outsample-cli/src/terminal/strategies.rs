//! What trading on the forecasts would have earned, beside what hindsight promises.

use outsample::summary::{Measures, Summary};

use super::format::{fixed, number, paragraph, percent, table};
use super::label;

/// A wider matrix would not fit a terminal. The summary file has it whole.
const MOST_CORRELATED: usize = 10;

pub(super) fn measures(summary: &Summary) -> String {
    let Some(strategies) = &summary.strategies else { return String::new() };
    let row = |name: String, real: &Measures, hindsight: Option<&Measures>| {
        let [mean, sharpe] = hindsight.map_or([f64::NAN; 2], |it| [it.mean, it.sharpe]);
        let rates =
            [real.mean, real.vol, real.cagr, real.max_drawdown].map(|rate| percent(rate, 1));
        let figures =
            [fixed(real.turnover, 1), fixed(real.sharpe, 2), fixed(sharpe, 2), percent(mean, 1)];
        [&[name][..], &rates, &figures].concat()
    };
    let models = summary.models.iter().filter_map(|model| {
        let hindsight = model.in_sample.as_ref().and_then(|fit| fit.strategy.as_ref());
        Some(row(label(model), model.strategy.as_ref()?, hindsight))
    });
    let (real, hindsight) = (&strategies.out_of_sample, strategies.in_sample.as_ref());
    let passive = row("passive".into(), &real.passive, hindsight.map(|it| &it.passive));
    let header = [
        "strategy",
        "mean",
        "vol",
        "CAGR",
        "drawdown",
        "turnover",
        "Sharpe",
        "in-sample Sharpe",
        "in-sample mean",
    ];
    let title = format!(
        "Strategies{}, out of sample from {} to {}, annualised by {} rows a year",
        if summary.panel.is_some() { " with entities in equal shares" } else { "" },
        real.from,
        real.to,
        number(strategies.rows_per_year).trim_end_matches('0').trim_end_matches('.'),
    );
    let legend = hindsight.map_or(String::new(), |it| {
        format!(
            "In sample, each model trades on a fit that has seen every outcome, from {} to {}. Compare each \
             Sharpe ratio with the passive one below it: a lead that is lost out of sample was overfitting.",
            it.from, it.to
        )
    });
    paragraph("", &title)
        + &table(&header, models.chain([passive]))
        + "\n"
        + &paragraph("  ", &legend)
}

pub(super) fn correlations(summary: &Summary) -> String {
    let shown =
        summary.strategies.as_ref().filter(|it| (3..=MOST_CORRELATED).contains(&it.names.len()));
    let Some(strategies) = shown else { return String::new() };
    let header: Vec<&str> =
        [""].into_iter().chain(strategies.names.iter().map(String::as_str)).collect();
    let rows = strategies.names.iter().zip(&strategies.out_of_sample.correlation);
    let rows = rows.map(|(name, row)| {
        [name.clone()].into_iter().chain(row.iter().map(|r| fixed(*r, 2))).collect()
    });
    format!("Correlations of their returns, out of sample\n{}", table(&header, rows))
}
