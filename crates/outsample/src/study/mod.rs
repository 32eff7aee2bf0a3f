//! The study as written. [`Plan`](crate::Plan) is the same study, checked.

mod keys;
mod locate;
mod schema;
mod section;
mod source;

use std::fmt;
use std::sync::Arc;

use toml::{Table, Value};

pub(crate) use keys::{BACKTEST, CALENDAR, MODEL, RANGE, SCORE, STRATEGY, SWEEP, TOP};
pub use keys::{Key, Shape, section_keys};
pub use schema::study_schema;
pub(crate) use section::{Section, Setting};
pub use source::Source;

use crate::error::closest;
use crate::{Error, Learner, Result};

/// A study as written: a target, the data, the models and how to test them.
#[derive(Clone, Default)]
pub struct Study {
    /// What messages call the study: its file's name.
    name: String,
    /// The TOML as typed, to point at lines in.
    text: String,
    document: Table,
    /// The keys that were set afterwards, whose lines would mislead.
    overridden: Vec<locate::KeyPath>,
    learners: Vec<(String, Arc<dyn Learner>)>,
}

impl Study {
    /// The longest study: far above any that a person writes, yet a data file is refused at once.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Parses a study file. `name` is what error messages call it.
    ///
    /// Fails only if `text` is not TOML: keys and formulas are checked by
    /// [`Plan::new`](crate::Plan::new).
    pub fn from_toml(text: &str, name: &str) -> Result<Self> {
        if text.len() > Self::MAX_BYTES {
            return Err(Error::study("this is larger than 4 MB, the limit for a study file")
                .at(name)
                .mend("a study is a short TOML file; name a data file with --data"));
        }
        let text = text.trim_start_matches('\u{feff}');
        let document = text.parse().map_err(|fault| locate::syntax_error(&fault, text, name))?;
        Ok(Study { name: name.into(), text: text.into(), document, ..Study::default() })
    }

    /// Sets a parameter (`back`) or a dotted key (`backtest.window`) to a value as it would be
    /// typed; text needs no quotes. `model.cutoff` means every model's, and `model.NAME.cutoff` or
    /// `model.2.cutoff` one model's.
    ///
    /// Fails if there is no such parameter, section or model, or if `data.known_after` or `data.dated`
    /// would apply to several files.
    pub fn set(&mut self, name: &str, typed: &str) -> Result<()> {
        self.set_value(name, parse_value(typed))
    }

    /// [`Study::set`] for a value that is already typed.
    pub fn set_value(&mut self, name: &str, value: Value) -> Result<()> {
        let name = name.trim();
        let is_parameter = self.parameters().is_some_and(|table| table.contains_key(name));
        let (section, rest) = match name.split_once('.') {
            _ if is_parameter => ("parameters", name),
            Some(parts) => parts,
            None if TOP.iter().any(|key| key.name == name) => {
                self.document.insert(name.into(), value);
                self.overridden.push(locate::KeyPath::default().key(name));
                return Ok(());
            }
            None => return Err(self.unknown_override(name)),
        };
        let empty = match section {
            "data" | "model" => Value::Array(vec![Table::new().into()]),
            _ => Table::new().into(),
        };
        let path = locate::KeyPath::default().key(section);
        let slot = self.document.entry(section).or_insert(empty);
        // A lag on the target's file too cancels out, and lets through what it was meant to stop.
        if let ("data", "known_after" | "dated", Some([_, _, ..])) =
            (section, rest, slot.as_array().map(Vec::as_slice))
        {
            let error = Error::study(format!(
                "`{rest}` would apply to every source, the target's included"
            ));
            return Err(error.mend(format!(
                "write it in the [[data]] of the one that it describes, or set it by that one's number, as `data.2.{rest}`"
            )));
        }
        assign(slot, path, rest, &value, &mut self.overridden).map_err(|error| error.at(name))
    }

    /// Whether `name` is a parameter, or is spelt as a key is.
    pub(crate) fn has_setting(&self, name: &str) -> bool {
        self.parameters().is_some_and(|table| table.contains_key(name))
            || name.contains('.')
            || TOP.iter().any(|key| key.name == name)
    }

    /// Sets what a sweep varies, which is a new parameter if it is nothing else.
    pub(crate) fn set_swept(&mut self, name: &str, value: Value) -> Result<()> {
        match self.has_setting(name) {
            true => self.set_value(name, value),
            false => self.set_value(&format!("parameters.{name}"), value),
        }
    }

