//! Each model against chance: its placebos, and columns of noise beside its terms.

use outsample::summary::{LuckMethod, Model, ModelAudit, Noise, Placebo, Verdict};
use outsample::{count, grouped};
use serde_json::json;

use super::chance::Chance;
use super::{Results, answer, models, share};
use crate::chart::{Chart, Format, GREY, INK, colour, numbers, plain};
use crate::page::Part;
use crate::table::{Cell, Table};
use crate::text::{self, p_value, percent};

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    if results.summary.audit.is_none() {
        return Vec::new();
    }
    let legend = Part::legend(&text::luck_legend(results.summary));
    let panes = results.by_model(|at| {
        let model = &results.summary.models[at];
        model.audit.as_ref().map_or_else(Vec::new, |audit| pane(results, at, audit))
    });
    [Part::Table(verdicts(results)), legend].into_iter().chain(panes).collect()
}

fn verdicts(results: &Results<'_>) -> Table {
    let models = results.summary.models.iter().enumerate();
    let rows: Vec<_> = models.filter_map(|(at, it)| Some((at, it, it.audit.as_ref()?))).collect();
    let placebos = || rows.iter().map(|(.., audit)| &audit.placebo);
    let p = |p: f64| Cell::figure(p, p_value);
    let rate = |rate: f64| Cell::figure(rate, |it| percent(it, 1));
    let mut table = Table { is_sortable: true, ..Table::new("verdicts", "") }
        .column("model", &rows, |(at, ..)| results.name(*at))
        .column("verdict", &rows, |(.., audit)| match audit.verdict {
            Some(Verdict::Skill) => Cell::words("skill").styled("good"),
            Some(verdict) => Cell::words(&verdict.to_string().replace('-', " ")),
            None => Cell::words("none"),
        })
        .column("R² oos", &rows, |(_, model, _)| Cell::score(model.scores.r2_oos, 4))
        .column("p", placebos(), |it| p(it.p))
        .column("p adjusted", placebos(), |it| p(it.p_adjusted));
    if placebos().any(|it| it.method == LuckMethod::Placebos) {
        table = table
            .column("hits", &rows, |(_, it, _)| rate(share(it.scores.hits, it.scores.n)))
            .column("placebo hits", placebos(), |it| rate(it.median_hit_rate))
            .column("p hits", placebos(), |it| p(it.p_hit_rate));
    }
    if placebos().any(|it| !it.p_sharpe.is_nan()) {
        table = table.column("p Sharpe", placebos(), |it| p(it.p_sharpe));
    }
    table
}

fn pane(results: &Results<'_>, at: usize, audit: &ModelAudit) -> Vec<Part> {
    let model = &results.summary.models[at];
    let title = "The real result against chance";
    let Placebo { method, closest_baseline: rival, score: real, ref scores, .. } = audit.placebo;
    let chance = Chance { method, rival, real, scores }
        .draw(models::chart(model, "placebos", title, 280), colour(at));
    let mut parts = Vec::new();
    // The top of the page has the best model's verdict.
    if audit.verdict_text != results.summary.answer {
        parts.push(answer::answer(&audit.verdict_text));
    }
    parts.extend(Part::row([chance, noise(model, &audit.noise)]));
    if !audit.noise.is_empty() {
        let legend = "Of all the fits, the share that kept the term; of those, the share that gave it \
                      its commoner sign. A real effect should be steadier than noise.";
        parts.extend([Part::Table(terms(model, &audit.noise)), Part::legend(legend)]);
    }
    parts
}

fn noise(model: &Model, columns: &[Noise]) -> Option<Chart> {
    let first = columns.first()?;
    let passed = |it: &Noise| format!("{} in {}", it.name, percent(it.share_passed, 1));
    let passed: Vec<String> = columns.iter().map(passed).collect();
    let mut chart = models::chart(model, "noise", "t-scores of added noise", 280)
        .caption(format!(
            "Random columns passed the dashed cutoff: {} of {}.{}",
            passed.join(" and "),
            count(first.fits, "fit"),
            if first.kept < first.fits { " Fits that dropped them are blank." } else { "" }
        ))
        .x("fit", Format::Number)
        .y("t-score", Format::Number)
        .layout(
            json!({"showlegend": true, "xaxis": {"showgrid": false, "range": [0, first.fits + 1]}}),
        )
        .band(first.cutoff);
    for (noise, (colour, symbol)) in columns.iter().zip([(INK, "circle"), (GREY, "circle-open")]) {
        let every = noise.fits.div_ceil(noise.t_scores.len().max(1));
        chart.add(json!({
            "name": plain(&noise.name), "x0": 1, "dx": every, "y": numbers(&noise.t_scores),
            "mode": "markers", "marker": {"color": colour, "symbol": symbol, "size": 4},
        }));
        if every > 1 {
            chart.note(&format!("one fit in {} is drawn", grouped(every)));
        }
    }
    Some(chart)
}

fn terms(model: &Model, columns: &[Noise]) -> Table {
    let own = model
        .terms
        .iter()
        .map(|it| (it.name.clone(), share(it.kept, model.fits), it.sign_stability));
    let added = columns
        .iter()
        .map(|it| (format!("added {}", it.name), share(it.kept, it.fits), it.sign_stability));
    let rows: Vec<_> = own.chain(added).collect();
    Table { is_long: rows.len() > 20, ..Table::new("steadiness", "Terms beside noise") }
        .column("term", &rows, |(name, ..)| Cell::words(name))
        .column("kept", &rows, |(_, kept, _)| Cell::figure(*kept, |it| percent(it, 1)))
        .column("same sign", &rows, |(.., stability)| Cell::share(*stability))
}
