//! The in-sample table.

use serde::{Deserialize, Serialize};

use super::Measures;
use crate::backtest;
use crate::model::Regression;
use crate::plan::Model;
use crate::score::student_p;

/// One fit on all the pairs. It has seen every outcome, so it says nothing about forecasting.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InSample {
    /// The number of pairs.
    pub n: usize,
    /// The share of the outcomes' variance that the fit explains; in a panel, within entities.
    pub r2: f64,
    /// Set where outcomes overlap, and the standard errors are therefore Newey–West.
    pub newey_west_lags: Option<usize>,
    /// A linear model's terms. A panel has them by entity, in a table of their own.
    pub terms: Vec<Term>,
    /// What trading on the fitted values would have earned.
    pub strategy: Option<Measures>,
}

/// A row of the in-sample table. All its numbers are undefined if the term was dropped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    /// `intercept`, or the formula.
    pub name: String,
    /// The coefficient.
    pub estimate: f64,
    /// Its standard error.
    pub std_error: f64,
    /// Its t-score.
    pub t: f64,
    /// The two-sided p-value.
    pub p: f64,
    /// The standard error if outcomes did not overlap.
    pub std_error_classic: f64,
    /// The t-score from that.
    pub t_classic: f64,
    /// The p-value from that.
    pub p_classic: f64,
}

impl InSample {
    pub(crate) fn new(model: &Model, fit: &backtest::InSample) -> Self {
        let regression = fit.regression.as_ref();
        let terms = |regression| model.terms().enumerate().map(move |it| Term::new(regression, it));
        InSample {
            n: fit.pairs,
            r2: fit.r2,
            newey_west_lags: regression
                .and_then(|it| Some(it.inference.as_ref()?.newey_west.as_ref()?.0)),
            terms: regression.into_iter().flat_map(terms).collect(),
            strategy: None,
        }
    }
}

impl Term {
    fn new(regression: &Regression, (at, name): (usize, &str)) -> Self {
        let [estimate, std_error, t, p] = Term::figures(regression, at);
        let classic = regression.inference.as_ref().and_then(|it| {
            Some(significance(estimate, it.newey_west.as_ref()?.1[at], it.degrees_of_freedom))
        });
        let [std_error_classic, t_classic, p_classic] = classic.unwrap_or([std_error, t, p]);
        Term {
            name: name.into(),
            estimate,
            std_error,
            t,
            p,
            std_error_classic,
            t_classic,
            p_classic,
        }
    }

    /// A term's estimate, standard error, t-score and p-value.
    pub(crate) fn figures(regression: &Regression, term: usize) -> [f64; 4] {
        let estimate = regression.estimates[term];
        let [error, t, p] = regression.inference.as_ref().map_or([f64::NAN; 3], |it| {
            significance(estimate, it.std_errors[term], it.degrees_of_freedom)
        });
        [estimate, error, t, p]
    }
}

fn significance(estimate: f64, error: f64, degrees_of_freedom: usize) -> [f64; 3] {
    [error, estimate / error, student_p(estimate / error, degrees_of_freedom)]
}
