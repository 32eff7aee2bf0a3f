//! The kinds of model. Each is handed its training rows, and never chooses them.

mod baseline;
mod forest;
mod mlp;
mod ols;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use baseline::{BASELINES, Baseline};
use outsample_kernels::least_squares::{Detail, Fits, Workspace};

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
}

/// Solves a range of a schedule's fits.
pub(crate) type Solver<'a> = dyn Fn(Range<usize>, Detail, &mut Workspace, &mut Fits) + Sync + 'a;

/// One fit on all the pairs, for the in-sample table.
pub(crate) struct Regression {
    pub(crate) r2: f64,
    /// NaN where a term was dropped.
    pub(crate) estimates: Vec<f64>,
    pub(crate) inference: Option<Inference>,
}

pub(crate) struct Inference {
    pub(crate) std_errors: Vec<f64>,
    /// Where `std_errors` are Newey–West: their lags, and the classic errors.
    pub(crate) newey_west: Option<(usize, Vec<f64>)>,
    pub(crate) degrees_of_freedom: usize,
}

/// A model whose fits are solved from sliding cross-products, many windows at a time.
pub(crate) trait Linear: Send + Sync {
    fn has_intercept(&self) -> bool;

    /// The fewest pairs that can determine so many coefficients.
    fn least_pairs(&self, coefficients: usize) -> usize;

    /// Prepares a solver for `windows` and lends it to `drive`.
    fn slide(&self, windows: &Windows<'_>, drive: &mut dyn FnMut(&Solver<'_>));

    fn regress(&self, window: &Window<'_>, workspace: &mut Workspace) -> Regression;
}

#[derive(Clone)]
pub(crate) enum Method {
    Baseline(Baseline),
    Linear(Arc<dyn Linear>),
    Learner(Arc<dyn Learner>),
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
pub(crate) const KINDS: &[Kind] =
    &[ols::KIND, forest::KIND, mlp::KIND, baseline::MEAN, baseline::NAIVE];

/// The built-in values of `kind`.
pub fn model_kinds() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.name)
}
