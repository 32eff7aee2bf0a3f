//! What a sweep's parameters did to each model's score.

use outsample::summary::{Design, Effect, Parameter, Swept};
use serde_json::json;

use super::{Results, models};
use crate::chart::{Chart, Format, INK, numbers, plain, readable_scale, with};
use crate::page::Part;
use crate::text::{self, percent};

/// With more values than this along a side, neighbours share a square.
const MOST_SQUARES: usize = 32;

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let Some(swept) = text::search(results.summary) else { return Vec::new() };
    let pane = |at: usize| {
        let is_own =
            |it: &&Effect| it.model == results.summary.models[at].name && it.levels.len() > 1;
        let mut effects: Vec<&Effect> = swept.main_effects.iter().filter(is_own).collect();
        effects.sort_by(|a, b| b.share.total_cmp(&a.share));
        let means = effects.iter().flat_map(|it| &it.levels).map(|level| level.mean_r2_oos);
        let ends = [f64::min, f64::max].map(|pick| means.clone().fold(f64::NAN, pick));
        let effects_row = Part::row(effects.iter().map(|it| Some(effect(results, at, it, ends))));
        [Part::row([heat_map(results, swept, at, &effects)]), effects_row]
            .into_iter()
            .flatten()
            .collect()
    };
    results.by_model(pane).into_iter().collect()
}

/// A model's effects share one scale, so that the steepest matters most.
fn effect(results: &Results<'_>, at: usize, effect: &Effect, [low, high]: [f64; 2]) -> Chart {
    let room = 0.08 * (high - low);
    let title = format!("The effect of {}", effect.parameter);
    let mut chart = models::chart(&results.summary.models[at], "effect", &title, 250)
        .caption(format!("It explains {} of the variance between cells.", percent(effect.share, 0)))
        .x(&effect.parameter, Format::Number)
        .named("xaxis", effect.levels.iter().map(|level| level.value.as_str()))
        .y("mean R² oos", Format::Number)
        .layout(json!({"yaxis": {"range": [low - room, high + room], "zeroline": true}}));
    chart.name += &format!(":{}", effect.parameter);
    let means: Vec<f64> = effect.levels.iter().map(|level| level.mean_r2_oos).collect();
    let points = json!({
        "y": numbers(&means), "mode": "lines+markers", "hovertemplate": "%{text}: %{y}<extra></extra>",
        "text": Vec::from_iter(effect.levels.iter().map(|level| plain(&level.value))),
    });
    chart.add(with(results.pen(at), points));
    chart
}

/// A grid over the two parameters that mattered most.
fn heat_map(results: &Results<'_>, swept: &Swept, at: usize, effects: &[&Effect]) -> Option<Chart> {
    let (Design::Grid, [first, second, others @ ..]) = (swept.design, effects) else { return None };
    let parameter =
        |effect: &Effect| swept.parameters.iter().find(|it| it.name == effect.parameter);
    let mut sides = [parameter(first)?, parameter(second)?];
    sides.sort_by_key(|it| it.values.len());
    let ([down, across], [rows, columns]) = (sides, sides.map(labels));
    let mut sums = vec![vec![(0.0, 0.0); columns.len()]; rows.len()];
    let ranked = swept.rows.iter().filter(|row| row.model == at && row.rank.is_some());
    let squares = |cell: usize| sides.map(|it| square(it, it.of_cell[cell] as usize));
    for row in ranked.clone() {
        let [y, x] = squares(row.cell);
        sums[y][x] = (sums[y][x].0 + row.r2_oos_common, sums[y][x].1 + 1.0);
    }
    let means = |row: &Vec<(f64, f64)>| row.iter().map(|(sum, n)| sum / n).collect::<Vec<_>>();
    let means: Vec<Vec<f64>> = sums.iter().map(means).collect();
    let mut sizes: Vec<f64> =
        means.iter().flatten().map(|it| it.abs()).filter(|it| it.is_finite()).collect();
    sizes.sort_by(f64::total_cmp);
    // A few disasters would wash out the rest.
    let limit = *sizes.get(sizes.len() * 9 / 10)?;
    let best = ranked.max_by(|a, b| a.r2_oos_common.total_cmp(&b.r2_oos_common))?;
    let [y, x] = squares(best.cell).map(|it| it as f64);

    let averaged =
        if others.is_empty() { "" } else { " Each square is a mean over the other parameters." };
    let title = format!("R² oos by {} and {}", across.name, down.name);
    let height = 90 + rows.len() * if rows.len() > 8 { 18 } else { 40 };
    let mut chart = models::chart(&results.summary.models[at], "cells", &title, height)
        .caption(format!("Blue beats the benchmark. The best cell is outlined.{averaged}"))
        .x(&across.name, Format::Number)
        .y(&down.name, Format::Number)
        .named("xaxis", columns.iter().map(String::as_str))
        .named("yaxis", rows.iter().map(String::as_str))
        .layout(json!({"shapes": [{
            "type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5,
            "line": {"color": INK, "width": 2},
        }]}));
    let places = |row: &String| {
        let place = |column| plain(&format!("{} = {column}, {} = {row}", across.name, down.name));
        columns.iter().map(place).collect::<Vec<_>>()
    };
    chart.add(json!({
        "type": "heatmap", "z": Vec::from_iter(means.iter().map(|row| numbers(row))),
        "zmin": -limit, "zmax": limit, "colorscale": readable_scale(), "xgap": 2, "ygap": 2,
        "colorbar": {"thickness": 10, "outlinewidth": 0, "xpad": 4, "ypad": 0},
        "texttemplate": if columns.len() > 16 { "" } else { "%{z:.3f}" }, "textfont": {"color": INK},
        "text": Vec::from_iter(rows.iter().map(places)), "hoverongaps": false,
        "hovertemplate": "%{text}: %{z:.4f}<extra></extra>",
    }));
    Some(chart)
}

/// Where a parameter's value lies along its side.
fn square(parameter: &Parameter, value: usize) -> usize {
    value * parameter.values.len().min(MOST_SQUARES) / parameter.values.len()
}

fn labels(parameter: &Parameter) -> Vec<String> {
    let values: Vec<_> = parameter.values.iter().map(Parameter::spell).enumerate().collect();
    let squares = values.chunk_by(|a, b| square(parameter, a.0) == square(parameter, b.0));
    let label = |values: &[(usize, String)]| match values {
        [first, .., last] => format!("{} to {}", first.1, last.1),
        _ => values[0].1.clone(),
    };
    squares.map(label).collect()
}
