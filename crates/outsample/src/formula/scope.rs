//! What the names in a formula stand for.

use std::collections::HashMap;

use super::spell_name;
use crate::error::{closest, listing};
use crate::study::Setting;
use crate::{Error, Result};

/// A column that formulas may name.
#[derive(Clone)]
pub(crate) struct ColumnName {
    pub(crate) name: String,
    /// Its number in the frame, or why it cannot be used.
    pub(crate) column: Result<usize>,
}

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Column(Result<usize>),
    Parameter(Setting<'a>),
    Series(Setting<'a>),
}

/// The columns, parameters and named series of a study.
pub(crate) struct Scope<'a> {
    pub(super) entries: Vec<(String, Meaning<'a>)>,
    exact: HashMap<String, usize>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(
        columns: Vec<ColumnName>,
        parameters: &[Setting<'a>],
        series: &[Setting<'a>],
    ) -> Result<Self> {
        let entries: Vec<_> =
            columns.into_iter().map(|named| (named.name, Meaning::Column(named.column))).collect();
        let exact = entries.iter().enumerate().map(|(at, (name, _))| (name.clone(), at)).collect();
        let mut scope = Scope { entries, exact };
        for parameter in parameters {
            scope.define(parameter, Meaning::Parameter(parameter.clone()))?;
        }
        for series in series {
            scope.define(series, Meaning::Series(series.clone()))?;
        }
        Ok(scope)
    }

    fn define(&mut self, setting: &Setting<'a>, meaning: Meaning<'a>) -> Result<()> {
        let name = setting.key();
        let earlier = self.exact.insert(name.into(), self.entries.len());
        let taken_by = match earlier.map(|at| &self.entries[at].1) {
            None | Some(Meaning::Column(Err(_))) => {
                self.entries.push((name.into(), meaning));
                return Ok(());
            }
            Some(Meaning::Column(Ok(_))) => "column",
            Some(_) => "parameter",
        };
        Err(setting
            .error(format!("`{name}` is already the name of a {taken_by}"))
            .mend("rename it"))
    }

    pub(super) fn has_exactly(&self, name: &str) -> bool {
        self.exact.contains_key(name)
    }

    /// The entry called `name`, in any letter case if only one is.
    pub(super) fn find(&self, name: &str) -> Result<usize> {
        if let Some(&at) = self.exact.get(name) {
            return Ok(at);
        }
        let lowercase = name.to_lowercase();
        let mut alike: Vec<usize> = self.exact.values().copied().collect();
        alike.retain(|&at| self.entries[at].0.to_lowercase() == lowercase);
        alike.sort_unstable();
        match alike[..] {
            [at] => Ok(at),
            [] => Err(self.unknown(name)),
            _ => {
                let names = listing(alike.iter().map(|&at| self.entries[at].0.as_str()));
                Err(Error::study(format!("`{name}` could be any of {names}"))
                    .mend("match the letter case of the one that you mean"))
            }
        }
    }

    /// The longest name that needs backticks, and that `text` starts with.
    pub(super) fn longest_start(&self, text: &str) -> Option<&str> {
        let starts =
            |name: &&str| text.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name));
        let names = self.entries.iter().map(|(name, _)| name.as_str()).filter(starts);
        names.filter(|name| spell_name(name) != *name).max_by_key(|name| name.len())
    }

    fn unknown(&self, name: &str) -> Error {
        let error = Error::study(format!("there is no column, series or parameter `{name}`"));
        let usable = self.entries.iter().filter(|(_, it)| !matches!(it, Meaning::Column(Err(_))));
        let names = usable.map(|(name, _)| name.as_str());
        match closest(name, names.clone()) {
            Some(near) if spell_name(near) != near => {
                error.mend(format!("did you mean `{near}`? Write it with the backticks"))
            }
            _ => error.suggest(name, names),
        }
    }
}
