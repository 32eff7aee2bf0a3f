//! The best cells, what choosing among them was worth, and which parameters mattered.

use outsample::grouped;
use outsample::summary::{Effect, Level, Parameter, Search, Summary};
use outsample_report::text;

use super::format::{paragraph, percent, signed, table};

/// The most rows of a table. The files have all of them.
const SHOWN: usize = 12;

pub(super) fn question(summary: &Summary) -> String {
    let Some(swept) = &summary.sweep else { return String::new() };
    paragraph(
        "",
        &format!("Could {} have been forecast with any of these settings?", summary.target.formula),
    ) + &paragraph("", &text::tried(swept))
        + "\n"
        + &paragraph("", &summary.answer)
}

pub(super) fn searches(summary: &Summary) -> String {
    let Some(swept) = &summary.sweep else { return String::new() };
    let row = |search: &Search| {
        let chosen = search.as_you_go.as_ref();
        vec![
            search.model.clone(),
            Parameter::spell_all(&search.best),
            grouped(search.cells),
            grouped(search.n),
            signed(search.r2_oos, 4),
            signed(chosen.map_or(f64::NAN, |it| it.r2_oos), 4),
            chosen.map_or("-".into(), |it| grouped(it.switches)),
        ]
    };
    let header = ["model", "best cell", "of", "forecasts", "R² oos", "as you go", "switches"];
    let mut legend = text::search_legend(swept, SHOWN);
    if swept.placebo.is_none() && swept.searches[0].r2_oos > 0.0 {
        legend += " Add --placebos 999 to test the whole search against luck.";
    }
    let rows = table(&header, swept.searches.iter().take(SHOWN).map(row));
    format!("The best cell for each model and target\n{rows}\n{}", paragraph("  ", &legend))
}

pub(super) fn effects(summary: &Summary) -> String {
    let row = |effect: &Effect| {
        let by_score = |a: &&Level, b: &&Level| a.mean_r2_oos.total_cmp(&b.mean_r2_oos);
        let ends = [effect.levels.iter().max_by(by_score), effect.levels.iter().min_by(by_score)];
        let ends =
            ends.into_iter().flatten().flat_map(|it| [it.value.clone(), signed(it.mean_r2_oos, 4)]);
        [effect.parameter.clone(), effect.model.clone(), percent(effect.share, 0)]
            .into_iter()
            .chain(ends)
            .collect()
    };
    let effects = summary.sweep.iter().flat_map(|swept| &swept.main_effects);
    let rows: Vec<Vec<String>> =
        effects.filter(|it| it.levels.len() > 1 && it.share > 1e-12).map(row).collect();
    if rows.is_empty() {
        return String::new();
    }
    let header =
        ["parameter", "model", "explains", "best at", "mean R² oos", "worst at", "mean R² oos"];
    format!("What each parameter did, on average over the others\n{}", table(&header, rows))
}
