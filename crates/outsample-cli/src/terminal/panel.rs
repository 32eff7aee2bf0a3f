//! A panel's results by entity and by group.

use outsample::summary::{Group, Model, Summary};
use outsample::{TargetKind, grouped};

use super::by_model;
use super::format::{paragraph, percent, signed, table};

const MOST_GROUPS: usize = 30;

pub(super) fn entities(summary: &Summary) -> String {
    if summary.panel.is_none() {
        return String::new();
    }
    let columns = ["median R² oos", "entities won", "largest share of squared error"];
    let legend = "Large entities dominate the pooled R² above, but the p beside it weighs all alike. Each one's scores are in \
                  the entities table, and its live forecasts are the rows of the forecasts table with no actual value.";
    let table =
        by_model(summary, "From entity to entity", columns.map(String::from).into(), |model| {
            let Some(across) = &model.entities else { return Vec::new() };
            let largest = &across.largest_contributor;
            let largest = format!("{} {}", largest.entity, percent(largest.share, 0));
            vec![signed(across.median_r2_oos, 4), percent(across.share_won, 0), largest]
        });
    table + "\n" + &paragraph("  ", legend)
}

pub(super) fn groups(summary: &Summary) -> String {
    let groups = &summary.models[0].groups;
    if groups.is_empty() {
        return String::new();
    }
    let is_level = summary.target.kind == TargetKind::Level;
    let score = |group: &Group| match is_level {
        true => percent(group.scores.scaled_rmse, 1),
        false => signed(group.scores.r2_oos, 4),
    };
    let names: Vec<String> = summary.models.iter().map(super::label).collect();
    let mut header = vec!["group", "entities"];
    header.extend(names.iter().map(String::as_str));
    let shows_benchmark = is_level && summary.models.iter().all(|it| it.name != summary.benchmark);
    header.extend(shows_benchmark.then_some("benchmark"));
    let row = |(at, group): (usize, &Group)| {
        let scores = summary.models.iter().map(|model: &Model| score(&model.groups[at]));
        let benchmark = shows_benchmark.then(|| percent(group.benchmark_scaled_rmse, 1));
        [group.name.clone(), grouped(group.entities)]
            .into_iter()
            .chain(scores)
            .chain(benchmark)
            .collect()
    };
    let what = if is_level { "RMSE over the mean outcome" } else { "R² oos" };
    let cut = match groups.len() > MOST_GROUPS {
        true => format!(" (the first {MOST_GROUPS} of {})", grouped(groups.len())),
        false => String::new(),
    };
    format!(
        "{what}, by group{cut}\n{}",
        table(&header, groups.iter().take(MOST_GROUPS).enumerate().map(row))
    )
}
