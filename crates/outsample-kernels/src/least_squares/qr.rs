//! Ordinary least squares from the factor R: the accurate path, and the only one that finds
//! collinear terms.

use std::ops::Range;

use super::fits::{Criteria, defined};
use super::newey_west::NeweyWest;
use super::triangle::{Basis, Triangle};
use super::vector::{add_multiple, dot, norm, refill, unit_scale};
use super::{Detail, Errors, OlsFit, OlsSettings, Pairs, Selection, TermState, Workspace};

/// A column is a combination of others when they leave no more than this share of its uncentred
/// norm. Rounding leaves about 1e-16, and the last term of NIST's Filip set has 5e-8.
pub(super) const COLLINEAR: f64 = 1e-13;

/// Fits all the pairs once, by QR.
///
/// ```
/// use outsample_kernels::least_squares::{OlsSettings, Pairs, Workspace, fit_qr};
///
/// let pairs = Pairs { features: &[&[0.0, 1.0, 2.0, 3.0]], target: &[1.0, 3.5, 4.5, 7.0] };
/// let fit = fit_qr(pairs, &OlsSettings::default(), &mut Workspace::default());
/// assert!((fit.estimates[1] - 1.9).abs() < 1e-12);
/// ```
pub fn fit_qr(pairs: Pairs, settings: &OlsSettings, workspace: &mut Workspace) -> OlsFit {
    let rows = 0..pairs.target.len();
    let triangle = workspace.factors.fresh(pairs, rows.clone(), settings.intercept);
    let mut fit = OlsFit::default();
    let problem = Problem { pairs, rows, triangle };
    workspace.solvers.qr.solve(&problem, settings, Detail::Full, &mut fit);
    fit
}

/// One window, already factored.
pub(super) struct Problem<'a> {
    pub(super) pairs: Pairs<'a>,
    pub(super) rows: Range<usize>,
    pub(super) triangle: &'a Triangle,
}

/// Works in the basis's measure, where every column's norm is near 1 and no square overflows.
#[derive(Default)]
pub(super) struct QrSolver {
    order: usize,
    /// R of the kept terms and then the target, in columns of `order` entries.
    factor: Vec<f64>,
    /// For each term and the target, the norm that is only rounding.
    noise: Vec<f64>,
    slopes: Vec<f64>,
    weights: Vec<f64>,
    newey_west: NeweyWest,
}

impl QrSolver {
    pub(super) fn solve(
        &mut self,
        problem: &Problem,
        settings: &OlsSettings,
        detail: Detail,
        fit: &mut OlsFit,
    ) {
        let terms = problem.triangle.order() - 1;
        refill(&mut fit.states, terms, TermState::Kept);
        self.load(problem.triangle, settings, &mut fit.basis);
        self.drop_collinear(problem.rows.len(), fit);
        self.back_substitute(fit.basis.kept.len());
        if settings.selection != Selection::None {
            while let Some(place) = self.weakest(problem, settings, &mut fit.basis) {
                fit.states[self.remove(place, &mut fit.basis)] = TermState::Deselected;
                self.back_substitute(fit.basis.kept.len());
            }
        }
        self.write_estimates(fit);
        if detail > Detail::Estimates {
            self.write_statistics(problem, settings, fit);
        }
    }

    fn load(&mut self, triangle: &Triangle, settings: &OlsSettings, basis: &mut Basis) {
        self.order = triangle.order();
        self.factor.clear();
        self.noise.clear();
        basis.first_feature = settings.first_feature();
        basis.kept.clear();
        basis.kept.extend(0..self.order - 1);
        triangle.shifts().clone_into(&mut basis.shifts);
        basis.scales.clear();
        for (index, shift) in triangle.shifts().iter().enumerate() {
            let column = triangle.column(index);
            let uncentred = norm(column[0] + shift * triangle.column(0)[0], &column[1..=index]);
            let scale = unit_scale(uncentred);
            self.factor.extend(column.iter().map(|entry| entry * scale));
            self.noise.push(COLLINEAR * (uncentred * scale));
            basis.scales.push(scale);
        }
    }

    fn column(&self, place: usize) -> &[f64] {
        &self.factor[place * self.order..][..=place]
    }

    fn drop_collinear(&mut self, pairs: usize, fit: &mut OlsFit) {
        let mut place = 0;
        while let Some(&term) = fit.basis.kept.get(place) {
            if place < pairs && self.column(place)[place].abs() > self.noise[term] {
                place += 1;
            } else {
                fit.states[self.remove(place, &mut fit.basis)] = TermState::Collinear;
            }
        }
    }

    /// Removes the kept term at `place`, and restores the triangle by Givens rotations.
    fn remove(&mut self, place: usize, basis: &mut Basis) -> usize {
        let order = self.order;
        self.factor.drain(place * order..(place + 1) * order);
        for row in place..basis.kept.len() {
            let (upper, lower) =
                (self.factor[row * order + row], self.factor[row * order + row + 1]);
            let length = norm(upper, &[lower]);
            if length > 0.0 {
                let (cos, sin) = (upper / length, lower / length);
                for column in self.factor[row * order..].chunks_exact_mut(order) {
                    let (upper, lower) = (column[row], column[row + 1]);
                    column[row] = cos * upper + sin * lower;
                    column[row + 1] = cos * lower - sin * upper;
                }
            }
        }
        basis.kept.remove(place)
    }

    fn back_substitute(&mut self, kept: usize) {
        self.factor[kept * self.order..][..kept].clone_into(&mut self.slopes);
        solve_upper(&self.factor, self.order, &mut self.slopes);
    }

