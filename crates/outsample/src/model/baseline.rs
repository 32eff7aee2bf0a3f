//! Forecasts that need no features and no fit.

use outsample_kernels::Span;
use outsample_kernels::rolling::{self, Moment};

use super::{Kind, Method};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Baseline {
    Mean,
    Naive,
    Zero,
}

pub(crate) const BASELINES: [Baseline; 3] = [Baseline::Mean, Baseline::Naive, Baseline::Zero];

pub(super) const MEAN: Kind =
    Kind { name: "mean", keys: &[], read: |_, _, _| Ok(Method::Baseline(Baseline::Mean)) };
pub(super) const NAIVE: Kind =
    Kind { name: "naive", keys: &[], read: |_, _, _| Ok(Method::Baseline(Baseline::Naive)) };

impl Baseline {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Baseline::Mean => MEAN.name,
            Baseline::Naive => NAIVE.name,
            Baseline::Zero => "zero",
        }
    }

    /// The forecast at every row, from the values of the target's backward formula up to that row.
    pub(crate) fn forecasts(self, backward: &[f64]) -> Vec<f64> {
        match self {
            Baseline::Mean => {
                rolling::moments(backward, Span::Expanding, &[Moment::Mean]).remove(0)
            }
            Baseline::Naive => backward.to_vec(),
            Baseline::Zero => vec![0.0; backward.len()],
        }
    }
}
