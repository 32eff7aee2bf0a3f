//! One entity's outcomes and forecasts over time.

use outsample::summary::Live;
use outsample::{EntityResult, StepView};

use super::Line;

/// Lines by the date of the outcome.
pub(crate) struct Paths {
    /// The step that is drawn, or none where every step of a single origin is.
    pub(crate) horizon: Option<usize>,
    pub(crate) actual: Line,
    pub(crate) benchmark: Line,
    pub(crate) models: Vec<ModelPath>,
}

pub(crate) struct ModelPath {
    pub(crate) forecasts: Line,
    /// The lower and upper ends of the intervals.
    pub(crate) bounds: Option<[Line; 2]>,
    pub(crate) live: Vec<Live>,
}

impl Paths {
    pub(super) fn new(entity: &EntityResult, models: usize, points: usize, bounds: bool) -> Self {
        let shown = first_scored(entity);
        let scored = entity.steps().flat_map(|it| it.scored().iter().map(move |&row| (it, row)));
        let is_one_origin = scored.clone().all(|(_, origin)| origin == shown.scored()[0]);
        let start = shown.scored()[0];
        let over_time = |from: usize, values: &[f64]| {
            Line::thinned(values, |at| entity.date(from + at + shown.horizon()), points)
        };
        let line = |value: &dyn Fn(StepView<'_>, usize) -> f64| {
            if is_one_origin {
                let (dates, values): (Vec<_>, Vec<_>) = (scored.clone())
                    .map(|(step, row)| (entity.date(row + step.horizon()), value(step, row)))
                    .unzip();
                return Line::thinned(&values, |at| dates[at], points);
            }
            let origins = start..shown.actual().len();
            over_time(start, &origins.map(|origin| value(shown, origin)).collect::<Vec<_>>())
        };
        let path = |model: usize| ModelPath {
            forecasts: line(&|step, row| step.forecast(model, row)),
            bounds: bounds.then(|| [0, 1].map(|end| line(&|it, row| it.bounds(model, row)[end]))),
            live: entity.steps().filter_map(|step| entity.live(step, model)).collect(),
        };
        // A short test makes sense only beside the history that led up to it.
        let lead_in = if is_one_origin { 60.max(4 * entity.steps().len()) } else { 30 };
        let from = start.saturating_sub(lead_in.saturating_sub(shown.scored().len()));
        Paths {
            horizon: (!is_one_origin).then_some(shown.horizon()),
            actual: over_time(from, &shown.actual()[from..]),
            benchmark: line(&|step, row| step.benchmark(row)),
            models: (0..models).map(path).collect(),
        }
    }
}

/// The shortest step that has a score.
pub(super) fn first_scored(entity: &EntityResult) -> StepView<'_> {
    entity.steps().find(|step| !step.scored().is_empty()).expect("every entity has a score")
}
