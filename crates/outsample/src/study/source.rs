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
        let label = |setting: &Setting<'_>| {
            setting.as_number().map_or_else(|| owned(setting), |number| Ok(number.to_string()))
        };
        let marks = [(".", Decimal::Point), (",", Decimal::Comma)];
        let ends = [("first", Repeated::First), ("last", Repeated::Last)];
        Ok(Source {
            path: owned(&section.required("path", "add path = \"prices.csv\"")?)?,
            options: ReadOptions {
                sheet: section.optional("sheet", label)?,
                entity: section.optional("entity", owned)?,
                group: section.optional("group", owned)?,
                date: section.optional("date", owned)?,
                date_format: section.optional("date_format", owned)?,
                time_zone: section.optional("time_zone", owned)?,
                decimal: section.optional("decimal", |mark| mark.choice(&marks))?,
                header_row: section.optional("header_row", |row| row.count(1))?,
                repeated: section.optional("repeated", |end| end.choice(&ends))?,
                missing: section.list("missing").iter().map(label).collect::<Result<_>>()?,
            },
        })
    }
}
