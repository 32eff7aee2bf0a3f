//! Where the table starts, and what each of its columns is, judged from a file's first rows.

use std::ops::Range;

use outsample::{Decimal, Error, ReadOptions, Result, closest};

use super::cells::{Cell, Row, Source, Traits, at, excerpt};
use super::date::{self, Written};
use super::dating::Numbering;
use super::header::{self, Header, unnamed};
use super::number;
use super::words::{self, Heading};

/// Most tables show themselves in the first few rows; a long preamble takes a second look.
const HEAD_ROWS: [usize; 2] = [64, 2_000];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Missing,
    Number,
    Date,
    Word,
}

impl Kind {
    pub(super) fn of(cell: &Cell, missing: &[String]) -> Kind {
        let Cell::Text(text) = cell else { return Kind::Missing };
        if number::plain(text).is_some() || number::parse(text, Decimal::Point).is_some() {
            Kind::Number
        } else if date::spelt(text).is_some() {
            Kind::Date
        } else if words::is_missing(text, missing) {
            Kind::Missing
        } else if text.parse::<f64>().is_ok() {
            Kind::Number
        } else {
            Kind::Word
        }
    }

    pub(super) fn is_value(self) -> bool {
        matches!(self, Kind::Number | Kind::Date)
    }
}

/// The cells that make up a row's date.
pub(super) struct DateCells {
    pub column: usize,
    /// The columns of its time, or of its month and day, each with what joins it to the rest.
    pub parts: Vec<(&'static str, usize)>,
    pub pattern: Option<String>,
}

impl DateCells {
    #[inline]
    pub(super) fn read(&self, cells: &[Cell]) -> Option<Written> {
        let parse = |text: &str| match &self.pattern {
            Some(pattern) => date::parse_as(pattern, text),
            None => date::parse(text),
        };
        let Cell::Text(text) = at(cells, self.column) else { return None };
        if self.parts.is_empty() {
            return parse(text);
        }
        // A pattern may spell the date's own cell and leave the time to the usual rules.
        let time =
            self.parts.last().map(|part| at(cells, part.1).text()).and_then(date::time_alone);
        match (parse(text), time) {
            (Some(Written::Spelt(day)), Some(time)) => Some(Written::Spelt(day.at(time))),
            _ => parse(&self.text(cells)),
        }
    }

    pub(super) fn text(&self, cells: &[Cell]) -> String {
        let mut text = at(cells, self.column).text().to_owned();
        for &(joint, column) in &self.parts {
            let part = at(cells, column).text();
            text += if part.starts_with(char::is_alphabetic) { " " } else { joint };
            text += part.strip_suffix(".0").unwrap_or(part);
        }
        text
    }
}

/// Columns that a second date column dates, as where two downloads are pasted side by side.
pub(super) struct Neighbour {
    pub date: usize,
    pub columns: Range<usize>,
}

pub(super) struct Layout {
    pub header: Header,
    /// The rows above the table, headers included, which pasted or paged files repeat.
    pub above: Vec<Row>,
    pub first_line: u32,
    pub date: Option<DateCells>,
    /// The columns that may hold numbers.
    pub numeric: Vec<usize>,
    /// The columns that do not, each with the line and text of a cell that shows it.
    pub textual: Vec<(usize, u32, String)>,
    pub neighbours: Vec<Neighbour>,
}

pub(super) fn find(source: &impl Source, options: &ReadOptions) -> Result<Layout> {
    let from = options.header_row.map_or(1, |row| u32::try_from(row).unwrap_or(u32::MAX));
    let look = |count| Ok(Head::new(source.head(from, count)?, options, source.traits()));
    let mut head: Head = look(HEAD_ROWS[0])?;
    let mut start = head.start();
    if head.rows.len() == HEAD_ROWS[0] && !matches!(start, Ok((_, row)) if row < HEAD_ROWS[0] / 2) {
        head = look(HEAD_ROWS[1])?;
        start = head.start();
    }
    let (date, first) = start?;
    Ok(head.layout(date, first))
}

/// How many cells of each kind a column has.
#[derive(Clone, Copy, Default)]
struct Tally {
    numbers: usize,
    dates: usize,
    words: usize,
}

struct Head<'a> {
    rows: Vec<Row>,
    kinds: Vec<Vec<Kind>>,
    options: &'a ReadOptions,
    traits: &'a Traits,
}

