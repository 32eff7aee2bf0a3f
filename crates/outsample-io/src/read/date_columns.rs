//! Dates that span several columns, and files with several columns of dates.

use std::fmt::Write;
use std::ops::Range;

use super::cells::{Cell, at};
use super::date::{self, Written};
use super::header::Header;
use super::layout::Tally;
use super::slab::Slab;
use super::words::Heading;

/// What a column adds to the date column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Quarter,
    MonthOrDay,
    /// `9:30`, with or without seconds or an offset.
    Time,
    /// Hours, minutes and seconds as so many digits: `9`, `930` or `93000`.
    Digits(usize),
    Minute,
}

/// The cells that make up a row's date.
pub(super) struct DateCells {
    pub column: usize,
    pub parts: Vec<(Part, usize)>,
    pub pattern: Option<String>,
}

impl DateCells {
    /// Adds the date of every row, if each has one; if not, what was added is of no use. The date must
    /// have no other parts.
    #[inline]
    pub(super) fn read_slab<'a>(&self, slab: &impl Slab<'a>, dates: &mut Vec<Written>) -> bool {
        let (cell, raw) = (slab.column(self.column), slab.raw(self.column));
        let (start, is_plain) = (dates.len(), self.pattern.is_none());
        dates.resize(start + slab.rows(), Written::Instant(0));
        for (row, date) in dates[start..].iter_mut().enumerate() {
            // The usual dates go straight to their place: copying fields just written stalls the processor.
            if is_plain && let Some(day) = raw(row).and_then(date::iso) {
                *date = Written::Spelt(day);
                continue;
            }
            match cell(row) {
                Cell::Date(day) => *date = Written::Spelt(day),
                cell if !cell.is_empty()
                    && let Some(other) = self.read_cell(&cell) =>
                {
                    *date = other
                }
                _ => return false,
            }
        }
        true
    }

    pub(super) fn read(&self, cells: &[Cell]) -> Option<Written> {
        let own = match at(cells, self.column) {
            Cell::Empty => return None,
            cell => self.read_cell(cell),
        };
        let Some(&(_, last)) = self.parts.last() else { return own };
        // A pattern may spell the date's own cell and leave the time to the usual rules.
        match (own, date::time_alone(&at(cells, last).text())) {
            (Some(Written::Spelt(day)), Some(time)) => Some(Written::Spelt(day.at(time))),
            _ => date::parse(&self.text(cells), self.pattern.as_deref()),
        }
    }

    #[inline(never)]
    pub(super) fn read_cell(&self, cell: &Cell) -> Option<Written> {
        match cell {
            Cell::Date(date) => Some(Written::Spelt(*date)),
            Cell::Number(number) if self.pattern.is_none() => Some(Written::Number(*number)),
            _ => date::parse(&cell.text(), self.pattern.as_deref()),
        }
    }

    /// The cells joined as one date would be written.
    pub(super) fn text(&self, cells: &[Cell]) -> String {
        let mut text = whole(&at(cells, self.column).text()).to_owned();
        for &(part, column) in &self.parts {
            let cell = at(cells, column).text();
            let cell = whole(&cell);
            let _infallible = match (part, cell.parse::<u32>()) {
                (Part::Quarter, Ok(_)) => write!(text, "Q{cell}"),
                (Part::MonthOrDay, Ok(_)) => write!(text, "-{cell}"),
                (Part::Digits(2), Ok(_)) => write!(text, " {cell}:00"),
                (Part::Digits(4), Ok(n)) => write!(text, " {}:{:02}", n / 100, n % 100),
                (Part::Digits(_), Ok(n)) => {
                    write!(text, " {}:{:02}:{:02}", n / 10_000, n / 100 % 100, n % 100)
                }
                (Part::Minute, Ok(n)) if text.ends_with(":00") => {
                    text.truncate(text.len() - 2);
                    write!(text, "{n:02}")
                }
                _ if cell.is_empty() => Ok(()),
                _ => write!(text, " {cell}"),
            };
        }
        text
    }
}

/// pandas writes a column of whole numbers as `9.0` once any is missing.
fn whole(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}

