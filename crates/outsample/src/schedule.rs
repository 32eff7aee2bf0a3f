//! The timing rule: a forecast made at origin `t` uses only what was known at `t`.
//!
//! The pair at row `s` is the features at `s` and the outcome at `s + h`. It trains the forecast
//! at `t` only if `s + h <= t`. Nothing outside this module can make a training [`Window`].

use std::borrow::Cow;
use std::ops::Range;

use outsample_kernels::Span;
use outsample_kernels::least_squares::Pairs;

/// How one model is trained for one step.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub(crate) horizon: usize,
    /// Without it, every pair with `s < t` is admitted, as a leaky loop would.
    pub(crate) purge: bool,
    pub(crate) span: Span,
    pub(crate) min_train: usize,
    pub(crate) refit_every: usize,
    /// The first row at which a forecast is wanted.
    pub(crate) first_origin: usize,
}

impl Rule {
    /// How many rows after its own a pair may first be trained on.
    fn wait(&self) -> usize {
        if self.purge { self.horizon } else { 1 }
    }
}

/// The training pairs of one fit, oldest first and with no value missing.
pub struct Window<'a> {
    features: Vec<&'a [f64]>,
    target: &'a [f64],
    horizon: usize,
}

impl<'a> Window<'a> {
    /// One column for each feature.
    pub fn features(&self) -> &[&'a [f64]] {
        &self.features
    }

    /// The outcomes.
    pub fn target(&self) -> &'a [f64] {
        self.target
    }

    /// How many rows after its features each outcome lies.
    pub fn horizon(&self) -> usize {
        self.horizon
    }

    pub(crate) fn pairs(&self) -> Pairs<'_> {
        Pairs { features: &self.features, target: self.target }
    }

    /// The same pairs, with one feature's values drawn anew.
    pub(crate) fn redraw(&mut self, feature: usize, values: &'a [f64]) {
        self.features[feature] = values;
    }

    /// This window as a schedule of one fit.
    pub(crate) fn alone(self) -> Windows<'a> {
        Windows { ends: vec![self.target.len()].into(), span: Span::Expanding, all: self }
    }
}

/// Every window of a schedule at once, for the sliding kernel.
pub(crate) struct Windows<'a> {
    all: Window<'a>,
    span: Span,
    ends: Cow<'a, [usize]>,
}

impl Windows<'_> {
    pub(crate) fn pairs(&self) -> Pairs<'_> {
        self.all.pairs()
    }

    pub(crate) fn span(&self) -> Span {
        self.span
    }

    /// For each fit, how many pairs were known.
    pub(crate) fn ends(&self) -> &[usize] {
        &self.ends
    }

    pub(crate) fn horizon(&self) -> usize {
        self.all.horizon
    }
}

/// For one model and step: the complete pairs, and each fit's pairs and origins.
pub(crate) struct Schedule<'a> {
    rule: Rule,
    /// The row of each complete pair.
    pair_rows: Vec<usize>,
    features: Vec<Cow<'a, [f64]>>,
    outcomes: Cow<'a, [f64]>,
    /// Each fit is made at one of these rows, and serves `refit_every` of them.
    origins: Vec<usize>,
    ends: Vec<usize>,
}

impl<'a> Schedule<'a> {
    /// `backward` holds, at row `s + h`, the outcome for row `s`. No origin is an empty row.
    pub(crate) fn new(
        rule: Rule,
        features: &[&'a [f64]],
        backward: &'a [f64],
        empty_rows: &[usize],
    ) -> Self {
        let mut has_features = vec![true; backward.len()];
        for feature in features {
            has_features.iter_mut().zip(*feature).for_each(|(has, x)| *has &= !x.is_nan());
        }
        let outcomes = backward.get(rule.horizon..).unwrap_or_default();
        let mut pair_rows = Vec::with_capacity(outcomes.len());
        pair_rows.extend((0..outcomes.len()).filter(|&s| has_features[s] && !outcomes[s].is_nan()));

        empty_rows.iter().for_each(|&row| has_features[row] = false);
        let trained_from =
            pair_rows.get(rule.min_train - 1).map_or(usize::MAX, |s| s + rule.wait());
        let mut origins = Vec::with_capacity(backward.len().saturating_sub(trained_from));
        origins.extend((trained_from..backward.len()).filter(|&t| has_features[t]));
        // Refits are counted from the first possible origin, so `test` never changes a forecast.
        let unwanted = origins.partition_point(|&t| t < rule.first_origin);
        origins.drain(..unwanted - unwanted % rule.refit_every);

        let mut known = 0;
        let pairs_known_at = |&t: &usize| {
            while pair_rows.get(known).is_some_and(|s| s + rule.wait() <= t) {
                known += 1;
            }
            known
        };
        let ends = origins.iter().step_by(rule.refit_every).map(pairs_known_at).collect();
        Schedule {
            rule,
            features: features.iter().map(|feature| pick(feature, &pair_rows)).collect(),
            outcomes: pick(outcomes, &pair_rows),
            pair_rows,
            origins,
            ends,
        }
    }

    /// Whether any pair comes late enough to have been forecast.
    pub(crate) fn can_be_tested(&self) -> bool {
        let trained = self.pair_rows.get(self.rule.min_train - 1);
        trained.is_some_and(|s| Some(&(s + self.rule.wait())) <= self.pair_rows.last())
    }

    pub(crate) fn pair_rows(&self) -> &[usize] {
        &self.pair_rows
    }

    pub(crate) fn origins(&self) -> &[usize] {
        &self.origins
    }

    pub(crate) fn fits(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn origins_per_fit(&self) -> usize {
        self.rule.refit_every
    }

    /// The origins that these fits serve. A fit is made at the first of its own.
    pub(crate) fn origins_of(&self, fits: Range<usize>) -> &[usize] {
        let each = self.rule.refit_every;
        &self.origins[fits.start * each..(fits.end * each).min(self.origins.len())]
    }

    /// Which of the complete pairs train this fit.
    pub(crate) fn pairs_of(&self, fit: usize) -> Range<usize> {
        self.rule.span.start(self.ends[fit])..self.ends[fit]
    }

    pub(crate) fn window(&self, fit: usize) -> Window<'_> {
        self.slice(self.pairs_of(fit))
    }

    pub(crate) fn windows(&self) -> Windows<'_> {
        Windows { all: self.in_sample(), span: self.rule.span, ends: Cow::Borrowed(&self.ends) }
    }

    /// All the pairs. What is fitted on them is hindsight, and must be labelled in-sample.
    pub(crate) fn in_sample(&self) -> Window<'_> {
        self.slice(0..self.pair_rows.len())
    }

    fn slice(&self, pairs: Range<usize>) -> Window<'_> {
        Window {
            features: self.features.iter().map(|feature| &feature[pairs.clone()]).collect(),
            target: &self.outcomes[pairs],
            horizon: self.rule.horizon,
        }
    }
}

/// The values at `rows`, borrowed where the rows are consecutive.
pub(crate) fn pick<'a>(values: &'a [f64], rows: &[usize]) -> Cow<'a, [f64]> {
    match rows {
        [first, .., last] if last - first + 1 == rows.len() => {
            Cow::Borrowed(&values[*first..=*last])
        }
        _ => rows.iter().map(|&row| values[row]).collect(),
    }
}

/// How many origins, counted from row 0, have outcomes that are known at `origin`.
pub(crate) fn matured(origin: usize, horizon: usize) -> usize {
    (origin + 1).saturating_sub(horizon)
}
