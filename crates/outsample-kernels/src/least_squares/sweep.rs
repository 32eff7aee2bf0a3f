//! Ordinary least squares from cross-products, one window to a lane: the fast path.

use pulp::Simd;

use super::cross_products::Group;
use super::fits::{Dropping, GroupFits};
use super::lanes::{Arithmetic, Lanes, packed};
use super::qr::COLLINEAR;
use super::sandwich::Sandwich;
use super::tableau::{LARGEST_SQUARES, MOST_MAGNIFICATION, Tableau};
use super::vector::make_room;
use super::{Detail, Errors, OlsSettings, Pairs, Selection};

/// The most for the product of the two magnifications, whose root is that of the fitted values.
const MOST_JOINT_MAGNIFICATION: f64 = 1e10;
/// The share of a column's squared level that is added to its sum of squares, so that whatever is
/// within ten times the threshold for collinearity looks too magnified.
const LEVEL_SHARE: f64 = 100.0 * COLLINEAR * COLLINEAR * MOST_MAGNIFICATION;

#[derive(Default)]
pub(super) struct SweepSolver {
    terms: usize,
    tableau: Tableau,
    /// The diagonal of the cross-products, and the sum of the shifted target.
    squares: Vec<Lanes>,
    target_sum: Lanes,
    /// The shifted terms where every feature is zero, and that row's x'(X'X)⁻¹x. The intercept
    /// is the value fitted there.
    at_zero: Vec<Lanes>,
    leverage_at_zero: Lanes,
    column: Vec<Lanes>,
    sandwich: Sandwich,
    fits: GroupFits,
}

impl SweepSolver {
    /// Uses up the group's cross-products. `terms` is passed so that a constant can unroll the loops.
    #[inline(always)]
    pub(super) fn solve<S: Simd>(
        &mut self,
        simd: S,
        terms: usize,
        group: &mut Group,
        pairs: Pairs,
        settings: &OlsSettings,
        detail: Detail,
    ) -> &GroupFits {
        self.terms = terms;
        self.tableau.reset(terms, Lanes::ONE);
        make_room(&mut self.column, terms + 1);
        self.fits.trusted = Lanes::ONE;
        self.fits.pairs = group.pairs;
        self.fits.degrees_of_freedom = simd.sub(group.pairs, Lanes::splat(terms as f64));
        make_room(&mut self.squares, terms + 1);
        make_room(&mut self.at_zero, terms + 1);
        for column in 0..terms + 1 {
            self.squares[column] = group.products[packed(column, column)];
            self.at_zero[column] =
                if column == 0 { Lanes::ONE } else { simd.neg(group.shifts[column]) };
        }
        self.target_sum = group.products[packed(terms, 0)];
        let (selects, robust) =
            (settings.selection != Selection::None, settings.errors != Errors::Classic);
        let inverts = robust || detail == Detail::Leverage;
        if selects {
            self.tableau.matrix.clone_from(&group.products);
        } else {
            std::mem::swap(&mut self.tableau.matrix, &mut group.products);
        }
        self.sweep_kept(simd, terms, selects || inverts);
        self.judge_accuracy(simd, terms, group);
        if self.fits.trusted.is_zero() {
            return &self.fits;
        }
        self.fits.dropping = Dropping::Nothing;
        if selects && self.select(simd, group, pairs, settings) {
            self.fits.dropping = Dropping::Selection;
            // Afresh, so that the terms that went leave no rounding behind.
            std::mem::swap(&mut self.tableau.matrix, &mut group.products);
            self.sweep_kept(simd, terms, inverts);
        }
        self.write_estimates(simd, terms, group, settings);
        if detail > Detail::Estimates {
            self.write_errors(simd, terms, group, pairs, settings);
        }
        if detail == Detail::Leverage {
            self.fits.inverse.clear();
            self.fits.inverse.extend_from_slice(&group.shifts[..terms]);
            self.fits.inverse.extend_from_slice(&self.tableau.matrix[..packed(terms, 0)]);
        }
        &self.fits
    }

