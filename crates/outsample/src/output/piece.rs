//! The rows of each output.

use std::ops::Range;

use outsample_kernels::least_squares::Fits;

use super::Cell::{self, Count, Date, Number, Text};
use super::Output;
use crate::backtest::FitRows;
use crate::strategy::{PASSIVE, wealth};
use crate::summary::Term;
use crate::{EntityResult, Plan, StepView};

/// About how many rows make a piece.
const ROWS: usize = 4096;

/// Consecutive rows of an output, which can be laid out on a thread of their own.
#[derive(Clone)]
pub struct Piece<'a> {
    output: Output,
    plan: &'a Plan,
    entities: &'a [EntityResult],
    models: Range<usize>,
    origins: Range<usize>,
}

impl Output {
    /// The rows for `entities`, sorted by entity, model, origin and step, in pieces.
    pub fn pieces<'a>(
        self,
        plan: &'a Plan,
        entities: &'a [EntityResult],
    ) -> impl Iterator<Item = Piece<'a>> {
        let models = plan.models.len();
        let terms = plan.models.iter().map(|model| model.features.len() + 1).max().unwrap_or(1);
        let per_origin =
            plan.target.steps.len() * if self == Output::Coefficients { terms } else { 1 };
        let longest = entities.iter().map(|entity| entity.clock.len()).max().unwrap_or(1);
        let (together, origins) = match self {
            Output::Entities | Output::Regressions => (ROWS / (models * terms), usize::MAX),
            Output::Strategies | Output::FittedStrategies => {
                (ROWS / (models * longest), usize::MAX)
            }
            _ => (ROWS / (models * longest * per_origin), ROWS.div_ceil(per_origin)),
        };
        entities.chunks(together.max(1)).flat_map(move |entities| {
            let is_whole = together > 0 || origins == usize::MAX;
            let (models_each, origins_each) =
                if is_whole { (models, longest) } else { (1, origins) };
            (0..models).step_by(models_each).flat_map(move |model| {
                let rows = if is_whole { longest } else { entities[0].clock.len() };
                (0..rows).step_by(origins_each).map(move |origin| Piece {
                    output: self,
                    plan,
                    entities,
                    models: model..model + models_each,
                    origins: origin..origin + origins_each,
                })
            })
        })
    }
}

/// One model of one entity.
#[derive(Clone, Copy)]
struct Subject<'a> {
    plan: &'a Plan,
    result: &'a EntityResult,
    model: usize,
}

impl<'a> Piece<'a> {
    /// Calls `write` with each row's cells.
    pub fn rows(&self, mut write: impl FnMut(&[Cell<'a>])) {
        let write = &mut write;
        for result in self.entities {
            // A panel's portfolio has trades, but no forecasts of its own.
            let models = self.models.clone().filter(|_| result.steps.len() > 0);
            let subjects = models.map(|model| Subject { plan: self.plan, result, model });
            let first = match self.output {
                Output::Forecasts => result.steps.iter().map(|step| step.slots().first()).min(),
                _ => None,
            };
            let origins = self.origins.start.max(first.unwrap_or(0))
                ..self.origins.end.min(result.clock.len());
            let places = subjects.clone().flat_map(|subject| {
                origins
                    .clone()
                    .flat_map(move |row| result.steps.iter().map(move |step| (subject, row, step)))
            });
            match self.output {
                Output::Forecasts => {
                    places.for_each(|(it, row, step)| it.forecast(row, step, write))
                }
                Output::Fitted => places.for_each(|(it, row, step)| it.fitted(row, step, write)),
                Output::Coefficients => {
                    places.for_each(|(it, row, step)| it.coefficients(row, step, write))
                }
                Output::Fits => places.for_each(|(it, row, step)| it.fit(row, step, write)),
                Output::Strategies => self.trades(result, 0, write),
                Output::FittedStrategies => self.trades(result, 1, write),
                Output::Entities => subjects.for_each(|it| it.scores(write)),
                Output::Regressions => subjects.for_each(|it| it.regressions(write)),
            }
        }
    }

    fn trades(&self, result: &'a EntityResult, ledger: usize, write: &mut impl FnMut(&[Cell<'a>])) {
        let Some(ledger) = result.ledgers.get(ledger) else { return };
        for book in &ledger.books {
            let name = book.model.map_or(PASSIVE, |model| &self.plan.models[model].name);
            for (at, (&row, wealth)) in ledger.rows.iter().zip(wealth(&book.returns)).enumerate() {
                let [weight, position, gain, wealth] =
                    [book.weights[at], book.positions[at], book.returns[at], wealth].map(Number);
                write(&[
                    Text(&result.name),
                    Text(name),
                    Date(result.clock.date(row)),
                    weight,
                    position,
                    gain,
                    wealth,
                ]);
            }
        }
    }
}

