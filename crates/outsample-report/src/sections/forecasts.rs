//! Forecasts and outcomes over time.

use serde_json::{Value, json};

use super::{Results, answer};
use crate::chart::{Chart, Format, GREY, INK, colour, dates, numbers, plain, with};
use crate::page::Part;
use crate::record::{Line, Paths};
use crate::text;

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let Some(paths) = &results.recorder.paths else { return Vec::new() };
    let forecasts = self::paths(results, "forecasts".into(), "Forecasts and outcomes", paths);
    let parts = [
        Part::row([gain(results)]),
        Part::row([Some(forecasts)]),
        answer::live(results).map(Part::Table),
        Part::row([fitted(results)]),
    ];
    parts.into_iter().flatten().collect()
}

/// The outcomes stand back where they are so many that they would hide the forecasts.
fn outcome_pen(outcomes: &Line) -> Value {
    let (colour, width) = if outcomes.values.len() > 120 { (GREY, 1.0) } else { (INK, 1.5) };
    let opacity = if outcomes.values.len() > 300 { 0.5 } else { 1.0 };
    json!({"name": "outcome", "opacity": opacity, "line": {"color": colour, "width": width}})
}

pub(super) fn paths(results: &Results<'_>, name: String, title: &str, paths: &Paths) -> Chart {
    let unit = match paths.horizon {
        None if !results.is_level() => format!("{} since the origin", results.return_kind()),
        horizon => results.unit(horizon.unwrap_or(1)),
    };
    let mut caption = match paths.horizon {
        Some(horizon) => {
            format!(
                "Each forecast was made {} before its date.",
                text::rows(results.summary, &[horizon])
            )
        }
        None => "All were made at one origin, before the rows that were held out.".into(),
    };
    if paths.models.iter().any(|path| !path.live.is_empty()) {
        caption += " Diamonds are live forecasts.";
    }
    let mut chart = results.over_time(name, title, 340).caption(caption).y(&unit, results.format());
    let (best, model) = results.best();
    if let Some([lower, upper]) = &paths.models[best].bounds {
        let name =
            format!("{} interval of {}", text::interval(results.summary), text::label(model));
        let edge = json!({
            "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip", "legendgroup": "interval",
            "connectgaps": true,
        });
        chart.add_line(lower, with(edge.clone(), json!({"showlegend": false})));
        let fill = format!("{}1f", colour(best));
        let band =
            json!({"name": plain(&name), "fill": "tonexty", "fillcolor": fill, "legendrank": 2000});
        chart.add_line(upper, with(edge, band));
    }
    chart.add_line(&paths.actual, outcome_pen(&paths.actual));
    if results.has_own_benchmark() {
        chart.add_line(&paths.benchmark, results.benchmark_pen());
    }
    for (at, _) in results.drawn() {
        let (path, live) = (&paths.models[at], &paths.models[at].live);
        chart.add_line(&path.forecasts, results.pen(at));
        if live.is_empty() {
            continue;
        }
        let each = |value: fn(&_) -> f64| numbers(&live.iter().map(value).collect::<Vec<_>>());
        let mut marks = json!({
            "x": dates(&live.iter().map(|it| it.date).collect::<Vec<_>>()), "y": each(|it| it.forecast),
            "mode": "markers", "marker": {"symbol": "diamond", "size": 8, "color": colour(at)},
            "showlegend": false, "opacity": 1, "hovertemplate": "%{y} (live)",
        });
        if at == best {
            marks["error_y"] = json!({
                "array": each(|it| it.upper - it.forecast), "arrayminus": each(|it| it.forecast - it.lower),
                "color": colour(at), "thickness": 1, "width": 3,
            });
        }
        chart.add(with(results.pen(at), marks));
    }
    chart
}

fn gain(results: &Results<'_>) -> Option<Chart> {
    let mut chart = results
        .over_time("gain", "Gain over the benchmark, as it built up", 300)
        .caption(
            "A line rises while its model beats the benchmark, and ends at its R² oos. Skill climbs \
             steadily; luck comes in a few jumps.",
        )
        .y("share of squared error saved", Format::Percent)
        .rule("y", 0.0, "solid")
        .layout(json!({"showlegend": true}));
    let gains = results.contenders().map(|(at, _)| (at, &results.recorder.details[at].gain));
    gains.clone().find(|(_, gain)| gain.whole > 2)?;
    gains.for_each(|(at, gain)| chart.add_line(gain, results.pen(at)));
    Some(chart)
}

fn fitted(results: &Results<'_>) -> Option<Chart> {
    let fitted = |at: usize| Some((at, results.recorder.details[at].fitted.as_ref()?));
    let fits = results.drawn().filter_map(|(at, _)| fitted(at));
    let (_, [_, outcomes]) = fits.clone().next()?;
    let mut chart = results
        .over_time("fitted", "Fitted values and outcomes", 280)
        .caption("One fit, made after its outcomes were known. It says nothing about forecasting.")
        .y(&results.unit(results.summary.target.steps[0]), results.format())
        .in_sample();
    chart.add_line(outcomes, outcome_pen(outcomes));
    fits.for_each(|(at, [fitted, _])| chart.add_line(fitted, results.pen(at)));
    Some(chart)
}
