//! How often the direction was called.

use outsample::grouped;
use outsample::summary::Scores;
use serde_json::json;

use super::{Results, share};
use crate::chart::{Chart, Format, numbers, with};
use crate::page::Part;

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let rates = by_tolerance(results, "tolerance_hits", "Hit rate of the bolder forecasts", share)
        .map(|it| {
            it.caption("Bolder forecasts should be right more often.").y("hits", Format::Percent)
        });
    let counts =
        by_tolerance(results, "tolerance_count", "How many were that bold", |_, n| n as f64)
            .map(|it| it.caption("A rate that rests on few forecasts means little."))
            .map(|it| {
                it.y("forecasts", Format::Number).layout(json!({"yaxis": {"rangemode": "tozero"}}))
            });
    let over_time = Part::row([over_time(results)]);
    let note = over_time.as_ref().and_then(|_| results.step_note());
    [over_time, note, Part::row([rates, counts])].into_iter().flatten().collect()
}

fn over_time(results: &Results<'_>) -> Option<Chart> {
    let (details, scores) = (&results.recorder.details, &results.best().1.scores);
    let first = details.first().filter(|detail| detail.hit_rate.whole >= 10)?;
    results.contenders().next()?;
    let from = if results.is_level() { "above or below the benchmark" } else { "up or down" };
    let mut chart = results
        .over_time("hit_rate", "Hit rate over time", 280)
        .caption(format!(
            "The share of the latest {} forecasts that called the outcome {from}. The dashed line is \
             what always calling the commoner direction gets.",
            grouped(first.hit_window)
        ))
        .y("hits", Format::Percent)
        .rule("y", share(scores.majority_hits, scores.n), "dash")
        .layout(json!({"showlegend": true}));
    results.contenders().for_each(|(at, _)| chart.add_line(&details[at].hit_rate, results.pen(at)));
    Some(chart)
}

/// `measure` takes the hits and the number of forecasts beyond a tolerance.
fn by_tolerance(
    results: &Results<'_>,
    name: &str,
    title: &str,
    measure: fn(usize, usize) -> f64,
) -> Option<Chart> {
    results.best().1.scores.zero_tolerance.first()?;
    let points = |scores: &Scores| {
        let bold = scores.zero_tolerance.iter().map(|it| (it.tolerance, measure(it.hits, it.n)));
        let mut points: Vec<(f64, f64)> = bold.collect();
        if points.iter().all(|point| point.0 > 0.0) {
            points.push((0.0, measure(scores.hits, scores.n)));
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.into_iter().unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let from = if results.is_level() { "the benchmark" } else { "zero" };
    let mut chart = Chart::new(name, title, 280)
        .x(&format!("forecast further from {from} than"), results.format())
        .layout(json!({"hovermode": "x unified", "showlegend": true}));
    for (at, model) in results.contenders() {
        let (x, y) = points(&model.scores);
        chart
            .add(with(results.pen(at), json!({"x": x, "y": numbers(&y), "mode": "lines+markers"})));
    }
    Some(chart)
}
