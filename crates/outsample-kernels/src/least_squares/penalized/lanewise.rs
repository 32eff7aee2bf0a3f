//! Penalised fits from cross-products, one window to a lane: the fast path.

use pulp::Simd;

use super::Penalty;
use super::homotopy::Homotopy;
use crate::least_squares::cross_products::Group;
use crate::least_squares::fits::{Dropping, GroupFits};
use crate::least_squares::lanes::{Arithmetic, LANES, Lanes, packed};
use crate::least_squares::qr::COLLINEAR;
use crate::least_squares::tableau::{LARGEST_SQUARES, MOST_MAGNIFICATION, Tableau};
use crate::least_squares::vector::refill;

/// A covariance with the residuals may pass l1 by this share of the sums that gave it.
const ROUNDING: f64 = 1e-12;

/// One column's standardisation.
#[derive(Clone, Copy, Default)]
struct Measure {
    /// The mean, less the group's shift.
    centre: Lanes,
    /// One over the standard deviation, or zero where the column is constant.
    scale: Lanes,
    /// How much centring magnifies the rounding of the column's cross-products.
    magnification: Lanes,
}

#[derive(Default)]
pub(in crate::least_squares) struct PenalizedSolver {
    /// The features', and then the target's.
    measures: Vec<Measure>,
    /// The correlations of the features and then the target, with l2 added for each feature.
    correlations: Vec<Lanes>,
    /// Each feature's covariance with the residuals, less l2 times its slope.
    gradient: Vec<Lanes>,
    tableau: Tableau,
    homotopy: Homotopy,
    fits: GroupFits,
}

impl PenalizedSolver {
    #[inline(always)]
    pub(super) fn solve<S: Simd>(
        &mut self,
        simd: S,
        features: usize,
        group: &Group,
        penalty: Penalty,
    ) -> &GroupFits {
        self.standardise(simd, features, group);
        let scale = self.measures[features].scale;
        let deviation = simd.if_less(Lanes::ZERO, scale, simd.div(Lanes::ONE, scale), Lanes::ZERO);
        let (mut l1, mut l2) = (Lanes::ZERO, Lanes::ZERO);
        for lane in 0..LANES {
            (l1.0[lane], l2.0[lane]) = penalty.weights(group.pairs.0[lane], deviation.0[lane]);
        }
        let l1 = simd.mul(l1, scale);
        for feature in 0..features {
            let diagonal = &mut self.correlations[packed(feature, feature)];
            *diagonal = simd.add(*diagonal, l2);
        }

        let tableau = &mut self.tableau;
        tableau.reset(features, Lanes::ZERO);
        tableau.matrix.clone_from(&self.correlations);
        if penalty.is_sparse() {
            self.homotopy.follow(simd, tableau, l1);
            // Afresh, so that the path leaves no rounding behind.
            tableau.matrix.clone_from(&self.correlations);
            let targets = &mut tableau.matrix[packed(features, 0)..];
            for (target, &sign) in targets.iter_mut().zip(&self.homotopy.signs) {
                *target = simd.sub_product(*target, l1, sign);
            }
        } else {
            for (kept, measure) in tableau.kept.iter_mut().zip(&self.measures) {
                *kept = simd.if_less(Lanes::ZERO, measure.scale, Lanes::ONE, Lanes::ZERO);
            }
        }
        let definite = tableau.sweep_kept(simd, features, false, None).definite;
        self.fits.trusted = simd.mul(self.fits.trusted, definite);
        self.find_gradient(simd, features);
        self.judge_accuracy(simd, features);
        if penalty.is_sparse() {
            self.check_signs(simd, features, l1);
        }
        self.write(simd, features, group, deviation, l2);
        &self.fits
    }

    #[inline(always)]
    fn standardise<S: Simd>(&mut self, simd: S, features: usize, group: &Group) {
        let share = simd.div(Lanes::ONE, group.pairs);
        let mut trusted = simd.if_less(Lanes::ZERO, group.pairs, Lanes::ONE, Lanes::ZERO);
        self.measures.resize(features + 1, Measure::default());
        self.correlations.resize(packed(features + 1, 0), Lanes::ZERO);
        for column in 0..features + 1 {
            // The group's first column is the intercept's, whose products are the others' sums.
            let products = &group.products[packed(column + 1, 0)..][..column + 2];
            let (centre, squares) = (simd.mul(products[0], share), products[column + 1]);
            let mean_square = simd.mul(squares, share);
            let variance = simd.sub_product(mean_square, centre, centre);
            let noise =
                simd.mul(simd.add(centre, group.shifts[column + 1]), Lanes::splat(COLLINEAR));
            let scale = simd.div(Lanes::ONE, simd.sqrt(variance));
            let scale = simd.if_less(simd.mul(noise, noise), variance, scale, Lanes::ZERO);
            let magnification = simd.mul(simd.mul(mean_square, scale), scale);
            self.measures[column] = Measure { centre, scale, magnification };

            // Squares below the range are those of a constant only if the sum is exactly zero too.
            let constant = simd.add(squares, simd.abs(centre));
            let constant = simd.if_equal(constant, Lanes::ZERO, trusted, Lanes::ZERO);
            trusted = simd.if_less(Lanes::splat(1.0 / LARGEST_SQUARES), squares, trusted, constant);
            trusted = simd.if_less(squares, Lanes::splat(LARGEST_SQUARES), trusted, Lanes::ZERO);

            let row = self.correlations[packed(column, 0)..].iter_mut();
            for ((entry, &product), other) in row.zip(&products[1..]).zip(&self.measures) {
                let covariance = simd.sub_product(simd.mul(product, share), centre, other.centre);
                *entry = simd.mul(simd.mul(covariance, scale), other.scale);
            }
        }
        self.fits.trusted = trusted;
    }

