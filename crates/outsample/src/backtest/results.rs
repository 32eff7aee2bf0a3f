//! What a backtest gives for one entity. Series are indexed by origin row, with NaN for none.

use outsample_kernels::least_squares::Fits;

use crate::model::Regression;
use crate::timeline::Clock;

/// One entity's forecasts and fits. [`Output`](crate::Output) lays them out as tables.
pub struct EntityResult {
    pub(crate) name: String,
    pub(crate) group: Option<String>,
    pub(crate) clock: Clock<'static>,
    /// The name of the baseline or model that served as benchmark.
    pub(crate) benchmark: String,
    pub(crate) steps: Vec<StepResult>,
    pub(crate) notes: Vec<String>,
}

pub(crate) struct StepResult {
    pub(crate) horizon: usize,
    pub(crate) actual: Vec<f64>,
    pub(crate) benchmark: Vec<f64>,
    /// The origins at which every model made a forecast and the outcome is known.
    pub(crate) scored: Vec<usize>,
    /// One for each model.
    pub(crate) tracks: Vec<Track>,
}

/// One model's results for one step.
#[derive(Default)]
pub(crate) struct Track {
    pub(crate) forecasts: Vec<f64>,
    pub(crate) fit_count: usize,
    /// For a linear model, one for each term.
    pub(crate) tallies: Vec<TermTally>,
    pub(crate) fits: Option<FitTable>,
    pub(crate) in_sample: Option<InSample>,
}

/// In how many fits a term met each fate.
#[derive(Clone, Copy, Default)]
pub(crate) struct TermTally {
    pub(crate) kept: usize,
    pub(crate) collinear: usize,
}

impl TermTally {
    pub(crate) fn merge(&mut self, other: &Self) {
        self.kept += other.kept;
        self.collinear += other.collinear;
    }
}

pub(crate) struct FitTable {
    pub(crate) fits: Vec<FitRows>,
    /// For a linear model, the solutions, in batches of equal length but for the last.
    pub(crate) batches: Vec<Fits>,
}

impl FitTable {
    /// The batch that holds a fit's solution, and its place there.
    pub(crate) fn solution(&self, fit: usize) -> Option<(&Fits, usize)> {
        let length = self.batches.first()?.len();
        Some((&self.batches[fit / length], fit % length))
    }
}

/// When a fit was made, and on which rows.
pub(crate) struct FitRows {
    pub(crate) origin: usize,
    pub(crate) first: usize,
    pub(crate) last: usize,
    pub(crate) pairs: usize,
}

pub(crate) struct InSample {
    pub(crate) pairs: usize,
    pub(crate) r2: f64,
    pub(crate) fitted: Vec<f64>,
    pub(crate) regression: Option<Regression>,
}