impl<'a> Head<'a> {
    fn new(rows: Vec<Row>, options: &'a ReadOptions, traits: &'a Traits) -> Self {
        let pattern = pattern(options);
        let kind = |cell: &Cell| match Kind::of(cell, &options.missing) {
            Kind::Word | Kind::Number
                if pattern.is_some_and(|p| date::parse_as(p, cell.text()).is_some())
                    && cell.text().parse::<u32>().is_err() =>
            {
                Kind::Date
            }
            kind => kind,
        };
        let mut kinds: Vec<Vec<Kind>> =
            rows.iter().map(|row| row.cells.iter().map(kind).collect()).collect();
        if let (Some(_), Some(header)) = (options.header_row, kinds.first_mut()) {
            header.fill(Kind::Word);
        }
        Head { rows, kinds, options, traits }
    }

    fn kind(&self, row: usize, column: usize) -> Kind {
        self.kinds[row].get(column).copied().unwrap_or(Kind::Missing)
    }

    fn tally(&self, rows: impl Iterator<Item = usize>) -> Vec<Tally> {
        let mut tallies = Vec::new();
        for kinds in rows.map(|row| &self.kinds[row]) {
            tallies.resize(tallies.len().max(kinds.len()), Tally::default());
            for (tally, kind) in tallies.iter_mut().zip(kinds) {
                tally.numbers += usize::from(*kind == Kind::Number);
                tally.dates += usize::from(*kind == Kind::Date);
                tally.words += usize::from(*kind == Kind::Word);
            }
        }
        tallies
    }

    /// The date column and the first row of data.
    fn start(&self) -> Result<(Option<usize>, usize)> {
        let tallies = self.tally(0..self.rows.len());
        let most = tallies.iter().map(|tally| tally.numbers.max(tally.dates)).max().unwrap_or(0);
        if most == 0 {
            let is_empty = self.rows.iter().flat_map(|row| &row.cells).all(Cell::is_empty);
            let (cause, mend) = match self.options.header_row {
                Some(_) => ("no rows of data follow `header_row`", "correct `header_row`"),
                None if is_empty => ("the file is empty", "export or download it again"),
                None => ("the file has no rows of dates or numbers", "check that it holds a table"),
            };
            return Err(Error::input(cause).at(&self.traits.name).mend(mend));
        }
        let date = match self.options.date.as_deref() {
            Some("none") => return Ok((None, self.first_undated_row(&tallies))),
            Some(name) => self.named_column(name, tallies.len())?,
            None => self.likeliest_date_column(&tallies, most).ok_or_else(|| {
                Error::input("no column of dates was found").at(&self.traits.name).mend(
                    "in the file's [[data]] section, name the column with `date` and its spelling \
                     with `date_format`; or set `date = \"none\"` if the rows are oldest first",
                )
            })?,
        };
        let spelt = tallies[date].dates > tallies[date].numbers;
        let first = self.first_dated_row(date, spelt).ok_or_else(|| {
            let name = self.options.date.as_deref().unwrap_or_default();
            Error::input(format!("column {name} holds no dates"))
                .at(&self.traits.name)
                .mend("name another column with `date`, or give the spelling with `date_format`")
        })?;
        Ok((Some(date), first))
    }

    fn named_column(&self, name: &str, width: usize) -> Result<usize> {
        let name = name.trim();
        let find = |is_it: &dyn Fn(&str) -> bool| {
            let place = |row: &Row| row.cells.iter().position(|c| is_it(&header::label(c)));
            self.rows.iter().find_map(place)
        };
        find(&|label| label == name)
            .or_else(|| find(&|label| label.to_lowercase() == name.to_lowercase()))
            .or_else(|| (0..width).find(|&column| unnamed(column) == name))
            .ok_or_else(|| {
                let labels = self.rows.iter().take(20).flat_map(|row| &row.cells).map(Cell::text);
                let mend = match closest(name, labels.filter(|label| label.len() < 100)) {
                    Some(label) => format!("did you mean `date = \"{}\"`?", excerpt(label)),
                    None => "set `date` to the header of the date column".into(),
                };
                Error::input(format!("no column is headed `{name}`"))
                    .at(&self.traits.name)
                    .mend(mend)
            })
    }

