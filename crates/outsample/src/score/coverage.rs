//! The share of outcomes that prediction intervals aim to hold.

use std::sync::{Arc, OnceLock};

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::model::Spread;

/// Student's quantile is slow, and a panel asks for the same few again and again.
const REMEMBERED: usize = 512;

#[derive(Clone)]
pub(crate) struct Coverage {
    pub(crate) share: f64,
    /// By degrees of freedom.
    quantiles: Arc<OnceLock<Vec<OnceLock<f64>>>>,
}

impl Coverage {
    pub(crate) fn new(share: f64) -> Self {
        Coverage { share, quantiles: Arc::default() }
    }

    /// The levels of the quantiles at an interval's ends.
    pub(crate) fn tails(&self) -> [f64; 2] {
        [(1.0 - self.share) / 2.0, (1.0 + self.share) / 2.0]
    }

    pub(crate) fn half_width(&self, Spread { variance, degrees_of_freedom }: Spread) -> f64 {
        let student = || {
            StudentsT::new(0.0, 1.0, degrees_of_freedom as f64)
                .map_or(f64::NAN, |student| student.inverse_cdf(self.tails()[1]))
        };
        let known = self.quantiles.get_or_init(|| vec![OnceLock::new(); REMEMBERED]);
        let quantile =
            known.get(degrees_of_freedom).map_or_else(student, |it| *it.get_or_init(student));
        Some(quantile * variance.sqrt()).filter(|half| half.is_finite()).unwrap_or(f64::NAN)
    }
}
