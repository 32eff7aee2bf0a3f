//! What a sweep adds to a summary.

use serde::{Deserialize, Serialize};
use toml::Value;

use super::{InSample, LuckMethod, Measures, Scores, Verdict};
use crate::RowDate;

/// A study over many parameter values.
#[derive(Clone, Debug, Serialize)]
pub struct Swept {
    /// How the cells were chosen.
    pub design: Design,
    /// How many there are.
    pub cells: usize,
    /// What varied.
    pub parameters: Vec<Parameter>,
    /// The cells that could not run, by cause.
    pub failures: Vec<Failure>,
    /// One for each target and model that may be ranked, the best first.
    pub searches: Vec<Search>,
    /// The first search, date by date.
    pub progression: Option<Progression>,
    /// How much each parameter mattered to each model.
    pub main_effects: Vec<Effect>,
    /// How often the whole search does as well by chance.
    pub placebo: Option<SearchTest>,
    /// What that means for the best cell.
    pub verdict: Option<Verdict>,
    /// A row for each cell and model, in order. They have [tables](Self::tables) of their own.
    #[serde(skip)]
    pub rows: Vec<CellScores>,
}

/// How a sweep's cells are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Design {
    /// Every combination.
    Grid,
    /// A scrambled Sobol sequence.
    Sobol,
    /// Each parameter's range is cut into as many slices as cells, and each is used once.
    LatinHypercube,
}

impl Design {
    /// As a study spells it.
    pub fn name(self) -> &'static str {
        match self {
            Design::Grid => "grid",
            Design::Sobol => "sobol",
            Design::LatinHypercube => "latin-hypercube",
        }
    }
}

/// A parameter or dotted key that varied.
#[derive(Clone, Debug, Serialize)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its values, as listed, or rising.
    #[serde(skip)]
    pub values: Vec<Value>,
    /// For each cell, a place among the values.
    #[serde(skip)]
    pub of_cell: Vec<u32>,
}

impl Parameter {
    /// Its value in a cell.
    pub fn value(&self, cell: usize) -> &Value {
        &self.values[self.of_cell[cell] as usize]
    }

    /// A value for people to read.
    pub fn spell(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Datetime(date) => date.to_string(),
            other => other.to_string(),
        }
    }

    /// Some values as `back = 12, forward = 3`.
    pub fn spell_all(values: &toml::Table) -> String {
        let each = values.iter().map(|(name, value)| format!("{name} = {}", Self::spell(value)));
        each.collect::<Vec<_>>().join(", ")
    }

    /// The values of `parameters` in a cell, with dates as text, since JSON has none.
    pub(crate) fn all_in<'a>(
        parameters: impl IntoIterator<Item = &'a Self>,
        cell: usize,
    ) -> toml::Table {
        let entry = |it: &Self| match it.value(cell) {
            date @ Value::Datetime(_) => (it.name.clone(), Self::spell(date).into()),
            other => (it.name.clone(), other.clone()),
        };
        parameters.into_iter().map(entry).collect()
    }
}

/// Cells that could not run, for one cause.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    /// The cause.
    pub reason: String,
    /// The values of the first of them.
    pub first: toml::Table,
    /// Their numbers, from 0.
    pub cells: Vec<usize>,
}

/// One model's cells that have the same target, ranked on the origins that all of them have.
#[derive(Clone, Debug, Serialize)]
pub struct Search {
    /// The model's name.
    pub model: String,
    /// The values that all these cells share, and that set them apart from other searches.
    pub fixed: toml::Table,
    /// How many cells were ranked.
    pub cells: usize,
    /// On how many forecasts each.
    pub n: usize,
    /// The number of the cell with the least squared error, from 0.
    pub best_cell: usize,
    /// Its values.
    pub best: toml::Table,
    /// Its R² out of sample on those forecasts. Picking it was hindsight.
    pub r2_oos: f64,
    /// What could have been had without hindsight. One cell, or one origin, leaves no choice.
    pub as_you_go: Option<AsYouGo>,
}

/// At each origin, the forecast of the cell with the least squared error known by then.
#[derive(Clone, Debug, Serialize)]
pub struct AsYouGo {
    /// Its R² out of sample.
    pub r2_oos: f64,
    /// How often the choice changed.
    pub switches: usize,
}

/// The running gain over the benchmark, as a share of its whole squared error, so that each line
/// ends at its R² out of sample.
#[derive(Clone, Debug, Serialize)]
pub struct Progression {
    /// At most 500 evenly spaced origins.
    pub dates: Vec<RowDate>,
    /// The best cell's.
    pub best: Vec<f64>,
    /// That of choosing as you go.
    pub as_you_go: Vec<f64>,
}

/// How a model's score moves with one parameter, on average over the others.
#[derive(Clone, Debug, Serialize)]
pub struct Effect {
    /// The model's name.
    pub model: String,
    /// The parameter's.
    pub parameter: String,
    /// The share of the scores' variance that lies between the levels.
    pub share: f64,
    /// Each value, or each tenth of the values where there are many.
    pub levels: Vec<Level>,
}

/// Some cells that are alike in one parameter.
#[derive(Clone, Debug, Serialize)]
pub struct Level {
    /// The value, or the first and the last.
    pub value: String,
    /// How many cells have it.
    pub cells: usize,
    /// The mean of their R² out of sample, on the common origins.
    pub mean_r2_oos: f64,
}

/// The best cell against the best that the whole search finds by chance.
#[derive(Clone, Debug, Serialize)]
pub struct SearchTest {
    /// How chance was imitated.
    pub method: LuckMethod,
    /// How many times.
    pub draws: usize,
    /// How often the best of all cells and models scored at least as high.
    pub p: f64,
    /// The baseline that this is against, if it came closer than the benchmark.
    pub closest_baseline: Option<&'static str>,
    /// The best cell's score.
    pub score: f64,
    /// Each draw's best score.
    pub scores: Vec<f64>,
}

/// One model in one cell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CellScores {
    /// The cell's number, from 0.
    pub cell: usize,
    /// The model's place in the study.
    pub model: usize,
    /// Its name.
    pub name: String,
    /// `look-ahead`, `partly-known` or `timing not verified`. The first two are not ranked.
    #[serde(deserialize_with = "crate::jobs::wire::mark")]
    pub mark: Option<Mark>,
    /// On the cell's own forecasts.
    pub scores: Scores,
    /// How many forecasts all cells with this target have.
    pub n_common: usize,
    /// Its R² out of sample on those.
    pub r2_oos_common: f64,
    /// Its place among this model's cells with this target, from 1.
    pub rank: Option<usize>,
    /// What trading on its forecasts would have earned.
    pub strategy: Option<Box<Measures>>,
    /// For each step that has one, the horizon and the fit on all pairs, if coefficients were wanted.
    pub in_sample: Vec<(usize, InSample)>,
}

/// Under its own name, serde would try to borrow it from the input.
type Mark = &'static str;

impl CellScores {
    pub(crate) const MARKS: [Mark; 3] = ["look-ahead", "partly-known", "timing not verified"];
}