    /// The leftmost of the columns with the best claim. Bare numbers need a header to vouch for
    /// them, unless they come first and could hardly be anything else.
    fn likeliest_date_column(&self, tallies: &[Tally], most: usize) -> Option<usize> {
        let claim = |column: usize| {
            let Tally { numbers, dates, .. } = tallies[column];
            if 2 * (numbers + dates) < most {
                return None;
            }
            let rows = 0..self.rows.len();
            let label = rows.clone().zip(1..self.rows.len()).find(|&(row, next)| {
                self.kind(row, column) == Kind::Word && self.kind(next, column).is_value()
            });
            let heading = label.map(|(row, _)| Heading::of(self.rows[row].cells[column].text()));
            if 2 * dates > numbers {
                return Some(if heading == Some(Heading::Date) { 0 } else { 1 });
            }
            if heading.is_none_or(|heading| heading == Heading::Other) && column > 0 {
                return None;
            }
            let numbers = rows.filter(|&row| self.kind(row, column) == Kind::Number);
            let numbers: Vec<f64> = numbers
                .filter_map(|row| match date::parse(self.rows[row].cells[column].text())? {
                    Written::Number(number) => Some(number),
                    Written::Spelt(_) => None,
                })
                .collect();
            // A typing slip further down is better reported at its cell.
            let start = &numbers[..numbers.len().min(5)];
            let (numbering, fits) = Numbering::of(start.iter().copied());
            let ordered = start.is_sorted() || start.iter().rev().is_sorted();
            use Numbering::{Day, Epoch, Month, Year, YearPointMonth};
            match (heading, numbering) {
                _ if !fits || start.is_empty() => None,
                (Some(Heading::Date), _) => Some(if numbering == Epoch { 2 } else { 0 }),
                (Some(Heading::Other), Day | Month) if ordered && start.len() > 2 => Some(4),
                (Some(Heading::Other), _) => None,
                (Some(_), _) => Some(3),
                (None, Day | Month | Epoch | Year | YearPointMonth) if ordered => Some(4),
                (None, _) => None,
            }
        };
        let claims = (0..tallies.len()).filter_map(|column| Some((claim(column)?, column)));
        claims.min().map(|(_, column)| column)
    }

    fn has_number_beside(&self, row: usize, date: usize) -> bool {
        let mut kinds = self.kinds[row].iter().enumerate();
        kinds.any(|(column, kind)| column != date && *kind == Kind::Number)
    }

    /// Whether a row has labels over at least half the numbers of a later row.
    fn heads(&self, row: usize, data: usize, date: usize) -> bool {
        let columns = (0..self.kinds[data].len())
            .filter(|&column| column != date && self.kind(data, column) == Kind::Number);
        let labels = columns.clone().filter(|&column| self.kind(row, column) == Kind::Word).count();
        !self.kind(row, date).is_value() && labels > 0 && 2 * labels >= columns.count()
    }

    /// Details above a table may hold dates too, but few of them, and the header comes after them.
    fn first_dated_row(&self, date: usize, spelt: bool) -> Option<usize> {
        let dated = |&row: &usize| match self.kind(row, date) {
            Kind::Number => !spelt || self.has_number_beside(row, date),
            kind => kind == Kind::Date,
        };
        let dated: Vec<usize> = (0..self.rows.len()).filter(dated).collect();
        let mut first = *dated.first()?;
        let mut rows_with_numbers = 0;
        for pair in dated.windows(2) {
            rows_with_numbers += usize::from(self.has_number_beside(pair[0], date));
            let is_header = |row| self.heads(row, pair[1], date);
            let is_headed = || (0..first).any(|row| self.heads(row, pair[0], date));
            if rows_with_numbers > 2 {
                break;
            }
            let is_detail = rows_with_numbers == 0 || !is_headed();
            if (pair[0] + 1..pair[1]).any(is_header) && is_detail {
                (first, rows_with_numbers) = (pair[1], 0);
            }
        }
        // A row with a mistyped or absent date must not pass for a row of the header.
        let is_data = |row: usize| {
            let text = at(&self.rows[row].cells, date).text();
            (text.is_empty() || text.contains(|letter: char| letter.is_ascii_digit()))
                && self.has_number_beside(row, date)
                && !self.heads(row, first, date)
        };
        let top = (0..first).rev().take_while(|&row| is_data(row)).last().unwrap_or(first);
        Some(if top > 0 && self.heads(top - 1, first, date) { top } else { first })
    }

    /// The row after the last that labels the numbers, among those above the first run of them.
    fn first_undated_row(&self, tallies: &[Tally]) -> usize {
        let numeric = |column: usize| tallies[column].numbers >= tallies[column].words.max(1);
        let is_label = |row: usize| {
            let mut kinds = self.kinds[row].iter().enumerate();
            kinds.any(|(column, kind)| *kind == Kind::Word && numeric(column))
        };
        let is_data = |&row: &usize| self.kinds[row].contains(&Kind::Number) && !is_label(row);
        let data = (0..self.rows.len()).find(is_data).unwrap_or(self.rows.len());
        let is_header = |&row: &usize| is_label(row) && !self.kinds[row].contains(&Kind::Number);
        let header = (0..data).rfind(is_header).or((0..data).find(|&row| is_label(row)));
        header.map_or(0, |row| row + 1)
    }

