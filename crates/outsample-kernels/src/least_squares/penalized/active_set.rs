//! Penalised fits from the factor R: the accurate path.
//!
//! Features join one at a time, and leave when their slopes reach zero, as in Lawson and Hanson's
//! non-negative least squares. Every step lowers the objective. Givens rotations keep the columns
//! of the members triangular, so nothing is ever squared.

use super::Penalty;
use crate::least_squares::fits::Dropping;
use crate::least_squares::qr::{COLLINEAR, Problem};
use crate::least_squares::vector::{add_multiple, dot, norm, refill};
use crate::least_squares::{OlsFit, TermState};

/// A covariance with the residuals must pass l1 by this much for its feature to join.
const ROUNDING: f64 = 1e-14;
/// The least diagonal entry. Standing in for zero, it makes a feature that is a combination of the
/// members push one of them out.
const LEAST_DIAGONAL: f64 = 1e-16;
/// The root of an l2 that moves no fitted value, and yet picks the shortest of equally good slopes.
const VANISHING_ROOT: f64 = 1e-12;
/// Real fits take hardly more steps than features. Rounding could make one go round in circles.
const MOST_STEPS_PER_FEATURE: usize = 100;

/// One column's standardisation.
#[derive(Clone, Copy)]
struct Measure {
    mean: f64,
    /// Zero if the column is constant.
    deviation: f64,
    /// The norm, once standardised, that is only rounding.
    noise: f64,
}

#[derive(Default)]
pub(in crate::least_squares) struct ActiveSet {
    /// The features', and then the target's.
    measures: Vec<Measure>,
    /// The standardised features and target, rotated and divided by √n. By row.
    matrix: Vec<f64>,
    /// The features whose slopes are not zero, with their signs. Row i has the i-th's diagonal.
    members: Vec<(usize, f64)>,
    /// For each feature.
    slopes: Vec<f64>,
    gradient: Vec<f64>,
    /// For each member: the slope that is best if no sign changes, and its row's residual then.
    best: Vec<f64>,
    residuals: Vec<f64>,
}

impl ActiveSet {
    pub(super) fn solve(&mut self, problem: &Problem, penalty: Penalty, fit: &mut OlsFit) {
        self.standardise(problem);
        let features = self.width() - 1;
        let deviation = self.measures[features].deviation;
        let (l1, l2) = penalty.weights(problem.rows.len() as f64, deviation);
        self.members.clear();
        refill(&mut self.slopes, features, 0.0);
        let rank = self.drop_noise();
        let unexplained = self.squares_from(rank, features);
        let varying = self.measures[..features].iter().filter(|it| it.deviation > 0.0).count();
        let least_root = if rank < varying && !penalty.is_sparse() { VANISHING_ROOT } else { 0.0 };
        let root = l2.sqrt().max(least_root);
        self.add_ridge(rank, root);
        if deviation > 0.0 && penalty.is_sparse() {
            self.descend(l1 / deviation);
        } else if deviation > 0.0 {
            for feature in 0..features {
                if self.measures[feature].deviation > 0.0 {
                    self.join(feature, 0.0);
                }
            }
            self.find_best(0.0);
            self.move_slopes(1.0);
        }
        let residuals = self.matrix.chunks_exact(features + 1);
        let with_ridge: f64 = residuals
            .map(|row| (row[features] - dot(&row[..features], &self.slopes)).powi(2))
            .sum();
        let r2 = 1.0 - unexplained - with_ridge + (root * norm(0.0, &self.slopes)).powi(2);
        self.write(if deviation > 0.0 { r2 } else { f64::NAN }, fit);
    }

    fn width(&self) -> usize {
        self.measures.len()
    }

    fn entry(&self, row: usize, column: usize) -> f64 {
        self.matrix[row * self.width() + column]
    }

    fn squares_from(&self, row: usize, column: usize) -> f64 {
        self.matrix.chunks_exact(self.width()).skip(row).map(|row| row[column].powi(2)).sum()
    }

    /// Without the intercept's row, the triangle is that of the centred columns.
    fn standardise(&mut self, problem: &Problem) {
        let (triangle, root_pairs) = (problem.triangle, (problem.rows.len() as f64).sqrt());
        let width = triangle.order() - 1;
        refill(&mut self.matrix, width * width, 0.0);
        self.measures.clear();
        for (column, shift) in triangle.shifts()[1..].iter().enumerate() {
            let (sum, centred) =
                (triangle.column(column + 1)[0], &triangle.column(column + 1)[1..]);
            let (mean, length) = (shift + sum / triangle.column(0)[0], norm(0.0, centred));
            let deviation = length / root_pairs;
            let noise = COLLINEAR * norm(mean, &[deviation]) / deviation;
            if noise < 1.0 {
                let places = self.matrix[column..].iter_mut().step_by(width);
                places.zip(centred).for_each(|(place, entry)| *place = entry / length);
            }
            self.measures.push(Measure {
                mean,
                deviation: if noise < 1.0 { deviation } else { 0.0 },
                noise,
            });
        }
    }

    /// Zeroes what is left of each feature that is a combination of earlier ones, since a small
    /// penalty would take that rounding for a signal. Returns how many rows still hold features.
    fn drop_noise(&mut self) -> usize {
        let (width, mut rank) = (self.width(), 0);
        for feature in 0..width - 1 {
            if self.squares_from(rank, feature).sqrt() > self.measures[feature].noise {
                self.eliminate(rank, feature);
                rank += 1;
            } else {
                self.matrix.chunks_exact_mut(width).skip(rank).for_each(|row| row[feature] = 0.0);
            }
        }
        rank
    }

