//! Some consecutive cells, which share whatever frames and features they have in common.

use std::ops::Range;

use super::Sweep;
use crate::backtest::{Extras, backtest_on, inputs};
use crate::formula::{Shelf, Values};
use crate::progress::Share;
use crate::timeline::{Frame, Timeline};
use crate::{EntityResult, Error, ErrorKind, Plan, Result, Table, random};

/// A cell that has been planned.
pub(super) struct Cell {
    pub(super) number: usize,
    pub(super) plan: Plan,
    /// Equal for cells that have the same dates, the same outcomes, and the same columns.
    pub(super) clock: u64,
    pub(super) target: u64,
    frame: u64,
    prints: Vec<u64>,
}

/// A cell, and what a pass has gathered of it.
pub(super) struct Entry<T> {
    pub(super) cell: Cell,
    pub(super) gathered: T,
    fate: Fate,
}

enum Fate {
    /// No entity has run yet, perhaps for this reason.
    Waiting(Option<Error>),
    Running,
    Failed(Error),
}

/// One entity's frame, for the cells that read the same columns.
pub(super) struct Visit<'a> {
    pub(super) entity: usize,
    pub(super) frame: &'a Frame<'a>,
    /// The share of the work that falls to each of the cells.
    pub(super) share: Share<'a>,
}

/// The cells that ran, and why each of the others did not.
pub(super) type Outcome<T> = (Vec<Entry<T>>, Vec<(usize, Error)>);

impl Sweep {
    fn cell(&self, number: usize, tables: &[Table]) -> Result<Cell> {
        let plan = self.plan_of(number, tables)?;
        let (prints, input) = (plan.fingerprints(), |&at: &usize| plan.inputs[at].fingerprint());
        let calendar = self.parameters.iter().filter(|it| it.name.starts_with("calendar."));
        let files = plan.files.iter().map(|file| (file.known_after, file.dated));
        let timing = |(delay, dated): (Option<_>, Option<_>)| {
            let delay =
                delay.map_or(0, |it: crate::timeline::Delay| random::mix_name(1, &it.to_string()));
            random::mix(delay, dated.map_or(0, |it: crate::plan::Dated| 1 + it as u64))
        };
        let timings: Vec<u64> = files.map(timing).collect();
        let mut sources: Vec<u64> = plan.target_inputs.iter().map(input).collect();
        sources.sort_unstable();
        let clock = (calendar.map(|it| u64::from(it.of_cell[number])).chain(sources))
            .chain(plan.target_inputs.iter().map(|&at| timings[plan.inputs[at].file]).max())
            .fold(0, random::mix);
        let steps = plan.target.steps.iter();
        let target = steps
            .flat_map(|it| [prints[it.backward.index()], it.horizon as u64])
            .fold(clock, random::mix);
        let frame = (plan.inputs.iter().map(|it| it.fingerprint()).chain(timings))
            .chain(plan.target_inputs.iter().map(|&at| at as u64))
            .fold(clock, random::mix);
        Ok(Cell { number, plan, clock, target, frame, prints })
    }

    /// Plans `cells`, starts each with `start`, and visits every entity with those that are alike.
    pub(super) fn visit<T>(
        &self,
        (tables, cells): (&[Table], impl Iterator<Item = usize>),
        share: (Share<'_>, &Range<usize>),
        start: impl Fn(&Cell) -> T,
        mut visit: impl FnMut(&Visit<'_>, &mut [Entry<T>]) -> Result<()>,
    ) -> Result<Outcome<T>> {
        let (mut entries, mut failures) = (Vec::new(), Vec::new());
        for number in cells {
            match self.cell(number, tables) {
                Ok(cell) => {
                    entries.push(Entry { gathered: start(&cell), cell, fate: Fate::Waiting(None) })
                }
                Err(error) => failures.push((number, error)),
            }
        }
        share.0.check()?;
        entries.sort_by_key(|entry| entry.cell.frame);
        for alike in entries.chunk_by_mut(|a, b| a.cell.frame == b.cell.frame) {
            let plan = alike[0].cell.plan.clone();
            let timeline = match Timeline::new(&plan, tables) {
                Ok(timeline) => timeline,
                Err(error) => {
                    alike.iter_mut().for_each(|entry| entry.fate = Fate::Failed(error.clone()));
                    continue;
                }
            };
            let share = share.0.part(1, share.1.len()).part(1, timeline.entities());
            for entity in 0..timeline.entities() {
                match timeline.frame(entity) {
                    Ok(frame) => visit(&Visit { entity, frame: &frame, share }, alike)?,
                    Err(error) => alike
                        .iter_mut()
                        .try_for_each(|it| it.suffer(error.clone(), timeline.name(entity)))?,
                }
            }
        }
        entries.sort_by_key(|entry| entry.cell.number);
        entries.retain(|entry| {
            let error = match &entry.fate {
                Fate::Running => return true,
                Fate::Failed(error) | Fate::Waiting(Some(error)) => error.clone(),
                Fate::Waiting(None) => Error::input("the panel has no entity"),
            };
            failures.push((entry.cell.number, error));
            false
        });
        Ok((entries, failures))
    }
}

impl Cell {
    /// The backtest of one frame, and the values of its formulas.
    pub(super) fn backtest<'a>(
        &self,
        (frame, shelf): (&'a Frame<'a>, &mut Shelf),
        extras: Extras,
        share: Share<'_>,
    ) -> Result<(EntityResult, Values<'a>)> {
        let values = self.plan.program.run_sharing(&inputs(&self.plan, frame), &self.prints, shelf);
        Ok((backtest_on(&self.plan, (frame, &values), extras, share)?, values))
    }
}

impl<T> Entry<T> {
    /// None if the entity is skipped, or the cell has failed. Only being stopped is an error.
    pub(super) fn backtest<'a>(
        &mut self,
        (frame, shelf): (&'a Frame<'a>, &mut Shelf),
        extras: Extras,
        share: Share<'_>,
    ) -> Result<Option<(EntityResult, Values<'a>)>> {
        if matches!(self.fate, Fate::Failed(_)) {
            return Ok(None);
        }
        match self.cell.backtest((frame, shelf), extras, share) {
            Ok(done) => {
                self.fate = Fate::Running;
                Ok(Some(done))
            }
            Err(error) => self.suffer(error, frame.entity).map(|()| None),
        }
    }

    fn suffer(&mut self, error: Error, entity: &str) -> Result<()> {
        let error = if self.cell.plan.is_panel() { error.about(entity) } else { error };
        match &self.fate {
            _ if error.kind() == ErrorKind::Interrupted => return Err(error),
            Fate::Failed(_) => {}
            _ if !error.is_shortage() => self.fate = Fate::Failed(error),
            Fate::Waiting(None) => self.fate = Fate::Waiting(Some(error)),
            Fate::Waiting(Some(_)) | Fate::Running => {}
        }
        Ok(())
    }
}
