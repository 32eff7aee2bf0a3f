//! Each model beside its twins: one that trains on unfinished outcomes, and one with older features.

use outsample::summary::{ModelAudit, Twin};
use serde_json::json;

use super::{Results, share};
use crate::chart::{Chart, Format, GREY, PALE, colour, numbers, plain};
use crate::page::Part;
use crate::text;

struct Check {
    name: &'static str,
    title: &'static str,
    twin: &'static str,
    caption: &'static str,
    of: fn(&ModelAudit) -> Option<&Twin>,
}

const CHECKS: [Check; 2] = [
    Check {
        name: "overlap",
        title: "Overlap",
        twin: "leaky loop (look-ahead)",
        caption: "What a loop that trains on unfinished outcomes would claim.",
        of: |audit| audit.overlap.as_ref(),
    },
    Check {
        name: "delay",
        title: "Delay",
        twin: "features one row older",
        caption: "A gain that goes with older features depends on exact timing.",
        of: |audit| Some(&audit.delay.as_ref()?.twin),
    },
];

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let row = |check: &Check| {
        let r2 =
            pairs(results, check, ("", "R² oos", Format::Number), |it| [it.own_r2_oos, it.r2_oos]);
        let hits = pairs(results, check, ("_hits", "directions right", Format::Percent), |it| {
            [it.own_hits, it.hits].map(|hits| share(hits, it.n))
        });
        let hits =
            hits.map(|it| it.caption("The dashed line is a coin's 50%.").rule("x", 0.5, "dash"));
        Part::row([r2.map(|it| it.caption(check.caption).rule("x", 0.0, "solid")), hits])
    };
    let collapses = text::audited(results.summary).filter_map(|(model, audit)| {
        let delay = audit.delay.as_ref().filter(|delay| delay.collapses)?;
        let what = delay.feature.as_ref().map_or("its features".into(), |it| format!("`{it}`"));
        Some(Part::text(&format!(
            "`{}` loses most of its gain with {what} one row older.",
            model.name
        )))
    });
    CHECKS.iter().filter_map(row).chain(collapses).collect()
}

/// For each model, a dot at its own figure, joined to a ring at its twin's.
fn pairs(
    results: &Results<'_>,
    check: &Check,
    (suffix, axis, format): (&str, &str, Format),
    figures: fn(&Twin) -> [f64; 2],
) -> Option<Chart> {
    let row = |(at, model): (usize, &outsample::summary::Model)| {
        Some((at, text::label(model), figures((check.of)(model.audit.as_ref()?)?)))
    };
    let rows: Vec<_> = results.drawn().filter_map(row).collect();
    rows.first()?;
    let title = format!("{}: {axis}", check.title);
    let mut chart = Chart::new(format!("{}{suffix}", check.name), title, 96 + 24 * rows.len())
        .x(axis, format)
        .named("yaxis", rows.iter().map(|(_, name, _)| name.as_str()))
        .layout(json!({"hovermode": "y unified", "showlegend": true}));
    let links: Vec<f64> =
        rows.iter().flat_map(|(.., [own, twin])| [*own, *twin, f64::NAN]).collect();
    chart.add(json!({
        "x": numbers(&links), "y": Vec::from_iter((0..links.len()).map(|at| at / 3)), "mode": "lines",
        "line": {"color": PALE, "width": 2}, "hoverinfo": "skip", "showlegend": false,
    }));
    let colours: Vec<&str> = rows.iter().map(|(at, ..)| colour(*at)).collect();
    let dot = json!({"size": 10, "color": colours});
    let ring = json!({"size": 13, "color": GREY, "symbol": "circle-open", "line": {"width": 2}});
    for (end, (name, marker)) in [("as run", dot), (check.twin, ring)].into_iter().enumerate() {
        let x: Vec<f64> = rows.iter().map(|(.., figures)| figures[end]).collect();
        chart.add(json!({"name": plain(name), "x": numbers(&x), "y0": 0, "mode": "markers", "marker": marker}));
    }
    Some(chart)
}
