//! A linear model's terms from fit to fit.

use outsample::grouped;
use serde_json::json;

use super::Results;
use super::models::chart;
use crate::chart::{Chart, Format, GREY, dates, diverging, numbers, with};
use crate::page::Part;
use crate::record::Terms;

pub(super) fn parts(results: &Results<'_>, at: usize, terms: &Terms) -> Vec<Part> {
    let model = &results.summary.models[at];
    let mut introduction = match terms.cutoff {
        None => "Each term's coefficient, from fit to fit.".into(),
        Some(cutoff) => {
            format!(
                "Each term's t-score, from fit to fit. The dashed lines are the cutoff, ±{cutoff}."
            )
        }
    };
    if terms.shown.len() < terms.count {
        let (shown, count) = (terms.shown.len(), grouped(terms.count));
        introduction +=
            &format!(" These are the {shown} of {count} terms with the largest values.");
    }
    let paths = terms.shown.iter().filter(|term| term.path.whole > 0).map(|term| {
        let mut path = chart(model, "term", &term.name, 150)
            .dated(terms.dates[0])
            .y(if terms.cutoff.is_some() { "t-score" } else { "coefficient" }, Format::Number)
            .layout(json!({
                "xaxis": {"range": dates(&[terms.dates[0], results.summary.clock.last])},
                "yaxis": {"zeroline": true, "zerolinecolor": GREY, "showgrid": false}, "margin": {"l": 44},
            }));
        path.name += &format!(":{}", term.name);
        path.add_line(&term.path, with(results.pen(at), json!({"line": {"width": 1.25}})));
        terms.cutoff.into_iter().fold(path, Chart::band)
    });
    let heat_map = Part::row([terms.cutoff.map(|cutoff| heat_map(results, at, terms, cutoff))]);
    heat_map.into_iter().chain([Part::legend(&introduction), Part::Grid(paths.collect())]).collect()
}

fn heat_map(results: &Results<'_>, at: usize, terms: &Terms, cutoff: f64) -> Chart {
    let model = &results.summary.models[at];
    let mut chart =
        chart(model, "t_scores", "t-scores by term and date", 90 + 22 * terms.shown.len().max(3))
            .caption("Each column is a walk-forward fit. A term that was dropped is blank.")
            .dated(terms.dates[0])
            .named("yaxis", terms.shown.iter().map(|term| term.name.as_str()))
            .layout(json!({"hovermode": "closest"}));
    let limit = 2.0 * cutoff.max(2.0);
    chart.add(json!({
        "type": "heatmap", "x": dates(&terms.dates), "zmin": -limit, "zmax": limit,
        "z": Vec::from_iter(terms.shown.iter().map(|term| numbers(&term.peaks))),
        "colorscale": diverging(), "ygap": 2, "hoverongaps": false,
        "colorbar": {"title": {"text": "t"}, "thickness": 10, "outlinewidth": 0, "xpad": 4, "ypad": 0},
        "hovertemplate": "%{y}<br>%{x}: t = %{z:.2f}<extra></extra>",
    }));
    if terms.dates.len() < terms.fits {
        chart.thinned(terms.fits);
    }
    chart
}
