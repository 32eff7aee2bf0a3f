//! Finds the line that a key stands on. Only errors need it, so the text is parsed again then.

use std::fmt;
use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::Study;
use crate::Error;

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Key(String),
    Item(usize),
}

/// The way from the top of a study to one of its values.
#[derive(Clone, Debug, Default)]
pub(super) struct KeyPath(Vec<Step>);

impl KeyPath {
    pub(super) fn key(&self, key: &str) -> Self {
        KeyPath([&self.0[..], &[Step::Key(key.into())]].concat())
    }

    pub(super) fn item(&self, at: usize) -> Self {
        KeyPath([&self.0[..], &[Step::Item(at)]].concat())
    }

    pub(super) fn depth(&self) -> usize {
        self.0.len()
    }

    fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Item(_) => None,
        })
    }

    pub(super) fn last_key(&self) -> &str {
        self.keys().next_back().unwrap_or_default()
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.keys().collect::<Vec<_>>().join("."))
    }
}

/// Which half of `key = value` an error is about.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Key,
    Value,
}

/// Gives `error` the place of `path`, unless it has one.
pub(super) fn locate(study: &Study, path: &KeyPath, part: Part, error: Error) -> Error {
    if error.has_place() {
        return error;
    }
    let overridden = study.overridden.iter().any(|set| path.0.starts_with(&set.0));
    match span(&study.text, path, part).filter(|_| !overridden) {
        Some(span) => at_span(error, &study.text, &study.name, span),
        None if path.0.is_empty() && study.name.is_empty() => error,
        None if path.0.is_empty() => error.at(&study.name),
        None => error.at(format!("the setting `{path}`")),
    }
}

fn span(text: &str, path: &KeyPath, part: Part) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let (mut value, mut span) = (&root, None);
    for step in &path.0 {
        let (key_span, inner) = match step {
            Step::Key(name) => {
                let (key, inner) =
                    value.as_table()?.iter().find(|(key, _)| key.get_ref() == name)?;
                (key.span(), inner)
            }
            Step::Item(at) => value.get(*at).map(|inner| (inner.span(), inner))?,
        };
        span = Some(match part {
            Part::Key => key_span,
            Part::Value => inner.span(),
        });
        value = inner.get_ref();
    }
    span
}

fn at_span(error: Error, text: &str, name: &str, span: Range<usize>) -> Error {
    let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
    let error = error.at(format!("{name}, line {line}"));
    if error.has_quote() { error } else { error.quote(text, span) }
}

pub(super) fn syntax_error(fault: &toml::de::Error, text: &str, name: &str) -> Error {
    let span = fault.span().unwrap_or_default();
    let mend = if fault.message().contains("escape") || fault.message().contains("unicode") {
        r"write a path with / or in single quotes, as 'C:\data\prices.csv'"
    } else if fault.message().contains("duplicate") {
        "give each key once, and open each model with [[model]] in double brackets"
    } else {
        "each line is [section] or key = value, with text and formulas in straight \"quotes\""
    };
    let error = Error::study(format!("the study is not valid TOML: {}", fault.message()));
    at_span(error.mend(mend), text, name, span)
}