    /// Keeps `rank` rows, and adds the rows whose squared residuals are the ridge's penalty. If
    /// there is none, they only make room for every feature's diagonal.
    fn add_ridge(&mut self, rank: usize, root: f64) {
        let width = self.width();
        self.matrix.truncate(rank * width);
        self.matrix.resize((rank + width - 1) * width, 0.0);
        self.matrix[rank * width..].iter_mut().step_by(width + 1).for_each(|entry| *entry = root);
    }

    /// Rotates into `row` what the later rows have of `column`.
    fn eliminate(&mut self, row: usize, column: usize) {
        let width = self.width();
        let (upper, later) = self.matrix[row * width..].split_at_mut(width);
        for lower in later.chunks_exact_mut(width).filter(|lower| lower[column] != 0.0) {
            let length = norm(upper[column], &[lower[column]]);
            let (cos, sin) = (upper[column] / length, lower[column] / length);
            for (upper, lower) in upper.iter_mut().zip(&mut *lower) {
                (*upper, *lower) = (cos * *upper + sin * *lower, cos * *lower - sin * *upper);
            }
            lower[column] = 0.0;
        }
        if upper[column].abs() < LEAST_DIAGONAL {
            upper[column] = LEAST_DIAGONAL;
        }
    }

    fn join(&mut self, feature: usize, sign: f64) {
        self.eliminate(self.members.len(), feature);
        self.members.push((feature, sign));
    }

    fn leave(&mut self, place: usize) {
        self.slopes[self.members.remove(place).0] = 0.0;
        (place..self.members.len()).for_each(|row| self.eliminate(row, self.members[row].0));
    }

    fn descend(&mut self, l1: f64) {
        self.residuals.clear();
        for _ in 0..MOST_STEPS_PER_FEATURE * self.slopes.len() {
            let Some(feature) = self.steepest(l1) else { return };
            self.join(feature, self.gradient[feature].signum());
            self.find_best(l1);
            while let Some((place, share)) = self.first_to_reach_zero() {
                self.move_slopes(share);
                let undone = share == 0.0 && self.members[place].0 == feature;
                self.leave(place);
                if undone {
                    // The best feature on offer gained only rounding.
                    return;
                }
                self.find_best(l1);
            }
            self.move_slopes(1.0);
        }
    }

    /// The feature that gains most by joining, when the members' slopes are at their best.
    fn steepest(&mut self, l1: f64) -> Option<usize> {
        let features = self.slopes.len();
        refill(&mut self.gradient, features, 0.0);
        for (place, row) in self.matrix.chunks_exact(features + 1).enumerate() {
            let residual = self.residuals.get(place).unwrap_or(&row[features]);
            add_multiple(&mut self.gradient, *residual, row);
        }
        self.members.iter().for_each(|&(feature, _)| self.gradient[feature] = 0.0);
        let (mut steepest, mut bar) = (None, l1);
        for (feature, gradient) in self.gradient.iter().enumerate() {
            if gradient.abs() > bar + ROUNDING {
                (steepest, bar) = (Some(feature), gradient.abs());
            }
        }
        steepest
    }

    /// With R the members' triangle, solves R'r = l1 × signs and then Rb = target − r.
    fn find_best(&mut self, l1: f64) {
        self.residuals.clear();
        for (place, &(feature, sign)) in self.members.iter().enumerate() {
            let earlier = self.residuals.iter().enumerate();
            let known: f64 = earlier.map(|(row, value)| self.entry(row, feature) * value).sum();
            self.residuals.push((l1 * sign - known) / self.entry(place, feature));
        }
        refill(&mut self.best, self.members.len(), 0.0);
        for (row, &(feature, _)) in self.members.iter().enumerate().rev() {
            let later = self.members.iter().zip(&self.best).skip(row + 1);
            let known: f64 = later.map(|(&(other, _), best)| self.entry(row, other) * best).sum();
            let target = self.entry(row, self.width() - 1) - self.residuals[row];
            self.best[row] = (target - known) / self.entry(row, feature);
        }
    }

    /// The member whose slope first reaches zero on the way to the best, and how far along that is.
    fn first_to_reach_zero(&self) -> Option<(usize, f64)> {
        let members = self.members.iter().zip(&self.best).enumerate();
        members
            .filter(|&(_, (&(_, sign), best))| sign * best < 0.0)
            .map(|(place, (&(feature, sign), best))| {
                let size = (sign * self.slopes[feature]).max(0.0);
                (place, size / (size + best.abs()))
            })
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn move_slopes(&mut self, share: f64) {
        for (&(feature, _), best) in self.members.iter().zip(&self.best) {
            self.slopes[feature] = (1.0 - share) * self.slopes[feature] + share * best;
        }
    }

    fn write(&self, r2: f64, fit: &mut OlsFit) {
        let target = self.measures[self.slopes.len()];
        refill(&mut fit.estimates, 1, target.mean);
        refill(&mut fit.states, 1, TermState::Kept);
        for (slope, measure) in self.slopes.iter().zip(&self.measures) {
            let mut estimate = f64::NAN;
            if measure.deviation > 0.0 {
                estimate = slope * (target.deviation / measure.deviation) + 0.0;
                fit.estimates[0] -= estimate * measure.mean;
            }
            fit.estimates.push(estimate);
            fit.states.push(Dropping::Penalty.state(estimate));
        }
        refill(&mut fit.std_errors, self.width(), f64::NAN);
        fit.r2 = r2;
        [fit.adjusted_r2, fit.aic, fit.bic, fit.residual_variance] = [f64::NAN; 4];
    }
}