/// A fit's horizon and rows and, for a linear model, its batch of solutions and place there.
type FitAt<'a> = (usize, &'a FitRows, Option<(&'a Fits, usize)>);

impl<'a> Subject<'a> {
    /// The entity, its group and the model.
    #[inline(always)]
    fn names(self) -> [Cell<'a>; 3] {
        let group = self.result.group.as_deref().unwrap_or_default();
        [Text(&self.result.name), Text(group), Text(&self.plan.models[self.model].name)]
    }

    #[inline(always)]
    fn date(self, row: usize) -> Cell<'a> {
        Date(self.result.clock.date(row))
    }

    fn forecast(self, row: usize, step: StepView<'a>, write: &mut impl FnMut(&[Cell<'a>])) {
        let track = step.track(self.model);
        let forecast = track.forecast_at(row);
        if forecast.is_nan() {
            return;
        }
        let ([entity, group, model], [lower, upper]) =
            (self.names(), track.bounds_at(row).map(Number));
        let [forecast, actual, benchmark] =
            [forecast, step.actual()[row], step.benchmark(row)].map(Number);
        let (origin, date, horizon) =
            (self.date(row), self.date(row + step.horizon()), Count(step.horizon()));
        write(&[
            entity, group, model, origin, date, horizon, forecast, lower, upper, actual, benchmark,
        ]);
    }

    fn fitted(self, row: usize, step: StepView<'a>, write: &mut impl FnMut(&[Cell<'a>])) {
        let Some(fitted) = step.fitted(self.model).map(|all| all[row]).filter(|it| !it.is_nan())
        else {
            return;
        };
        let ([entity, group, model], actual) = (self.names(), Number(step.actual()[row]));
        let (origin, date) = (self.date(row), self.date(row + step.horizon()));
        write(&[entity, group, model, origin, date, Count(step.horizon()), Number(fitted), actual]);
    }

    fn fit_at(self, row: usize, step: StepView<'a>) -> Option<FitAt<'a>> {
        step.track(self.model).fits.iter().find_map(|table| {
            let at = table.fits.binary_search_by_key(&row, |fit| fit.origin).ok()?;
            Some((table.horizon, &table.fits[at], table.solution(at)))
        })
    }

    fn coefficients(self, row: usize, step: StepView<'a>, write: &mut impl FnMut(&[Cell<'a>])) {
        let Some((horizon, _, Some((solved, at)))) = self.fit_at(row, step) else { return };
        let ([entity, _, model], origin) = (self.names(), self.date(row));
        for (term, label) in self.plan.models[self.model].terms().enumerate() {
            let [estimate, error, t] = [Fits::estimates, Fits::std_errors, Fits::t_scores]
                .map(|values| Number(values(solved, term)[at]));
            write(&[entity, model, origin, Count(horizon), Text(label), estimate, error, t]);
        }
    }

    fn fit(self, row: usize, step: StepView<'a>, write: &mut impl FnMut(&[Cell<'a>])) {
        let Some((horizon, rows, solution)) = self.fit_at(row, step) else { return };
        let [r2, adjusted, aic, bic] = [Fits::r2, Fits::adjusted_r2, Fits::aic, Fits::bic]
            .map(|values| Number(solution.map_or(f64::NAN, |(all, at)| values(all)[at])));
        let ([entity, _, model], [origin, first, last]) =
            (self.names(), [row, rows.first, rows.last].map(|row| self.date(row)));
        write(&[
            entity,
            model,
            origin,
            Count(horizon),
            first,
            last,
            Count(rows.pairs),
            r2,
            adjusted,
            aic,
            bic,
        ]);
    }

    #[rustfmt::skip]
    fn scores(self, write: &mut impl FnMut(&[Cell<'a>])) {
        let (result, [entity, group, model]) = (self.result, self.names());
        let it = result.scores(self.plan, self.model);
        write(&[
            entity, group, model, Text(self.plan.benchmark_name(result.benchmark)), Count(it.n),
            Number(it.r2_oos), Number(it.corr2), Number(it.rmse), Number(it.mae), Count(it.hits),
            Number(it.scaled_rmse), Number(it.smape), Number(it.mase), Number(it.coverage),
            Count(result.steps.tracks(self.model)[0].exploded.len()), Text(&result.notes),
        ]);
    }

    fn regressions(self, write: &mut impl FnMut(&[Cell<'a>])) {
        let [entity, group, model] = self.names();
        for fit in
            self.result.steps.iter().filter_map(|step| step.track(self.model).in_sample.as_ref())
        {
            let Some(regression) = &fit.regression else { continue };
            let (horizon, pairs, r2) = (Count(fit.horizon), Count(fit.pairs), Number(fit.r2));
            for (at, term) in self.plan.models[self.model].terms().enumerate() {
                let [estimate, error, t, p] = Term::figures(regression, at).map(Number);
                write(&[
                    entity,
                    group,
                    model,
                    horizon,
                    pairs,
                    r2,
                    Text(term),
                    estimate,
                    error,
                    t,
                    p,
                ]);
            }
        }
    }
}
