//! Typed reading of a study's values, with errors that point at them.

use std::borrow::Cow;
use std::ops::RangeBounds;

use toml::{Table, Value};

use super::locate::{KeyPath, Part, locate};
use super::{Key, Study, TOP, section_keys};
use crate::error::{closest, listing};
use crate::time::Cutoff;
use crate::words::grouped;
use crate::{Error, Result};

/// Larger counts would overflow the sums of lags and windows, and no table has that many rows.
const MAX_COUNT: usize = 1_000_000_000;

/// One value of a study, and where it stands.
#[derive(Clone)]
pub(crate) struct Setting<'a> {
    study: &'a Study,
    path: KeyPath,
    value: Cow<'a, Value>,
}

impl<'a> Setting<'a> {
    pub(crate) fn key(&self) -> &str {
        self.path.last_key()
    }

    pub(crate) fn value(&self) -> &Value {
        &self.value
    }

    pub(crate) fn locate(&self, error: Error) -> Error {
        locate(self.study, &self.path, Part::Value, error)
    }

    pub(crate) fn locate_key(&self, error: Error) -> Error {
        locate(self.study, &self.path, Part::Key, error)
    }

    pub(crate) fn error(&self, cause: impl Into<String>) -> Error {
        self.locate(Error::study(cause))
    }

    pub(crate) fn expected(&self, what: &str) -> Error {
        let found = match &*self.value {
            Value::Table(_) => "a section".into(),
            Value::Array(_) => "a list".into(),
            Value::Datetime(date) => date.to_string(),
            other => other.to_string(),
        };
        self.error(format!("`{}` must be {what}, not {found}", self.key()))
    }

    pub(crate) fn text(&self) -> Result<&str> {
        self.value.as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub(crate) fn flag(&self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// The value written here, or that of the parameter named here.
    fn meaning(&self) -> Option<&Value> {
        match &*self.value {
            Value::String(name) => self.study.parameters()?.get(name),
            value => Some(value),
        }
    }

    /// Whether the number is written as `1.0` is, and not as `1`.
    pub(crate) fn is_decimal(&self) -> bool {
        self.meaning().is_some_and(Value::is_float)
    }

    /// The number written here, or that of the parameter named here.
    pub(crate) fn as_number(&self) -> Option<f64> {
        let value = self.meaning()?;
        value.as_float().or(value.as_integer().map(|whole| whole as f64)).filter(|x| x.is_finite())
    }

    /// A number in `range`, which `what` describes.
    pub(crate) fn number(&self, range: impl RangeBounds<f64>, what: &str) -> Result<f64> {
        match (self.as_number(), self.value.as_str()) {
            (Some(number), _) if range.contains(&number) => Ok(number),
            (Some(number), _) => {
                Err(self.error(format!("`{}` must be {what}, not {number}", self.key())))
            }
            (None, Some(text)) if text.parse::<f64>().is_ok() => {
                Err(self.expected(what).mend("write the number without quotes"))
            }
            (None, Some(text)) => {
                let parameters = self.study.parameters().into_iter().flat_map(Table::keys);
                Err(self.expected(what).suggest(text, parameters.map(String::as_str)))
            }
            (None, None) => Err(self.expected(what)),
        }
    }

    pub(crate) fn count(&self, least: usize) -> Result<usize> {
        self.count_within(least, MAX_COUNT)
    }

    pub(crate) fn count_within(&self, least: usize, most: usize) -> Result<usize> {
        let what = format!("a whole number from {least} to {}", grouped(most));
        let number = self.number(least as f64..=most as f64, &what)?;
        if number.fract() == 0.0 { Ok(number as usize) } else { Err(self.expected(&what)) }
    }

    pub(crate) fn seed(&self) -> Result<u64> {
        match self.value.as_integer() {
            Some(seed) => Ok(seed as u64),
            None => Ok(self.count(0)? as u64),
        }
    }

    pub(crate) fn date(&self) -> Result<Cutoff> {
        let text = match &*self.value {
            Value::Datetime(date) => date.to_string(),
            value => value.as_str().unwrap_or_default().into(),
        };
        Cutoff::parse(&text).ok_or_else(|| self.expected("a date such as 2020-12-31"))
    }

    /// What the word written here stands for. Letter case is forgiven.
    pub(crate) fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let words = choices.iter().map(|(word, _)| *word);
        let typed = self.value.as_str().unwrap_or_default();
        let exact = choices.iter().find(|(word, _)| *word == typed);
        match exact.or_else(|| choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(typed))) {
            Some((_, meaning)) => Ok(*meaning),
            None => {
                let error = self.expected(&format!("one of {}", listing(words.clone())));
                Err(match closest(typed, words) {
                    Some(word) => error.mend(format!("did you mean `{word}`?")),
                    None => error,
                })
            }
        }
    }

