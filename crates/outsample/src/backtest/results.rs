//! What a backtest gives for one entity. A missing value is NaN.

use std::borrow::Cow;

use outsample_kernels::elementwise::finite_or_missing;
use outsample_kernels::least_squares::Fits;
use serde::{Deserialize, Serialize};

use crate::model::Regression;
use crate::plan::Benchmark;
use crate::slots::{ByOrigin, Slots};
use crate::strategy::Ledger;
use crate::timeline::Clock;

/// One entity's forecasts and fits. [`Output`](crate::Output) lays them out as tables.
#[derive(Serialize, Deserialize)]
pub struct EntityResult {
    pub(crate) name: String,
    pub(crate) group: Option<String>,
    pub(crate) clock: Clock<'static>,
    /// The baseline or model that served as benchmark.
    pub(crate) benchmark: Benchmark,
    pub(crate) steps: Steps,
    /// For a level target, the mean absolute seasonal difference up to each origin of any step.
    pub(crate) typical_changes: Option<(Slots, ByOrigin<f64>)>,
    /// With a strategy: its trades on the forecasts, and then on the in-sample fits.
    pub(crate) ledgers: Vec<Ledger>,
    /// A line for each.
    pub(crate) notes: String,
}

/// The outcomes and forecasts of every step.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Steps {
    pub(super) results: Vec<StepResult>,
    /// By model and then step.
    pub(super) tracks: Vec<Track>,
    /// Each step has a stretch of `rows` of these. Those of a level overlap.
    pub(super) outcomes: Vec<f64>,
    pub(super) rows: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StepResult {
    pub(super) horizon: usize,
    pub(super) slots: Slots,
    pub(super) first_outcome: usize,
    pub(super) benchmark: ByOrigin<f64>,
    /// The origins at which every model made a forecast and the outcome is known.
    pub(super) scored: ByOrigin<usize>,
}

/// One step of an entity. Origins are rows of its clock, a missing value is NaN, and models are
/// numbered in the study's order.
#[derive(Clone, Copy)]
pub struct StepView<'a> {
    all: &'a Steps,
    at: usize,
    own: &'a StepResult,
}

impl Steps {
    pub(crate) fn len(&self) -> usize {
        self.results.len()
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> StepView<'_> {
        StepView { all: self, at, own: &self.results[at] }
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = StepView<'_>> + Clone {
        self.results.iter().enumerate().map(|(at, own)| StepView { all: self, at, own })
    }

    /// A model's track for each step.
    #[inline]
    pub(crate) fn tracks(&self, model: usize) -> &[Track] {
        &self.tracks[model * self.len()..][..self.len()]
    }
}

impl<'a> StepView<'a> {
    /// How many rows after its origin an outcome lies.
    #[inline]
    pub fn horizon(self) -> usize {
        self.own.horizon
    }

    /// The origins that count in the scores, in order.
    #[inline]
    pub fn scored(self) -> &'a [usize] {
        &self.own.scored
    }

    /// The outcome for each row of the clock as an origin.
    #[inline]
    pub fn actual(self) -> &'a [f64] {
        &self.all.outcomes[self.own.first_outcome..][..self.all.rows]
    }

    /// The benchmark's forecast, at an origin that the study asks for.
    #[inline]
    pub fn benchmark(self, origin: usize) -> f64 {
        self.own.slots.read(&self.own.benchmark, origin)
    }

    /// Its place among the steps.
    pub(crate) fn index(self) -> usize {
        self.at
    }

    #[inline]
    pub(crate) fn slots(self) -> Slots {
        self.own.slots
    }

    #[inline]
    pub(crate) fn benchmarks(self) -> &'a [f64] {
        &self.own.benchmark
    }

    #[inline]
    pub(crate) fn track(self, model: usize) -> &'a Track {
        &self.all.tracks[model * self.all.len() + self.at]
    }

    /// One for each model.
    #[inline]
    pub(crate) fn tracks(self) -> impl Iterator<Item = &'a Track> + Clone {
        self.all.tracks.chunks_exact(self.all.len()).map(move |tracks| &tracks[self.at])
    }
}

