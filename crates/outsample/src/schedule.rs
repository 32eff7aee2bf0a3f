//! The timing rule: a forecast made at origin `t` uses only what was known at `t`.
//!
//! The pair at row `s` is the features at `s` and the outcome at `s + h`. It trains the forecast
//! at `t` only if `s + h <= t`. Nothing outside this module can make a training [`Window`].

use std::borrow::Cow;
use std::ops::Range;

use outsample_kernels::Span;
use outsample_kernels::elementwise::all_finite;
use outsample_kernels::least_squares::Pairs;
use smallvec::SmallVec;

use crate::slots::{ByOrigin, Slots};

/// The rows at which forecasts are wanted.
#[derive(Clone, Copy)]
pub(crate) enum Origins {
    From(usize),
    /// This row, which the held-out rows follow, and the last row for the live forecast.
    Holdout(usize),
}

impl Origins {
    /// Their rows on a clock of so many. `live` is as in a [`Rule`].
    pub(crate) fn slots(self, rows: usize, live: bool) -> Slots {
        match self {
            Origins::From(first) => Slots::between(first, rows),
            Origins::Holdout(origin) if live => Slots::pair(origin, rows - 1),
            Origins::Holdout(origin) => Slots::between(origin, origin + 1),
        }
    }

    /// How many of the rows an in-sample fit may see.
    pub(crate) fn visible(self, rows: usize) -> usize {
        match self {
            Origins::From(_) => rows,
            Origins::Holdout(origin) => origin + 1,
        }
    }
}

/// How one model is trained for one step.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub(crate) horizon: usize,
    /// Without it, every pair with `s < t` is admitted, as a leaky loop would.
    pub(crate) purge: bool,
    pub(crate) span: Span,
    pub(crate) min_train: usize,
    pub(crate) refit_every: usize,
    pub(crate) origins: Origins,
    /// Whether a holdout is followed by a fit on all rows.
    pub(crate) live: bool,
}

impl Rule {
    /// How many rows after its own a pair may first be trained on.
    pub(crate) fn wait(&self) -> usize {
        if self.purge { self.horizon } else { 1 }
    }

    /// The first row at which `min_train` of the pairs at `pair_rows` are known.
    pub(crate) fn trained_from(&self, mut pair_rows: impl Iterator<Item = usize>) -> usize {
        pair_rows.nth(self.min_train - 1).map_or(usize::MAX, |s| s + self.wait())
    }

    /// Whether training can start in time for a forecast whose outcome is known.
    pub(crate) fn can_be_tested(&self, trained_from: usize, last_pair: Option<usize>) -> bool {
        match self.origins {
            Origins::From(_) => Some(trained_from) <= last_pair,
            Origins::Holdout(origin) => trained_from <= origin,
        }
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
    pair_rows: Cow<'a, [usize]>,
    features: Vec<Cow<'a, [f64]>>,
    outcomes: Cow<'a, [f64]>,
    /// Each fit is made at one of these rows, and serves `refit_every` of them.
    origins: ByOrigin<usize>,
    /// For each fit, how many pairs were known.
    ends: SmallVec<[usize; 2]>,
}

impl<'a> Schedule<'a> {
    /// `backward` holds, at row `s + h`, the outcome for row `s`. No origin is an empty row.
    pub(crate) fn new(
        rule: Rule,
        features: &[&'a [f64]],
        backward: &'a [f64],
        empty_rows: &[usize],
    ) -> Self {
        let (rows, outcomes) = (backward.len(), backward.get(rule.horizon..).unwrap_or_default());
        let mut complete = Complete::default();
        features.iter().for_each(|feature| complete.require(feature, rows));
        let mut paired = complete.clone();
        paired.require(outcomes, rows);
        let pair_rows = paired.rows(0..outcomes.len());

        empty_rows.iter().for_each(|&row| complete.marks(rows)[row] = false);
        let trained_from = rule.trained_from(pair_rows.iter().copied());
        let origins: ByOrigin<usize> = match rule.origins {
            Origins::From(first) => {
                let mut origins = complete.rows(trained_from..rows);
                // Refits are counted from the first possible origin, so `test` changes no forecast.
                let unwanted = origins.partition_point(|&t| t < first);
                origins.drain(..unwanted - unwanted % rule.refit_every);
                origins.into()
            }
            Origins::Holdout(_) => {
                let wanted = rule.origins.slots(rows, rule.live).rows();
                wanted.filter(|&t| t >= trained_from && complete.has(t)).collect()
            }
        };

        let mut known = 0;
        let rows_of_fits = &origins[..];
        let pairs_known_at = |fit: usize| {
            let t = rows_of_fits[fit * rule.refit_every];
            while pair_rows.get(known).is_some_and(|s| s + rule.wait() <= t) {
                known += 1;
            }
            known
        };
        let ends = (0..origins.len().div_ceil(rule.refit_every)).map(pairs_known_at).collect();
        Schedule {
            rule,
            features: features.iter().map(|feature| pick(feature, &pair_rows)).collect(),
            outcomes: pick(outcomes, &pair_rows),
            pair_rows: pair_rows.into(),
            origins,
            ends,
        }
    }

    /// The same schedule with only the fits that are made at the origins that `keep` accepts.
    pub(crate) fn only(&self, keep: impl Fn(usize) -> bool) -> Schedule<'_> {
        let fits = || (0..self.fits()).filter(|&fit| keep(self.origin_of(fit)));
        Schedule {
            rule: self.rule,
            pair_rows: Cow::Borrowed(&self.pair_rows),
            features: self.features.iter().map(|feature| Cow::Borrowed(&**feature)).collect(),
            outcomes: Cow::Borrowed(&self.outcomes),
            origins: fits().flat_map(|fit| self.origins_of(fit..fit + 1)).copied().collect(),
            ends: fits().map(|fit| self.ends[fit]).collect(),
        }
    }

