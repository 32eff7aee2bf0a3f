//! The kinds of model. Each is handed its training rows, and never chooses them.

mod average;
mod baseline;
mod column;
mod forest;
mod mlp;
mod ols;
mod penalized;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use average::{Average, By};
pub(crate) use baseline::{BASELINES, Baseline, Forecaster};
pub(crate) use column::DatedBy;
use outsample_kernels::least_squares::{Detail, Fits, Workspace};
use serde::{Deserialize, Serialize};

use crate::formula::{Compiler, Feature};
use crate::schedule::Windows;
use crate::study::{Key, Section};
use crate::{Result, Window};

/// A model that is fitted afresh on each window.
///
/// Register one with [`Study::add_learner`](crate::Study::add_learner).
pub trait Learner: Send + Sync {
    /// Fits to `window`. The same window and seed must give the same fit.
    fn fit<'a>(&'a self, window: &'a Window<'a>, seed: u64) -> Result<Box<dyn Fitted + 'a>>;
}

/// A [`Learner`] that has been fitted.
pub trait Fitted {
    /// Forecasts from `features`, which holds one column for each feature of the window. No row's
    /// forecast may depend on the other rows.
    fn forecast(&mut self, features: &[&[f64]], forecasts: &mut [f64]) -> Result<()>;

    /// The same for the very rows that it was fitted to. That is hindsight, so here they may.
    fn hindsight(&mut self, features: &[&[f64]], fitted: &mut [f64]) -> Result<()> {
        self.forecast(features, fitted)
    }
}

/// Solves a range of a schedule's fits.
pub(crate) type Solver<'a> = dyn Fn(Range<usize>, Detail, &mut Workspace, &mut Fits) + Sync + 'a;

/// One fit on all the pairs, for the in-sample table.
#[derive(Serialize, Deserialize)]
pub(crate) struct Regression {
    pub(crate) r2: f64,
    /// NaN where a term was dropped.
    pub(crate) estimates: Vec<f64>,
    pub(crate) inference: Option<Inference>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Inference {
    pub(crate) std_errors: Vec<f64>,
    /// Where `std_errors` are Newey–West: their lags, and the classic errors.
    pub(crate) newey_west: Option<(usize, Vec<f64>)>,
    pub(crate) degrees_of_freedom: usize,
}

/// How far a forecast should err, in theory.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    pub(crate) variance: f64,
    pub(crate) degrees_of_freedom: usize,
}

impl Spread {
    /// For any linear fit: every row is given the mean leverage of the terms in use.
    pub(crate) fn rough(estimates: &[f64], window: &Window<'_>) -> Self {
        let fitted = fitted_values(estimates, window);
        let squares: f64 = fitted.iter().zip(window.target()).map(|(f, a)| (a - f).powi(2)).sum();
        let (pairs, terms) = (fitted.len(), estimates.iter().filter(|b| b.abs() > 0.0).count());
        let degrees_of_freedom = pairs.saturating_sub(terms);
        let variance = squares / degrees_of_freedom as f64 * (1.0 + terms as f64 / pairs as f64);
        Spread { variance, degrees_of_freedom }
    }
}

/// The values of a linear model on each row of a window. A dropped term counts as zero.
pub(crate) fn fitted_values(estimates: &[f64], window: &Window<'_>) -> Vec<f64> {
    let (intercept, slopes) = estimates.split_at(estimates.len() - window.features().len());
    let mut fitted = vec![intercept.first().copied().unwrap_or(0.0); window.target().len()];
    for (slope, feature) in slopes.iter().zip(window.features()).filter(|(b, _)| !b.is_nan()) {
        fitted.iter_mut().zip(*feature).for_each(|(fitted, x)| *fitted += slope * x);
    }
    fitted
}

/// A model whose fits are solved from sliding cross-products, many windows at a time.
pub(crate) trait Linear: Send + Sync {
    fn has_intercept(&self) -> bool;

    /// The fewest pairs that can determine so many coefficients.
    fn least_pairs(&self, coefficients: usize) -> usize;

    /// Prepares a solver for `windows` and lends it to `drive`.
    fn slide(&self, windows: &Windows<'_>, drive: &mut dyn FnMut(&Solver<'_>));

    fn regress(&self, window: &Window<'_>, workspace: &mut Workspace) -> Regression;

    /// The |t| at which a term counts as significant. None if fits have no t-scores.
    fn t_cutoff(&self) -> Option<f64> {
        None
    }

    /// Whether its fits have a residual variance and a leverage, as least squares does.
    fn has_exact_spread(&self) -> bool {
        false
    }
}

#[derive(Clone)]
pub(crate) enum Method {
    Baseline(Baseline),
    Linear(Arc<dyn Linear>),
    /// Each fit is that of the candidate that has erred least so far.
    Choice(Vec<Arc<dyn Linear>>),
    Learner(Arc<dyn Learner>),
    Average(Average),
    Column(DatedBy),
}

impl Method {
    /// The linear model, or the first of those to choose from: all have the same terms.
    pub(crate) fn linear(&self) -> Option<&dyn Linear> {
        match self {
            Method::Linear(linear) => Some(&**linear),
            Method::Choice(candidates) => Some(&*candidates[0]),
            _ => None,
        }
    }

    /// Whether it is trained on windows of pairs.
    pub(crate) fn is_fitted(&self) -> bool {
        matches!(self, Method::Linear(_) | Method::Choice(_) | Method::Learner(_))
    }
}

/// A value of `kind`.
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    /// The settings that it takes beside every model's.
    pub(crate) keys: &'static [Key],
    pub(crate) read: fn(&Section<'_>, &[Feature], &mut Compiler<'_>) -> Result<Method>,
}

/// Refuses `features = []` for a kind that can fit nothing without them.
fn require_features(section: &Section<'_>, features: &[Feature]) -> Result<()> {
    match section.given("features") {
        Some(list) if features.is_empty() => {
            Err(list.error("this kind of model needs at least one feature").mend("add a feature"))
        }
        _ => Ok(()),
    }
}

/// Every kind of model. The first is the default.
pub(crate) const KINDS: &[Kind] = &[
    ols::KIND,
    penalized::RIDGE,
    penalized::LASSO,
    penalized::ELASTIC_NET,
    forest::KIND,
    mlp::KIND,
    baseline::MEAN,
    baseline::NAIVE,
    baseline::SEASONAL,
    baseline::DRIFT,
    average::KIND,
    column::KIND,
];

/// The built-in values of `kind`.
pub fn model_kinds() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.name)
}
