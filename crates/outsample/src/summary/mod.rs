//! The summary of a run, which serialises as `summary.json`. Undefined numbers are NaN here, and
//! null there.

mod answer;
mod regression;
mod tally;

pub use regression::{InSample, Term};
use serde::Serialize;
pub(crate) use tally::Tally;

pub use crate::score::{Scores, Test, ToleranceHits};
use crate::{RowDate, TargetKind};

/// The version of the result files' layout.
pub const FORMAT: u32 = 1;

/// What a run found.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// [`FORMAT`].
    pub format: u32,
    /// The version of outsample that ran.
    pub outsample: &'static str,
    /// The study, with every default filled in.
    pub study: toml::Table,
    /// The files that were read.
    pub inputs: Vec<Input>,
    /// What was left out, reordered or otherwise worth knowing.
    pub data_notes: Vec<String>,
    /// What was forecast.
    pub target: Target,
    /// The rows that lags, windows and horizons count.
    pub clock: Clock,
    /// The baseline or model that forecasts were compared with.
    pub benchmark: String,
    /// The result in plain words.
    pub answer: String,
    /// Each model's results, in the study's order.
    pub models: Vec<Model>,
}

/// A file that was read.
#[derive(Clone, Debug, Serialize)]
pub struct Input {
    /// Its name.
    pub name: String,
    /// The hash of its bytes.
    pub hash: Option<String>,
    /// How many dated rows it has.
    pub rows: usize,
}

/// What was forecast.
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    /// The formula.
    pub formula: String,
    /// Returns or levels.
    pub kind: TargetKind,
    /// The horizons, in rows.
    pub steps: Vec<usize>,
    /// Whether some of each outcome had already happened at its origin, which flatters any model.
    pub partly_known: bool,
}

/// The clock, and the dates that the study's counts resolved to.
#[derive(Clone, Debug, Serialize)]
pub struct Clock {
    /// `daily`, `weekly`, `monthly` and so on.
    pub frequency: String,
    /// What its rows are called, such as `trading days`.
    pub unit: &'static str,
    /// How many rows it has.
    pub rows: usize,
    /// The first row's date.
    pub first: RowDate,
    /// The last row's date.
    pub last: RowDate,
    /// The date of the first outcome that was scored.
    pub test_from: RowDate,
    /// The date of the last.
    pub test_to: RowDate,
}

/// One model's results.
#[derive(Clone, Debug, Serialize)]
pub struct Model {
    /// Its name in the study.
    pub name: String,
    /// Its kind.
    pub kind: String,
    /// False for a look-ahead model: one that was trained on outcomes not yet known.
    pub out_of_sample: bool,
    /// The scores of all its steps together.
    #[serde(flatten)]
    pub scores: Scores,
    /// Whether it beat a benchmark that it contains by more than luck.
    pub clark_west: Test,
    /// The scores of each step, where there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// How many times it was fitted.
    pub fits: usize,
    /// What became of each term in those fits.
    pub terms: Vec<TermUse>,
    /// The forecasts from the latest origin, whose outcomes are still to come.
    pub live: Vec<Live>,
    /// One fit on all the pairs of the first step: hindsight.
    pub in_sample: Option<InSample>,
}

/// A model's results at one horizon.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The horizon.
    pub step: usize,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// One fit on all of this step's pairs.
    pub in_sample: Option<InSample>,
}

/// What became of a term over a model's fits.
#[derive(Clone, Debug, Serialize)]
pub struct TermUse {
    /// `intercept`, or the formula.
    pub name: String,
    /// The fits that kept it.
    pub kept: usize,
    /// The fits in which it was constant, or a combination of earlier terms.
    pub collinear: usize,
}

/// A forecast whose outcome is still to come.
#[derive(Clone, Debug, Serialize)]
pub struct Live {
    /// When it was made.
    pub origin: RowDate,
    /// When the outcome is expected, holidays aside.
    pub date: RowDate,
    /// The horizon.
    pub step: usize,
    /// The forecast.
    pub forecast: f64,
    /// The benchmark's forecast.
    pub benchmark: f64,
}
