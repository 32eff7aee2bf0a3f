//! Where the table starts, and what each of its columns is, judged from a file's first rows.

use outsample::{Decimal, Error, ReadOptions, Result, closest};

use super::cells::{Row, Source, Traits, excerpt};
use super::date::{self, Written};
use super::date_columns::{self, DateCells, Neighbour};
use super::dating::Numbering;
use super::header::{self, Header, unnamed};
use super::labels::LabelCells;
use super::number;
use super::words::{self, Heading};

/// Most tables show themselves in the first few rows; a long preamble takes a second look.
pub(super) const HEAD_ROWS: [usize; 2] = [64, 2_000];

pub(super) const NO_DATES: &str = "no column of dates was found";
pub(super) const NO_ROWS: &str = "the file has no rows of dates or numbers";
const EMPTY: &str = "the file is empty";
const ONLY_HEADER: &str = "no rows of data follow `header_row`";

/// Whether a file failed only for having no rows of data.
pub(super) fn is_for_no_rows(error: &Error) -> bool {
    [NO_ROWS, EMPTY, ONLY_HEADER].contains(&error.cause())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Missing,
    Number,
    Date,
    Word,
}

impl Kind {
    pub(super) fn of(text: &str, missing: &[String]) -> Kind {
        if text.is_empty() {
            Kind::Missing
        } else if number::plain(text.as_bytes()).is_some()
            || number::parse(text, Decimal::Point).is_some()
        {
            Kind::Number
        } else if date::spelt(text).is_some() {
            Kind::Date
        } else if words::is_missing(text, missing) {
            Kind::Missing
        } else if text.parse::<f64>().is_ok() || words::truth(text).is_some() {
            Kind::Number
        } else {
            Kind::Word
        }
    }

    pub(super) fn is_value(self) -> bool {
        matches!(self, Kind::Number | Kind::Date)
    }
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
    pub labels: Option<LabelCells>,
    /// How many of the first rows are rows of data, if any column is one of numbers.
    pub rows_seen: usize,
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
pub(super) struct Tally {
    pub numbers: usize,
    pub dates: usize,
    pub words: usize,
}

struct Head<'a> {
    rows: Vec<Row>,
    kinds: Vec<Vec<Kind>>,
    labels: Option<LabelCells>,
    options: &'a ReadOptions,
    traits: &'a Traits,
}

impl<'a> Head<'a> {
    fn new(rows: Vec<Row>, options: &'a ReadOptions, traits: &'a Traits) -> Self {
        let pattern = pattern(options);
        let kind = |cell: &String| match Kind::of(cell, &options.missing) {
            Kind::Word if pattern.is_some() && date::parse(cell, pattern).is_some() => Kind::Date,
            kind => kind,
        };
        let kinds = rows.iter().map(|row| row.cells.iter().map(kind).collect()).collect();
        let mut head = Head { rows, kinds, labels: None, options, traits };
        if head.is_headed() && !head.kinds.is_empty() {
            head.kinds[0].fill(Kind::Word);
        }
        head
    }

    /// Whether the first row is known to be the header.
    fn is_headed(&self) -> bool {
        self.options.header_row.is_some() || self.traits.names_columns
    }

