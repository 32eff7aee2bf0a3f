//! The results of one fit, and of many.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Detail;
use super::lanes::{Lanes, packed};
use super::triangle::Basis;
use super::vector::refill;
use crate::elementwise::count;

/// What became of a term in one fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TermState {
    /// It has an estimate.
    Kept,
    /// Within the window it is a combination of earlier terms.
    Collinear,
    /// Selection dropped it, or a penalty made its estimate zero.
    Deselected,
}

/// What may have dropped terms from a group's fits.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Dropping {
    #[default]
    Nothing,
    Selection,
    Penalty,
}

impl Dropping {
    /// The state of a feature that has this estimate.
    #[inline(always)]
    pub(super) fn state(self, estimate: f64) -> TermState {
        match self {
            Dropping::Selection if estimate.is_nan() => TermState::Deselected,
            Dropping::Penalty if estimate.is_nan() => TermState::Collinear,
            Dropping::Penalty if estimate == 0.0 => TermState::Deselected,
            _ => TermState::Kept,
        }
    }
}

/// The fits of a group. Vectors have an entry per term.
#[derive(Default)]
pub(super) struct GroupFits {
    /// 1 where a window's fit is accurate, and 0 where it must be left to QR.
    pub(super) trusted: Lanes,
    pub(super) dropping: Dropping,
    pub(super) pairs: Lanes,
    pub(super) degrees_of_freedom: Lanes,
    pub(super) estimates: Vec<Lanes>,
    pub(super) std_errors: Vec<Lanes>,
    pub(super) t_scores: Vec<Lanes>,
    pub(super) r2: Lanes,
    pub(super) residual_variance: Lanes,
    /// For [`Detail::Leverage`]: the terms' shifts, and then −(X'X)⁻¹ of the shifted terms, packed.
    pub(super) inverse: Vec<Lanes>,
}

/// One fit. Vectors have an entry per term, NaN where it was dropped.
///
/// The statistics are those of statsmodels, and NaN where undefined. A perfect fit has standard
/// errors of zero and no AIC or BIC.
#[derive(Clone, Debug, Default)]
pub struct OlsFit {
    /// The coefficients.
    pub estimates: Vec<f64>,
    /// The standard errors that the settings asked for.
    pub std_errors: Vec<f64>,
    /// The classic standard errors, whatever the settings.
    pub classic_std_errors: Vec<f64>,
    /// What became of each term.
    pub states: Vec<TermState>,
    /// R², uncentred if there is no intercept.
    pub r2: f64,
    /// R² adjusted for the number of kept terms.
    pub adjusted_r2: f64,
    /// Akaike's information criterion.
    pub aic: f64,
    /// The Bayesian information criterion.
    pub bic: f64,
    /// The residual sum of squares per degree of freedom.
    pub residual_variance: f64,
    /// Pairs less kept terms.
    pub degrees_of_freedom: usize,
    pub(super) basis: Basis,
}

impl OlsFit {
    /// x'(X'X)⁻¹x over the kept terms, for a row with a value of every feature.
    pub fn leverage(&self, features: &[f64]) -> f64 {
        self.basis.leverage(features)
    }
}

/// The statistics that follow from a fit's R² and residual variance.
pub(super) struct Criteria {
    pub(super) adjusted_r2: f64,
    pub(super) aic: f64,
    pub(super) bic: f64,
}

impl Criteria {
    /// `log_variance` is passed as a logarithm because the variance itself may not fit an `f64`.
    pub(super) fn new(pairs: f64, kept: f64, intercept: bool, r2: f64, log_variance: f64) -> Self {
        let freedom = pairs - kept;
        let deviance = pairs * (log_variance + (std::f64::consts::TAU * freedom / pairs).ln() + 1.);
        Self {
            adjusted_r2: defined(1.0 - (1.0 - r2) * (pairs - f64::from(intercept)) / freedom),
            aic: defined(deviance + 2.0 * kept),
            bic: defined(deviance + pairs.ln() * kept),
        }
    }
}

