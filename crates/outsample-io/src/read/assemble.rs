//! The step that all formats share: from rows of cells to a dated table.

use std::collections::HashSet;

use outsample::{
    Column, Dating, Decimal, Error, ReadOptions, Result, Stamp, Table, UnreadableColumn,
};

use super::cells::{Cell, Source, Traits, at, counted};
use super::columns::{self, Evidence};
use super::dating::{self, Dates, Order};
use super::gather::{Gathered, Rows, Spelling, gather};
use super::header::unnamed;
use super::layout::{self, Layout};
use super::{date, order, undated};

pub(super) fn table(source: &impl Source, options: &ReadOptions) -> Result<Table> {
    let traits = source.traits();
    let order = given_order(options, traits)?;
    let mut layout = layout::find(source, options)?;
    let mut notes = notes_on_layout(&mut layout);
    let Gathered { mut rows, mut columns, hash } = read_rows(source, &layout, options, &mut notes)?;

    let names = &layout.header.names;
    let date_name = layout.date.as_ref().map_or("", |date| &names[date.column]);
    undated::account_for(&rows.gaps, rows.lines.len(), date_name, traits, &mut notes)?;
    if rows.lines.is_empty() || layout.numeric.is_empty() && layout.textual.is_empty() {
        return Err(Error::input("the file has no rows of numbers")
            .at(&traits.name)
            .mend("check that it holds a table, with its columns apart"));
    }
    let Dates { mut stamps, dating, order } = if layout.date.is_some() {
        let place = |row: usize| traits.cell(rows.lines[row], date_name);
        dating::settle(std::mem::take(&mut rows.dates), order, &place, &mut notes)?
    } else {
        drop_empty_end(&mut rows, &mut columns);
        let stamps = (1..=rows.lines.len() as i64).map(Stamp::from_days).collect();
        Dates { stamps, dating: Dating::RowNumbers, order: None }
    };
    let dropped = sort_out_remarks(&mut rows, &stamps, &columns, dating, &mut notes);

    let evidence = Evidence::new(&rows.witnesses, &layout, options.decimal, traits);
    let (mut columns, unreadable) = judge(columns, &evidence, &layout, traits, &mut notes);
    let repeated = options.repeated;
    notes.extend(order::arrange(
        &mut stamps,
        &mut columns,
        &rows.lines,
        &dropped,
        repeated,
        traits,
    )?);

    let resolved = ReadOptions {
        date: options.date.clone().or(layout.date.as_ref().map(|date| {
            let is_own = layout.header.labels[date.column] == date_name;
            if is_own { date_name.to_owned() } else { unnamed(date.column) }
        })),
        date_format: options.date_format.clone().or(order.map(|order| order.key().to_owned())),
        decimal: options.decimal.or(evidence.proven),
        header_row: layout
            .header
            .line
            .filter(|_| layout.header.rows == 1)
            .map(|line| line as usize),
        ..options.clone()
    };
    let name = traits.name.clone();
    Ok(Table {
        name,
        dates: stamps,
        dating,
        columns,
        unreadable,
        entities: Vec::new(),
        notes,
        resolved,
        hash: Some(hash),
    })
}

pub(super) fn past_limit(limit: &str) -> Error {
    Error::input(format!("the file is past the limit of {limit}"))
        .mend("split it into smaller files")
}

fn given_order(options: &ReadOptions, traits: &Traits) -> Result<Option<Order>> {
    let Some(format) = options.date_format.as_deref().filter(|format| !format.contains('%')) else {
        return Ok(None);
    };
    Order::ALL.into_iter().find(|order| order.key() == format).map(Some).ok_or_else(|| {
        Error::study(format!("`{format}` is not a date format")).at(&traits.name).mend(
            "set `date_format` to \"day-first\", \"month-first\", \"year-first\", or a pattern such \
             as \"%d/%m/%Y\"",
        )
    })
}

fn notes_on_layout(layout: &mut Layout) -> Vec<String> {
    let mut notes = std::mem::take(&mut layout.header.notes);
    let dates = layout.date.as_ref().map(|date| date.column);
    let is_extra = |cells: &[Cell]| {
        // The row in which pandas names the dates is part of the header.
        let mut others = cells.iter().enumerate().filter(|(column, _)| Some(*column) != dates);
        let label = dates.map(|date| (at(cells, date), &layout.header.labels[date]));
        others.any(|(_, cell)| !cell.is_empty())
            || label.is_some_and(|(cell, label)| !cell.is_empty() && cell.text() != label)
    };
    if let Some(date) = dates
        && layout.textual.iter().any(|(.., text)| date::spelt(text).is_some())
    {
        let name = &layout.header.names[date];
        notes.push(format!(
            "Several columns hold dates; {name} was used, and `date` picks another."
        ));
    }
    let extra = layout.above.iter().filter(|row| is_extra(&row.cells)).count();
    if extra > layout.header.rows {
        let rows = counted(extra - layout.header.rows, "row", "rows");
        notes.push(format!(
            "The table starts on line {}, after {rows} of notes.",
            layout.first_line
        ));
    }
    notes
}

