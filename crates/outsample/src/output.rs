//! Results laid out as tables, cell by cell, for any writer.

use std::ops::Range;

use outsample_kernels::least_squares::Fits;

use crate::{EntityResult, Plan, RowDate};

/// A table of results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Walk-forward and live forecasts.
    Forecasts,
    /// The fitted values of one fit on all pairs.
    Fitted,
    /// Each fit's coefficients.
    Coefficients,
    /// Each fit's training dates and statistics.
    Fits,
}

/// One cell of an [`Output`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A name.
    Text(&'a str),
    /// A date.
    Date(RowDate),
    /// A whole number.
    Count(usize),
    /// A number, or NaN for an empty cell.
    Number(f64),
}

/// Which kind of [`Cell`] a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the cell of the same name")]
pub enum CellType {
    Text,
    Date,
    Count,
    Number,
}

/// Consecutive rows of an output, which can be laid out on a thread of their own.
#[derive(Clone)]
pub struct Piece<'a> {
    output: Output,
    plan: &'a Plan,
    entity: &'a EntityResult,
    model: usize,
    origins: Range<usize>,
}

impl Output {
    /// Every output.
    pub const ALL: [Output; 4] =
        [Output::Forecasts, Output::Fitted, Output::Coefficients, Output::Fits];

    /// The name of its file or sheet.
    pub fn name(self) -> &'static str {
        match self {
            Output::Forecasts => "forecasts",
            Output::Fitted => "fitted",
            Output::Coefficients => "coefficients",
            Output::Fits => "fits",
        }
    }

    /// Its columns.
    #[rustfmt::skip]
    pub fn columns(self) -> &'static [(&'static str, CellType)] {
        use CellType::{Count, Date, Number, Text};
        match self {
            Output::Forecasts => &[
                ("entity", Text), ("group", Text), ("model", Text), ("origin", Date), ("date", Date),
                ("step", Count), ("forecast", Number), ("lower", Number), ("upper", Number),
                ("actual", Number), ("benchmark", Number),
            ],
            Output::Fitted => &[
                ("entity", Text), ("group", Text), ("model", Text), ("origin", Date), ("date", Date),
                ("step", Count), ("fitted", Number), ("actual", Number),
            ],
            Output::Coefficients => &[
                ("entity", Text), ("model", Text), ("origin", Date), ("step", Count), ("term", Text),
                ("estimate", Number), ("std_error", Number), ("t", Number),
            ],
            Output::Fits => &[
                ("entity", Text), ("model", Text), ("origin", Date), ("step", Count),
                ("train_first", Date), ("train_last", Date), ("pairs", Count), ("r2", Number),
                ("adj_r2", Number), ("aic", Number), ("bic", Number),
            ],
        }
    }

    /// The rows for `entities`, sorted by entity, model, origin and step, in pieces of at most a
    /// few thousand.
    pub fn pieces<'a>(
        self,
        plan: &'a Plan,
        entities: &'a [EntityResult],
    ) -> impl Iterator<Item = Piece<'a>> {
        let tracks = entities.iter().flat_map(|it| (0..plan.models.len()).map(move |at| (it, at)));
        tracks.flat_map(move |(entity, model)| {
            let terms =
                if self == Output::Coefficients { plan.models[model].features.len() } else { 0 };
            let length = 4096_usize.div_ceil((1 + terms) * entity.steps.len());
            (0..entity.clock.len()).step_by(length).map(move |start| {
                let origins = start..entity.clock.len().min(start + length);
                Piece { output: self, plan, entity, model, origins }
            })
        })
    }
}

impl<'a> Piece<'a> {
    /// Calls `write` with each row's cells.
    pub fn rows(&self, mut write: impl FnMut(&[Cell<'a>])) {
        use Cell::{Count, Date, Number, Text};
        let (result, model) = (self.entity, &self.plan.models[self.model]);
        let (entity, name) = (Text(&result.name), Text(&model.name));
        let group = Text(result.group.as_deref().unwrap_or_default());
        let date = |row| Date(result.clock.date(row));
        for row in self.origins.clone() {
            for step in &result.steps {
                let (track, horizon) = (&step.tracks[self.model], Count(step.horizon));
                let fit = || {
                    let table = track.fits.as_ref()?;
                    let at = table.fits.binary_search_by_key(&row, |fit| fit.origin).ok()?;
                    Some((&table.fits[at], table.solution(at)))
                };
                match self.output {
                    Output::Forecasts if !track.forecasts[row].is_nan() => write(&[
                        entity,
                        group,
                        name,
                        date(row),
                        date(row + step.horizon),
                        horizon,
                        Number(track.forecasts[row]),
                        Number(f64::NAN),
                        Number(f64::NAN),
                        Number(step.actual[row]),
                        Number(step.benchmark[row]),
                    ]),
                    Output::Forecasts => {}
                    Output::Fitted => {
                        let fitted = track.in_sample.as_ref().map(|fit| fit.fitted[row]);
                        if let Some(fitted) = fitted.filter(|fitted| !fitted.is_nan()) {
                            let (outcome, actual) =
                                (date(row + step.horizon), Number(step.actual[row]));
                            write(&[
                                entity,
                                group,
                                name,
                                date(row),
                                outcome,
                                horizon,
                                Number(fitted),
                                actual,
                            ]);
                        }
                    }
                    Output::Coefficients => {
                        let Some((_, Some((solved, at)))) = fit() else { continue };
                        for (term, label) in model.terms().enumerate() {
                            let [estimate, error, t] =
                                [Fits::estimates, Fits::std_errors, Fits::t_scores]
                                    .map(|values| Number(values(solved, term)[at]));
                            write(&[
                                entity,
                                name,
                                date(row),
                                horizon,
                                Text(label),
                                estimate,
                                error,
                                t,
                            ]);
                        }
                    }
                    Output::Fits => {
                        let Some((rows, solution)) = fit() else { continue };
                        let [r2, adjusted, aic, bic] =
                            [Fits::r2, Fits::adjusted_r2, Fits::aic, Fits::bic].map(|values| {
                                Number(solution.map_or(f64::NAN, |(all, at)| values(all)[at]))
                            });
                        let (first, last, pairs) =
                            (date(rows.first), date(rows.last), Count(rows.pairs));
                        write(&[
                            entity,
                            name,
                            date(row),
                            horizon,
                            first,
                            last,
                            pairs,
                            r2,
                            adjusted,
                            aic,
                            bic,
                        ]);
                    }
                }
            }
        }
    }
}
