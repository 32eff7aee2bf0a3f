//! Each step's outcomes and origins.

use super::Backtest;
use super::results::{StepResult, StepView, Steps};
use crate::formula::Step;
use crate::plan::{Sample, Tail};
use crate::schedule::Origins;
use crate::slots::ByOrigin;

impl Backtest<'_> {
    /// The steps, with no track or benchmark yet.
    pub(super) fn steps(&self) -> Steps {
        let (target, rows) = (&self.plan.target, self.frame.clock.len());
        let length = |steps: &[Step]| rows + steps[steps.len() - 1].horizon.min(rows);
        let mut outcomes = Vec::with_capacity(target.formulas().map(length).sum());
        let mut results = Vec::with_capacity(target.steps.len());
        for steps in target.formulas() {
            let start = outcomes.len();
            outcomes.extend_from_slice(&self.values[steps[0].backward]);
            outcomes.resize(start + length(steps), f64::NAN);
            results.extend(steps.iter().map(|step| {
                let first_outcome = start + step.horizon.min(rows);
                let first = self.first_origin(&outcomes[first_outcome..][..rows], step.horizon);
                StepResult {
                    horizon: step.horizon,
                    slots: self.origins_from(first).slots(rows, self.extras.live),
                    first_outcome,
                    benchmark: ByOrigin::new(),
                    scored: ByOrigin::new(),
                }
            }));
        }
        Steps { results, tracks: Vec::new(), outcomes, rows }
    }

    fn first_origin(&self, actual: &[f64], horizon: usize) -> usize {
        let mut known = (0..actual.len()).rev().filter(|&row| !actual[row].is_nan());
        match self.sample {
            Sample::All => 0,
            Sample::Test(Tail::Last(origins)) => known.nth(origins - 1).unwrap_or(0),
            Sample::Test(Tail::From(date)) => {
                self.frame.clock.rows_before(self.frame.place(date)).saturating_sub(horizon)
            }
            Sample::Holdout(_) => self.last_visible,
        }
    }

    fn origins_from(&self, first: usize) -> Origins {
        match self.sample {
            Sample::Holdout(_) => Origins::Holdout(first),
            Sample::All | Sample::Test(_) => Origins::From(first),
        }
    }

    pub(super) fn origins(&self, step: StepView<'_>) -> Origins {
        self.origins_from(step.slots().first())
    }
}
