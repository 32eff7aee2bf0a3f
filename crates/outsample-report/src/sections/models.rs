//! One model at a time: its errors, its terms and its regression.

use outsample::summary::{InSample, Model, Residuals};
use outsample::{count, grouped, printable};
use serde_json::json;

use super::{Results, terms};
use crate::chart::{Chart, Format, GREY, INK, colour, dates, numbers, with};
use crate::page::{Part, Prose};
use crate::record::Detail;
use crate::table::{Cell, Table};
use crate::text::{self, fixed, number, p_value, percent};

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let details = &results.recorder.details;
    let pane = |at| details.get(at).map_or_else(Vec::new, |detail| pane(results, at, detail));
    results.by_model(pane).into_iter().collect()
}

fn pane(results: &Results<'_>, at: usize, detail: &Detail) -> Vec<Part> {
    let model = &results.summary.models[at];
    let mut parts = Vec::new();
    if !model.out_of_sample {
        let reason = "This model trained on outcomes that were not yet known. No one could have had these results.";
        parts.push(Part::Answer("Look-ahead.".into(), Prose::new(reason), "no"));
    }
    if detail.scored >= 5 {
        let [scatter, residuals] = clouds(results, at, detail).map(Some);
        parts.extend(Part::row([scatter, residuals, autocorrelation(results, at)]));
        parts.extend(model.residuals.as_ref().and_then(residual_tests).map(Part::Table));
    }
    parts.extend(detail.terms.iter().flat_map(|it| terms::parts(results, at, it)));
    let fit = model.in_sample.as_ref().filter(|fit| !fit.terms.is_empty());
    parts.extend(fit.into_iter().flat_map(|fit| regression(model, fit)));
    if let Some(note) = results.step_note().filter(|_| !parts.is_empty()) {
        parts.insert(0, note);
    }
    parts
}

/// A chart of one model, whose saved picture says which.
pub(super) fn chart(model: &Model, kind: &str, title: &str, height: usize) -> Chart {
    let mut chart = Chart::new(
        format!("{kind}:{}", model.name),
        format!("{title}: {}", text::label(model)),
        height,
    );
    chart.title = printable(title).into();
    chart.layout(json!({"showlegend": false}))
}

fn clouds(results: &Results<'_>, at: usize, detail: &Detail) -> [Chart; 2] {
    let (model, format) = (&results.summary.models[at], results.format());
    let forecasts: Vec<f64> = detail.cloud.iter().map(|point| point.1).collect();
    let cloud = |kind: &str, title: &str, what: &str, value: fn(f64, f64) -> f64| {
        let values: Vec<f64> = detail.cloud.iter().map(|point| value(point.1, point.2)).collect();
        let mut chart = chart(model, kind, title, 300).x("forecast", format).y(what, format);
        let opacity = if values.len() > 400 { 0.35 } else { 0.6 };
        chart.add(json!({
            "x": numbers(&forecasts), "y": numbers(&values), "mode": "markers",
            "text": dates(&detail.cloud.iter().map(|point| point.0).collect::<Vec<_>>()),
            "marker": {"color": colour(at), "size": 5, "opacity": opacity},
            "hovertemplate": format!("%{{text}}<br>forecast %{{x}}<br>{what} %{{y}}<extra></extra>"),
        }));
        if values.len() < detail.scored {
            chart.thinned(detail.scored);
        }
        chart
    };
    let mut scatter = cloud("scatter", "Outcome against forecast", "outcome", |_, outcome| outcome)
        .caption("Perfect forecasts would lie on the dashed 45° line.");
    let ends = [f64::min, f64::max].map(|pick| forecasts.iter().copied().fold(f64::NAN, pick));
    scatter.add(json!({
        "x": ends, "y": ends, "mode": "lines", "hoverinfo": "skip",
        "line": {"color": INK, "width": 1, "dash": "dash"},
    }));
    let mean = results.value(detail.mean_residual);
    let residuals =
        cloud("residuals", "Residual against forecast", "outcome less forecast", |f, a| a - f)
            .caption(format!("The dashed line is their mean, {mean}."))
            .rule("y", detail.mean_residual, "dash");
    [scatter, residuals]
}

