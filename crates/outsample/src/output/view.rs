//! An entity's results as whole series, for a reader that would not go through them cell by cell.

use outsample_kernels::least_squares::Fits;

use crate::score::Sums;
use crate::strategy::wealth;
use crate::summary::{Live, Scores};
use crate::{EntityResult, Plan, RowDate, StepView};

/// One fit of a model.
#[derive(Clone, Copy)]
pub struct FitView<'a> {
    /// The row at which it was made.
    pub origin: usize,
    /// The rows of its first and last training pairs.
    pub trained_on: [usize; 2],
    /// How many pairs it had.
    pub pairs: usize,
    /// How many rows after each pair's features its outcome lies.
    pub horizon: usize,
    solution: Option<(&'a Fits, usize)>,
}

/// What became of a strategy's starting wealth of 1.
pub struct Wealth<'a> {
    /// The model that was traded, or none for the passive strategy.
    pub model: Option<usize>,
    /// Whether it traded on fitted values.
    pub in_sample: bool,
    /// The rows on which it earned returns.
    pub rows: &'a [usize],
    /// Its wealth after each.
    pub values: Vec<f64>,
}

impl EntityResult {
    /// Empty outside a panel, and for a panel's portfolio.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its group in a panel.
    pub fn group(&self) -> Option<&str> {
        self.group.as_deref()
    }

    /// The date of a row; past the last row, the date that is expected.
    pub fn date(&self, row: usize) -> RowDate {
        self.clock.date(row)
    }

    /// Its steps, shortest first. A panel's portfolio has none.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = StepView<'_>> + Clone {
        self.steps.iter()
    }

    /// A model's latest forecast for one of its steps whose outcome is still to come.
    pub fn live(&self, step: StepView<'_>, model: usize) -> Option<Live> {
        let (track, horizon) = (step.track(model), step.horizon());
        let origin = track.origins().next_back().filter(|row| row + horizon >= self.clock.len())?;
        let [lower, upper] = track.bounds_at(origin);
        Some(Live {
            origin: self.clock.date(origin),
            date: self.clock.date(origin + horizon),
            step: horizon,
            forecast: track.forecast_at(origin),
            lower,
            upper,
            benchmark: step.benchmark(origin),
        })
    }

    /// A model's scores over every step.
    pub fn scores(&self, plan: &Plan, model: usize) -> Scores {
        let mut sums = Sums::new(plan);
        sums.add_entity(self, model);
        sums.scores()
    }

    /// Each strategy's wealth, out of sample and then in sample.
    pub fn wealth(&self) -> impl Iterator<Item = Wealth<'_>> {
        self.ledgers.iter().enumerate().flat_map(|(at, ledger)| {
            ledger.books.iter().map(move |book| Wealth {
                model: book.model,
                in_sample: at > 0,
                rows: &ledger.rows,
                values: wealth(&book.returns).collect(),
            })
        })
    }
}

impl<'a> StepView<'a> {
    /// A model's forecast.
    pub fn forecast(self, model: usize, origin: usize) -> f64 {
        self.track(model).forecast_at(origin)
    }

    /// The ends of a forecast's interval.
    pub fn bounds(self, model: usize, origin: usize) -> [f64; 2] {
        self.track(model).bounds_at(origin)
    }

    /// Whether a forecast called the direction.
    pub fn is_hit(self, plan: &Plan, model: usize, origin: usize) -> bool {
        self.slots().find(origin).is_some()
            && self.record(model).at(origin).is_hit(plan.target.kind)
    }

    /// The values of a model's one fit on all pairs, where that was made.
    pub fn fitted(self, model: usize) -> Option<&'a [f64]> {
        let fit = self.track(model).in_sample.as_ref()?;
        (fit.horizon == self.horizon()).then_some(&fit.fitted)
    }

    /// A model's fits in order, if the sink [wants](crate::Sink::wants) fits or coefficients.
    pub fn fits(self, model: usize) -> Vec<FitView<'a>> {
        let mut fits = Vec::new();
        for table in &self.track(model).fits {
            fits.extend(table.fits.iter().enumerate().map(|(at, fit)| FitView {
                origin: fit.origin,
                trained_on: [fit.first, fit.last],
                pairs: fit.pairs,
                horizon: table.horizon,
                solution: table.solution(at),
            }));
        }
        fits.sort_by_key(|fit| fit.origin);
        fits
    }
}

impl FitView<'_> {
    /// A term's coefficient: NaN if it was dropped, or the model is not linear.
    pub fn estimate(&self, term: usize) -> f64 {
        self.solution.map_or(f64::NAN, |(fits, at)| fits.estimates(term)[at])
    }

    /// Its t-score, where it has one.
    pub fn t_score(&self, term: usize) -> f64 {
        self.solution.map_or(f64::NAN, |(fits, at)| fits.t_scores(term)[at])
    }
}

impl Plan {
    /// The names of a model's terms, in the order of its coefficients.
    pub fn term_names(&self, model: usize) -> impl Iterator<Item = &str> {
        self.models[model].terms()
    }

    /// The |t| at which a model's terms count as significant, if they have t-scores.
    pub fn t_cutoff(&self, model: usize) -> Option<f64> {
        self.models[model].method.linear()?.t_cutoff()
    }
}