    pub(crate) fn without_sweep(&self) -> Self {
        let mut study = self.clone();
        study.document.remove("sweep");
        study
    }

    /// Makes `learner` available to this study's models as `kind = "<kind>"`.
    pub fn add_learner(&mut self, kind: &str, learner: Arc<dyn Learner>) {
        self.learners.push((kind.into(), learner));
    }

    /// The files that the study reads, in the order that [`Plan::new`](crate::Plan::new) expects
    /// their tables.
    ///
    /// Fails if there are none, or if a key is unknown or has a wrong value.
    pub fn sources(&self) -> Result<Vec<Source>> {
        self.data_sections()?.iter().map(Source::read).collect()
    }

    /// The study's keys and values, with those that were set afterwards.
    pub fn document(&self) -> &Table {
        &self.document
    }

    pub(crate) fn data_sections(&self) -> Result<Vec<Section<'_>>> {
        let top = Section::top(self)?;
        let data = top.required("data", "add [[data]] and, below it, path = \"prices.csv\"")?;
        data.items().into_iter().map(|item| item.section(keys::DATA)).collect()
    }

    pub(crate) fn learners(&self) -> &[(String, Arc<dyn Learner>)] {
        &self.learners
    }

    fn parameters(&self) -> Option<&Table> {
        self.document.get("parameters")?.as_table()
    }

    pub(crate) fn unknown_override(&self, name: &str) -> Error {
        let error = Error::study(format!("the study has no parameter or key `{name}`"));
        let parameters = || self.parameters().into_iter().flat_map(Table::keys).map(String::as_str);
        let keys = section_keys();
        match closest(name, parameters().chain(keys.iter().map(|(_, key)| key.name))) {
            Some(near) => match keys.iter().find(|(_, key)| key.name == near) {
                Some((section, _)) if !section.is_empty() => {
                    error.mend(format!("did you mean `{section}.{near}`?"))
                }
                _ => error.mend(format!("did you mean `{near}`?")),
            },
            None => error.suggest(name, parameters()),
        }
    }
}

impl fmt::Debug for Study {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Study").field(&self.document).finish()
    }
}

/// A TOML value if `typed` spells one, and otherwise that text.
pub fn parse_value(typed: &str) -> Value {
    typed.trim().parse().unwrap_or_else(|_| Value::String(typed.trim().into()))
}

/// Sets the dotted `key` below `slot`, which stands at `path`.
fn assign(
    slot: &mut Value,
    path: locate::KeyPath,
    key: &str,
    value: &Value,
    assigned: &mut Vec<locate::KeyPath>,
) -> Result<()> {
    // A lone [model] is no list, but answers to its name and number all the same.
    if let (Some(table), Some((head, rest)), 1) =
        (slot.as_table(), key.split_once('.'), path.depth())
        && (head == "1" || table.get("name").and_then(Value::as_str) == Some(head))
    {
        return assign(slot, path, rest, value, assigned);
    }
    match (slot, key.split_once('.')) {
        (Value::Table(table), None) => {
            table.insert(key.into(), value.clone());
            assigned.push(path.key(key));
            Ok(())
        }
        (Value::Table(table), Some((head, rest))) if path.depth() < 3 => {
            let inner = table.entry(head).or_insert(Table::new().into());
            assign(inner, path.key(head), rest, value, assigned)
        }
        (Value::Array(items), None) => items
            .iter_mut()
            .enumerate()
            .try_for_each(|(at, item)| assign(item, path.item(at), key, value, assigned)),
        (Value::Array(items), Some((head, rest))) => {
            let names: Vec<&str> = items
                .iter()
                .map(|item| item.get("name").and_then(Value::as_str).unwrap_or(""))
                .collect();
            let numbered = head.parse().ok().filter(|number| (1..=items.len()).contains(number));
            let at = names.iter().position(|name| *name == head).or(numbered.map(|n| n - 1));
            let Some(at) = at else {
                return Err(Error::study(format!("no [[{path}]] has the name or number `{head}`"))
                    .suggest(head, names.into_iter().filter(|name| !name.is_empty())));
            };
            assign(&mut items[at], path.item(at), rest, value, assigned)
        }
        _ => Err(Error::study(format!("`{path}` has no key `{key}`"))),
    }
}