/// The columns that complete a date: a quarter, a month and day, or a time of day.
pub(super) fn parts<'a>(
    date: usize,
    header: &Header,
    sample: &dyn Fn(usize) -> Vec<&'a str>,
) -> Vec<(Part, usize)> {
    let near = date.saturating_sub(8)..header.labels.len().min(date + 9);
    let headed =
        |heading| near.clone().find(|&c| c != date && Heading::of(&header.labels[c]) == heading);
    let mostly = |column: usize, test: &dyn Fn(&str) -> bool| {
        let cells = sample(column);
        2 * cells.iter().filter(|text| test(whole(text))).count() > cells.len()
    };
    let mut parts = Vec::new();
    if mostly(date, &|text| text.len() == 4) {
        let is_named = |text: &str| text.starts_with(char::is_alphabetic);
        let period = headed(Heading::Date).filter(|&column| mostly(column, &is_named));
        match (headed(Heading::Month).or(period), headed(Heading::Quarter)) {
            (Some(month), _) => parts.push((Part::MonthOrDay, month)),
            (None, Some(quarter)) => return vec![(Part::Quarter, quarter)],
            (None, None) => return parts,
        }
        let Some(day) = headed(Heading::Day) else { return parts };
        parts.push((Part::MonthOrDay, day));
    } else if mostly(date, &|text| text.contains(':')) {
        return parts;
    }
    let beside = Some(date + 1).filter(|column| near.contains(column));
    let named = [headed(Heading::Time), headed(Heading::Hour)].into_iter().flatten();
    let is_time = |text: &str| date::time_alone(text).is_some();
    let is_digits = |text: &str| text.len() <= 6 && text.parse::<u32>().is_ok();
    // A column called `t` or `hour` may hold any numbers.
    let in_digits = |column: usize| {
        let texts = sample(column).into_iter().map(whole).filter(|text| is_digits(text));
        let digits = texts.clone().map(str::len).max()?.next_multiple_of(2);
        let in_full = |text: &str| text.parse::<i64>().unwrap_or(0) * 10_i64.pow(6 - digits as u32);
        let are_times = texts.clone().all(|text| date::compact_time(in_full(text)).is_some());
        (are_times && mostly(column, &is_digits)).then_some((column, digits))
    };
    if let Some(time) = named.clone().chain(beside).find(|&column| mostly(column, &is_time)) {
        parts.push((Part::Time, time));
    } else if let Some((time, digits)) = named.into_iter().find_map(in_digits) {
        parts.push((Part::Digits(digits), time));
        parts.extend(headed(Heading::Minute).filter(|_| digits <= 2).map(|c| (Part::Minute, c)));
    }
    parts
}

/// Columns that a second date column dates, as where two downloads are pasted side by side.
pub(super) struct Neighbour {
    pub date: usize,
    pub columns: Range<usize>,
}

/// Further date columns that head tables of their own: they have the same header as the first,
/// follow an empty column, or, unless the study chose the date column, are also called dates.
pub(super) fn neighbours(
    date: usize,
    header: &Header,
    tallies: &[Tally],
    chosen: bool,
) -> Vec<Neighbour> {
    let letters = |column: usize| -> String {
        header.labels[column].to_lowercase().chars().filter(|c| c.is_alphabetic()).collect()
    };
    let own = letters(date);
    let is_blank = |column: usize| {
        let Tally { numbers, dates, words } = tallies[column];
        numbers + dates + words == 0 && header.labels[column].is_empty()
    };
    let starts_table = |&column: &usize| {
        let is_spelt = tallies[column].dates > tallies[column].numbers;
        let is_twin =
            || letters(column) == own && (is_spelt || Heading::of(&own) != Heading::Other);
        let stands_apart = || is_blank(column.max(date) - 1);
        let is_called_date = || !chosen && letters(column).contains("date");
        column == date
            || tallies.get(column + 1).is_some_and(|next| next.numbers > 0)
                && (is_twin() || is_spelt && (stands_apart() || is_called_date()))
    };
    let starts: Vec<usize> = (0..tallies.len()).filter(starts_table).collect();
    let ends = starts.iter().skip(1).copied().chain([tallies.len()]);
    let tables =
        starts.iter().zip(ends).map(|(&date, end)| Neighbour { date, columns: date + 1..end });
    let (own, others): (Vec<_>, Vec<_>) = tables.partition(|table| table.date == date);
    // Two dates in a row, such as a period's start and end, belong to one table.
    let has_numbers = |table: &Neighbour| table.columns.clone().any(|c| tallies[c].numbers > 0);
    if own.iter().all(has_numbers) { others } else { Vec::new() }
}
