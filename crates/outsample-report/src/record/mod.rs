//! What is kept of a run's rows, to be drawn once its summary is known.

mod detail;
mod entities;
mod paths;
mod terms;
mod thin;

pub(crate) use detail::{Detail, Fit};
pub(crate) use entities::{BINS, Entities, Entity};
use outsample::{EntityResult, Output, Plan, Result, Sink, Wealth};
pub(crate) use paths::Paths;
use rayon::prelude::*;
pub(crate) use terms::Terms;
pub(crate) use thin::Line;

/// The [`Sink`] that keeps what a [`Report`](crate::Report) draws. Its size does not grow with the
/// number of rows or entities.
pub struct Recorder {
    is_panel: bool,
    /// Outside a panel.
    pub(crate) paths: Option<Paths>,
    /// Outside a panel, one for each model.
    pub(crate) details: Vec<Detail>,
    pub(crate) entities: Entities,
    pub(crate) books: Vec<Book>,
}

/// One strategy over time.
pub(crate) struct Book {
    /// None for the passive strategy.
    pub(crate) model: Option<usize>,
    pub(crate) in_sample: bool,
    pub(crate) wealth: Line,
    pub(crate) drawdown: Line,
}

impl Recorder {
    /// A recorder for one run or audit of `plan`, or for a sweep that has it as a cell.
    pub fn new(plan: &Plan) -> Self {
        Recorder {
            is_panel: plan.is_panel(),
            paths: None,
            details: Vec::new(),
            entities: Entities::new(plan),
            books: Vec::new(),
        }
    }
}

impl Sink for Recorder {
    fn wants(&self, output: Output) -> bool {
        match output {
            Output::Forecasts | Output::Strategies | Output::FittedStrategies => true,
            Output::Fitted | Output::Coefficients | Output::Fits => !self.is_panel,
            _ => false,
        }
    }

    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> Result<()> {
        let models = plan.model_names().len();
        let points = (16_000 / models).clamp(200, 3000);
        match entities {
            [only] if !self.is_panel || only.steps().len() == 0 => {
                self.books = only.wealth().map(|it| Book::new(only, &it, points)).collect();
                if !self.is_panel {
                    let detail = |model| Detail::new(plan, only, model, points);
                    (self.paths, self.details) = rayon::join(
                        || Some(Paths::new(only, models, points, true)),
                        || (0..models).into_par_iter().map(detail).collect(),
                    );
                }
            }
            _ => self.entities.add(plan, entities),
        }
        Ok(())
    }
}

impl Book {
    fn new(entity: &EntityResult, wealth: &Wealth<'_>, points: usize) -> Self {
        let falls = wealth.values.iter().scan(1.0, |peak: &mut f64, &value| {
            *peak = peak.max(value);
            Some(value / *peak - 1.0)
        });
        let line =
            |values: &[f64]| Line::thinned(values, |at| entity.date(wealth.rows[at]), points);
        Book {
            model: wealth.model,
            in_sample: wealth.in_sample,
            wealth: line(&wealth.values),
            drawdown: line(&falls.collect::<Vec<_>>()),
        }
    }
}
