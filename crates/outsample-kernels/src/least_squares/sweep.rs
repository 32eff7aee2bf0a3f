//! Ordinary least squares from cross-products, one window to a lane: the fast path.
//!
//! Sweeping every term of [X y]'[X y] is an LDL' factorisation that inverts as it goes. It leaves
//! −(X'X)⁻¹ in the leading corner, the estimates in the last row and the residual sum of squares
//! in the last entry. One more rank-one update takes a term out again.

use pulp::Simd;

use super::cross_products::Group;
use super::lanes::{Arithmetic, Lanes, packed, packed_row};
use super::qr::COLLINEAR;
use super::sandwich::Sandwich;
use super::vector::refill;
use super::{Detail, Errors, OlsSettings, Pairs, Selection};

/// The most that a window may magnify the rounding of its cross-products and still be trusted.
const MOST_MAGNIFICATION: f64 = 1e6;
/// The most for the product of the two magnifications, whose root is that of the fitted values.
const MOST_JOINT_MAGNIFICATION: f64 = 1e10;
/// The share of a column's squared level that is added to its sum of squares, so that whatever is
/// within ten times the threshold for collinearity looks too magnified.
const LEVEL_SHARE: f64 = 100.0 * COLLINEAR * COLLINEAR * MOST_MAGNIFICATION;
/// With sums of squares between this and its reciprocal, nothing overflows or underflows.
const LARGEST_SQUARES: f64 = 1e120;
/// Terms swept in one pass over the matrix.
const BLOCK: usize = 4;

/// The fits of a group. Vectors have an entry per term, NaN where selection dropped it.
#[derive(Default)]
pub(super) struct GroupFits {
    /// 1 where a window's fit is accurate, and 0 where it must be left to QR.
    pub(super) trusted: Lanes,
    /// Whether selection dropped any term in any lane.
    pub(super) deselected: bool,
    pub(super) pairs: Lanes,
    pub(super) degrees_of_freedom: Lanes,
    pub(super) estimates: Vec<Lanes>,
    pub(super) std_errors: Vec<Lanes>,
    pub(super) t_scores: Vec<Lanes>,
    pub(super) r2: Lanes,
    pub(super) residual_variance: Lanes,
}