    pub(crate) fn horizon(&self) -> usize {
        self.rule.horizon
    }

    /// Whether there are enough pairs for a forecast whose outcome is known.
    pub(crate) fn can_be_tested(&self) -> bool {
        let trained_from = self.rule.trained_from(self.pair_rows.iter().copied());
        self.rule.can_be_tested(trained_from, self.pair_rows.last().copied())
    }

    pub(crate) fn pair_rows(&self) -> &[usize] {
        &self.pair_rows
    }

    /// The rows of the pairs whose outcomes are not held out.
    pub(crate) fn in_sample_rows(&self) -> &[usize] {
        let visible = self.rule.origins.visible(usize::MAX);
        &self.pair_rows[..self.pair_rows.partition_point(|s| s + self.rule.horizon < visible)]
    }

    /// The row at which a fit is made.
    pub(crate) fn origin_of(&self, fit: usize) -> usize {
        self.origins[fit * self.rule.refit_every]
    }

    pub(crate) fn origins(&self) -> &[usize] {
        &self.origins
    }

    pub(crate) fn fits(&self) -> usize {
        self.ends.len()
    }

    /// The fits that see no held-out row.
    pub(crate) fn tested_fits(&self) -> usize {
        match self.rule.origins {
            Origins::From(_) => self.fits(),
            Origins::Holdout(origin) => usize::from(self.origins.first() == Some(&origin)),
        }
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

    /// The windows of the first so many fits.
    pub(crate) fn windows(&self, fits: usize) -> Windows<'_> {
        let ends = &self.ends[..fits];
        let all = self.slice(0..ends.last().copied().unwrap_or(0));
        Windows { all, span: self.rule.span, ends: Cow::Borrowed(ends) }
    }

    /// All the pairs that are not held out. What is fitted on them is hindsight, and must be
    /// labelled in-sample.
    pub(crate) fn in_sample(&self) -> Window<'_> {
        self.slice(0..self.in_sample_rows().len())
    }

    fn slice(&self, pairs: Range<usize>) -> Window<'_> {
        Window {
            features: self.features.iter().map(|feature| &feature[pairs.clone()]).collect(),
            target: &self.outcomes[pairs],
            horizon: self.rule.horizon,
        }
    }
}

/// The rows on which each of some series has a value.
#[derive(Clone, Default)]
struct Complete {
    first: usize,
    /// Empty while no series has a gap after its first value, as most have not.
    marks: Vec<bool>,
}

impl Complete {
    fn require(&mut self, series: &[f64], rows: usize) {
        let first = series.iter().position(|x| !x.is_nan()).unwrap_or(series.len());
        self.first = self.first.max(first);
        if !all_finite(&series[first..]) {
            self.marks(rows).iter_mut().zip(series).for_each(|(has, x)| *has &= !x.is_nan());
        }
    }

    fn marks(&mut self, rows: usize) -> &mut [bool] {
        self.marks.resize(rows, true);
        &mut self.marks
    }

    fn has(&self, row: usize) -> bool {
        row >= self.first && self.marks.get(row) != Some(&false)
    }

    fn rows(&self, among: Range<usize>) -> Vec<usize> {
        let among = among.start.max(self.first)..among.end;
        if self.marks.is_empty() {
            return among.collect();
        }
        // With no branch, since gaps may fall at random.
        let (mut passed, mut count) = (vec![0; among.len()], 0);
        for row in among {
            passed[count] = row;
            count += usize::from(self.marks[row]);
        }
        passed.truncate(count);
        passed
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

/// The squared errors of rival forecasts, as far as they are known at an origin. Whatever weighs or
/// chooses among forecasts as it goes sees only this.
pub(crate) struct PastErrors<'a> {
    rivals: &'a [&'a [f64]],
    actual: &'a [f64],
    horizon: usize,
    counted: usize,
    sums: Vec<f64>,
}

impl<'a> PastErrors<'a> {
    pub(crate) fn new(rivals: &'a [&'a [f64]], actual: &'a [f64], horizon: usize) -> Self {
        PastErrors { rivals, actual, horizon, counted: 0, sums: vec![0.0; rivals.len()] }
    }

    /// Each rival's sum over the matured origins at which all of them made a forecast. Origins
    /// must be asked for in rising order.
    pub(crate) fn at(&mut self, origin: usize) -> &[f64] {
        let known = matured(origin, self.horizon);
        assert!(known >= self.counted, "later errors have been counted already");
        for row in std::mem::replace(&mut self.counted, known)..known {
            let errors = || self.rivals.iter().map(|rival| (self.actual[row] - rival[row]).powi(2));
            if errors().all(|error| !error.is_nan()) {
                self.sums.iter_mut().zip(errors()).for_each(|(sum, error)| *sum += error);
            }
        }
        &self.sums
    }

    /// The rival that has erred least. The first wins a tie, and so an empty record.
    pub(crate) fn best_at(&mut self, origin: usize) -> usize {
        least(self.at(origin))
    }
}

/// The place of the first of the smallest values.
pub(crate) fn least(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
