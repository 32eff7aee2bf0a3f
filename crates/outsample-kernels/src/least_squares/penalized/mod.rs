//! Ridge, lasso and elastic net, with an intercept that is not penalised.
//!
//! With Z a window's n standardised features and y its centred target, the slopes b minimise
//! |y − Zb|²/2n + l1 × Σ|b| + l2 × Σb²/2. Both solvers are exact and start afresh in every window.

mod active_set;
mod homotopy;
mod lanewise;

use pulp::Simd;

use super::cross_products::Group;
use super::fits::GroupFits;
use super::qr::Problem;
use super::sliding::{Estimator, Sliding, Solvers};
use super::{Detail, Fits, OlsFit, Pairs, Workspace};
use crate::Span;
pub(super) use active_set::ActiveSet;
pub(super) use lanewise::PenalizedSolver;

/// How much to shrink the slopes. No number may be negative, and no `l1_ratio` above 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Penalty {
    /// As scikit-learn's `Ridge`.
    Ridge {
        /// The weight of Σb² against the residual sum of squares.
        alpha: f64,
    },
    /// As scikit-learn's `ElasticNet`, which is its `Lasso` if `l1_ratio` is 1.
    ElasticNet {
        /// The weight of both penalties against half the mean squared residual.
        alpha: f64,
        /// The lasso's share of that weight.
        l1_ratio: f64,
    },
    /// [`Penalty::ElasticNet`] with the target standardised too, so that its units do not matter.
    ScaleFree {
        /// A lasso keeps no feature whose correlations with the target are all below this.
        alpha: f64,
        /// The lasso's share of the weight.
        l1_ratio: f64,
    },
}

impl Penalty {
    /// l1 and l2, for a window of so many pairs whose target has this standard deviation.
    #[inline(always)]
    fn weights(self, pairs: f64, deviation: f64) -> (f64, f64) {
        match self {
            Penalty::Ridge { alpha } => (0.0, alpha / pairs),
            Penalty::ElasticNet { alpha, l1_ratio } => (alpha * l1_ratio, alpha * (1.0 - l1_ratio)),
            Penalty::ScaleFree { alpha, l1_ratio } => {
                (alpha * l1_ratio * deviation, alpha * (1.0 - l1_ratio))
            }
        }
    }

    /// Whether it can make a slope exactly zero.
    fn is_sparse(self) -> bool {
        self.weights(1.0, 1.0).0 > 0.0
    }
}

/// Fits windows of one set of pairs as [`SlidingOls`](super::SlidingOls) does, with a penalty.
///
/// Estimates are on the features' own scale. A feature that is constant in a window is
/// [`Collinear`](super::TermState::Collinear) there, and one whose estimate is zero is
/// [`Deselected`](super::TermState::Deselected). Every statistic but R² is NaN.
///
/// ```
/// use outsample_kernels::Span;
/// use outsample_kernels::least_squares::*;
///
/// let pairs = Pairs { features: &[&[0.0, 1.0, 2.0]], target: &[0.0, 2.0, 4.0] };
/// let sliding = SlidingPenalized::new(pairs, Span::Expanding, Penalty::Ridge { alpha: 3.0 });
/// let mut fits = Fits::default();
/// sliding.fit(&[3], Detail::Estimates, &mut Workspace::default(), &mut fits);
/// assert!((fits.estimates(1)[0] - 1.0).abs() < 1e-12);
/// ```
pub struct SlidingPenalized<'a> {
    windows: Sliding<'a>,
    penalty: Penalty,
}

impl<'a> SlidingPenalized<'a> {
    /// Prepares to fit windows of `pairs` that reach back by `span`.
    pub fn new(pairs: Pairs<'a>, span: Span, penalty: Penalty) -> Self {
        Self { windows: Sliding::new(pairs, span, true), penalty }
    }

    /// As [`SlidingOls::fit`](super::SlidingOls::fit).
    pub fn fit(&self, ends: &[usize], detail: Detail, workspace: &mut Workspace, fits: &mut Fits) {
        self.windows.fit(&self.penalty, ends, detail, workspace, fits);
    }
}

impl Estimator for Penalty {
    #[inline(always)]
    fn solve_group<'s, S: Simd>(
        &self,
        simd: S,
        terms: usize,
        group: &mut Group,
        _: Pairs,
        _: Detail,
        solvers: &'s mut Solvers,
    ) -> &'s GroupFits {
        solvers.penalized.solve(simd, terms - 1, group, *self)
    }

    fn solve_window(&self, problem: &Problem, _: Detail, solvers: &mut Solvers, fit: &mut OlsFit) {
        solvers.active_set.solve(problem, *self, fit);
    }
}