/// One model's results for one step. A recursive model's fits stand with its first step.
#[derive(Serialize, Deserialize)]
pub(crate) struct Track {
    pub(crate) slots: Slots,
    pub(crate) forecasts: ByOrigin<f64>,
    /// The lower and upper end of each interval, unless none were asked for.
    pub(crate) bounds: ByOrigin<[f64; 2]>,
    pub(crate) fit_count: usize,
    /// For a linear model, one for each term.
    pub(crate) tallies: Vec<TermTally>,
    /// Several where fits were chosen among candidates.
    pub(crate) fits: Vec<FitTable>,
    pub(crate) in_sample: Option<Box<InSample>>,
    /// The origins from which a recursive forecast ran away.
    pub(crate) exploded: Vec<usize>,
}

impl Track {
    /// With no series yet.
    #[inline]
    pub(super) fn new(slots: Slots) -> Self {
        Track {
            slots,
            forecasts: ByOrigin::new(),
            bounds: ByOrigin::new(),
            fit_count: 0,
            tallies: Vec::new(),
            fits: Vec::new(),
            in_sample: None,
            exploded: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn blank(&mut self) {
        self.forecasts = self.slots.map(|_| f64::NAN);
    }

    /// Sets the forecasts at those of the rising `origins` that are wanted, to their finite values.
    #[inline]
    pub(super) fn write(&mut self, origins: &[usize], value: impl Fn(usize) -> f64) {
        let (slots, forecasts) = (self.slots, &mut self.forecasts[..]);
        for (at, &origin) in origins.iter().enumerate().filter(|(_, it)| **it >= slots.first()) {
            forecasts[slots.of(origin)] = finite_or_missing(value(at));
        }
    }

    #[inline]
    pub(crate) fn forecast_at(&self, origin: usize) -> f64 {
        self.slots.read(&self.forecasts, origin)
    }

    #[inline]
    pub(crate) fn bounds_at(&self, origin: usize) -> [f64; 2] {
        let bounds = self.slots.find(origin).and_then(|slot| self.bounds.get(slot));
        bounds.copied().unwrap_or([f64::NAN; 2])
    }

    /// The origins at which it made a forecast.
    pub(crate) fn origins(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.slots.rows().zip(&self.forecasts).filter(|(_, f)| !f.is_nan()).map(|(row, _)| row)
    }

    /// The forecast at each of so many rows.
    pub(crate) fn by_row(&self, rows: usize) -> Cow<'_, [f64]> {
        match self.forecasts.len() == rows {
            true => Cow::Borrowed(&self.forecasts),
            false => (0..rows).map(|row| self.forecast_at(row)).collect(),
        }
    }
}

/// In how many fits a term met each fate.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct TermTally {
    pub(crate) kept: usize,
    pub(crate) collinear: usize,
    /// Kept, with a coefficient above zero.
    pub(crate) positive: usize,
    /// Kept, with a coefficient below zero.
    pub(crate) negative: usize,
}

impl TermTally {
    pub(crate) fn merge_all(tallies: &mut Vec<Self>, more: &[Self]) {
        if tallies.len() < more.len() {
            tallies.resize(more.len(), Self::default());
        }
        for (tally, more) in tallies.iter_mut().zip(more) {
            tally.kept += more.kept;
            tally.collinear += more.collinear;
            tally.positive += more.positive;
            tally.negative += more.negative;
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FitTable {
    /// How far ahead the fits' outcomes lie.
    pub(crate) horizon: usize,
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
#[derive(Serialize, Deserialize)]
pub(crate) struct FitRows {
    pub(crate) origin: usize,
    pub(crate) first: usize,
    pub(crate) last: usize,
    pub(crate) pairs: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct InSample {
    /// How far ahead the outcomes lie.
    pub(crate) horizon: usize,
    pub(crate) pairs: usize,
    pub(crate) r2: f64,
    /// The sums of squares of the residuals, and of the outcomes about their mean.
    pub(crate) squares: [f64; 2],
    pub(crate) fitted: Vec<f64>,
    pub(crate) regression: Option<Regression>,
}