/// The value, or NaN in place of an infinity.
pub(super) fn defined(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

#[inline(always)]
fn copy(to: &mut [f64], place: usize, from: &Lanes, lanes: &Range<usize>) {
    to[place..][..lanes.end - lanes.start].copy_from_slice(&from.0[lanes.start..lanes.end]);
}

/// Many fits, as one slice per term or statistic with an entry per fit.
///
/// Values are as in [`OlsFit`]. The slices that the [`Detail`] left out are empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fits {
    len: usize,
    /// How many fits have more than estimates: all or none.
    detailed: usize,
    estimates: Vec<f64>,
    std_errors: Vec<f64>,
    t_scores: Vec<f64>,
    states: Vec<TermState>,
    r2: Vec<f64>,
    adjusted_r2: Vec<f64>,
    aic: Vec<f64>,
    bic: Vec<f64>,
    residual_variance: Vec<f64>,
    refitted_by_qr: usize,
    /// For [`Detail::Leverage`]: each fit's lane of [`GroupFits::inverse`], or else its basis.
    #[serde(skip)]
    inverses: Vec<f64>,
    #[serde(skip)]
    bases: Vec<(usize, Basis)>,
}

impl Fits {
    /// The number of fits.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no fits.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A term's coefficients.
    #[inline]
    pub fn estimates(&self, term: usize) -> &[f64] {
        &self.estimates[term * self.len..][..self.len]
    }

    /// A term's standard errors.
    pub fn std_errors(&self, term: usize) -> &[f64] {
        &self.std_errors[term * self.detailed..][..self.detailed]
    }

    /// A term's t-scores. A perfect fit has none.
    pub fn t_scores(&self, term: usize) -> &[f64] {
        &self.t_scores[term * self.detailed..][..self.detailed]
    }

    /// What became of a term.
    pub fn states(&self, term: usize) -> &[TermState] {
        &self.states[term * self.len..][..self.len]
    }

    /// In how many of the first `fits` a term is positive, and in how many negative.
    pub fn signs(&self, term: usize, fits: usize) -> [usize; 2] {
        let estimates = &self.estimates(term)[..fits];
        crate::vectorised(
            #[inline(always)]
            || [count(estimates, |b| b > 0.0), count(estimates, |b| b < 0.0)],
        )
    }

    /// R², uncentred if there is no intercept.
    pub fn r2(&self) -> &[f64] {
        &self.r2
    }

    /// R² adjusted for the number of kept terms.
    pub fn adjusted_r2(&self) -> &[f64] {
        &self.adjusted_r2
    }

    /// Akaike's information criterion.
    pub fn aic(&self) -> &[f64] {
        &self.aic
    }

    /// The Bayesian information criterion.
    pub fn bic(&self) -> &[f64] {
        &self.bic
    }

    /// The residual sum of squares per degree of freedom.
    pub fn residual_variance(&self) -> &[f64] {
        &self.residual_variance
    }

    /// As [`OlsFit::leverage`], for a least squares fit with [`Detail::Leverage`].
    pub fn leverage(&self, fit: usize, features: &[f64]) -> f64 {
        if let Ok(at) = self.bases.binary_search_by_key(&fit, |(fit, _)| *fit) {
            return self.bases[at].1.leverage(features);
        }
        let (terms, each) = (self.estimates.len() / self.len, self.inverses.len() / self.len);
        let (shifts, inverse) = self.inverses[fit * each..][..each].split_at(terms);
        let shifted = |term: usize| {
            (term + features.len()).checked_sub(terms).map_or(1.0, |at| features[at]) - shifts[term]
        };
        let share = |row: usize| {
            let left: f64 = (0..row).map(|at| inverse[packed(row, at)] * shifted(at)).sum();
            shifted(row) * (2.0 * left + inverse[packed(row, row)] * shifted(row))
        };
        -(0..terms).map(share).sum::<f64>()
    }

    /// How many of the fits were too hard for the fast path.
    pub fn refitted_by_qr(&self) -> usize {
        self.refitted_by_qr
    }