    #[inline(always)]
    fn sweep_kept<S: Simd>(&mut self, simd: S, terms: usize, whole_inverse: bool) {
        let swept = self.tableau.sweep_kept(simd, terms, whole_inverse, Some(&self.at_zero));
        self.fits.trusted = simd.mul(self.fits.trusted, swept.definite);
        self.leverage_at_zero = swept.leverage;
    }

    /// Rounding is magnified in the estimates by the variance inflation factors, and in the
    /// residual sum of squares by the size of the sums that cancel to give it.
    #[inline(always)]
    fn judge_accuracy<S: Simd>(&mut self, simd: S, terms: usize, group: &Group) {
        let mut trusted = self.fits.trusted;
        let (mut inflation, mut cancelled) = (Lanes::ZERO, Lanes::ZERO);
        for column in 0..terms + 1 {
            let (shift, squares) = (group.shifts[column], self.squares[column]);
            trusted =
                simd.if_less(Lanes::splat(1.0 / LARGEST_SQUARES), squares, trusted, Lanes::ZERO);
            trusted = simd.if_less(squares, Lanes::splat(LARGEST_SQUARES), trusted, Lanes::ZERO);
            let level = simd.mul(simd.mul(Lanes::splat(LEVEL_SHARE), shift), shift);
            let squares = simd.add_product(squares, level, group.pairs);
            if column < terms {
                let estimate = self.tableau.matrix[packed(terms, column)];
                inflation = simd.sub_product(
                    inflation,
                    squares,
                    self.tableau.matrix[packed(column, column)],
                );
                cancelled = simd.add_product(cancelled, simd.mul(estimate, estimate), squares);
            } else {
                cancelled = simd.add(cancelled, squares);
            }
        }
        let most = Lanes::splat(MOST_MAGNIFICATION);
        trusted = simd.if_less(inflation, most, trusted, Lanes::ZERO);
        let residual = self.residual_squares();
        trusted = simd.if_less(cancelled, simd.mul(most, residual), trusted, Lanes::ZERO);
        let jointly = simd.mul(Lanes::splat(MOST_JOINT_MAGNIFICATION), residual);
        trusted = simd.if_less(simd.mul(cancelled, inflation), jointly, trusted, Lanes::ZERO);
        let freedom = self.fits.degrees_of_freedom;
        self.fits.trusted = simd.if_less(Lanes::ZERO, freedom, trusted, Lanes::ZERO);
    }

    #[inline(always)]
    fn residual_squares(&self) -> Lanes {
        self.tableau.matrix[packed(self.terms, self.terms)]
    }

    /// The variance of a feature's estimate: classic, or from the sandwich if it is `robust`.
    #[inline(always)]
    fn variance<S: Simd>(&mut self, simd: S, term: usize, robust: bool) -> Lanes {
        if !robust {
            return simd.mul(
                simd.neg(self.tableau.matrix[packed(term, term)]),
                self.fits.residual_variance,
            );
        }
        for (other, weight) in self.column.iter_mut().enumerate() {
            *weight = self.tableau.matrix[packed(term, other)];
        }
        self.sandwich.variance(simd, &self.column[..self.terms])
    }

    #[inline(always)]
    fn estimate_noise<S: Simd>(
        &mut self,
        simd: S,
        group: &Group,
        pairs: Pairs,
        lags: Option<usize>,
    ) {
        self.fits.residual_variance =
            simd.div(self.residual_squares(), self.fits.degrees_of_freedom);
        if let Some(lags) = lags {
            let slopes = &self.tableau.matrix[packed(self.terms, 0)..][..self.terms];
            self.sandwich.estimate(simd, group, pairs, slopes, lags);
        }
    }

