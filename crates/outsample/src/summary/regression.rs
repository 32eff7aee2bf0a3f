//! The in-sample table.

use serde::Serialize;

use crate::backtest;
use crate::model::Regression;
use crate::plan::Model;
use crate::score::student_p;

/// One fit on all the pairs. It has seen every outcome, so it says nothing about forecasting.
#[derive(Clone, Debug, Serialize)]
pub struct InSample {
    /// The number of pairs.
    pub n: usize,
    /// The share of the outcomes' variance that the fit explains.
    pub r2: f64,
    /// Set where outcomes overlap, and the standard errors are therefore Newey–West.
    pub newey_west_lags: Option<usize>,
    /// A linear model's terms.
    pub terms: Vec<Term>,
}

/// A row of the in-sample table. All its numbers are undefined if the term was dropped.
#[derive(Clone, Debug, Serialize)]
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
        }
    }
}

impl Term {
    fn new(regression: &Regression, (at, name): (usize, &str)) -> Self {
        let estimate = regression.estimates[at];
        let [[std_error, t, p], [std_error_classic, t_classic, p_classic]] = match &regression
            .inference
        {
            None => [[f64::NAN; 3]; 2],
            Some(it) => {
                let classic = it.newey_west.as_ref().map_or(&it.std_errors, |(_, classic)| classic);
                [it.std_errors[at], classic[at]].map(|error| {
                    [error, estimate / error, student_p(estimate / error, it.degrees_of_freedom)]
                })
            }
        };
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
}
