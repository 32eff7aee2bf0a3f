//! What to fit, and how much to report.

/// How to choose terms. Selection is backward: it drops the term with the smallest |t| and refits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    /// Keep every term that is not collinear.
    None,
    /// Drop terms until every |t| reaches the cutoff.
    T {
        /// The least |t| that stays.
        cutoff: f64,
    },
    /// Drop terms while Akaike's criterion falls.
    Aic,
    /// Drop terms while the Bayesian criterion falls.
    Bic,
    /// Drop terms while adjusted R² rises.
    AdjustedR2,
}

/// The weakest term goes if its t² is below `fixed_bar + bar_per_freedom × degrees of freedom`.
///
/// Dropping a term multiplies the residual sum of squares by 1 + t²/(degrees of freedom), which
/// turns each criterion into such a bar for the classic t-score.
impl Selection {
    pub(super) fn fixed_bar(self) -> f64 {
        match self {
            Selection::T { cutoff } => cutoff.max(0.0).powi(2),
            Selection::AdjustedR2 => 1.0,
            Selection::None | Selection::Aic | Selection::Bic => 0.0,
        }
    }

    pub(super) fn bar_per_freedom(self, pairs: f64) -> f64 {
        match self {
            Selection::Aic => (2.0 / pairs).exp_m1(),
            Selection::Bic => (pairs.ln() / pairs).exp_m1(),
            Selection::None | Selection::T { .. } | Selection::AdjustedR2 => 0.0,
        }
    }
}

/// How standard errors are estimated. [`Selection::T`] uses the same ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errors {
    /// For independent residuals of one variance.
    Classic,
    /// With Bartlett weights 1 − l/(lags + 1) and no small-sample factor.
    NeweyWest {
        /// The longest lag with any weight.
        lags: usize,
    },
}

/// The settings of an ordinary least squares model.
#[derive(Clone, Debug, PartialEq)]
pub struct OlsSettings {
    /// Whether the first term is a constant. It is never dropped.
    pub intercept: bool,
    /// How terms are chosen in each window.
    pub selection: Selection,
    /// The indices of features that selection never drops.
    pub keep: Vec<usize>,
    /// How standard errors are estimated.
    pub errors: Errors,
}

impl Default for OlsSettings {
    /// An intercept, every feature and classic errors.
    fn default() -> Self {
        Self { intercept: true, selection: Selection::None, keep: vec![], errors: Errors::Classic }
    }
}

impl OlsSettings {
    /// The term that the first feature is.
    pub(super) fn first_feature(&self) -> usize {
        usize::from(self.intercept)
    }

    pub(super) fn may_drop(&self, term: usize) -> bool {
        term.checked_sub(self.first_feature()).is_some_and(|feature| !self.keep.contains(&feature))
    }

    /// The Newey–West lags, if selection depends on them.
    pub(super) fn selection_lags(&self) -> Option<usize> {
        match (self.selection, self.errors) {
            (Selection::T { .. }, Errors::NeweyWest { lags }) => Some(lags),
            _ => None,
        }
    }
}

/// How much to compute for each window. It never changes a bit of what is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Estimates and term states.
    Estimates,
    /// Standard errors, t-scores, R² and the residual variance as well.
    Errors,
    /// [`Detail::Errors`], and what [`Fits::leverage`](super::Fits::leverage) needs.
    Leverage,
    /// [`Detail::Errors`], with adjusted R², AIC and BIC.
    Full,
}