    /// Finds a panel's columns of names, and hides them: a code is no number or date.
    fn set_labels_aside(&mut self) -> Result<()> {
        let ReadOptions { entity, group, .. } = self.options;
        let mut find = |key, name: &Option<String>| {
            let Some(name) = name else { return Ok(None) };
            let column = self.named_column(key, name)?;
            let cells = self.kinds.iter_mut().filter_map(|kinds| kinds.get_mut(column));
            cells.for_each(|kind| *kind = Kind::Missing);
            Ok(Some(column))
        };
        let (entity, group) = (find("entity", entity)?, find("group", group)?);
        self.labels = entity.or(group).map(|_| LabelCells { entity, group });
        Ok(())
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
    fn start(&mut self) -> Result<(Option<usize>, usize)> {
        if !self.kinds.iter().flatten().any(|kind| kind.is_value()) {
            let (cause, mend) = match self.options.header_row {
                Some(_) => (ONLY_HEADER, "correct `header_row`"),
                None if self.rows.iter().all(Row::is_blank) => {
                    (EMPTY, "export or download it again")
                }
                None => (NO_ROWS, "check that it holds a table"),
            };
            return Err(Error::input(cause).at(&self.traits.name).mend(mend));
        }
        self.set_labels_aside()?;
        let tallies = self.tally(0..self.rows.len());
        let most = tallies.iter().map(|tally| tally.numbers.max(tally.dates)).max().unwrap_or(0);
        let date = match self.options.date.as_deref() {
            Some("none") => return Ok((None, self.first_undated_row(&tallies))),
            Some(name) => self.named_column("date", name)?,
            None => self.likeliest_date_column(&tallies, most).ok_or_else(|| {
                Error::input(NO_DATES).at(&self.traits.name).mend(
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

    fn named_column(&self, key: &str, name: &str) -> Result<usize> {
        let width = self.kinds.iter().map(Vec::len).max().unwrap_or(0);
        let name = name.trim();
        let find = |is_it: &dyn Fn(&str) -> bool| {
            let place = |row: &Row| row.cells.iter().position(|c| is_it(&header::label(c)));
            self.rows.iter().find_map(place)
        };
        find(&|label| label == name)
            .or_else(|| find(&|label| label.to_lowercase() == name.to_lowercase()))
            .or_else(|| (0..width).find(|&column| unnamed(column) == name))
            .ok_or_else(|| {
                let labels =
                    self.rows.iter().take(20).flat_map(|row| &row.cells).map(String::as_str);
                let mend = match closest(name, labels.filter(|label| label.len() < 100)) {
                    Some(label) => format!("did you mean `{key} = \"{}\"`?", excerpt(label)),
                    None => format!("set `{key}` to the header of the {key} column"),
                };
                Error::input(format!("no column is headed `{name}`"))
                    .at(&self.traits.name)
                    .mend(mend)
            })
    }

    /// The leftmost of the columns with the best claim. Bare numbers need a header to vouch for
    /// them, unless they come first and could hardly be anything else.
    fn likeliest_date_column(&self, tallies: &[Tally], most: usize) -> Option<usize> {
        let leftmost =
            tallies.iter().position(|tally| tally.numbers + tally.dates + tally.words > 0);
        let claim = |column: usize| {
            let Tally { numbers, dates, .. } = tallies[column];
            if 2 * (numbers + dates) < most {
                return None;
            }
            let kind = if 2 * dates > numbers { Kind::Date } else { Kind::Number };
            let first = (0..self.rows.len()).find(|&row| self.kind(row, column) == kind)?;
            let heading = self.heading_above(first, column);
            if kind == Kind::Date {
                let beside = self.kinds[first].iter().filter(|kind| **kind == Kind::Date);
                if dates == 1 && heading.is_none() && beside.count() > 2 {
                    // It is one of a row of dates that runs across the top.
                    return None;
                }
                return Some(if heading == Some(Heading::Date) { 0 } else { 1 });
            }
            if heading.is_none_or(|heading| heading == Heading::Other) && Some(column) != leftmost {
                return None;
            }
            // Only the first few count: a slip further down is better reported at its cell.
            let rows =
                (first..self.rows.len()).take_while(|&row| self.kind(row, column) == kind).take(5);
            let mut start = Vec::new();
            for row in rows {
                match date::parse(self.rows[row].at(column), pattern(self.options))? {
                    Written::Number(number) => start.push(number),
                    Written::Spelt(_) if heading == Some(Heading::Date) => return Some(0),
                    Written::Spelt(_) | Written::Instant(_) => {
                        return pattern(self.options).map(|_| 3);
                    }
                }
            }
            let (numbering, fits) = Numbering::of(start.iter().copied());
            let ordered = start.is_sorted() || start.iter().rev().is_sorted();
            use Numbering::{Day, Epoch, Month, Year, YearPointMonth};
            match (heading, numbering) {
                _ if !fits || start.is_empty() => None,
                (Some(Heading::Date), _) => Some(if numbering == Epoch { 2 } else { 0 }),
                (Some(Heading::Other), Day | Month) if ordered && start.len() > 1 => Some(4),
                (Some(Heading::Other | Heading::Hour | Heading::Minute), _) => None,
                (Some(_), Day | Month) => Some(1),
                (Some(_), _) => Some(3),
                (None, Day | Month | Epoch | Year | YearPointMonth) if ordered => Some(4),
                (None, _) => None,
            }
        };
        let claims = (0..tallies.len()).filter_map(|column| Some((claim(column)?, column)));
        claims.min().map(|(_, column)| column)
    }

    /// What the cells just above a row call a column. Units or a blank line may come between.
    fn heading_above(&self, row: usize, column: usize) -> Option<Heading> {
        let words =
            (row.saturating_sub(3)..row).rev().filter(|&r| self.kind(r, column) == Kind::Word);
        let mut headings = words.map(|row| (row, Heading::of(self.rows[row].at(column))));
        // A title further up says nothing of the column, unless it is a word for dates.
        let named = headings.clone().find(|&(above, heading)| match heading {
            Heading::SomeDate => above + 1 == row || self.rows[above].cells.len() > 1,
            _ => heading != Heading::Other,
        });
        named.or(headings.next().filter(|(above, _)| above + 1 == row)).map(|(_, heading)| heading)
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
            let text = self.rows[row].at(date);
            (text.is_empty() || text.contains(|letter: char| letter.is_ascii_digit()))
                && self.has_number_beside(row, date)
                && !self.heads(row, first, date)
        };
        let top = (0..first).rev().take_while(|&row| is_data(row)).last().unwrap_or(first);
        Some(if top > 0 && self.heads(top - 1, first, date) { top } else { first })
    }

    /// The row after the last that labels the numbers, among those above the first run of them.
    fn first_undated_row(&self, tallies: &[Tally]) -> usize {
        let numeric = |column: usize| 4 * tallies[column].numbers >= tallies[column].words.max(1);
        let is_label = |row: usize| {
            let mut kinds = self.kinds[row].iter().enumerate();
            kinds.any(|(column, kind)| *kind == Kind::Word && numeric(column))
        };
        let is_data = |&row: &usize| self.kinds[row].contains(&Kind::Number) && !is_label(row);
        let data = (0..self.rows.len()).find(is_data).unwrap_or(self.rows.len());
        let is_header = |&row: &usize| is_label(row) && !self.kinds[row].contains(&Kind::Number);
        let header = (0..data).rfind(is_header).or((0..data).find(|&row| is_label(row)));
        let is_blank = |row: &usize| self.rows[*row].cells.len() < 2 && self.rows[*row].is_blank();
        (header.map_or(0, |row| row + 1)..data).find(|row| !is_blank(row)).unwrap_or(data)
    }

    fn layout(self, date: Option<usize>, first: usize) -> Layout {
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
        let is_textual = |tally: &Tally| tally.words + tally.dates > 4 * tally.numbers;
        let labels = self.labels.iter().flat_map(|labels| [labels.entity, labels.group]).flatten();
        let labels: Vec<usize> = labels.collect();
        // A series that starts late has only its header, or marks for missing values, to show so far.
        let is_awaited = |column: usize| {
            let rows = (first.saturating_sub(2)..first).chain(data.first().copied());
            date.is_some_and(|date| column > date)
                && !labels.contains(&column)
                && rows.into_iter().any(|row| !self.rows[row].at(column).is_empty())
        };
        let filled = |column: usize| {
            tallies.get(column).is_some_and(|tally| {
                tally.numbers > 0 || tally.words + tally.dates == 0 && is_awaited(column)
            })
        };
        let rows_seen =
            if (0..usual_width).any(|c| Some(c) != date && filled(c)) { data.len() } else { 0 };
        let above = &self.rows[..first];
        let header = header::read(above, self.is_headed(), date, usual_width, &filled);
        let width = header.names.len();
        tallies.resize(width, Tally::default());

        let sample = |column| data.iter().map(move |&row| (row, column));
        let text = |(row, column): (usize, usize)| self.rows[row].at(column);
        let date = date.map(|column| DateCells {
            column,
            parts: date_columns::parts(column, &header, &|other| sample(other).map(text).collect()),
            pattern: pattern(self.options).map(str::to_owned),
        });
        let neighbours = date.as_ref().map_or(Vec::new(), |date| {
            date_columns::neighbours(date.column, &header, &tallies, self.options.date.is_some())
        });
        let mut spoken_for = vec![false; width];
        if let Some(date) = &date {
            let parts = date.parts.iter().map(|part| part.1);
            let others = neighbours.iter().map(|neighbour| neighbour.date);
            parts.chain(others).chain([date.column]).for_each(|column| spoken_for[column] = true);
        }
        for &column in &labels {
            spoken_for.get_mut(column).into_iter().for_each(|is| *is = true);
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
        let Head { rows: mut above, labels, .. } = self;
        above.truncate(first);
        Layout { header, above, first_line, date, numeric, textual, neighbours, labels, rows_seen }
    }
}

fn pattern(options: &ReadOptions) -> Option<&str> {
    options.date_format.as_deref().filter(|format| format.contains('%'))
}
