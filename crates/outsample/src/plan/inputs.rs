//! The columns that a study can name, and those that it does.

use crate::formula::{Accumulation, ColumnName};
use crate::study::Section;
use crate::{Error, Result, Table};

/// A column of a table, under its name in the study.
#[derive(Clone)]
pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) column: usize,
    /// How it is resampled, if not by its last value.
    pub(crate) accumulation: Option<Accumulation>,
}

/// Every column that formulas may name. A [`ColumnName`] holds a position among the inputs.
pub(super) fn catalogue(
    section: &Section<'_>,
    table: &Table,
) -> Result<(Vec<Input>, Vec<ColumnName>)> {
    let input = |name: &str, column| Input { name: name.into(), column, accumulation: None };
    let (inputs, unreadable): (Vec<Input>, _) = if section.given("columns").is_some() {
        let picks = section.named("columns")?.into_iter().map(|pick| {
            let column = find_header(table, pick.text()?).map_err(|error| pick.locate(error))?;
            Ok(input(pick.key(), column))
        });
        (picks.collect::<Result<_>>()?, &[][..])
    } else {
        let all = table.columns.iter().enumerate().map(|(at, column)| input(&column.name, at));
        (all.collect(), &table.unreadable[..])
    };
    let unreadable = unreadable
        .iter()
        .map(|it| ColumnName { name: it.name.clone(), column: Err(it.error.clone()) });
    let readable = inputs
        .iter()
        .enumerate()
        .map(|(at, it)| ColumnName { name: it.name.clone(), column: Ok(at) });
    let names = unreadable.chain(readable).collect();
    Ok((inputs, names))
}

fn find_header(table: &Table, header: &str) -> Result<usize> {
    let headers = || table.columns.iter().map(|column| column.name.as_str());
    if let Some(at) = headers().position(|name| name == header) {
        return Ok(at);
    }
    if let Some(unreadable) = table.unreadable.iter().find(|column| column.name == header) {
        return Err(unreadable.error.clone());
    }
    let lowercase = header.trim().to_lowercase();
    let mut alike = headers().enumerate().filter(|(_, name)| name.to_lowercase() == lowercase);
    match (alike.next(), alike.next()) {
        (Some((at, _)), None) => Ok(at),
        _ => {
            Err(Error::study(format!("{} has no column of numbers headed `{header}`", table.name))
                .suggest(header, headers()))
        }
    }
}
