//! The data notes of a run.

use super::Model;
use super::tally::{ModelTally, Note, Tally};
use crate::model::Method;
use crate::{Plan, Table, count, grouped};

/// How many skipped entities a note names. The summary names them all.
const NAMED: usize = 5;

pub(super) fn gather(
    plan: &Plan,
    (tables, shared): (&[Table], &[String]),
    tally: &Tally,
    models: &[Model],
) -> Vec<String> {
    let of_files = tables
        .iter()
        .flat_map(|it| it.notes.iter().map(move |note| format!("{}: {note}", it.name)));
    let of_entity = |note: &Note| match note.entities {
        all if all == tally.entities && (all > 1 || !plan.is_panel()) => note.text.clone(),
        1 => format!("{}: {}", note.first_entity, note.text),
        many => format!("{} and {} more: {}", note.first_entity, grouped(many - 1), note.text),
    };
    let mut notes: Vec<String> =
        of_files.chain(shared.iter().cloned()).chain(tally.notes.iter().map(of_entity)).collect();
    if tally.further_notes > 0 {
        notes.push(format!("The entities table has {} more.", count(tally.further_notes, "note")));
    }
    let named = tally.skipped.iter().take(NAMED);
    notes.extend(named.map(|it| format!("Skipped {}: {}.", it.entity, it.reason)));
    if tally.skipped.len() > NAMED {
        let more = grouped(tally.skipped.len() - NAMED);
        notes.push(format!("Skipped {more} more, which the summary names with their reasons."));
    }
    for ((model, tally), planned) in models.iter().zip(&tally.models).zip(&plan.models) {
        notes.extend(collinear(model));
        notes.extend(exploded(model, tally));
        if let Method::Column(_) = planned.method {
            notes.push(format!(
                "Timing not verified: `{}` was made elsewhere, so nothing shows that it used only what was known.",
                model.name
            ));
        }
    }
    notes
}

fn collinear(model: &Model) -> Option<String> {
    let dropped = model.terms.iter().filter(|term| term.collinear > 0);
    let dropped: Vec<String> =
        dropped.map(|it| format!("`{}` in {}", it.name, grouped(it.collinear))).collect();
    (!dropped.is_empty()).then(|| {
        format!(
            "Model `{}` dropped terms that were constant or a combination of earlier ones: {} of {}.",
            model.name,
            dropped.join(", "),
            count(model.fits, "fit")
        )
    })
}

fn exploded(model: &Model, tally: &ModelTally) -> Option<String> {
    let (entity, origin) = tally.first_exploded.as_ref()?;
    let of_entity = if entity.is_empty() { String::new() } else { format!(" for {entity}") };
    Some(format!(
        "The recursive forecast of `{}` explodes from {}, first{of_entity} on {origin}: it runs ever faster away \
         from all earlier values. It is scored as it stands.",
        model.name,
        count(tally.exploded, "origin"),
    ))
}
