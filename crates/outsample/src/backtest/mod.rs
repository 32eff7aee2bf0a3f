//! The backtest of one entity: every model and step, then the benchmark.

mod benchmark;
mod diagnose;
mod driver;
mod in_sample;
mod intervals;
mod leads;
mod recurse;
mod results;
mod scratch;
mod steps;
mod walk;

pub use results::{EntityResult, StepView};
pub(crate) use results::{FitRows, InSample, Steps, TermTally, Track};

use serde::{Deserialize, Serialize};

use crate::formula::{FeatureValues, Inputs, NodeId, Values};
use crate::plan::{Plan, Sample, Tail};
use crate::progress::Share;
use crate::slots::{ByOrigin, Slots};
use crate::timeline::Frame;
use crate::{Result, TargetKind, printable, random, strategy};

/// What to work out beyond the forecasts.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Extras {
    pub(crate) fits: bool,
    pub(crate) in_sample: bool,
    pub(crate) intervals: bool,
    /// What nothing is scored on: the last row's intervals and, under `holdout`, its fit.
    pub(crate) live: bool,
    pub(crate) strategy: bool,
    /// Notes, and the checks on the data that can stop a run.
    pub(crate) checks: bool,
    /// Fit nothing, and forecast 0: enough to find the origins that would be scored.
    pub(crate) rehearsal: bool,
}

impl Extras {
    pub(crate) const NONE: Extras = Extras {
        fits: false,
        in_sample: false,
        intervals: false,
        live: false,
        strategy: false,
        checks: false,
        rehearsal: false,
    };
}

#[derive(Clone, Copy)]
struct Backtest<'a> {
    plan: &'a Plan,
    frame: &'a Frame<'a>,
    values: &'a Values<'a>,
    /// Each model's features at every row.
    features: &'a [Vec<&'a [f64]>],
    sample: Sample,
    /// The last row that is not held out.
    last_visible: usize,
    stream: u64,
    extras: Extras,
}

pub(crate) fn backtest(
    plan: &Plan,
    frame: &Frame<'_>,
    extras: Extras,
    share: Share<'_>,
) -> Result<EntityResult> {
    backtest_on(plan, (frame, &plan.program.run(&inputs(plan, frame))), extras, share)
}

/// What a plan's formulas are evaluated on.
pub(crate) fn inputs<'a, 'b>(plan: &Plan, frame: &'a Frame<'b>) -> Inputs<'a, 'b> {
    let stream = random::mix_name(plan.seed, frame.entity);
    Inputs { given: &frame.columns, rows: 0..frame.clock.len(), stream }
}

/// [`backtest`], with the formulas evaluated already.
pub(crate) fn backtest_on(
    plan: &Plan,
    (frame, values): (&Frame<'_>, &Values<'_>),
    extras: Extras,
    share: Share<'_>,
) -> Result<EntityResult> {
    let (rows, stream) = (frame.clock.len(), values.stream());
    // Fresh noise is drawn for each fit's pairs. At origins, any independent draws will do.
    let features = || plan.models.iter().flat_map(|model| &model.features);
    let fresh = features().filter(|feature| feature.values == FeatureValues::FreshNoise).count();
    let draw =
        |at| random::normals(random::mix(random::mix_name(stream, "fresh"), at as u64), rows);
    let at_origins: Vec<Vec<f64>> = (0..fresh).map(draw).collect();
    let features = plan.models.iter().map(|model| {
        let mut fresh = at_origins.iter();
        let columns = model.features.iter().map(|feature| match feature.values {
            FeatureValues::Formula(node) => &values[node],
            FeatureValues::FreshNoise => fresh.next().expect("one for each"),
        });
        columns.collect()
    });
    let features = &features.collect::<Vec<_>>();
    let (sample, last_visible) = (plan.sample, last_visible_row(plan.sample, frame)?);
    Backtest { plan, frame, values, features, sample, last_visible, stream, extras }.run(share)
}

fn last_visible_row(sample: Sample, frame: &Frame<'_>) -> Result<usize> {
    let clock = &frame.clock;
    let kept = match sample {
        Sample::Holdout(Tail::Last(rows)) => clock.len().saturating_sub(rows),
        Sample::Holdout(Tail::From(date)) => clock.rows_before(frame.place(date)),
        Sample::All | Sample::Test(_) => return Ok(clock.len() - 1),
    };
    match kept {
        1.. if kept < clock.len() => Ok(kept - 1),
        _ => Err(diagnose::bad_holdout(clock, kept)),
    }
}

impl Backtest<'_> {
    fn run(&self, share: Share<'_>) -> Result<EntityResult> {
        let (plan, frame) = (self.plan, self.frame);
        let subject = &self.values[plan.target.subject];
        let visible = self.last_visible + 1;
        let mut notes = Vec::new();
        if self.extras.checks {
            notes.clone_from(&frame.notes);
            diagnose::check_units(plan, subject, frame.clock.frequency())?;
            if plan.is_panel() {
                diagnose::check_varies(plan, &subject[..visible])?;
            }
            if let Some((rate, text)) =
                plan.strategy.iter().find_map(|it| it.annual_risk_free.as_ref())
            {
                strategy::check_rate(&self.values[*rate], text, &mut notes)?;
            }
            let is_a_return = |&subject: &NodeId| {
                matches!(plan.graph.as_call(subject), Some(("returns" | "log_returns", _, [1.0])))
            };
            let spelt_as_level = Some(plan.target.subject).filter(is_a_return);
            if let Some(returns) = plan.target.one_row_return.or(spelt_as_level) {
                leads::check(plan, frame, &self.values[returns], &mut notes)?;
            }
        }
        let mut steps = self.walk_all(|_| true, share)?;
        let benchmark = self.add_benchmark(&mut steps)?;
        if steps.iter().all(|step| step.scored().is_empty()) {
            return Err(diagnose::nothing_to_score(plan, frame));
        }
        if self.extras.checks {
            notes.extend(diagnose::notes(plan, frame, steps.get(0), self.features));
        }
        let ledgers = match plan.strategy.as_ref().filter(|_| self.extras.strategy) {
            Some(rules) => {
                strategy::trade(plan, rules, (frame, self.values), steps.get(0), &mut notes)?
            }
            None => Vec::new(),
        };
        Ok(EntityResult {
            name: frame.entity.into(),
            group: frame.group.map(String::from),
            clock: frame.clock.to_static(),
            typical_changes: (plan.target.kind == TargetKind::Level).then(|| {
                // The longest horizon's origins start earliest.
                let slots = Slots::between(steps.get(steps.len() - 1).slots().first(), visible);
                (slots, typical_changes(subject, frame.clock.frequency().season(), slots))
            }),
            benchmark,
            steps,
            ledgers,
            notes: notes.iter().map(|note| printable(note)).collect::<Vec<_>>().join("\n"),
        })
    }
}

/// The mean absolute difference from one `season` earlier, up to each of some consecutive rows.
fn typical_changes(values: &[f64], season: usize, slots: Slots) -> ByOrigin<f64> {
    let (mut sum, mut count, mut next) = (0.0, 0.0, season);
    slots.map(|row| {
        while next <= row {
            let change = (values[next] - values[next - season]).abs();
            if !change.is_nan() {
                (sum, count) = (sum + change, count + 1.0);
            }
            next += 1;
        }
        sum / count
    })
}