    /// Makes room for `len` fits, each of which must then be written.
    pub(super) fn reset(&mut self, len: usize, terms: usize, detail: Detail) {
        self.len = len;
        self.detailed = if detail > Detail::Estimates { len } else { 0 };
        self.refitted_by_qr = 0;
        let inverted = if detail == Detail::Leverage { len } else { 0 };
        self.inverses.resize(inverted * (terms + packed(terms, 0)), f64::NAN);
        self.bases.clear();
        self.estimates.resize(terms * len, f64::NAN);
        refill(&mut self.states, terms * len, TermState::Kept);
        self.std_errors.resize(terms * self.detailed, f64::NAN);
        self.t_scores.resize(terms * self.detailed, f64::NAN);
        self.r2.resize(self.detailed, f64::NAN);
        self.residual_variance.resize(self.detailed, f64::NAN);
        for criterion in [&mut self.adjusted_r2, &mut self.aic, &mut self.bic] {
            criterion.resize(if detail == Detail::Full { len } else { 0 }, f64::NAN);
        }
    }

    /// Writes some of a group's lanes as the fits from `index` on.
    #[inline(always)]
    pub(super) fn write_lanes(
        &mut self,
        index: usize,
        group: &GroupFits,
        lanes: Range<usize>,
        intercept: bool,
    ) {
        for (term, estimates) in group.estimates.iter().enumerate() {
            let place = term * self.len + index;
            copy(&mut self.estimates, place, estimates, &lanes);
            if group.dropping != Dropping::Nothing && term >= usize::from(intercept) {
                for lane in lanes.clone() {
                    self.states[place + lane - lanes.start] =
                        group.dropping.state(estimates.0[lane]);
                }
            }
            if self.detailed > 0 {
                copy(&mut self.std_errors, place, &group.std_errors[term], &lanes);
                copy(&mut self.t_scores, place, &group.t_scores[term], &lanes);
            }
        }
        if self.detailed > 0 {
            copy(&mut self.r2, index, &group.r2, &lanes);
            copy(&mut self.residual_variance, index, &group.residual_variance, &lanes);
        }
        if !self.inverses.is_empty() {
            self.write_inverses(index, group, lanes.clone());
        }
        if !self.aic.is_empty() {
            for (index, lane) in (index..).zip(lanes) {
                let pairs = group.pairs.0[lane];
                let kept = pairs - group.degrees_of_freedom.0[lane];
                let log_variance = self.residual_variance[index].ln();
                Criteria {
                    adjusted_r2: self.adjusted_r2[index],
                    aic: self.aic[index],
                    bic: self.bic[index],
                } = Criteria::new(pairs, kept, intercept, self.r2[index], log_variance);
            }
        }
    }

    fn write_inverses(&mut self, index: usize, group: &GroupFits, lanes: Range<usize>) {
        let each = self.inverses.len() / self.len;
        for (places, lane) in self.inverses[index * each..].chunks_exact_mut(each).zip(lanes) {
            places.iter_mut().zip(&group.inverse).for_each(|(place, all)| *place = all.0[lane]);
        }
    }

    /// Fits must come in rising order.
    pub(super) fn write_qr(&mut self, index: usize, fit: &OlsFit) {
        if !self.inverses.is_empty() {
            self.bases.push((index, fit.basis.clone()));
        }
        self.refitted_by_qr += 1;
        for (term, &estimate) in fit.estimates.iter().enumerate() {
            let place = term * self.len + index;
            self.estimates[place] = estimate;
            self.states[place] = fit.states[term];
            if self.detailed > 0 {
                self.std_errors[place] = fit.std_errors[term];
                self.t_scores[place] = defined(estimate / fit.std_errors[term]);
            }
        }
        if self.detailed > 0 {
            self.r2[index] = fit.r2;
            self.residual_variance[index] = fit.residual_variance;
        }
        if !self.aic.is_empty() {
            self.adjusted_r2[index] = fit.adjusted_r2;
            self.aic[index] = fit.aic;
            self.bic[index] = fit.bic;
        }
    }
}
