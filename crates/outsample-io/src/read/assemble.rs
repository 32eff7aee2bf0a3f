//! The step that all formats share: from rows of cells to a dated table.

use std::collections::HashSet;

use jiff::tz::TimeZone;
use outsample::{
    Column, Dating, Decimal, Error, ReadOptions, Result, Stamp, Table, UnreadableColumn,
};

use super::cells::{Row, Source, Traits, counted, excerpt};
use super::columns::{self, Evidence};
use super::dating::{self, Context, Dates, Order};
use super::gather::{Gathered, Rows, Spelling, gather};
use super::header::unnamed;
use super::layout::{self, Layout};
use super::order::{self, Repeats};
use super::panel::{self, Panel};
use super::{across, codes, date, undated, zones};

pub(super) fn table(source: &impl Source, options: &ReadOptions) -> Result<Table> {
    let error = match layout::find(source, options) {
        Ok(layout) => return laid_out(source, layout, options),
        Err(error) => error,
    };
    let Some(header) = across::header(source, options, &error) else { return Err(error) };
    let turned = across::turn(source, &header, options)?;
    let inner = ReadOptions { header_row: None, ..options.clone() };
    let mut table = laid_out(&turned, layout::find(&turned, &inner)?, &inner)?;
    table.notes.insert(0, "The dates run across the top, so each row was read as a column.".into());
    (table.resolved.date, table.resolved.header_row) = (None, options.header_row);
    Ok(table)
}

/// Whether a source holds more than notes: two rows of numbers, at the least.
pub(super) fn has_table(source: &impl Source, options: &ReadOptions) -> bool {
    match layout::find(source, options) {
        Ok(layout) => layout.rows_seen > 1,
        Err(error) => across::header(source, options, &error).is_some(),
    }
}

