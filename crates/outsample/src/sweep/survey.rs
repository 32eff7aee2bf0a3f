//! The first pass: which cells can run, and which origins those with the same target all have.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Sweep;
use super::batch::{Cell, Entry, Visit};
use crate::backtest::Extras;
use crate::formula::Shelf;
use crate::progress::Share;
use crate::summary::LuckMethod;
use crate::{EntityResult, Error, Result, Stamp, Table};

/// What the cells so far have in common. Surveys merge.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Survey {
    /// By the key of their target.
    pub(super) fields: BTreeMap<u64, Field>,
    /// By the key of a clock, the dates that any entity has on it.
    pub(super) dates: BTreeMap<u64, Vec<Stamp>>,
    pub(super) failures: BTreeMap<usize, Error>,
    /// Whether some model is one that placebos cannot test.
    pub(super) needs_resampling: bool,
}

/// The cells that have one target.
#[derive(Serialize, Deserialize)]
pub(super) struct Field {
    pub(super) cells: usize,
    pub(super) clock: u64,
    origins: Origins,
}

/// Forecasts, as rising runs of numbers that tell the entity, step and origin.
#[derive(Default, Serialize, Deserialize)]
struct Origins(Vec<Range<u128>>);

fn place(entity: usize, step: usize, origin: usize) -> u128 {
    (entity as u128) << 80 | (step as u128) << 48 | origin as u128
}

impl Origins {
    fn add(&mut self, entity: usize, result: &EntityResult) {
        for (at, step) in result.steps.iter().enumerate() {
            let runs = step.scored().chunk_by(|a, b| a + 1 == *b);
            self.0.extend(
                runs.map(|run| place(entity, at, run[0])..place(entity, at, run[0] + run.len())),
            );
        }
    }

    fn intersect(&mut self, other: &Origins) {
        let overlaps = |own: &Range<u128>| other.within(own.clone()).collect::<Vec<_>>();
        self.0 = self.0.iter().flat_map(overlaps).collect();
    }

    fn within(&self, span: Range<u128>) -> impl Iterator<Item = Range<u128>> + Clone {
        let runs = self.0[self.0.partition_point(|run| run.end <= span.start)..].iter();
        runs.take_while(move |run| run.start < span.end)
            .map(move |run| run.start.max(span.start)..run.end.min(span.end))
    }
}

impl Field {
    /// The origins of one entity and step at which every cell makes a forecast that is scored.
    pub(super) fn origins(
        &self,
        entity: usize,
        step: usize,
    ) -> impl Iterator<Item = usize> + Clone {
        let first = place(entity, step, 0);
        let runs = self.origins.within(first..place(entity, step + 1, 0));
        runs.flat_map(move |run| (run.start - first) as usize..(run.end - first) as usize)
    }

    pub(super) fn forecasts(&self) -> usize {
        self.origins.0.iter().map(|run| (run.end - run.start) as usize).sum()
    }
}

impl Survey {
    pub(super) fn merge(&mut self, other: Survey) {
        other.fields.into_iter().for_each(|(target, field)| self.add_field(target, field));
        for (clock, dates) in other.dates {
            let known = self.dates.entry(clock).or_default();
            if *known != dates {
                known.extend(dates);
                known.sort();
                known.dedup();
            }
        }
        self.failures.extend(other.failures);
        self.needs_resampling |= other.needs_resampling;
    }

    fn add_field(&mut self, target: u64, field: Field) {
        let Some(known) = self.fields.get_mut(&target) else {
            self.fields.insert(target, field);
            return;
        };
        known.cells += field.cells;
        known.origins.intersect(&field.origins);
    }

    pub(super) fn method(&self) -> LuckMethod {
        if self.needs_resampling { LuckMethod::ResampledLosses } else { LuckMethod::Placebos }
    }
}

impl Sweep {
    pub(crate) fn survey(
        &self,
        tables: &[Table],
        cells: Range<usize>,
        share: Share<'_>,
    ) -> Result<Survey> {
        let extras = Extras { rehearsal: true, checks: true, ..Extras::NONE };
        // For each clock, its dates, and those of the latest entity, which the next one often repeats.
        let mut clocks: BTreeMap<u64, (BTreeSet<Stamp>, Vec<Stamp>)> = BTreeMap::new();
        let visit = |visit: &Visit<'_>, entries: &mut [Entry<Origins>]| {
            let (clock, shelf) = (&visit.frame.clock, &mut Shelf::default());
            let dates: Vec<Stamp> = (0..clock.len()).map(|row| clock.date(row).0).collect();
            let (earlier, latest) = clocks.entry(entries[0].cell.clock).or_default();
            if *latest != dates {
                earlier.extend(std::mem::replace(latest, dates));
            }
            for entry in entries {
                if let Some((result, _)) =
                    entry.backtest((visit.frame, shelf), extras, visit.share)?
                {
                    entry.gathered.add(visit.entity, &result);
                }
            }
            Ok(())
        };
        let (entries, failures) =
            self.visit((tables, cells.clone()), (share, &cells), |_| Origins::default(), visit)?;
        let union = |(mut earlier, latest): (BTreeSet<Stamp>, Vec<Stamp>)| match earlier.is_empty()
        {
            true => latest,
            false => {
                earlier.extend(latest);
                earlier.into_iter().collect()
            }
        };
        let dates = clocks.into_iter().map(|(clock, dates)| (clock, union(dates))).collect();
        let mut survey =
            Survey { dates, failures: failures.into_iter().collect(), ..Survey::default() };
        for Entry { cell: Cell { plan, clock, target, .. }, gathered: origins, .. } in entries {
            survey.needs_resampling |=
                (0..plan.models.len()).any(|at| plan.luck_method(at) != LuckMethod::Placebos);
            survey.add_field(target, Field { cells: 1, clock, origins });
        }
        Ok(survey)
    }
}
