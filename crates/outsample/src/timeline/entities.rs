//! Where each entity's values lie in a file.

use std::ops::Range;

use crate::plan::Layout;
use crate::{Error, Result, Table};

/// One entity's part of a table.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) rows: Range<usize>,
    /// In a wide panel, its column.
    pub(super) column: Option<usize>,
}

impl Part {
    pub(super) fn whole(table: &Table) -> Self {
        Part { rows: 0..table.dates.len(), column: None }
    }
}

/// The entities of one file, sorted by name.
#[derive(Clone, Copy)]
pub(super) struct Entities<'a> {
    pub(super) layout: &'a Layout,
    pub(super) table: &'a Table,
}

impl<'a> Entities<'a> {
    pub(super) fn len(self) -> usize {
        match self.layout {
            Layout::Shared => 1,
            Layout::Long => self.table.entities.len(),
            Layout::Wide(columns) => columns.len(),
        }
    }

    pub(super) fn name(self, entity: usize) -> &'a str {
        match self.layout {
            Layout::Shared => "",
            Layout::Long => &self.table.entities[entity].name,
            Layout::Wide(columns) => &columns[entity].name,
        }
    }

    pub(super) fn group(self, entity: usize) -> Option<&'a str> {
        self.table.entities.get(entity)?.group.as_deref()
    }

    /// The entity called `name`, which is likely to stand at `guess`.
    pub(super) fn find(self, name: &str, guess: usize) -> Result<usize> {
        let found = match self.layout {
            Layout::Shared => Ok(0),
            _ if guess < self.len() && self.name(guess) == name => Ok(guess),
            Layout::Long => self.table.entities.binary_search_by(|it| it.name.as_str().cmp(name)),
            Layout::Wide(columns) => columns.binary_search_by(|it| it.name.as_str().cmp(name)),
        };
        found
            .map_err(|_| Error::shortage(format!("{} has no entity of this name", self.table.name)))
    }

    pub(super) fn part(self, entity: usize) -> Result<Part> {
        match self.layout {
            Layout::Shared => Ok(Part::whole(self.table)),
            Layout::Long => {
                Ok(Part { rows: self.table.entities[entity].rows.clone(), column: None })
            }
            Layout::Wide(columns) => match &columns[entity].column {
                Ok(column) => Ok(Part { column: Some(*column), ..Part::whole(self.table) }),
                Err(unreadable) => Err(unreadable.clone().into_shortage()),
            },
        }
    }
}