#[derive(Default)]
pub(super) struct SweepSolver {
    terms: usize,
    /// Packed and symmetric.
    matrix: Vec<Lanes>,
    /// For each term, 1 where it is kept and 0 where it is not.
    kept: Vec<Lanes>,
    /// The rows being swept, interleaved.
    pivot_rows: Vec<Lanes>,
    /// Whether the sweep fills the inverse, or only its diagonal.
    whole_inverse: bool,
    /// The diagonal of the cross-products, and the sum of the shifted target.
    squares: Vec<Lanes>,
    target_sum: Lanes,
    /// The shifted terms where every feature is zero, and that row's x'(X'X)⁻¹x. The intercept
    /// is the value fitted there.
    at_zero: Vec<f64>,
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
        refill(&mut self.kept, terms, Lanes::ONE);
        self.column.resize(terms + 1, Lanes::ZERO);
        self.pivot_rows.resize(BLOCK * (terms + 1), Lanes::ZERO);
        self.fits.trusted = Lanes::ONE;
        self.fits.pairs = group.pairs;
        self.fits.degrees_of_freedom = simd.sub(group.pairs, Lanes::splat(terms as f64));
        self.squares.resize(terms + 1, Lanes::ZERO);
        self.at_zero.resize(terms + 1, 0.0);
        for column in 0..terms + 1 {
            self.squares[column] = group.products[packed(column, column)];
            self.at_zero[column] = if column == 0 { 1.0 } else { -group.shifts[column] };
        }
        self.target_sum = group.products[packed(terms, 0)];
        let (selects, robust) =
            (settings.selection != Selection::None, settings.errors != Errors::Classic);
        if selects {
            self.matrix.clone_from(&group.products);
        } else {
            std::mem::swap(&mut self.matrix, &mut group.products);
        }
        self.sweep_kept(simd, terms, selects || robust);
        self.judge_accuracy(simd, terms, group);
        if self.fits.trusted.is_zero() {
            return &self.fits;
        }
        self.fits.deselected = selects && self.select(simd, group, pairs, settings);
        if self.fits.deselected {
            // Afresh, so that the terms that went leave no rounding behind.
            std::mem::swap(&mut self.matrix, &mut group.products);
            self.sweep_kept(simd, terms, robust);
        }
        self.write_estimates(simd, terms, group, settings);
        if detail > Detail::Estimates {
            self.write_errors(simd, terms, group, pairs, settings);
        }
        &self.fits
    }

    /// Leaves zeros in the rows and columns of the terms that are not kept.
    #[inline(always)]
    fn sweep_kept<S: Simd>(&mut self, simd: S, terms: usize, whole_inverse: bool) {
        self.whole_inverse = whole_inverse;
        self.leverage_at_zero = Lanes::ZERO;
        let mut term = 0;
        while term < terms {
            term += match terms - term {
                1 => self.sweep::<S, 1>(simd, terms, term),
                2 => self.sweep::<S, 2>(simd, terms, term),
                3 => self.sweep::<S, 3>(simd, terms, term),
                _ => self.sweep::<S, BLOCK>(simd, terms, term),
            };
        }
    }

    /// Sweeps `N` terms from `first` on in one pass over the matrix, and returns `N`.
    #[inline(always)]
    fn sweep<S: Simd, const N: usize>(&mut self, simd: S, terms: usize, first: usize) -> usize {
        let matrix = &mut self.matrix[..packed(terms + 1, 0)];
        let rows = &mut self.pivot_rows.as_chunks_mut::<N>().0[..terms + 1];
        let mut reciprocals = [Lanes::ZERO; N];
        for (place, term) in (first..first + N).enumerate() {
            // The term's row moves out of the matrix, and takes the updates still pending with it.
            let mut pending = [Lanes::ZERO; N];
            for earlier in 0..place {
                pending[earlier] = simd.mul(rows[term][earlier], reciprocals[earlier]);
            }
            for (values, entry) in rows.iter_mut().zip(packed_row(term)) {
                let mut value = std::mem::take(&mut matrix[entry]);
                for earlier in 0..place {
                    value = simd.sub_product(value, pending[earlier], values[earlier]);
                }
                values[place] = value;
            }
            let (pivot, kept) = (rows[term][place], self.kept[term]);
            // With −1 in place of the pivot, the same update writes the term's new row.
            rows[term] = [Lanes::ZERO; N];
            rows[term][place] = Lanes::splat(-1.0);
            let pivot = simd.if_less(Lanes::ZERO, kept, pivot, Lanes::ONE);
            self.fits.trusted = simd.if_less(Lanes::ZERO, pivot, self.fits.trusted, Lanes::ZERO);
            reciprocals[place] = simd.div(kept, pivot);
        }
        // Up to its pivot, each row taken out is a row of L⁻¹, negated.
        let mut coordinates = [Lanes::ZERO; N];
        for (values, &at_zero) in rows[..first + N].iter().zip(&self.at_zero[..first + N]) {
            for (coordinate, &value) in coordinates.iter_mut().zip(values) {
                *coordinate = simd.add_product(*coordinate, value, Lanes::splat(at_zero));
            }
        }
        for (&coordinate, &reciprocal) in coordinates.iter().zip(&reciprocals) {
            let scaled = simd.mul(coordinate, reciprocal);
            self.leverage_at_zero = simd.add_product(self.leverage_at_zero, scaled, coordinate);
        }
        simd.sub_outer_products(
            matrix,
            reciprocals,
            rows,
            if self.whole_inverse { 0 } else { first + N },
        );
        N
    }

    /// Rounding is magnified in the estimates by the variance inflation factors, and in the
    /// residual sum of squares by the size of the sums that cancel to give it.
    #[inline(always)]
    fn judge_accuracy<S: Simd>(&mut self, simd: S, terms: usize, group: &Group) {
        let mut trusted = self.fits.trusted;
        let (mut inflation, mut cancelled) = (Lanes::ZERO, Lanes::ZERO);
        for (column, (shift, &squares)) in
            group.shifts[..terms + 1].iter().zip(&self.squares[..terms + 1]).enumerate()
        {
            trusted =
                simd.if_less(Lanes::splat(1.0 / LARGEST_SQUARES), squares, trusted, Lanes::ZERO);
            trusted = simd.if_less(squares, Lanes::splat(LARGEST_SQUARES), trusted, Lanes::ZERO);
            let level = Lanes::splat(LEVEL_SHARE * shift * shift);
            let squares = simd.add_product(squares, level, group.pairs);
            if column < terms {
                let estimate = self.matrix[packed(terms, column)];
                inflation =
                    simd.sub_product(inflation, squares, self.matrix[packed(column, column)]);
                cancelled = simd.add_product(cancelled, simd.mul(estimate, estimate), squares);
            } else {
                cancelled = simd.add(cancelled, squares);
            }
        }
        let most = Lanes::splat(MOST_MAGNIFICATION);
        trusted = simd.if_less(inflation, most, trusted, Lanes::ZERO);
        let allowed = simd.div(Lanes::splat(MOST_JOINT_MAGNIFICATION), inflation);
        let allowed = simd.mul(simd.if_less(allowed, most, allowed, most), self.residual_squares());
        trusted = simd.if_less(cancelled, allowed, trusted, Lanes::ZERO);
        let freedom = self.fits.degrees_of_freedom;
        self.fits.trusted = simd.if_less(Lanes::ZERO, freedom, trusted, Lanes::ZERO);
    }

    #[inline(always)]
    fn residual_squares(&self) -> Lanes {
        self.matrix[packed(self.terms, self.terms)]
    }

    /// The variance of a feature's estimate: classic, or from the sandwich if it is `robust`.
    #[inline(always)]
    fn variance<S: Simd>(&mut self, simd: S, term: usize, robust: bool) -> Lanes {
        if !robust {
            return simd
                .mul(simd.neg(self.matrix[packed(term, term)]), self.fits.residual_variance);
        }
        for (other, weight) in self.column.iter_mut().enumerate() {
            *weight = self.matrix[packed(term, other)];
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
            let slopes = &self.matrix[packed(self.terms, 0)..][..self.terms];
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
                    let estimate = self.matrix[packed(self.terms, term)];
                    let variance = self.variance(simd, term, lags.is_some());
                    let t_squared = simd.div(simd.mul(estimate, estimate), variance);
                    let t_squared =
                        simd.if_less(Lanes::ZERO, self.kept[term], t_squared, Lanes::NAN);
                    weakest = simd.if_less(t_squared, least, Lanes::splat(term as f64), weakest);
                    least = simd.if_less(t_squared, least, t_squared, least);
                }
            }
            active = simd.if_less(weakest, Lanes::ZERO, Lanes::ZERO, active);
            if active.is_zero() {
                return changed;
            }
            self.remove(simd, weakest, active);
            changed = true;
        }
    }

    /// Takes out a different term in each active lane.
    #[inline(always)]
    fn remove<S: Simd>(&mut self, simd: S, terms: Lanes, active: Lanes) {
        let (matrix, column) = (&mut self.matrix[..], &mut self.column[..]);
        let mut pivot = Lanes::ONE;
        for (term, kept) in self.kept.iter_mut().enumerate() {
            let distance = simd.sub(terms, Lanes::splat(term as f64));
            let chosen = simd.if_less(simd.mul(distance, distance), active, active, Lanes::ZERO);
            if chosen.is_zero() {
                continue;
            }
            *kept = simd.sub(*kept, chosen);
            pivot = simd.if_less(Lanes::ZERO, chosen, matrix[packed(term, term)], pivot);
            for (value, entry) in column.iter_mut().zip(packed_row(term)) {
                *value = simd.if_less(Lanes::ZERO, chosen, matrix[entry], *value);
            }
        }
        simd.sub_outer_products(matrix, [simd.div(active, pivot)], column.as_chunks().0, 0);
        self.fits.degrees_of_freedom = simd.add(self.fits.degrees_of_freedom, active);
    }

    #[inline(always)]
    fn write_estimates<S: Simd>(
        &mut self,
        simd: S,
        terms: usize,
        group: &Group,
        settings: &OlsSettings,
    ) {
        self.fits.estimates.resize(terms, Lanes::ZERO);
        let slopes = &self.matrix[packed(terms, 0)..][..terms];
        let mut unshift = Lanes::splat(group.shifts[terms]);
        for (term, &slope) in slopes.iter().enumerate() {
            unshift = simd.sub_product(unshift, slope, Lanes::splat(group.shifts[term]));
            self.fits.estimates[term] =
                simd.if_less(Lanes::ZERO, self.kept[term], slope, Lanes::NAN);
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
        self.fits.std_errors.resize(terms, Lanes::ZERO);
        self.fits.t_scores.resize(terms, Lanes::ZERO);
        for term in 0..terms {
            let variance = if term < settings.first_feature() {
                self.intercept_variance(simd, lags.is_some())
            } else {
                self.variance(simd, term, lags.is_some())
            };
            let error = simd.if_less(Lanes::ZERO, self.kept[term], simd.sqrt(variance), Lanes::NAN);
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
            for (&at_zero, entry) in self.at_zero[..self.terms].iter().zip(packed_row(term)) {
                *weight = simd.add_product(*weight, self.matrix[entry], Lanes::splat(at_zero));
            }
        }
        self.sandwich.variance(simd, weights)
    }
}
