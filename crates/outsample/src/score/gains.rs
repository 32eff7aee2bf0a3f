//! Each model's gains over the benchmark by calendar period, and the tests on them.

use serde::{Deserialize, Serialize};

use super::significance::{diebold_mariano, mean_above_zero};
use super::{Added, ByPeriod, Sums, Test};
use crate::plan::Benchmark;
use crate::{EntityResult, Plan, StepView};

/// For each model: Clark–West's gain, the gain in squared error, and the agreement of directions.
const COLUMNS: usize = 3;

/// Whether a model beat the benchmark by more than luck. All three are one-sided.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tests {
    /// For a model that nests its benchmark: whether its extra terms carry any signal.
    pub clark_west: Test,
    /// Whether its squared error is smaller.
    pub diebold_mariano: Test,
    /// Whether its directions agree with the outcomes' more than chance would.
    pub pesaran_timmermann: Test,
}

/// Entities move together, and forecasts of one outcome are far from independent. So all the
/// forecasts for one period count as one observation: their mean.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Gains(ByPeriod);

impl Gains {
    /// Adds one step of an entity. `added` has each model's sums for it. Squared errors are
    /// multiplied by `scale`, so that no large entity drowns the others.
    pub(crate) fn add(
        &mut self,
        plan: &Plan,
        (entity, step): (&EntityResult, StepView<'_>),
        added: &[Added],
        scale: f64,
    ) {
        let (origins, kind) = (step.scored(), plan.target.kind);
        let outcomes = origins.iter().map(|origin| origin + step.horizon());
        self.0.add(COLUMNS * added.len(), &entity.clock, outcomes, |at, cells| {
            for (model, (cells, added)) in cells.chunks_exact_mut(COLUMNS).zip(added).enumerate() {
                let scored = step.record(model).at(origins[at]);
                let (miss, shift) =
                    (scored.actual - scored.benchmark, scored.forecast - scored.benchmark);
                // (a−b)² − (a−f)² + (b−f)², multiplied out so that nothing cancels.
                cells[0] += scale * (2.0 * miss * shift);
                cells[1] += scale * (2.0 * miss - shift) * shift;
                let ([called, rose], [calls, rises]) = (scored.ups(kind), added.up_shares);
                cells[2] += (f64::from(called) - calls) * (f64::from(rose) - rises);
            }
        });
    }

    pub(crate) fn merge(&mut self, other: Gains) {
        self.0.merge(other.0);
    }

    /// A model's mean gain in squared error, in each period.
    pub(crate) fn of(&self, model: usize) -> Vec<f64> {
        self.0.means(COLUMNS * model + 1)
    }

    /// `span` is the number of periods that one outcome covers, and `sums` are the model's.
    pub(crate) fn tests(&self, plan: &Plan, model: usize, span: usize, sums: &Sums) -> Tests {
        let column = |at: usize| self.0.means(COLUMNS * model + at);
        let is_unnested =
            matches!(plan.scoring.benchmark, Benchmark::Model(_)) && !plan.nests_benchmark(model);
        let agreement = column(2);
        Tests {
            clark_west: if is_unnested {
                Test::UNDEFINED
            } else {
                mean_above_zero(&column(0), span)
            },
            diebold_mariano: diebold_mariano(&self.of(model), span),
            pesaran_timmermann: if span == 1 && !plan.is_panel() {
                let variance: f64 =
                    sums.up_shares().iter().map(|share| share * (1.0 - share)).product();
                let total: f64 = agreement.iter().sum();
                Test::above_zero(total / (agreement.len() as f64 * variance).sqrt(), None)
            } else {
                mean_above_zero(&agreement, span)
            },
        }
    }
}
