//! A linear model's terms from fit to fit.

use outsample::{EntityResult, FitView, Plan, RowDate};

use super::Line;
use super::thin::stretches;

/// The most terms of one model that are drawn.
const MOST_TERMS: usize = 36;
/// About how many values the terms of all models may have between them.
const VALUES: usize = 40_000;

pub(crate) struct Terms {
    /// Set where the values are t-scores. A penalised model has only coefficients.
    pub(crate) cutoff: Option<f64>,
    /// How many fits and terms there were.
    pub(crate) fits: usize,
    pub(crate) count: usize,
    /// Where each stretch of fits starts.
    pub(crate) dates: Vec<RowDate>,
    pub(crate) shown: Vec<Term>,
}

pub(crate) struct Term {
    pub(crate) name: String,
    pub(crate) path: Line,
    /// The value furthest from zero in each stretch.
    pub(crate) peaks: Vec<f64>,
}

impl Terms {
    pub(super) fn new(
        plan: &Plan,
        entity: &EntityResult,
        model: usize,
        fits: &[FitView<'_>],
    ) -> Option<Self> {
        let names: Vec<&str> = plan.term_names(model).collect();
        let is_linear = |fit: &FitView<'_>| (0..names.len()).any(|it| !fit.estimate(it).is_nan());
        if fits.len() < 3 || !fits.iter().any(is_linear) {
            return None;
        }
        let cutoff = plan.t_cutoff(model);
        let value = if cutoff.is_some() { FitView::t_score } else { FitView::estimate };
        let values = |term: usize| fits.iter().map(move |fit| value(fit, term));

        let mut shown: Vec<usize> = (0..names.len()).collect();
        if shown.len() > MOST_TERMS {
            let size = |term| values(term).filter(|it| !it.is_nan()).map(f64::abs).sum();
            let sizes: Vec<f64> = (0..names.len()).map(size).collect();
            shown.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
            shown.truncate(MOST_TERMS);
            shown.sort_unstable();
        }
        let models = 0..plan.model_names().len();
        let all: usize = models.map(|it| plan.term_names(it).count().min(MOST_TERMS)).sum();
        let points = (VALUES / all).clamp(40, 1000);
        let parts = || stretches(0..fits.len(), points);
        let date = |fit: usize| entity.date(fits[fit].origin);
        let further = |a: f64, b: f64| if a.is_nan() || b.abs() > a.abs() { b } else { a };
        let term = |at: usize| {
            let values: Vec<f64> = values(at).collect();
            let peaks = parts().map(|part| values[part].iter().copied().fold(f64::NAN, further));
            let peaks = peaks.collect();
            Term { name: names[at].into(), path: Line::thinned(&values, date, points), peaks }
        };
        Some(Terms {
            cutoff,
            fits: fits.len(),
            count: names.len(),
            dates: parts().map(|part| date(part.start)).collect(),
            shown: shown.into_iter().map(term).collect(),
        })
    }
}