    fn layout(mut self, date: Option<usize>, first: usize) -> Layout {
        let is_data = |&row: &usize| match date {
            Some(date) => self.kind(row, date).is_value(),
            None => self.kinds[row].contains(&Kind::Number),
        };
        let ends = |&row: &usize| date.is_some_and(|date| self.heads(row, first, date));
        let data: Vec<usize> =
            (first..self.rows.len()).take_while(|row| !ends(row)).filter(is_data).collect();
        let mut widths: Vec<usize> = data.iter().map(|&row| self.rows[row].cells.len()).collect();
        widths.sort_unstable();
        let usual_width = widths.get(widths.len() / 2).copied().unwrap_or(0);
        let mut tallies = self.tally(data.iter().copied());
        let is_textual = |tally: &Tally| tally.words + tally.dates > tally.numbers;
        let filled = |column: usize| tallies.get(column).is_some_and(|tally| tally.numbers > 0);
        let above = &self.rows[..first];
        let header = header::read(above, self.options, date, usual_width, &filled);
        let width = header.names.len();
        tallies.resize(width, Tally::default());

        let sample = |column| data.iter().map(move |&row| (row, column));
        let text = |(row, column): (usize, usize)| at(&self.rows[row].cells, column).text();
        let date = date.map(|column| DateCells {
            column,
            parts: date_parts(column, &header, &|other| sample(other).map(text).collect()),
            pattern: pattern(self.options).map(str::to_owned),
        });
        let neighbours = date.as_ref().map_or(Vec::new(), |date| {
            neighbours(date.column, &header, &tallies, self.options.date.is_some())
        });
        let mut spoken_for = vec![false; width];
        if let Some(date) = &date {
            let parts = date.parts.iter().map(|part| part.1);
            let others = neighbours.iter().map(|neighbour| neighbour.date);
            parts.chain(others).chain([date.column]).for_each(|column| spoken_for[column] = true);
        }
        // An unnamed first column holds the row labels that pandas and R write.
        spoken_for[0] |= header.line.is_some() && header.labels[0].is_empty() && width > 1;

        let (mut numeric, mut textual) = (Vec::new(), Vec::new());
        for column in (0..width).filter(|&column| !spoken_for[column]) {
            let is_text = |cell: &(usize, usize)| {
                matches!(self.kind(cell.0, column), Kind::Word | Kind::Date)
            };
            match is_textual(&tallies[column]).then(|| sample(column).find(is_text)).flatten() {
                Some(cell) => textual.push((column, self.rows[cell.0].line, excerpt(text(cell)))),
                None => numeric.push(column),
            }
        }
        let first_line = self.rows.get(first).map_or(u32::MAX, |row| row.line);
        self.rows.truncate(first);
        Layout { header, above: self.rows, first_line, date, numeric, textual, neighbours }
    }
}

fn pattern(options: &ReadOptions) -> Option<&str> {
    options.date_format.as_deref().filter(|format| format.contains('%'))
}

/// The columns that complete a date: a quarter, a month and day, or a time of day.
fn date_parts<'a>(
    date: usize,
    header: &Header,
    sample: &dyn Fn(usize) -> Vec<&'a str>,
) -> Vec<(&'static str, usize)> {
    let near = date.saturating_sub(8)..header.labels.len().min(date + 9);
    let headed =
        |heading| near.clone().find(|&c| c != date && Heading::of(&header.labels[c]) == heading);
    let mut parts = Vec::new();
    let is_year = |text: &&str| text.strip_suffix(".0").unwrap_or(text).len() == 4;
    if sample(date).iter().all(is_year) {
        let is_named = |text: &&str| text.starts_with(char::is_alphabetic);
        let period = headed(Heading::Date).filter(|&column| sample(column).iter().all(is_named));
        match (headed(Heading::Month).or(period), headed(Heading::Quarter)) {
            (Some(month), _) => parts.push(("-", month)),
            (None, Some(quarter)) => return vec![("Q", quarter)],
            (None, None) => return parts,
        }
        let Some(day) = headed(Heading::Day) else { return parts };
        parts.push(("-", day));
    }
    let holds_times = |&column: &usize| {
        let is_headed = Heading::of(&header.labels[column]) == Heading::Time;
        let is_compact = |text: &str| matches!(text.len(), 5 | 6) && text.parse::<u32>().is_ok();
        let is_time =
            |text: &&str| date::time_alone(text).is_some() || is_headed && is_compact(text);
        let cells = sample(column);
        2 * cells.iter().filter(|text| is_time(text)).count() > cells.len()
    };
    let has_time = sample(date).iter().any(|text| text.contains(':'));
    let beside = Some(date + 1).filter(|column| near.contains(column));
    let time = headed(Heading::Time).into_iter().chain(beside).find(holds_times);
    parts.extend(time.filter(|_| !has_time).map(|column| (" ", column)));
    parts
}

/// Further date columns that head tables of their own: they have the same header as the first,
/// follow an empty column, or, unless the study chose the date column, are also called dates.
fn neighbours(date: usize, header: &Header, tallies: &[Tally], chosen: bool) -> Vec<Neighbour> {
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