    #[inline(always)]
    fn find_gradient<S: Simd>(&mut self, simd: S, features: usize) {
        let slopes = &self.tableau.matrix[packed(features, 0)..][..features];
        self.correlations[packed(features, 0)..][..features].clone_into(&mut self.gradient);
        for (row, &slope) in slopes.iter().enumerate() {
            let entries = &self.correlations[packed(row, 0)..][..=row];
            let mut own = simd.sub_product(self.gradient[row], entries[row], slope);
            for ((other, &entry), &other_slope) in
                self.gradient[..row].iter_mut().zip(entries).zip(slopes)
            {
                *other = simd.sub_product(*other, entry, slope);
                own = simd.sub_product(own, entry, other_slope);
            }
            self.gradient[row] = own;
        }
    }

    /// Rounding is magnified by centring, and then by the variance inflation factors.
    #[inline(always)]
    fn judge_accuracy<S: Simd>(&mut self, simd: S, features: usize) {
        let mut inflation = self.measures[features].magnification;
        for (feature, measure) in self.measures[..features].iter().enumerate() {
            let inverse = self.tableau.matrix[packed(feature, feature)];
            inflation = simd.sub_product(inflation, measure.magnification, inverse);
        }
        let most = Lanes::splat(MOST_MAGNIFICATION);
        self.fits.trusted = simd.if_less(inflation, most, self.fits.trusted, Lanes::ZERO);
    }

    /// The conditions of Karush, Kuhn and Tucker: each kept slope has the sign that was assumed,
    /// and no other feature would gain more than it costs.
    #[inline(always)]
    fn check_signs<S: Simd>(&mut self, simd: S, features: usize, l1: Lanes) {
        let slopes = &self.tableau.matrix[packed(features, 0)..][..features];
        let (mut trusted, mut size) = (self.fits.trusted, Lanes::ONE);
        for (&slope, &sign) in slopes.iter().zip(&self.homotopy.signs) {
            trusted = simd.if_less(simd.mul(slope, sign), Lanes::ZERO, Lanes::ZERO, trusted);
            size = simd.add_product(size, slope, sign);
        }
        let most = simd.add_product(l1, size, Lanes::splat(ROUNDING));
        for &gradient in &self.gradient {
            trusted = simd.if_less(simd.abs(gradient), most, trusted, Lanes::ZERO);
        }
        self.fits.trusted = trusted;
    }

    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        simd: S,
        features: usize,
        group: &Group,
        deviation: Lanes,
        l2: Lanes,
    ) {
        let fits = &mut self.fits;
        let slopes = &self.tableau.matrix[packed(features, 0)..][..features];
        let with_target = &self.correlations[packed(features, 0)..][..features];
        let mean = |column: usize| (self.measures[column].centre, group.shifts[column + 1]);
        fits.estimates.resize(features + 1, Lanes::ZERO);
        let (mut intercept, mut unshift) = mean(features);
        let mut r2 = Lanes::ZERO;
        for (feature, &slope) in slopes.iter().enumerate() {
            let (scale, (centre, shift)) = (self.measures[feature].scale, mean(feature));
            // Adding zero turns −0 into 0.
            let estimate = simd.add_product(Lanes::ZERO, slope, simd.mul(scale, deviation));
            fits.estimates[feature + 1] = simd.if_less(Lanes::ZERO, scale, estimate, Lanes::NAN);
            intercept = simd.sub_product(intercept, estimate, centre);
            unshift = simd.sub_product(unshift, estimate, shift);
            let with_residuals = simd.add_product(self.gradient[feature], l2, slope);
            r2 = simd.add_product(r2, slope, simd.add(with_target[feature], with_residuals));
        }
        fits.estimates[0] = simd.add(intercept, unshift);
        fits.r2 = simd.if_less(Lanes::ZERO, deviation, r2, Lanes::NAN);
        fits.dropping = Dropping::Penalty;
        (fits.degrees_of_freedom, fits.residual_variance) = (Lanes::NAN, Lanes::NAN);
        if fits.std_errors.len() != features + 1 {
            refill(&mut fits.std_errors, features + 1, Lanes::NAN);
            refill(&mut fits.t_scores, features + 1, Lanes::NAN);
        }
    }
}
