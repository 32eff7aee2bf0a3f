//! Each step's outcomes and origins, and which of those are scored.

use super::Backtest;
use super::results::{StepResult, StepView, Steps};
use crate::plan::{Sample, Tail};
use crate::schedule::Origins;
use crate::slots::ByOrigin;

impl Backtest<'_> {
    /// The steps, with no track or benchmark yet.
    pub(super) fn steps(&self) -> Steps {
        let (steps, rows) = (&self.plan.target.steps, self.frame.clock.len());
        let formulas = || steps.chunk_by(|one, next| one.backward == next.backward);
        let length =
            |steps: &[crate::formula::Step]| rows + steps[steps.len() - 1].horizon.min(rows);
        let mut outcomes = Vec::with_capacity(formulas().map(length).sum());
        let mut results = Vec::with_capacity(steps.len());
        for steps in formulas() {
            let start = outcomes.len();
            outcomes.extend_from_slice(&self.values[steps[0].backward]);
            outcomes.resize(start + length(steps), f64::NAN);
            results.extend(steps.iter().map(|step| {
                let first_outcome = start + step.horizon.min(rows);
                let origins = self.find_origins(&outcomes[first_outcome..][..rows], step.horizon);
                StepResult {
                    horizon: step.horizon,
                    slots: origins.slots(rows, self.extras.live),
                    first_outcome,
                    benchmark: ByOrigin::new(),
                    scored: ByOrigin::new(),
                }
            }));
        }
        Steps { results, tracks: Vec::new(), outcomes, rows }
    }

    fn find_origins(&self, actual: &[f64], horizon: usize) -> Origins {
        let mut known = (0..actual.len()).rev().filter(|&row| !actual[row].is_nan());
        match self.sample {
            Sample::All => Origins::From(0),
            Sample::Test(Tail::Last(origins)) => Origins::From(known.nth(origins - 1).unwrap_or(0)),
            Sample::Test(Tail::From(date)) => Origins::From(
                self.frame.clock.rows_before(self.frame.place(date)).saturating_sub(horizon),
            ),
            Sample::Holdout(_) => Origins::Holdout(self.last_visible),
        }
    }

    pub(super) fn origins(&self, step: StepView<'_>) -> Origins {
        match self.sample {
            Sample::Holdout(_) => Origins::Holdout(self.last_visible),
            Sample::All | Sample::Test(_) => Origins::From(step.slots().first()),
        }
    }
}

impl Steps {
    /// Gives a step its benchmark, which settles the origins that are scored.
    pub(super) fn set_benchmark(&mut self, at: usize, benchmark: ByOrigin<f64>) {
        let step = self.get(at);
        let (slots, actual, forecasts) = (step.slots(), step.actual(), &benchmark[..]);
        // A row that lacks anything is struck out, with no branch, and those are then dropped.
        const STRUCK: usize = usize::MAX;
        let mut scored = slots.map(|row| match (actual[row] + forecasts[slots.of(row)]).is_nan() {
            true => STRUCK,
            false => row,
        });
        let rows = &mut scored[..];
        for track in step.tracks() {
            let marked = rows.iter_mut().zip(&track.forecasts);
            marked.for_each(|(row, forecast)| *row = if forecast.is_nan() { STRUCK } else { *row });
        }
        let mut count = 0;
        for slot in 0..rows.len() {
            rows[count] = rows[slot];
            count += usize::from(rows[count] != STRUCK);
        }
        scored.truncate(count);
        (self.results[at].benchmark, self.results[at].scored) = (benchmark, scored);
    }
}
