//! What trading on the forecasts would have earned, beside what hindsight promises.

use outsample::summary::{Measures, Strategies, Trading};
use serde_json::json;

use super::Results;
use crate::chart::{Chart, Format, INK, numbers, plain, readable_scale};
use crate::page::Part;
use crate::record::{Book, Line};
use crate::table::{Cell, Table};
use crate::text::{fixed, percent};

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let Some(strategies) = &results.summary.strategies else { return Vec::new() };
    let real = &strategies.out_of_sample;
    let introduction = format!(
        "Each model's forecasts set a position{}, from {} to {}; `passive` always holds weight 1. In \
         sample, a model trades on a fit that has seen every outcome, so the gap is its overfitting.",
        if results.summary.panel.is_some() { " in every entity, in equal shares" } else { "" },
        real.from,
        real.to,
    );
    let both = |chart: &dyn Fn(&Trading, bool) -> Option<Chart>| {
        let hindsight =
            strategies.in_sample.as_ref().and_then(|it| chart(it, true)).map(|mut it| {
                it.name += "_in_sample";
                it.in_sample()
            });
        Part::row([chart(real, false), hindsight])
    };
    let legend = format!(
        "Rates are annualised by {} rows a year. Worst, best, VaR and CVaR (at 5%) are for one row. \
         Alpha, beta and IR, the information ratio, are against `passive`.",
        (100.0 * strategies.rows_per_year).round() / 100.0
    );
    let parts = [
        Some(Part::text(&introduction)),
        both(&|_, in_sample| Some(wealth(results, in_sample))),
        both(&|_, in_sample| Some(drawdown(results, in_sample))),
        Some(Part::Table(measures(results, strategies))),
        Some(Part::legend(&legend)),
        both(&|trading, _| correlation(results, strategies, trading)),
    ];
    parts.into_iter().flatten().collect()
}

fn lines(
    results: &Results<'_>,
    mut chart: Chart,
    in_sample: bool,
    line: fn(&Book) -> &Line,
) -> Chart {
    for book in results.recorder.books.iter().filter(|book| book.in_sample == in_sample) {
        let pen = match book.model {
            Some(model) if !results.ranked.contains(&model) => continue,
            Some(model) => results.pen(model),
            None => {
                json!({"name": "passive", "line": {"color": INK, "width": 1.5, "dash": "dash"}})
            }
        };
        chart.add_line(line(book), pen);
    }
    chart
}

fn wealth(results: &Results<'_>, in_sample: bool) -> Chart {
    let books = results.recorder.books.iter().filter(|book| book.in_sample == in_sample);
    let values = books.flat_map(|book| &book.wealth.values).copied();
    let is_ruined = values.clone().any(|value| value == 0.0);
    let [low, high] =
        [f64::min, f64::max].map(|pick| values.clone().filter(|&it| it > 0.0).fold(1.0, pick));
    let mut axis = json!({"type": "log", "exponentformat": "power", "minorloglabels": "complete"});
    if high / low < 1e4 {
        // Plotly would label 0.2, 2 and 20 alike as 2.
        axis["tickformat"] = ",~g".into();
        axis["dtick"] = if high / low > 10.0 { "D2".into() } else { serde_json::Value::Null };
    } else {
        axis["dtick"] = ((high / low).log10() / 7.0).ceil().into();
    }
    let chart = results
        .over_time("wealth", "Wealth", 320)
        .caption(if is_ruined { "A line that ends early lost everything." } else { "" })
        .y("wealth from 1, log scale", Format::Number)
        .layout(json!({"yaxis": axis}));
    lines(results, chart, in_sample, |book| &book.wealth)
}

fn drawdown(results: &Results<'_>, in_sample: bool) -> Chart {
    let chart = results.over_time("drawdown", "Drawdown", 230).y("below the peak", Format::Percent);
    lines(results, chart, in_sample, |book| &book.drawdown)
}