    /// Backward selection in every lane at once. Returns whether any term went.
    #[inline(always)]
    fn select<S: Simd>(
        &mut self,
        simd: S,
        group: &Group,
        pairs: Pairs,
        settings: &OlsSettings,
    ) -> bool {
        let lags = settings.selection_lags();
        let mut bar_per_freedom = Lanes::ZERO;
        for (bar, &pairs) in bar_per_freedom.0.iter_mut().zip(&group.pairs.0) {
            *bar = settings.selection.bar_per_freedom(pairs);
        }
        let fixed_bar = Lanes::splat(settings.selection.fixed_bar());
        let mut active = self.fits.trusted;
        let mut changed = false;
        loop {
            self.estimate_noise(simd, group, pairs, lags);
            let mut least =
                simd.add_product(fixed_bar, bar_per_freedom, self.fits.degrees_of_freedom);
            let mut weakest = Lanes::splat(-1.0);
            for term in (0..self.terms).rev() {
                if settings.may_drop(term) {
                    let estimate = self.tableau.matrix[packed(self.terms, term)];
                    let variance = self.variance(simd, term, lags.is_some());
                    let t_squared = simd.div(simd.mul(estimate, estimate), variance);
                    let t_squared =
                        simd.if_less(Lanes::ZERO, self.tableau.kept[term], t_squared, Lanes::NAN);
                    weakest = simd.if_less(t_squared, least, Lanes::splat(term as f64), weakest);
                    least = simd.if_less(t_squared, least, t_squared, least);
                }
            }
            active = simd.if_less(weakest, Lanes::ZERO, Lanes::ZERO, active);
            if active.is_zero() {
                return changed;
            }
            self.tableau.exchange(simd, weakest, active, false);
            self.fits.degrees_of_freedom = simd.add(self.fits.degrees_of_freedom, active);
            changed = true;
        }
    }

    #[inline(always)]
    fn write_estimates<S: Simd>(
        &mut self,
        simd: S,
        terms: usize,
        group: &Group,
        settings: &OlsSettings,
    ) {
        make_room(&mut self.fits.estimates, terms);
        let slopes = &self.tableau.matrix[packed(terms, 0)..][..terms];
        let mut unshift = group.shifts[terms];
        for (term, &slope) in slopes.iter().enumerate() {
            unshift = simd.sub_product(unshift, slope, group.shifts[term]);
            self.fits.estimates[term] =
                simd.if_less(Lanes::ZERO, self.tableau.kept[term], slope, Lanes::NAN);
        }
        if settings.intercept {
            self.fits.estimates[0] = simd.add(slopes[0], unshift);
        }
    }

    #[inline(always)]
    fn write_errors<S: Simd>(
        &mut self,
        simd: S,
        terms: usize,
        group: &Group,
        pairs: Pairs,
        settings: &OlsSettings,
    ) {
        let lags = match settings.errors {
            Errors::Classic => None,
            Errors::NeweyWest { lags } => Some(lags),
        };
        self.estimate_noise(simd, group, pairs, lags);
        make_room(&mut self.fits.std_errors, terms);
        make_room(&mut self.fits.t_scores, terms);
        for term in 0..terms {
            let variance = if term < settings.first_feature() {
                self.intercept_variance(simd, lags.is_some())
            } else {
                self.variance(simd, term, lags.is_some())
            };
            let error =
                simd.if_less(Lanes::ZERO, self.tableau.kept[term], simd.sqrt(variance), Lanes::NAN);
            self.fits.std_errors[term] = error;
            let t_score = simd.div(self.fits.estimates[term], error);
            self.fits.t_scores[term] = simd.if_less(Lanes::ZERO, error, t_score, Lanes::NAN);
        }
        let mut total = self.squares[terms];
        if settings.intercept {
            let sum = self.target_sum;
            total = simd.sub_product(total, simd.mul(sum, simd.div(Lanes::ONE, group.pairs)), sum);
        }
        self.fits.r2 = simd.div(simd.sub(total, self.residual_squares()), total);
    }

    #[inline(always)]
    fn intercept_variance<S: Simd>(&mut self, simd: S, robust: bool) -> Lanes {
        if !robust {
            return simd.mul(self.leverage_at_zero, self.fits.residual_variance);
        }
        let weights = &mut self.column[..self.terms];
        for (term, weight) in weights.iter_mut().enumerate() {
            *weight = Lanes::ZERO;
            for (column, &at_zero) in self.at_zero[..self.terms].iter().enumerate() {
                *weight =
                    simd.add_product(*weight, self.tableau.matrix[packed(term, column)], at_zero);
            }
        }
        self.sandwich.variance(simd, weights)
    }
}