/// Reads the rows again for as long as they show that they were read on a wrong guess. That ends
/// after three passes at most: one finds where the table ends, and one its decimal marks.
fn read_rows(
    source: &impl Source,
    layout: &Layout,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Gathered> {
    let codes = columns::missing_codes(&layout.above, &options.missing);
    let read = |spelling: &Spelling| gather(source, layout, spelling, &options.missing, &codes);
    let guess = options.decimal.unwrap_or(Decimal::Point);
    let mut spelling = Spelling { decimals: vec![guess; layout.numeric.len()], end: None };
    let mut gathered = read(&spelling)?;

    spelling.end = undated::next_table(&gathered.rows.gaps, gathered.rows.lines.len());
    if let Some(line) = spelling.end {
        notes.push(format!(
            "The table that starts on line {line} was left out; `header_row = {line}` reads it."
        ));
        drop(gathered);
        gathered = read(&spelling)?;
    }
    if let Some(fault) = gathered.rows.fault.take() {
        return Err(fault);
    }
    let evidence =
        Evidence::new(&gathered.rows.witnesses, layout, options.decimal, source.traits());
    let decimals = (0..layout.numeric.len()).map(|slot| evidence.decimal(slot).unwrap_or(guess));
    spelling.decimals = decimals.collect();
    if spelling.decimals.iter().any(|&decimal| decimal != guess) {
        drop(gathered);
        gathered = read(&spelling)?;
    }
    Ok(gathered)
}

/// With no dates to mark it, a table ends at its last number.
fn drop_empty_end(rows: &mut Rows, columns: &mut [Vec<f64>]) {
    let ends = columns.iter().filter_map(|column| column.iter().rposition(|value| !value.is_nan()));
    let Some(last) = ends.max() else { return };
    let line = rows.lines[last];
    rows.lines.truncate(last + 1);
    rows.remarks.retain(|remark| remark.0 <= last);
    rows.short.retain(|&short| short <= line);
    columns.iter_mut().for_each(|column| column.truncate(last + 1));
}

/// The rows to drop because they hold only a remark: those whose date has a row of its own, and
/// those with words where several numbers should be. Any other remark is a stray word.
fn sort_out_remarks(
    rows: &mut Rows,
    stamps: &[Stamp],
    columns: &[Vec<f64>],
    dating: Dating,
    notes: &mut Vec<String>,
) -> Vec<usize> {
    let remarks = std::mem::take(&mut rows.remarks);
    let mut dropped = Vec::new();
    if !remarks.is_empty() {
        let has_numbers = |row: &usize| columns.iter().any(|column| !column[*row].is_nan());
        let remarked: HashSet<Stamp> = remarks.iter().map(|(row, _)| stamps[*row]).collect();
        let beside = (0..stamps.len()).filter(|&row| remarked.contains(&stamps[row]));
        let priced: HashSet<Stamp> = beside.filter(has_numbers).map(|row| stamps[row]).collect();

        for (row, remark) in remarks {
            let is_prose = remark.text.chars().filter(|letter| letter.is_alphabetic()).count() > 2;
            let is_remark = priced.contains(&stamps[row])
                || is_prose && columns.len() > 2 && dating != Dating::RowNumbers;
            if is_remark { dropped.push(row) } else { rows.witnesses.push(remark) }
        }
    }
    let lines: Vec<u32> = dropped.iter().map(|&row| rows.lines[row]).collect();
    notes.extend(undated::left_out("with a remark in place of numbers", &lines));
    rows.short.retain(|line| lines.binary_search(line).is_err());
    if let Some(line) = rows.short.first() {
        let rows = counted(rows.short.len(), "row is", "rows are");
        notes.push(format!(
            "{rows} short, from line {line}; the absent cells were read as missing."
        ));
    }
    dropped
}

fn judge(
    values: Vec<Vec<f64>>,
    evidence: &Evidence,
    layout: &Layout,
    traits: &Traits,
    notes: &mut Vec<String>,
) -> (Vec<Column>, Vec<UnreadableColumn>) {
    let (mut columns, mut readable, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    let names = &layout.header.names;
    for (slot, (&column, values)) in layout.numeric.iter().zip(values).enumerate() {
        match evidence.fault(slot, layout, traits) {
            Some(error) => faults.push((column, error)),
            None if layout.header.labels[column].is_empty()
                && values.iter().all(|v| v.is_nan()) => {}
            None => {
                readable.push(slot);
                columns.push(Column { name: names[column].clone(), values });
            }
        }
    }
    notes.extend(evidence.notes(&readable, layout));
    for (column, line, text) in &layout.textual {
        faults.push((*column, columns::not_a_number(text).at(traits.cell(*line, &names[*column]))));
    }
    faults.sort_by_key(|fault| fault.0);
    let unreadable =
        |(column, error): (usize, _)| UnreadableColumn { name: names[column].clone(), error };
    (columns, faults.into_iter().map(unreadable).collect())
}