fn measures(results: &Results<'_>, strategies: &Strategies) -> Table {
    let models = results.summary.models.iter().enumerate().map(|(at, model)| {
        let hindsight = model.in_sample.as_ref().and_then(|fit| fit.strategy.as_ref());
        (results.name(at), model.strategy.as_ref(), hindsight)
    });
    let passive = (
        Cell { swatch: Some(INK), ..Cell::words("passive") },
        Some(&strategies.out_of_sample.passive),
        strategies.in_sample.as_ref().map(|it| &it.passive),
    );
    let mut rows: Vec<(Cell, &Measures, bool)> = Vec::new();
    for (name, real, hindsight) in models.chain([passive]) {
        let Some(real) = real else { continue };
        rows.push((name, real, false));
        rows.extend(
            hindsight.map(|it| (Cell::words("in sample").styled("under").in_sample(), it, true)),
        );
    }
    type Column = (&'static str, fn(&Measures) -> String);
    let columns: [Column; 16] = [
        ("Sharpe", |it| fixed(it.sharpe, 2)),
        ("mean", |it| percent(it.mean, 1)),
        ("vol", |it| percent(it.vol, 1)),
        ("CAGR", |it| percent(it.cagr, 1)),
        ("drawdown", |it| percent(it.max_drawdown, 1)),
        ("Sortino", |it| fixed(it.sortino, 2)),
        ("worst", |it| percent(it.min, 1)),
        ("best", |it| percent(it.max, 1)),
        ("VaR", |it| percent(it.var_5, 1)),
        ("CVaR", |it| percent(it.cvar_5, 1)),
        ("skew", |it| fixed(it.skew, 2)),
        ("kurt", |it| fixed(it.kurt, 1)),
        ("turnover", |it| fixed(it.turnover, 1)),
        ("alpha", |it| percent(it.alpha, 1)),
        ("beta", |it| fixed(it.beta, 2)),
        ("IR", |it| fixed(it.information_ratio, 2)),
    ];
    let table = Table::new("measures", "Measures").column("strategy", &rows, |row| row.0.clone());
    columns.into_iter().fold(table, |table, (header, spell)| {
        table.column(header, &rows, |(_, measures, in_sample)| {
            let cell = Cell::from(spell(measures));
            if *in_sample { cell.in_sample() } else { cell }
        })
    })
}

fn correlation(results: &Results<'_>, strategies: &Strategies, trading: &Trading) -> Option<Chart> {
    let names = &strategies.names;
    let is_drawn = |at: &usize| {
        at + 1 == names.len() || results.drawn().any(|(_, model)| model.name == names[*at])
    };
    let shown: Vec<usize> = (0..names.len()).filter(is_drawn).collect();
    if shown.len() < 2 || trading.correlation.len() != names.len() {
        return None;
    }
    let labels = || shown.iter().map(|&at| names[at].as_str());
    let row = |&row: &usize| {
        numbers(&shown.iter().map(|&at| trading.correlation[row][at]).collect::<Vec<_>>())
    };
    let pairs = |row| labels().map(|it| plain(&format!("{row} and {it}"))).collect::<Vec<_>>();
    let mut chart =
        Chart::new("correlation", "Correlation of returns", 110 + 28 * shown.len().min(14))
            .named("xaxis", labels())
            .named("yaxis", labels());
    chart.add(json!({
        "type": "heatmap", "z": Vec::from_iter(shown.iter().map(row)), "zmin": -1, "zmax": 1,
        "colorscale": readable_scale(), "textfont": {"color": INK},
        "showscale": shown.len() > 10, "xgap": 2, "ygap": 2,
        "texttemplate": if shown.len() > 10 { "" } else { "%{z:.2f}" }, "hoverongaps": false,
        "text": Vec::from_iter(labels().map(pairs)), "hovertemplate": "%{text}: %{z:.2f}<extra></extra>",
    }));
    Some(chart)
}
