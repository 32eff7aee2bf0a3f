//! What an audit adds to a summary.

use std::fmt;

use serde::Serialize;

/// What an audit found in the data.
#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// For a return target, the correlation of each row's return with the next.
    pub return_autocorrelation: f64,
    /// Whether the prices look like averages over each period, whose returns anyone can forecast.
    pub looks_averaged: bool,
}

/// What an audit found for one model.
#[derive(Clone, Debug, Serialize)]
pub struct ModelAudit {
    /// None for a look-ahead model.
    pub verdict: Option<Verdict>,
    /// The verdict in plain words.
    pub verdict_text: String,
    /// How often chance does as well.
    pub placebo: Placebo,
    /// Where outcomes overlap, the same model with `purge = false`.
    pub overlap: Option<Twin>,
    /// The same model with its features one row older.
    pub delay: Option<Delay>,
    /// How columns of noise fare in it, if it has t-scores.
    pub noise: Vec<Noise>,
}

/// Skill or luck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It beat the benchmark by more than luck, allowing for all the models tried.
    Skill,
    /// It beat the benchmark, but luck could have done that.
    LuckNotExcluded,
    /// It did not beat the benchmark.
    NoSkill,
    /// Part of each outcome was known at its origin, so the scores mean nothing.
    PartlyKnown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Verdict::Skill => "skill",
            Verdict::LuckNotExcluded => "luck-not-excluded",
            Verdict::NoSkill => "no-skill",
            Verdict::PartlyKnown => "partly-known",
        })
    }
}

impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// How chance is imitated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LuckMethod {
    /// The study is rerun on histories that cannot be forecast. The score is `r2_oos`.
    Placebos,
    /// The gains over the benchmark are resampled in blocks. The score is their t-score.
    ResampledLosses,
}

/// A model against chance. The p-values are undefined where there are too few periods to test.
#[derive(Clone, Debug, Serialize)]
pub struct Placebo {
    /// How chance was imitated.
    pub method: LuckMethod,
    /// How many times.
    pub draws: usize,
    /// How often the same model scored at least as high by chance.
    pub p: f64,
    /// How often the best of the study's models did. A look-ahead model has none.
    pub p_adjusted: f64,
    /// The placebos' median share of directions called right.
    pub median_hit_rate: f64,
    /// How often a placebo had as many hits beyond those of its own calls in random order.
    pub p_hit_rate: f64,
    /// The same among the bolder forecasts.
    pub zero_tolerance: Vec<ToleranceP>,
    /// How often a placebo's strategy had a Sharpe ratio at least as high.
    pub p_sharpe: f64,
    /// The baseline that the p-values are against, if it came closer than the benchmark.
    pub closest_baseline: Option<&'static str>,
    /// The real score.
    pub score: f64,
    /// Each draw's score.
    pub scores: Vec<f64>,
}

impl Placebo {
    pub(crate) fn untested(method: LuckMethod) -> Self {
        Placebo {
            method,
            draws: 0,
            p: f64::NAN,
            p_adjusted: f64::NAN,
            median_hit_rate: f64::NAN,
            p_hit_rate: f64::NAN,
            zero_tolerance: Vec::new(),
            p_sharpe: f64::NAN,
            closest_baseline: None,
            score: f64::NAN,
            scores: Vec::new(),
        }
    }
}

/// The p-value of the hit rate among the bolder forecasts.
#[derive(Clone, Debug, Serialize)]
pub struct ToleranceP {
    /// The distance that a forecast had to exceed.
    pub tolerance: f64,
    /// As [`Placebo::p_hit_rate`].
    pub p: f64,
}

/// The scores of a variant of a model, beside the model's own on the same forecasts.
#[derive(Clone, Debug, Serialize)]
pub struct Twin {
    /// The number of forecasts.
    pub n: usize,
    /// The variant's R² out of sample.
    pub r2_oos: f64,
    /// Its squared correlation.
    pub corr2: f64,
    /// Its hits.
    pub hits: usize,
    /// The model's own R² out of sample.
    pub own_r2_oos: f64,
    /// The model's own hits.
    pub own_hits: usize,
}

/// A model whose features are one row older.
#[derive(Clone, Debug, Serialize)]
pub struct Delay {
    /// Its scores.
    #[serde(flatten)]
    pub twin: Twin,
    /// Whether less than a third of the gain is left, so that it depends on exact timing.
    pub collapses: bool,
    /// If so, the feature whose delay alone costs most.
    pub feature: Option<String>,
}

/// A column of noise that was added to a model.
#[derive(Clone, Debug, Serialize)]
pub struct Noise {
    /// `noise()` or `fresh_noise()`.
    pub name: String,
    /// The number of fits.
    pub fits: usize,
    /// The fits that kept it.
    pub kept: usize,
    /// The model's t cutoff, or 2.
    pub cutoff: f64,
    /// The share of fits in which it reached that.
    pub share_passed: f64,
    /// Of the fits that kept it, the share that gave it the commoner sign.
    pub sign_stability: f64,
    /// Its t-scores in at most 500 evenly spaced fits; undefined where it was dropped.
    pub t_scores: Vec<f64>,
}
