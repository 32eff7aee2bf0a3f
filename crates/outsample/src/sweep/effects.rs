//! How much each parameter mattered.

use crate::score::mean;
use crate::summary::{CellScores, Effect, Level, Parameter};

/// With more values than this, neighbours are taken together.
const MOST_LEVELS: usize = 16;
const BINS: usize = 10;

/// For each model that was ranked, each parameter's effect on its score on the common origins.
pub(super) fn main_effects(parameters: &[Parameter], rows: &[CellScores]) -> Vec<Effect> {
    let mut ranked: Vec<&CellScores> = rows.iter().filter(|row| row.rank.is_some()).collect();
    ranked.sort_by_key(|row| row.model);
    let by_model = ranked.chunk_by(|a, b| a.model == b.model);
    by_model.flat_map(|rows| parameters.iter().map(|parameter| effect(parameter, rows))).collect()
}

fn effect(parameter: &Parameter, rows: &[&CellScores]) -> Effect {
    let values = &parameter.values;
    let is_range = values.iter().all(|value| value.is_integer() || value.is_float());
    let bins = if is_range && values.len() > MOST_LEVELS { BINS } else { values.len() };
    let bin = |value: usize| value * bins / values.len();
    let mut scored: Vec<(usize, f64)> =
        rows.iter().map(|row| (parameter.of_cell[row.cell] as usize, row.r2_oos_common)).collect();
    scored.sort_by_key(|(value, _)| *value);
    let mean_of = |cells: &[(usize, f64)]| mean(&cells.iter().map(|it| it.1).collect::<Vec<_>>());
    let level = |cells: &[(usize, f64)]| {
        let [first, last] = [0, cells.len() - 1].map(|at| brief(&values[cells[at].0]));
        let value = if first == last { first } else { format!("{first} to {last}") };
        Level { value, cells: cells.len(), mean_r2_oos: mean_of(cells) }
    };
    let levels: Vec<Level> = scored.chunk_by(|a, b| bin(a.0) == bin(b.0)).map(level).collect();
    let centre = mean_of(&scored);
    let between: f64 =
        levels.iter().map(|it| it.cells as f64 * (it.mean_r2_oos - centre).powi(2)).sum();
    let total: f64 = scored.iter().map(|(_, score)| (score - centre).powi(2)).sum();
    let varies = scored.iter().any(|(_, score)| *score != scored[0].1);
    let share = if varies { between / total } else { f64::NAN };
    Effect { model: rows[0].name.clone(), parameter: parameter.name.clone(), share, levels }
}

/// Four digits are enough to name a level.
fn brief(value: &toml::Value) -> String {
    let rounded = value.as_float().and_then(|number| format!("{number:.3e}").parse::<f64>().ok());
    rounded.map_or_else(|| Parameter::spell(value), |number| number.to_string())
}