    /// The items of a list. A single value counts as a list of one.
    pub(crate) fn items(&self) -> Vec<Setting<'a>> {
        let item = |at, value| Setting { study: self.study, path: self.path.item(at), value };
        match &self.value {
            Cow::Borrowed(Value::Array(items)) => {
                items.iter().enumerate().map(|(at, value)| item(at, Cow::Borrowed(value))).collect()
            }
            Cow::Owned(Value::Array(items)) => {
                items.iter().enumerate().map(|(at, v)| item(at, Cow::Owned(v.clone()))).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// A section whose keys are not checked yet.
    pub(crate) fn open(&self) -> Result<Section<'a>> {
        match self.value {
            Cow::Borrowed(Value::Table(table)) => Ok(Section {
                study: self.study,
                path: self.path.clone(),
                table: Some(table),
                keys: Vec::new(),
            }),
            _ => Err(self
                .expected("a section")
                .mend(format!("write [{}] on a line of its own, with its keys below", self.path))),
        }
    }

    pub(crate) fn section(&self, keys: &[Key]) -> Result<Section<'a>> {
        self.open()?.allow(keys)
    }
}

/// A table of a study, and the keys that it may hold.
pub(crate) struct Section<'a> {
    study: &'a Study,
    path: KeyPath,
    table: Option<&'a Table>,
    keys: Vec<Key>,
}

impl<'a> Section<'a> {
    pub(crate) fn top(study: &'a Study) -> Result<Self> {
        let (path, table) = (KeyPath::default(), Some(&study.document));
        Section { study, path, table, keys: Vec::new() }.allow(TOP)
    }

    /// Refuses any key but these.
    pub(crate) fn allow(mut self, keys: &[Key]) -> Result<Self> {
        self.keys = keys.to_vec();
        let mut given = self.table.into_iter().flat_map(Table::keys);
        match given.find(|given| keys.iter().all(|key| key.name != *given)) {
            None => Ok(self),
            Some(unknown) => {
                Err(locate(self.study, &self.path.key(unknown), Part::Key, self.unknown(unknown)))
            }
        }
    }

    fn unknown(&self, name: &str) -> Error {
        let here = self.path.to_string();
        let error = Error::study(match here.as_str() {
            "" => format!("unknown key `{name}`"),
            here => format!("unknown key `{name}` in [{here}]"),
        });
        match section_keys().into_iter().find(|(_, key)| key.name == name) {
            Some(("", _)) => error.mend("move it to the top of the file, above the first section"),
            Some((home, _)) if home == here => error.mend("this kind of model does not take it"),
            Some((home @ ("data" | "model"), _)) => error.mend(format!("it belongs in [[{home}]]")),
            Some((home, _)) => error.mend(format!("it belongs in [{home}]")),
            None => error.suggest(name, self.keys.iter().map(|key| key.name)),
        }
    }

    fn setting(&self, key: &str, value: Cow<'a, Value>) -> Setting<'a> {
        Setting { study: self.study, path: self.path.key(key), value }
    }

    /// The value that the study gives for `key`.
    pub(crate) fn given(&self, key: &str) -> Option<Setting<'a>> {
        Some(self.setting(key, Cow::Borrowed(self.table?.get(key)?)))
    }

    /// Reads `key` if the study gives it.
    pub(crate) fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Setting<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.given(key).as_ref().map(read).transpose()
    }

    /// The value of a key that has a default.
    pub(crate) fn get(&self, key: &str) -> Setting<'a> {
        self.given(key).unwrap_or_else(|| {
            let default =
                self.keys.iter().find(|known| known.name == key).and_then(Key::default_value);
            self.setting(key, Cow::Owned(default.expect("the key has a default")))
        })
    }

    pub(crate) fn required(&self, key: &str, mend: &str) -> Result<Setting<'a>> {
        self.given(key).ok_or_else(|| self.error(format!("`{key}` is missing")).mend(mend))
    }

    /// The items of the list at `key`; none if it is left out.
    pub(crate) fn list(&self, key: &str) -> Vec<Setting<'a>> {
        self.given(key).map(|list| list.items()).unwrap_or_default()
    }

    /// The section at `key`, which is empty if it is left out.
    pub(crate) fn section(&self, key: &str, keys: &[Key]) -> Result<Section<'a>> {
        let (study, path) = (self.study, self.path.key(key));
        let absent = Section { study, path, table: None, keys: keys.to_vec() };
        self.given(key).map_or(Ok(absent), |setting| setting.section(keys))
    }

    /// The values of the section at `key`, whose keys are names that the user chose.
    pub(crate) fn named(&self, key: &str) -> Result<Vec<Setting<'a>>> {
        Ok(self.optional(key, Setting::open)?.map_or(Vec::new(), |section| section.entries()))
    }

    pub(crate) fn entries(&self) -> Vec<Setting<'a>> {
        let entries = self.table.into_iter().flatten();
        entries.map(|(name, value)| self.setting(name, Cow::Borrowed(value))).collect()
    }

    pub(crate) fn error(&self, cause: impl Into<String>) -> Error {
        locate(self.study, &self.path, Part::Key, Error::study(cause))
    }

    /// The section with its defaults filled in, and with dates as text, since JSON has none.
    pub(crate) fn resolved(&self) -> Table {
        let mut table = self.table.cloned().unwrap_or_default();
        for key in &self.keys {
            if let Some(default) = key.default_value() {
                table.entry(key.name).or_insert(default);
            }
        }
        table.iter_mut().for_each(|(_, value)| spell_dates(value));
        table
    }
}

fn spell_dates(value: &mut Value) {
    match value {
        Value::Datetime(date) => *value = date.to_string().into(),
        Value::Array(items) => items.iter_mut().for_each(spell_dates),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| spell_dates(value)),
        _ => {}
    }
}
