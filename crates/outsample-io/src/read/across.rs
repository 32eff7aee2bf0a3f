//! Tables whose dates run across the top, as in statistical releases and company accounts.

use std::collections::HashSet;

use outsample::{Error, ReadOptions, Result};

use super::cells::{Cell, Row, RowReader, Source, Traits, at};
use super::date;
use super::grid::{Filled, Grid};
use super::layout::{HEAD_ROWS, Kind, NO_DATES};
use super::stored::Stored;

pub(super) struct Header {
    line: u32,
    /// The columns that dates head, and those dates.
    dates: Vec<(usize, String)>,
}

/// The row of dates, in a file that failed with `error` for having no column of them.
pub(super) fn header(source: &impl Source, options: &ReadOptions, error: &Error) -> Option<Header> {
    if error.cause() != NO_DATES {
        return None;
    }
    let head = source.head(options.header_row.unwrap_or(1).try_into().ok()?, HEAD_ROWS[0]).ok()?;
    let values = |row: &Row| -> Vec<(usize, String)> {
        // Some databases add a code to each date, as in `1990 [YR1990]`.
        let cells = row.cells.iter().map(|cell| cell.split(" [").next().unwrap_or(cell));
        let cells = cells.enumerate().filter(|(_, cell)| Kind::of(cell, &[]).is_value());
        cells.map(|(column, cell)| (column, cell.to_owned())).collect()
    };
    let top = head.iter().position(|row| values(row).len() > 2)?;
    let dates = values(&head[top]);
    let year = |text: &str| text.parse::<i16>().ok().filter(|year| (1700..2200).contains(year));
    let is_date = |text: &str| date::spelt(text).is_some() || year(text).is_some();
    let years = || dates.iter().filter_map(|(_, text)| year(text));
    let is_dated = dates.iter().all(|(_, text)| is_date(text))
        && (years().is_sorted_by(|a, b| a < b) || years().is_sorted_by(|a, b| a > b));
    let is_labelled = |row: &Row| {
        row.cells.iter().take(dates[0].0).any(|cell| Kind::of(cell, &[]) == Kind::Word)
            && !values(row).is_empty()
    };
    (is_dated && head[top + 1..].iter().any(is_labelled))
        .then(|| Header { line: head[top].line, dates })
}

/// The table with its rows as columns. Each is named from the first column that tells most apart.
pub(super) fn turn(source: &impl Source, header: &Header, options: &ReadOptions) -> Result<Grid> {
    let traits = source.traits();
    if options.entity.is_some() || options.group.is_some() {
        return Err(Error::input("the dates run across the top, so the file is no long panel")
            .at(traits.line(header.line))
            .mend("in place of `entity` and `group`, set `each_column = \"value\"`"));
    }
    let mut filled = Filled::default();
    let mut labels: Vec<Row> = Vec::new();
    let hash = source.scan(header, |part| {
        for (label, values) in part {
            labels.push(label);
            for ((line, _), value) in header.dates.iter().zip(values) {
                let value = match value {
                    Cell::Number(number) => Stored::Number(number),
                    other => filled.texts.text(&other.text()),
                };
                let pushed = filled.push(*line as u32 + 1, labels.len() as u32, value);
                pushed.map_err(|error| error.at(&traits.name))?;
            }
        }
        Ok(())
    })?;
    let merit = |&column: &usize| {
        let words = labels.iter().map(|row| row.at(column));
        words.filter(|word| Kind::of(word, &[]) == Kind::Word).collect::<HashSet<_>>().len()
    };
    let naming = (0..header.dates[0].0).rev().max_by_key(merit).unwrap_or(0);
    let names = ["date"].into_iter().chain(labels.iter().map(|row| row.at(naming)));
    let names = names.zip(0..).map(|(name, column)| (0, column, name));
    let dates = header.dates.iter().map(|(line, date)| (*line as u32 + 1, 0, date.as_str()));
    for (line, column, text) in names.chain(dates) {
        let text = filled.texts.text(text);
        filled.push(line, column, text).map_err(|error| error.at(&traits.name))?;
    }
    let turned = Traits { words: ["column", "row"], names_columns: true, ..traits.clone() };
    Grid::new(filled, turned, hash)
}

impl RowReader for Header {
    /// The labels and values of each row that has any values.
    type Part = Vec<(Row, Vec<Cell<'static>>)>;

    fn start(&self) -> Self::Part {
        Vec::new()
    }

    fn read(&self, part: &mut Self::Part, line: u32, cells: &[Cell]) {
        let present = self.dates.iter().take_while(|(column, _)| *column < cells.len());
        let values = present.map(|(column, _)| at(cells, *column));
        if line > self.line && !values.clone().all(Cell::is_empty) {
            let owned = |cell: &Cell| match cell {
                Cell::Number(number) => Cell::Number(*number),
                other => Cell::Text(other.text().into_owned().into()),
            };
            part.push((Row::new(line, &cells[..self.dates[0].0]), values.map(owned).collect()));
        }
    }
}