fn autocorrelation(results: &Results<'_>, at: usize) -> Option<Chart> {
    let model = &results.summary.models[at];
    let residuals = model.residuals.as_ref().filter(|it| it.autocorrelation.len() > 1)?;
    let (bound, horizon) = (1.96 / (residuals.n as f64).sqrt(), results.summary.target.steps[0]);
    let lag = format!("lag, in steps of {}", text::rows(results.summary, &[horizon]));
    let mut chart = chart(model, "autocorrelation", "Residual autocorrelation", 300)
        .caption("Noise stays inside the lines 19 times in 20.")
        .x(&lag, Format::Number)
        .y("correlation", Format::Number)
        .layout(json!({"xaxis": {"showgrid": false}, "yaxis": {"zeroline": true, "zerolinecolor": GREY}}))
        .band(bound);
    let bars = json!({
        "x0": 1, "y": numbers(&residuals.autocorrelation), "hovertemplate": "lag %{x}: %{y:.3f}<extra></extra>",
    });
    chart.add(with(results.brush(at), bars));
    Some(chart)
}

fn residual_tests(residuals: &Residuals) -> Option<Table> {
    let tests = [
        ("one error foretells the next", "Ljung–Box", residuals.ljung_box),
        ("an error's size depends on the forecast", "Breusch–Pagan", residuals.breusch_pagan),
        ("errors are not normal", "Jarque–Bera", residuals.jarque_bera),
        ("hits come in streaks or alternate", "runs", residuals.runs),
    ];
    let made: Vec<_> = tests.iter().filter(|(.., test)| !test.p.is_nan()).collect();
    let title = format!("Tests on {} that do not overlap", count(residuals.n, "error"));
    let table = Table::new("residual_tests", title)
        .column("test", &made, |(_, name, _)| Cell::words(name))
        .column("a small p means that", &made, |(sign, ..)| Cell::words(sign))
        .column("p", &made, |(.., test)| p_value(test.p));
    (!made.is_empty()).then_some(table)
}

fn regression(model: &Model, fit: &InSample) -> [Part; 2] {
    let terms = &fit.terms;
    let mut table = Table {
        in_sample: true,
        is_long: terms.len() > 40,
        ..Table::new("regression", "Regression")
    }
    .column("term", terms, |term| Cell::words(&term.name))
    .column("estimate", terms, |it| {
        if it.estimate.is_nan() { "dropped".into() } else { number(it.estimate) }
    })
    .column("std error", terms, |term| number(term.std_error))
    .column("t", terms, |term| fixed(term.t, 2))
    .column("p", terms, |term| p_value(term.p));
    let mut legend =
        format!("One fit on all {}, with R² {}.", count(fit.n, "pair"), fixed(fit.r2, 3));
    if let Some(lags) = fit.newey_west_lags {
        table = table.column("classic t", terms, |term| fixed(term.t_classic, 2));
        legend += &format!(
            " Outcomes overlap, so errors are Newey–West with {}; the classic t ignores that.",
            count(lags, "lag")
        );
    }
    table.rows.iter_mut().flatten().for_each(|cell| *cell = cell.clone().styled("tinted"));
    if model.fits > 1 && model.terms.len() == terms.len() {
        table = table
            .column("kept", &model.terms, |term| percent(super::share(term.kept, model.fits), 0))
            .column("same sign", &model.terms, |term| percent(term.sign_stability, 0));
        legend += &format!(
            " The last two columns are from the {} walk-forward fits: the share that kept the term, and \
             the share of those that gave it its commoner sign.",
            grouped(model.fits)
        );
    }
    [Part::Table(table), Part::legend(&legend)]
}
