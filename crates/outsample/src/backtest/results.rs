//! What a backtest gives for one entity. Series are indexed by origin row, with NaN for none.

use outsample_kernels::least_squares::Fits;
use serde::{Deserialize, Serialize};

use crate::model::Regression;
use crate::plan::Benchmark;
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
    pub(crate) steps: Vec<StepResult>,
    /// For a level target, the mean absolute seasonal difference up to each origin.
    pub(crate) typical_changes: Vec<f64>,
    /// With a strategy: its trades on the forecasts, and then on the in-sample fits.
    pub(crate) ledgers: Vec<Ledger>,
    /// A line for each.
    pub(crate) notes: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StepResult {
    pub(crate) horizon: usize,
    pub(crate) actual: Vec<f64>,
    pub(crate) benchmark: Vec<f64>,
    /// The origins at which every model made a forecast and the outcome is known.
    pub(crate) scored: Vec<usize>,
    /// One for each model.
    pub(crate) tracks: Vec<Track>,
}

/// One model's results for one step. A recursive model's fits stand with its first step.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Track {
    pub(crate) forecasts: Vec<f64>,
    /// The lower and upper end of each interval, unless none were asked for.
    pub(crate) bounds: Vec<[f64; 2]>,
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
    pub(crate) fn of(forecasts: Vec<f64>) -> Self {
        Track { forecasts, ..Track::default() }
    }

    pub(crate) fn bounds_at(&self, origin: usize) -> [f64; 2] {
        self.bounds.get(origin).copied().unwrap_or([f64::NAN; 2])
    }

    /// Takes in a track of the same model at other origins.
    pub(super) fn absorb(&mut self, other: Track) {
        let made = self.forecasts.iter_mut().zip(other.forecasts).filter(|(_, f)| !f.is_nan());
        made.for_each(|(slot, forecast)| *slot = forecast);
        self.fit_count += other.fit_count;
        TermTally::merge_all(&mut self.tallies, &other.tallies);
        self.fits.extend(other.fits);
        self.exploded.extend(other.exploded);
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
