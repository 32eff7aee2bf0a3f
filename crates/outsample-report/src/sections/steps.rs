//! How the error grows with the horizon.

use outsample::summary::Scores;
use serde_json::{Value, json};

use super::Results;
use crate::chart::{Chart, Format, numbers, with};
use crate::page::Part;

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let (summary, (_, best)) = (results.summary, results.best());
    if best.steps.is_empty() {
        return Vec::new();
    }
    let chart = |name: &str, title: &str| {
        let every = summary.target.steps.len().div_ceil(12);
        Chart::new(name, title, 290)
            .x(&format!("{} ahead", summary.clock.unit), Format::Number)
            .layout(
                json!({"xaxis": {"dtick": every}, "hovermode": "x unified", "showlegend": true}),
            )
    };
    let line = |pen: Value, model: usize, score: fn(&Scores) -> f64| {
        let scores: Vec<f64> =
            summary.models[model].steps.iter().map(|it| score(&it.scores)).collect();
        with(
            pen,
            json!({"x": summary.target.steps, "y": numbers(&scores), "mode": "lines+markers"}),
        )
    };
    let mut errors = chart("step_error", "Error by step")
        .caption("Lower is better.")
        .y(
            &if results.is_level() {
                format!("RMSE of {}", summary.target.subject)
            } else {
                "RMSE of the return".into()
            },
            results.format(),
        )
        .layout(json!({"yaxis": {"rangemode": "tozero"}}));
    if results.has_own_benchmark() {
        let benchmark = |it: &Scores| it.rmse / (1.0 - it.r2_oos).sqrt();
        errors.add(line(results.benchmark_pen(), results.best().0, benchmark));
    }
    results.drawn().for_each(|(at, _)| errors.add(line(results.pen(at), at, |it| it.rmse)));
    let mut gains = chart("step_r2", "R² oos by step")
        .caption("Above zero, a model beat the benchmark.")
        .y("R² oos", Format::Number)
        .rule("y", 0.0, "solid");
    results.contenders().for_each(|(at, _)| gains.add(line(results.pen(at), at, |it| it.r2_oos)));
    Part::row([Some(errors), results.contenders().next().map(|_| gains)]).into_iter().collect()
}