    fn invert(&self, basis: &mut Basis) {
        let kept = basis.kept.len();
        refill(&mut basis.inverse, kept * kept, 0.0);
        for axis in 0..kept {
            let column = &mut basis.inverse[axis * kept..][..=axis];
            column[axis] = 1.0;
            solve_upper(&self.factor, self.order, column);
        }
    }

    /// The norm of the residuals: zero if it is only rounding.
    fn residual_norm(&self) -> f64 {
        let kept = self.slopes.len();
        let norm = self.column(kept)[kept].abs();
        if norm > self.noise[self.order - 1] { norm } else { 0.0 }
    }

    /// Sets `weights` to those of the coordinates in the estimate at `place`.
    fn weigh(&mut self, place: usize, basis: &Basis) {
        let kept = basis.kept.len();
        self.weights.clear();
        if place < basis.first_feature {
            // The intercept is the fitted value where every feature is zero.
            let at_zero = |axis| basis.coordinate(axis, |_| 0.0) / basis.scales[0];
            self.weights.extend((0..kept).map(at_zero));
        } else {
            self.weights.extend(basis.inverse[place..].iter().step_by(kept));
        }
    }

    /// The place of the term that selection drops next.
    fn weakest(
        &mut self,
        problem: &Problem,
        settings: &OlsSettings,
        basis: &mut Basis,
    ) -> Option<usize> {
        let Problem { pairs, rows, .. } = problem;
        let freedom = (rows.len() - basis.kept.len()) as f64;
        if freedom == 0.0 {
            return None;
        }
        self.invert(basis);
        let residual = self.residual_norm();
        let lags = settings.selection_lags().filter(|_| residual > 0.0);
        if let Some(lags) = lags {
            self.newey_west.estimate(*pairs, rows.clone(), basis, &self.slopes, lags);
        }
        let mut least = settings.selection.fixed_bar()
            + settings.selection.bar_per_freedom(rows.len() as f64) * freedom;
        let mut weakest = None;
        for place in (0..basis.kept.len()).rev().filter(|&at| settings.may_drop(basis.kept[at])) {
            self.weigh(place, basis);
            let square = self.slopes[place].powi(2);
            let added_squares = square / dot(&self.weights, &self.weights);
            let t_squared = if lags.is_some() {
                square / self.newey_west.variance(&self.weights)
            } else if residual == 0.0 && added_squares <= self.noise[self.order - 1].powi(2) {
                // The fit is perfect with or without this term.
                0.0
            } else {
                added_squares * freedom / residual.powi(2)
            };
            if t_squared < least {
                (least, weakest) = (t_squared, Some(place));
            }
        }
        weakest
    }

    fn write_estimates(&self, fit: &mut OlsFit) {
        let OlsFit { estimates, basis, .. } = fit;
        let target = self.order - 1;
        refill(estimates, target, f64::NAN);
        for (&term, slope) in basis.kept.iter().zip(&self.slopes) {
            // Adding zero turns −0 into 0.
            estimates[term] = slope * basis.scales[term] / basis.scales[target] + 0.0;
        }
        if basis.first_feature == 1 && !basis.kept.is_empty() {
            let shift = |&term: &usize| estimates[term] * basis.shifts[term];
            let shifted: f64 = basis.kept[1..].iter().map(shift).sum();
            estimates[0] += basis.shifts[target] - shifted;
        }
    }

    fn write_statistics(&mut self, problem: &Problem, settings: &OlsSettings, fit: &mut OlsFit) {
        let Problem { pairs, rows, .. } = problem;
        let (kept, target) = (fit.basis.kept.len(), self.order - 1);
        let target_scale = fit.basis.scales[target];
        fit.degrees_of_freedom = rows.len() - kept;
        let residual = self.residual_norm();
        let deviation = defined(residual / (fit.degrees_of_freedom as f64).sqrt());
        let explained = norm(0.0, &self.column(kept)[settings.first_feature().min(kept)..kept]);
        let total = norm(explained, &[residual]);
        fit.r2 = if total > self.noise[target] { (explained / total).powi(2) } else { f64::NAN };
        fit.residual_variance = (deviation / target_scale).powi(2);
        let log_variance = 2.0 * (deviation / target_scale).ln();
        Criteria { adjusted_r2: fit.adjusted_r2, aic: fit.aic, bic: fit.bic } =
            Criteria::new(rows.len() as f64, kept as f64, settings.intercept, fit.r2, log_variance);

        self.invert(&mut fit.basis);
        let basis = &fit.basis;
        let robust = match settings.errors {
            Errors::NeweyWest { lags } if deviation > 0.0 => {
                self.newey_west.estimate(*pairs, rows.clone(), basis, &self.slopes, lags);
                true
            }
            _ => false,
        };
        refill(&mut fit.classic_std_errors, target, f64::NAN);
        refill(&mut fit.std_errors, target, f64::NAN);
        for (place, &term) in basis.kept.iter().enumerate() {
            self.weigh(place, basis);
            let classic = deviation * dot(&self.weights, &self.weights).sqrt();
            let error =
                if robust { self.newey_west.variance(&self.weights).sqrt() } else { classic };
            fit.classic_std_errors[term] = classic * basis.scales[term] / target_scale;
            fit.std_errors[term] = error * basis.scales[term] / target_scale;
        }
    }
}

/// Multiplies `values` by the inverse of the leading corner of `factor`.
fn solve_upper(factor: &[f64], order: usize, values: &mut [f64]) {
    for place in (0..values.len()).rev() {
        let column = &factor[place * order..][..=place];
        let value = values[place] / column[place];
        values[place] = value;
        add_multiple(&mut values[..place], -value, column);
    }
}
