//! The verdicts, and the checks behind them.

use outsample::summary::{LuckMethod, Model, ModelAudit, Summary, Twin};
use outsample_report::text::{audited, luck_legend};

use super::format::{fixed, p_value, paragraph, percent, signed, table};
use super::label;

fn hit_rate(hits: usize, n: usize) -> String {
    percent(hits as f64 / n as f64, 1)
}

pub(super) fn verdicts(summary: &Summary) -> String {
    if summary.audit.is_none() {
        return String::new();
    }
    let has_placebos = audited(summary).any(|(_, it)| it.placebo.method == LuckMethod::Placebos);
    let has_sharpe = has_placebos && summary.strategies.is_some();
    let row = |(model, audit): (&Model, &ModelAudit)| {
        let (placebo, scores) = (&audit.placebo, &model.scores);
        let verdict = audit.verdict.map_or("none".into(), |verdict| verdict.to_string());
        let mut cells = vec![
            label(model),
            verdict,
            signed(scores.r2_oos, 4),
            p_value(placebo.p),
            p_value(placebo.p_adjusted),
        ];
        let hits = [
            hit_rate(scores.hits, scores.n),
            percent(placebo.median_hit_rate, 1),
            p_value(placebo.p_hit_rate),
        ];
        cells.extend(hits.into_iter().filter(|_| has_placebos));
        cells.extend(has_sharpe.then(|| p_value(placebo.p_sharpe)));
        cells
    };
    let mut header = vec!["model", "verdict", "R² oos", "p", "p adjusted"];
    header.extend(["hits", "placebo hits", "p hits"].into_iter().filter(|_| has_placebos));
    header.extend(has_sharpe.then_some("p Sharpe"));
    format!(
        "Skill or luck\n{}\n{}",
        table(&header, audited(summary).map(row)),
        paragraph("  ", &luck_legend(summary))
    )
}

/// A table of each model that has a twin, with a last column of remarks.
fn twins<'a>(
    title: &str,
    name: &str,
    rows: impl Iterator<Item = (&'a Model, &'a Twin, String)>,
) -> String {
    let row = |(model, twin, remark): (&Model, &Twin, String)| {
        let [own, other] = [twin.own_r2_oos, twin.r2_oos].map(|r2| signed(r2, 4));
        vec![
            label(model),
            own,
            other,
            hit_rate(twin.own_hits, twin.n),
            hit_rate(twin.hits, twin.n),
            remark,
        ]
    };
    let rows: Vec<Vec<String>> = rows.map(row).collect();
    if rows.is_empty() {
        return String::new();
    }
    format!("{title}\n{}", table(&["model", "R² oos", name, "hits", name, ""], rows))
}

pub(super) fn overlap(summary: &Summary) -> String {
    let rows = audited(summary)
        .filter_map(|(model, it)| Some((model, it.overlap.as_ref()?, String::new())));
    twins("Overlap: what a loop that trains on unfinished outcomes would report", "leaky", rows)
}

pub(super) fn delay(summary: &Summary) -> String {
    let rows = audited(summary).filter_map(|(model, audit)| {
        let delay = audit.delay.as_ref()?;
        let remark = match (delay.collapses, &delay.feature) {
            (false, _) => String::new(),
            (true, None) => "collapses".into(),
            (true, Some(feature)) => format!("collapses: {feature}"),
        };
        Some((model, &delay.twin, remark))
    });
    twins("Delay: with every feature one row older", "delayed", rows)
}

/// The terms of the best model that has t-scores, beside columns of noise.
pub(super) fn terms(summary: &Summary) -> String {
    let rank = |model: &Model| (model.out_of_sample, model.scores.r2_oos);
    let best = audited(summary)
        .filter(|(_, audit)| !audit.noise.is_empty())
        .reduce(|best, next| if rank(next.0) > rank(best.0) { next } else { best });
    let Some((model, audit)) = best else { return String::new() };
    let row = |name: &String, kept: usize, fits: usize, stability: f64, passed: f64| {
        vec![
            name.clone(),
            percent(kept as f64 / fits as f64, 0),
            percent(stability, 0),
            percent(passed, 1),
        ]
    };
    let terms = model
        .terms
        .iter()
        .map(|it| row(&it.name, it.kept, model.fits, it.sign_stability, f64::NAN));
    let noise = audit
        .noise
        .iter()
        .map(|it| row(&it.name, it.kept, it.fits, it.sign_stability, it.share_passed));
    let passed = format!("|t| over {}", fixed(audit.noise[0].cutoff, 1));
    paragraph(
        "",
        &format!("The terms of `{}` from fit to fit, beside added columns of noise", label(model)),
    ) + &table(&["term", "kept", "same sign", &passed], terms.chain(noise))
}
