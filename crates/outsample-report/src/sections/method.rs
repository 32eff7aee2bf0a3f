//! How the results came about: one fit, the data and the study.

use outsample::{count, grouped, printable};

use super::Results;
use crate::page::{Card, Part, Prose};
use crate::record::Fit;
use crate::table::{Cell, Table};
use crate::text;

const MOST_SKIPPED: usize = 200;

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let summary = results.summary;
    let fit = |&at: &usize| Some((at, results.recorder.details.get(at)?.latest_fit.as_ref()?));
    let mut parts = Vec::new();
    if let Some((at, fit)) = results.ranked.iter().find_map(fit) {
        let model = &summary.models[at];
        let rule = match model.out_of_sample {
            true => "A model may train only on outcomes that had finished when it forecast.",
            false => {
                "A look-ahead model trains on outcomes that had not finished when it forecast."
            }
        };
        let text = format!("{rule} This is the latest fit of `{}`, not to scale.", model.name);
        parts.extend([Part::text(&text), Part::Timeline(timeline(results, fit))]);
    }
    if !summary.data_notes.is_empty() {
        let notes = summary.data_notes.iter().map(|note| Prose::new(note));
        parts.push(Part::List("Data notes", notes.collect()));
    }
    if let Some(panel) = summary.panel.as_ref().filter(|panel| !panel.skipped.is_empty()) {
        let shown = &panel.skipped[..panel.skipped.len().min(MOST_SKIPPED)];
        let mut title = format!("{} left out", count(panel.skipped.len(), "entity"));
        if shown.len() < panel.skipped.len() {
            title += &format!(": the first {MOST_SKIPPED}");
        }
        let table = Table { is_long: shown.len() > 12, ..Table::new("skipped", title) }
            .column("entity", shown, |it| Cell::words(&it.entity))
            .column("reason", shown, |it| Cell::words(&it.reason).styled("sentence"));
        parts.push(Part::Table(table));
    }
    let inputs = Table::new("inputs", "Inputs")
        .column("file", &summary.inputs, |it| Cell::words(&it.name))
        .column("rows", &summary.inputs, |it| grouped(it.rows))
        .column("hash begins", &summary.inputs, |it| {
            it.hash.iter().flat_map(|hash| hash.chars().take(23)).collect::<String>()
        });
    let study = summary.study.to_string();
    let study: Vec<_> = study.lines().map(printable).collect();
    parts.extend([Part::Table(inputs), Part::Code("The study as run", study.join("\n"))]);
    parts
}

fn timeline(results: &Results<'_>, fit: &Fit) -> Vec<Card> {
    let card =
        |class, label: &str, figure, detail| Card { class, ..Card::new(label, figure, detail) };
    let ([first, last], ahead) = (fit.trained_on, text::rows(results.summary, &[fit.horizon]));
    let training =
        format!("Features from {first} to {last}. The last outcome is dated {}.", fit.last_outcome);
    let unfinished = "Outcomes not finished at the origin.".into();
    let cards = [
        Some(card("training", "Training", count(fit.pairs, "pair"), training)),
        (fit.purged > 0).then(|| card("purged", "Purged", count(fit.purged, "row"), unfinished)),
        Some(card("origin", "Origin", fit.origin.to_string(), "The forecast is made.".into())),
        Some(card("outcome", "Outcome", fit.outcome.to_string(), format!("Known {ahead} later."))),
    ];
    cards.into_iter().flatten().collect()
}
