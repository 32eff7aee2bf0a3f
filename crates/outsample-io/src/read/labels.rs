//! The entity and group that each row of a panel names.

use super::cells::{Cell, at};
use super::slab::{Coded, Slab};

/// The columns that name a row's entity and group. With no entity, the file holds just one.
pub(super) struct LabelCells {
    pub entity: Option<usize>,
    pub group: Option<usize>,
}

impl LabelCells {
    /// Adds a row's names, unless its entity is blank.
    #[inline]
    pub(super) fn read(&self, cells: &[Cell], labels: &mut Labels) -> bool {
        let text = |column: Option<usize>| column.map_or("".into(), |c| at(cells, c).text());
        let entity = text(self.entity);
        let is_named = !entity.is_empty() || self.entity.is_none();
        if is_named {
            labels.add(&entity, &text(self.group), 1);
        }
        is_named
    }

    /// The first row, and those whose names may differ from the row above. None if an entity is blank.
    pub(super) fn changes<'a>(&self, slab: &impl Slab<'a>) -> Option<Vec<usize>> {
        let mut changes = vec![0];
        for column in [self.entity, self.group].into_iter().flatten() {
            let (cell, raw, mut row) = (slab.column(column), slab.raw(column), 0);
            while row < slab.rows() {
                let first = cell(row);
                if first.is_empty() && Some(column) == self.entity {
                    return None;
                }
                changes.push(row);
                row += match slab.coded(column) {
                    Some(Coded::Names(all)) => {
                        all[row..].iter().take_while(|&&name| name == all[row]).count()
                    }
                    // Names that differ only in their padding are joined up when they are added.
                    _ if let Some(name) = raw(row) => {
                        let repeats = |&at: &usize| raw(at).is_some_and(|it| are_same(it, name));
                        1 + (row + 1..slab.rows()).take_while(repeats).count()
                    }
                    _ => 1 + (row + 1..slab.rows()).take_while(|&at| cell(at) == first).count(),
                };
            }
        }
        changes.sort();
        changes.dedup();
        Some(changes)
    }

    /// Adds a slab's names, given its `changes`.
    pub(super) fn read_slab<'a>(&self, slab: &impl Slab<'a>, changes: &[usize], to: &mut Labels) {
        let columns = [self.entity, self.group].map(|column| column.map(|it| slab.column(it)));
        for (at, &row) in changes.iter().enumerate() {
            let [entity, group] =
                columns.each_ref().map(|cell| cell.as_ref().map_or(Cell::Empty, |cell| cell(row)));
            let end = changes.get(at + 1).copied().unwrap_or(slab.rows());
            to.add(&entity.text(), &group.text(), end - row);
        }
    }
}

/// Names are mostly too short for a call to `memcmp` to pay.
#[inline(always)]
fn are_same(one: &[u8], other: &[u8]) -> bool {
    match one.len() {
        length if length != other.len() => false,
        4..=8 => {
            one.first_chunk::<4>() == other.first_chunk()
                && one.last_chunk::<4>() == other.last_chunk()
        }
        // Comparing empty strings makes `memcmp` touch an unmapped address, at a hundred cycles.
        0 => true,
        _ => one == other,
    }
}

/// The names in a run of rows.
#[derive(Default)]
pub(super) struct Labels {
    text: String,
    runs: Vec<Run>,
}

/// Successive rows with the same entity and group, whose names lie end to end in a text.
struct Run {
    start: usize,
    middle: usize,
    end: usize,
    rows: usize,
}

impl Labels {
    #[inline]
    fn add(&mut self, entity: &str, group: &str, rows: usize) {
        let Labels { text, runs } = self;
        let same = |from, to, name: &str| are_same(&text.as_bytes()[from..to], name.as_bytes());
        match runs.last_mut() {
            Some(run)
                if same(run.start, run.middle, entity) && same(run.middle, run.end, group) =>
            {
                run.rows += rows;
            }
            _ => {
                let start = text.len();
                text.push_str(entity);
                text.push_str(group);
                runs.push(Run { start, middle: start + entity.len(), end: text.len(), rows });
            }
        }
    }

    /// The entity and group of each run, and how many rows it has.
    pub(super) fn runs(&self) -> impl Iterator<Item = (&str, &str, usize)> {
        let text = &self.text;
        self.runs.iter().map(|it| (&text[it.start..it.middle], &text[it.middle..it.end], it.rows))
    }
}
