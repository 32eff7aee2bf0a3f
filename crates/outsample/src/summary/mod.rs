//! The summary of a run, which serialises as `summary.json`. Undefined numbers are NaN here, and
//! null there.

mod answer;
mod audit;
mod build;
mod notes;
mod panel;
mod regression;
mod sweep;
mod tally;

pub use audit::{Audit, Delay, LuckMethod, ModelAudit, Noise, Placebo, ToleranceP, Twin, Verdict};
pub use panel::{Across, Contributor, Group, Panel, Skipped};
pub use regression::{InSample, Term};
use serde::Serialize;
pub use sweep::{
    AsYouGo, CellScores, Design, Effect, Failure, Level, Parameter, Progression, Search,
    SearchTest, Swept,
};
pub(crate) use tally::Tally;

pub use crate::score::{Residuals, Scores, Test, Tests, ToleranceHits, Ups};
pub use crate::strategy::Measures;
use crate::{Frequency, RowDate, TargetKind};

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
    /// The entities, where the study is a panel.
    pub panel: Option<Panel>,
    /// The baseline or model that forecasts were compared with; `best-baseline` where that differs
    /// from entity to entity.
    pub benchmark: String,
    /// The share of outcomes that intervals aim to hold.
    pub interval: f64,
    /// The result in plain words.
    pub answer: String,
    /// Each model's results, in the study's order.
    pub models: Vec<Model>,
    /// Holding weight 1 over the dates of the models' strategies.
    pub passive: Option<Measures>,
    /// What the strategies have in common.
    pub strategies: Option<Strategies>,
    /// What an audit found in the data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
    /// What a sweep found. The rest of the summary is then that of its best cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Swept>,
}

/// The strategies side by side.
#[derive(Clone, Debug, Serialize)]
pub struct Strategies {
    /// What their measures are annualised by.
    pub rows_per_year: f64,
    /// The models that were traded, and then `passive`.
    pub names: Vec<String>,
    /// Trading on the forecasts.
    #[serde(flatten)]
    pub out_of_sample: Trading,
    /// Trading on the in-sample fits.
    pub in_sample: Option<Trading>,
}

/// Every strategy over the same dates.
#[derive(Clone, Debug, Serialize)]
pub struct Trading {
    /// The date of the first return.
    pub from: RowDate,
    /// The date of the last.
    pub to: RowDate,
    /// Holding weight 1.
    pub passive: Measures,
    /// The correlations of the returns, in the order of [`Strategies::names`].
    pub correlation: Vec<Vec<f64>>,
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
    /// Whether its rows make the clock.
    pub is_clock: bool,
}

/// What was forecast.
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    /// The formula.
    pub formula: String,
    /// Its first argument: the price, the returns or the level.
    pub subject: String,
    /// Returns or levels.
    pub kind: TargetKind,
    /// The horizons, in rows.
    pub steps: Vec<usize>,
    /// Whether some of each outcome had already happened at its origin, which flatters any model.
    pub partly_known: bool,
}

/// The clock, and the dates that the study's counts resolved to. In a panel the dates span every
/// entity, and the rest describes the one with most rows.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Clock {
    /// `daily`, `weekly`, `monthly` and so on.
    pub frequency: Frequency,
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
    /// False where its forecasts, or its benchmark's, were made elsewhere.
    pub timing_verified: bool,
    /// The scores of all its steps together.
    #[serde(flatten)]
    pub scores: Scores,
    /// Whether it has its benchmark as a special case, so that Clark–West is the test to read.
    pub nests_benchmark: bool,
    /// Whether it beat the benchmark by more than luck.
    #[serde(flatten)]
    pub tests: Tests,
    /// Tests on the errors of its first step. A panel has none.
    pub residuals: Option<Residuals>,
    /// In a panel, how it did from entity to entity.
    pub entities: Option<Across>,
    /// The scores of each group, where entities have groups.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// The scores of each step, where there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// How many times it was fitted.
    pub fits: usize,
    /// From how many origins a recursive forecast ran away from all earlier values.
    pub exploded: usize,
    /// What became of each term in its fits.
    pub terms: Vec<TermUse>,
    /// The forecasts from the latest origin, whose outcomes are still to come. A panel has them
    /// only in its table of forecasts.
    pub live: Vec<Live>,
    /// One fit on all the pairs of the first step: hindsight.
    pub in_sample: Option<InSample>,
    /// What trading on its forecasts would have earned.
    pub strategy: Option<Measures>,
    /// What an audit found.
    #[serde(flatten)]
    pub audit: Option<ModelAudit>,
}

impl Model {
    /// The p-value of the test that suits it: Clark–West if it nests its benchmark, and otherwise
    /// Diebold–Mariano.
    pub fn p(&self) -> f64 {
        if self.nests_benchmark { self.tests.clark_west.p } else { self.tests.diebold_mariano.p }
    }
}

/// A model's results at one horizon.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The horizon.
    pub step: usize,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// Whether the benchmark was beaten by more than luck.
    #[serde(flatten)]
    pub tests: Tests,
    /// Tests on the errors.
    pub residuals: Option<Residuals>,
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
    /// Of the fits that gave it a sign, the share that gave the commoner one.
    pub sign_stability: f64,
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
    /// The lower end of its interval.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
    /// The benchmark's forecast.
    pub benchmark: f64,
}
