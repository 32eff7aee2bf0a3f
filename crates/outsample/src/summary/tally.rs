//! Gathers entities' results into a summary.

use super::answer::answer;
use super::{Clock, FORMAT, InSample, Input, Live, Model, Step, Summary, Target, TermUse};
use crate::backtest::{StepResult, TermTally};
use crate::score::{Sums, mean_above_zero};
use crate::{EntityResult, Plan, Table, count, grouped};

/// What the summary needs of the entities so far. Tallies merge.
#[derive(Default)]
pub(crate) struct Tally {
    models: Vec<ModelTally>,
}

struct ModelTally {
    steps: Vec<Sums>,
    fits: usize,
    terms: Vec<TermTally>,
}

impl Tally {
    pub(crate) fn add(&mut self, plan: &Plan, entity: &EntityResult) {
        let model = |at: usize| {
            let sums = |step: &StepResult| {
                Sums::of(step.scored(at), plan.target.kind, &plan.zero_tolerances)
            };
            let tracks = || entity.steps.iter().map(|step| &step.tracks[at]);
            let mut terms = vec![TermTally::default(); entity.steps[0].tracks[at].tallies.len()];
            for track in tracks() {
                terms.iter_mut().zip(&track.tallies).for_each(|(term, more)| term.merge(more));
            }
            let fits = tracks().map(|track| track.fit_count).sum();
            ModelTally { steps: entity.steps.iter().map(sums).collect(), fits, terms }
        };
        self.merge(Tally { models: (0..plan.models.len()).map(model).collect() });
    }

    pub(crate) fn merge(&mut self, other: Tally) {
        if self.models.is_empty() {
            return *self = other;
        }
        for (model, more) in self.models.iter_mut().zip(other.models) {
            model.steps.iter_mut().zip(&more.steps).for_each(|(step, more)| step.merge(more));
            model.terms.iter_mut().zip(&more.terms).for_each(|(term, more)| term.merge(more));
            model.fits += more.fits;
        }
    }

    pub(crate) fn summary(&self, plan: &Plan, tables: &[Table], entity: &EntityResult) -> Summary {
        let models: Vec<Model> =
            (0..plan.models.len()).map(|at| self.model(plan, at, entity)).collect();
        let of_files = tables.iter().flat_map(|table| {
            table.notes.iter().map(move |note| format!("{}: {note}", table.name))
        });
        let mut data_notes: Vec<String> = of_files.chain(entity.notes.iter().cloned()).collect();
        data_notes.extend(models.iter().filter_map(collinear_note));
        let outcome = |pick: fn(&[usize]) -> Option<&usize>| {
            entity.steps.iter().filter_map(move |step| Some(pick(&step.scored)? + step.horizon))
        };
        let input = |table: &Table| Input {
            name: table.name.clone(),
            hash: table.hash.clone(),
            rows: table.dates.len(),
        };
        let target = Target {
            formula: plan.resolved["target"].as_str().unwrap_or_default().into(),
            kind: plan.target.kind,
            steps: plan.target.steps.iter().map(|step| step.horizon).collect(),
            partly_known: plan.target.partly_known,
        };
        Summary {
            format: FORMAT,
            outsample: env!("CARGO_PKG_VERSION"),
            study: plan.resolved.clone(),
            inputs: tables.iter().map(input).collect(),
            data_notes,
            answer: answer(&target, &entity.benchmark, &models),
            target,
            clock: Clock {
                frequency: entity.clock.frequency().to_string(),
                unit: entity.clock.frequency().unit(),
                rows: entity.clock.len(),
                first: entity.clock.date(0),
                last: entity.clock.date(entity.clock.len() - 1),
                test_from: entity.clock.date(outcome(<[_]>::first).min().unwrap_or(0)),
                test_to: entity.clock.date(outcome(<[_]>::last).max().unwrap_or(0)),
            },
            benchmark: entity.benchmark.clone(),
            models,
        }
    }

    fn model(&self, plan: &Plan, at: usize, entity: &EntityResult) -> Model {
        let (model, tally) = (&plan.models[at], &self.models[at]);
        let mut pooled = Sums::default();
        tally.steps.iter().for_each(|step| pooled.merge(step));
        let in_sample = |step: &StepResult| {
            step.tracks[at].in_sample.as_ref().map(|fit| InSample::new(model, fit))
        };
        let step = |(step, sums): (&StepResult, &Sums)| Step {
            step: step.horizon,
            scores: sums.scores(),
            in_sample: in_sample(step),
        };
        let term = |(name, tally): (&str, &TermTally)| TermUse {
            name: name.into(),
            kept: tally.kept,
            collinear: tally.collinear,
        };
        let longest = entity.steps[entity.steps.len() - 1].horizon;
        Model {
            name: model.name.clone(),
            kind: model.kind.clone(),
            out_of_sample: !plan.looks_ahead(at),
            scores: pooled.scores(),
            clark_west: mean_above_zero(&gains_by_date(entity, at), longest),
            steps: match entity.steps.len() {
                1 => Vec::new(),
                _ => entity.steps.iter().zip(&tally.steps).map(step).collect(),
            },
            fits: tally.fits,
            terms: model.terms().zip(&tally.terms).map(term).collect(),
            live: entity.steps.iter().filter_map(|step| live(entity, step, at)).collect(),
            in_sample: in_sample(&entity.steps[0]),
        }
    }
}

/// Forecasts of the same outcome from different origins are averaged, being far from independent.
fn gains_by_date(entity: &EntityResult, model: usize) -> Vec<f64> {
    let mut by_date = vec![(0.0, 0.0); entity.clock.len()];
    for step in &entity.steps {
        for (origin, scored) in step.scored.iter().zip(step.scored(model)) {
            let (sum, count) = &mut by_date[origin + step.horizon];
            (*sum, *count) = (*sum + scored.clark_west_gain(), *count + 1.0);
        }
    }
    by_date.into_iter().filter(|(_, count)| *count > 0.0).map(|(sum, count)| sum / count).collect()
}

fn live(entity: &EntityResult, step: &StepResult, model: usize) -> Option<Live> {
    let forecasts = &step.tracks[model].forecasts;
    let unfinished = entity.clock.len().saturating_sub(step.horizon)..entity.clock.len();
    let origin = unfinished.rev().find(|&row| !forecasts[row].is_nan())?;
    Some(Live {
        origin: entity.clock.date(origin),
        date: entity.clock.date(origin + step.horizon),
        step: step.horizon,
        forecast: forecasts[origin],
        benchmark: step.benchmark[origin],
    })
}

fn collinear_note(model: &Model) -> Option<String> {
    let dropped = model.terms.iter().filter(|term| term.collinear > 0);
    let dropped: Vec<String> =
        dropped.map(|it| format!("`{}` in {}", it.name, grouped(it.collinear))).collect();
    (!dropped.is_empty()).then(|| {
        format!(
            "Model `{}` dropped terms that were constant or a combination of earlier ones: {} of {}.",
            model.name,
            dropped.join(", "),
            count(model.fits, "fit")
        )
    })
}