fn laid_out(source: &impl Source, mut layout: Layout, options: &ReadOptions) -> Result<Table> {
    let traits = source.traits();
    let (order, zone) = (given_order(options, traits)?, given_zone(options, traits)?);
    let mut notes = notes_on_layout(&mut layout, traits);
    let Gathered { mut rows, mut columns, panel, hash } =
        read_rows(source, &layout, options, &mut notes)?;

    let names = &layout.header.names;
    let date_name = layout.date.as_ref().map_or("", |date| &names[date.column]);
    undated::account_for(&rows.gaps, rows.lines.len(), date_name, traits, &mut notes)?;
    if rows.lines.len() == 0 || layout.numeric.is_empty() && layout.textual.is_empty() {
        return Err(Error::input(layout::NO_ROWS)
            .at(&traits.name)
            .mend("check that it holds a table, with its columns apart"));
    }
    let mut dates = if layout.date.is_some() {
        let written = panel.as_ref().map_or(std::mem::take(&mut rows.dates), Panel::dates);
        let line = |at| panel.as_ref().map_or_else(|| rows.lines.of(at), |p| p.line_of_date(at));
        let context = Context {
            order,
            zone,
            counts_from_1904: traits.counts_from_1904,
            place: &|at| traits.cell(line(at), date_name),
            series: &|all| panel.as_ref().map_or_else(|| vec![all.to_vec()], |p| p.sample(all)),
        };
        dating::settle(written, &context, &mut notes)?
    } else {
        if panel.is_none() {
            drop_empty_end(&mut rows, &mut columns);
        }
        let count = panel.as_ref().map_or(rows.lines.len(), Panel::most_rows);
        let stamps = (1..=count as i64).map(Stamp::from_days).collect();
        Dates { stamps, dating: Dating::RowNumbers, local_times: Vec::new(), order: None }
    };
    let Dates { ref stamps, dating, order, .. } = dates;
    let key = |row| panel.as_ref().map_or_else(|| (0, stamps[row]), |p| p.key(row, stamps));
    let dropped = sort_out_remarks(&mut rows, &key, &columns, dating, traits, &mut notes);

    let evidence = Evidence::new(&rows.witnesses, &layout, options.decimal, traits);
    let (mut columns, unreadable) = judge(columns, &evidence, &layout, traits, &mut notes);
    let mut repeats = Repeats::new(&rows.lines, options.repeated, traits);
    let mut entities = Vec::new();
    match panel {
        Some(panel) => {
            entities = panel.arrange(&mut dates, &mut columns, &dropped, &mut repeats)?
        }
        None => {
            let advice = |lines: &[u32]| panel::advice(source, &layout, lines);
            notes.extend(order::arrange(
                &mut dates,
                &mut columns,
                &dropped,
                &mut repeats,
                &advice,
            )?);
        }
    }
    notes.extend(repeats.note());
    notes.extend(codes::clear_sentinels(&mut columns, &entities));

    let header_line = layout.header.line.filter(|&line| layout.header.rows == 1 && line > 0);
    let resolved = ReadOptions {
        date: options.date.clone().or(layout.date.as_ref().map(|date| {
            let is_own = layout.header.labels[date.column] == date_name;
            if is_own { date_name.to_owned() } else { unnamed(date.column) }
        })),
        date_format: options.date_format.clone().or(order.map(|order| order.key().to_owned())),
        decimal: options.decimal.or(evidence.proven),
        header_row: header_line.map(|line| line as usize),
        ..options.clone()
    };
    let (name, hash) = (traits.name.clone(), Some(hash));
    let Dates { stamps: dates, local_times, .. } = dates;
    Ok(Table {
        name,
        dates,
        dating,
        local_times,
        columns,
        unreadable,
        entities,
        notes,
        resolved,
        hash,
    })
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

fn given_zone(options: &ReadOptions, traits: &Traits) -> Result<Option<TimeZone>> {
    let Some(name) = &options.time_zone else { return Ok(None) };
    zones::named(name).map(Some).ok_or_else(|| {
        Error::study(format!("`{}` is not a time zone", excerpt(name))).at(&traits.name).mend(
            "set `time_zone` to a name such as \"America/New_York\" or \"UTC\", or to \"+09:00\"",
        )
    })
}

fn notes_on_layout(layout: &mut Layout, traits: &Traits) -> Vec<String> {
    let mut notes = std::mem::take(&mut layout.header.notes);
    let dates = layout.date.as_ref().map(|date| date.column);
    let is_extra = |row: &Row| {
        // The row in which pandas names the dates is part of the header.
        let mut others = row.cells.iter().enumerate().filter(|(column, _)| Some(*column) != dates);
        let label = dates.map(|date| (row.at(date), &layout.header.labels[date]));
        others.any(|(_, cell)| !cell.is_empty())
            || label.is_some_and(|(cell, label)| !cell.is_empty() && cell != label)
    };
    if let Some(date) = dates
        && layout.textual.iter().any(|(.., text)| date::spelt(text).is_some())
    {
        let name = &layout.header.names[date];
        notes.push(format!(
            "Several columns hold dates; {name} was used, and `date` picks another."
        ));
    }
    let extra = layout.above.iter().filter(|row| is_extra(row)).count();
    if extra > layout.header.rows {
        let rows = counted(extra - layout.header.rows, "row", "rows");
        notes.push(format!(
            "The table starts on {}, after {rows} of notes.",
            traits.numbered(layout.first_line)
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
    let codes = codes::declared(&layout.above, &options.missing);
    let read = |spelling: &Spelling| gather(source, layout, spelling, &options.missing, &codes);
    let guess = options.decimal.unwrap_or(Decimal::Point);
    let mut spelling = Spelling { decimals: vec![guess; layout.numeric.len()], end: None };
    let mut gathered = read(&spelling)?;

    spelling.end = undated::next_table(&gathered.rows.gaps, gathered.rows.lines.len());
    if let Some(line) = spelling.end {
        notes.push(format!(
            "The table that starts on {} was left out; `header_row = {line}` reads it.",
            source.traits().numbered(line)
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
    let line = rows.lines.of(last);
    rows.lines.truncate(last + 1);
    rows.remarks.retain(|remark| remark.0 <= last);
    rows.short.retain(|&short| short <= line);
    columns.iter_mut().for_each(|column| column.truncate(last + 1));
}

/// The rows to drop because they hold only a remark: those whose date has a row of its own, and
/// those with words where several numbers should be. Any other remark is a stray word.
fn sort_out_remarks(
    rows: &mut Rows,
    key: &dyn Fn(usize) -> (u32, Stamp),
    columns: &[Vec<f64>],
    dating: Dating,
    traits: &Traits,
    notes: &mut Vec<String>,
) -> Vec<usize> {
    let remarks = std::mem::take(&mut rows.remarks);
    let mut dropped = Vec::new();
    if !remarks.is_empty() {
        let has_numbers = |row: &usize| columns.iter().any(|column| !column[*row].is_nan());
        let remarked: HashSet<_> = remarks.iter().map(|(row, _)| key(*row)).collect();
        let beside = (0..rows.lines.len()).filter(|&row| remarked.contains(&key(row)));
        let priced: HashSet<_> = beside.filter(has_numbers).map(key).collect();

        for (row, remark) in remarks {
            let is_prose = remark.text.chars().filter(|letter| letter.is_alphabetic()).count() > 2;
            let is_remark = priced.contains(&key(row))
                || is_prose && columns.len() > 2 && dating != Dating::RowNumbers;
            if is_remark { dropped.push(row) } else { rows.witnesses.push(remark) }
        }
    }
    let lines: Vec<u32> = dropped.iter().map(|&row| rows.lines.of(row)).collect();
    notes.extend(undated::left_out("with a remark in place of numbers", &lines, traits));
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
