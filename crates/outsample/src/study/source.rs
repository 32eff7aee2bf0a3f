//! A `[[data]]` section: which file to read, and how.

use super::{Section, Setting};
use crate::{Decimal, ReadOptions, Repeated, Result};

/// A file that a study reads.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path as written, relative to the study.
    pub path: String,
    /// How to read it.
    pub options: ReadOptions,
}

impl Source {
    pub(super) fn read(section: &Section<'_>) -> Result<Self> {
        let owned = |setting: &Setting<'_>| setting.text().map(String::from);
        let marks = [(".", Decimal::Point), (",", Decimal::Comma)];
        let ends = [("first", Repeated::First), ("last", Repeated::Last)];
        Ok(Source {
            path: owned(&section.required("path", "add path = \"prices.csv\"")?)?,
            options: ReadOptions {
                date: section.optional("date", owned)?,
                date_format: section.optional("date_format", owned)?,
                decimal: section.optional("decimal", |mark| mark.choice(&marks))?,
                header_row: section.optional("header_row", |row| row.count(1))?,
                repeated: section.optional("repeated", |end| end.choice(&ends))?,
                missing: section
                    .list("missing")
                    .iter()
                    .map(|code| code.as_number().map_or_else(|| owned(code), |n| Ok(n.to_string())))
                    .collect::<Result<_>>()?,
                ..ReadOptions::default()
            },
        })
    }
}
