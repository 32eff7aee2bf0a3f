//! Every row of a table as numbers, with the evidence that its spelling is later judged by.

mod numbers;
mod values;

use std::sync::atomic::{AtomicU16, AtomicUsize, Ordering::Relaxed};

use outsample::{Decimal, Error, Result};

use self::values::Values;
use super::cells::{Cell, RowReader, Source, Traits, at, excerpt};
use super::date::{Spelt, Written};
use super::dating;
use super::labels::Labels;
use super::layout::{Kind, Layout};
use super::limits::{MAX_ABSENT_VALUES, MAX_VALUES, past_limit};
use super::lines::Lines;
use super::panel::Panel;
use super::slab::{Coded, Slab};
use super::undated::{Gap, Undated};

/// Something that a cell shows about its column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Point,
    Comma,
    DoubtfulPoint,
    DoubtfulComma,
    /// A point or comma that can only mark thousands.
    Thousands,
    Percent,
    /// A number other than zero with no percent sign.
    Bare,
    Word,
    Infinite,
    /// A number that stands for a missing value.
    Code,
    /// `true` or `false`.
    Truth,
    /// A number whose own date column disagrees with the table's.
    OtherDate,
}

/// The first cell in a column to show a sign.
pub(super) struct Witness {
    /// An index into the layout's numeric columns.
    pub slot: usize,
    pub sign: Sign,
    pub line: u32,
    pub text: String,
}

/// What can be known only once the file has been read. The first pass guesses, and a second pass
/// follows a wrong guess.
#[derive(Clone, PartialEq)]
pub(super) struct Spelling {
    /// For each numeric column, the decimal mark that settles `1,234`.
    pub decimals: Vec<Decimal>,
    /// The line at which another table starts.
    pub end: Option<u32>,
}

/// What a run of rows holds, apart from its numbers.
#[derive(Default)]
pub(super) struct Rows {
    pub lines: Lines,
    /// Empty once a panel has taken them.
    pub dates: Vec<Written>,
    pub witnesses: Vec<Witness>,
    pub gaps: Vec<Gap>,
    /// Rows whose one cell is a word, such as `0.24 Dividend`, by their index.
    pub remarks: Vec<(usize, Witness)>,
    /// Lines that stop short of the last column of numbers.
    pub short: Vec<u32>,
    /// The first row that cannot be lined up with the header, or placed in a panel.
    pub fault: Option<Error>,
}

pub(super) struct Gathered {
    pub rows: Rows,
    pub columns: Vec<Vec<f64>>,
    pub panel: Option<Panel>,
    pub hash: String,
}

pub(super) fn gather(
    source: &impl Source,
    layout: &Layout,
    spelling: &Spelling,
    missing: &[String],
    codes: &[f64],
) -> Result<Gathered> {
    let width = layout.numeric.len();
    let traits = source.traits();
    let shown = (0..width).map(|_| AtomicU16::new(0)).collect();
    let highest_code = codes.iter().copied().fold(f64::MIN, f64::max);
    let reader = Reader {
        layout,
        spelling,
        missing,
        codes,
        highest_code,
        traits,
        shown,
        absent: 0.into(),
        part_rows: 0.into(),
    };
    let expected = traits.expected_cells.min(MAX_VALUES) / layout.header.names.len().max(1);
    let mut columns: Vec<Vec<f64>> = (0..width).map(|_| room_for(expected)).collect();
    let mut panel = layout.labels.as_ref().map(|_| Panel::new(expected));
    let mut all = Rows::default();
    if panel.is_none() {
        all.dates = room_for(expected);
    }
    let hash = source.scan(&reader, |Part { rows, values, labels, .. }| {
        let before = all.lines.len();
        reader.part_rows.store(rows.lines.len(), Relaxed);
        if reader.absent.load(Relaxed) > MAX_ABSENT_VALUES {
            let limit = format!("{MAX_ABSENT_VALUES} cells absent from short rows");
            return Err(past_limit(&limit).at(&traits.name));
        }
        if (before + rows.lines.len()) * width > MAX_VALUES {
            return Err(past_limit(&format!("{MAX_VALUES} values")).at(&traits.name));
        }
        values.append_to(&mut columns);
        let added = match &mut panel {
            Some(panel) => panel.add(&labels, &rows, layout, traits),
            None => {
                all.dates.extend(rows.dates);
                Ok(())
            }
        };
        all.lines.append(&rows.lines);
        all.short.extend(rows.short);
        all.witnesses.extend(rows.witnesses.into_iter().filter(|witness| {
            let bit = 1 << witness.sign as u16;
            reader.shown[witness.slot].fetch_or(bit, Relaxed) & bit == 0
        }));
        let moved = |gap: Gap| Gap { rows_before: before + gap.rows_before, ..gap };
        all.gaps.extend(rows.gaps.into_iter().map(moved));
        all.remarks.extend(rows.remarks.into_iter().map(|(row, remark)| (before + row, remark)));
        all.fault = all.fault.take().or(rows.fault).or(added.err());
        Ok(())
    })?;
    Ok(Gathered { rows: all, columns, panel, hash })
}

/// The length is a guess, so it is no fault if memory does not reach that far.
pub(super) fn room_for<T>(length: usize) -> Vec<T> {
    let mut room = Vec::new();
    drop(room.try_reserve_exact(length));
    room
}

struct Reader<'a> {
    layout: &'a Layout,
    spelling: &'a Spelling,
    missing: &'a [String],
    codes: &'a [f64],
    highest_code: f64,
    traits: &'a Traits,
    /// For each column, a bit for each sign that the rows merged so far have shown.
    shown: Vec<AtomicU16>,
    absent: AtomicUsize,
    /// The rows in the latest part, as a guess at the next one's.
    part_rows: AtomicUsize,
}

struct Part {
    rows: Rows,
    values: Values,
    labels: Labels,
    shown: Vec<u16>,
}

impl Part {
    #[inline]
    fn has_shown(&self, slot: usize, sign: Sign) -> bool {
        self.shown[slot] & 1 << sign as u16 != 0
    }

    #[inline]
    fn show(&mut self, slot: usize, sign: Sign, line: u32, text: &str) {
        if !self.has_shown(slot, sign) {
            self.record(slot, sign, line, text);
        }
    }

    #[cold]
    fn record(&mut self, slot: usize, sign: Sign, line: u32, text: &str) {
        self.shown[slot] |= 1 << sign as u16;
        self.rows.witnesses.push(Witness { slot, sign, line, text: excerpt(text) });
    }

    #[cold]
    fn record_number(&mut self, slot: usize, sign: Sign, line: u32, number: f64) {
        self.record(slot, sign, line, &number.to_string());
    }

    fn leave_out(&mut self, line: u32, kind: Undated) {
        let rows_before = self.rows.lines.len();
        let follows = |last: &Gap| last.rows_before == rows_before && last.kind == Undated::Blank;
        if kind != Undated::Blank || !self.rows.gaps.last().is_some_and(follows) {
            self.rows.gaps.push(Gap { line, rows_before, kind });
        }
    }
}

impl RowReader for Reader<'_> {
    type Part = Part;

    fn start(&self) -> Part {
        let shown = self.shown.iter().map(|bits| bits.load(Relaxed)).collect();
        let rows = self.part_rows.load(Relaxed) * 9 / 8;
        let values = Values::with_capacity(rows * self.layout.numeric.len());
        let rows = Rows { dates: Vec::with_capacity(rows), ..Rows::default() };
        Part { rows, values, labels: Labels::default(), shown }
    }

    fn read(&self, part: &mut Part, line: u32, cells: &[Cell]) {
        let Layout { first_line, date, numeric, header, .. } = self.layout;
        if line < *first_line || self.spelling.end.is_some_and(|end| line >= end) {
            return;
        }
        let has_place = match date {
            Some(date) => date.read(cells).map(|date| part.rows.dates.push(date)).is_some(),
            // With no dates, a row of empty cells still takes its place in the order.
            None => cells.len() == header.names.len() || !cells.iter().all(Cell::is_empty),
        };
        if !has_place {
            return part.leave_out(line, Undated::of(cells, self.layout, self.missing));
        }
        if cells.len() != header.names.len() && !self.line_up(part, line, cells) {
            return part.rows.dates.truncate(part.rows.lines.len());
        }
        if let Some(labels) = &self.layout.labels
            && !labels.read(cells, &mut part.labels)
        {
            part.rows.dates.truncate(part.rows.lines.len());
            return self.refuse_nameless(part, line, cells, labels.entity.unwrap_or_default());
        }
        let start = part.values.numbers.len();
        let (mut words, mut word) = (0, 0);
        for (slot, &column) in numeric.iter().enumerate() {
            let value = self.cell_value(part, slot, line, at(cells, column));
            part.values.numbers.push(value.unwrap_or_else(|| {
                (words, word) = (words + 1, slot);
                f64::NAN
            }));
        }
        if words == 1 && part.values.numbers[start..].iter().all(|value| value.is_nan()) {
            let text = excerpt(&cells[numeric[word]].text());
            let remark = Witness { slot: word, sign: Sign::Word, line, text };
            part.rows.remarks.push((part.rows.lines.len(), remark));
        } else if words > 0 {
            for (slot, &column) in numeric.iter().enumerate() {
                let cell = at(cells, column);
                if part.values.numbers[start + slot].is_nan()
                    && !part.has_shown(slot, Sign::Word)
                    && matches!(Kind::of(&cell.text(), self.missing), Kind::Word | Kind::Date)
                {
                    part.show(slot, Sign::Word, line, &cell.text());
                }
            }
        }
        if !self.layout.neighbours.is_empty() {
            self.compare_dates(part, line, cells, part.rows.dates.last().copied());
        }
        part.rows.lines.extend(line..line + 1);
    }

    fn read_slab<'a>(&self, part: &mut Part, slab: &impl Slab<'a>) {
        let (dates, values) = (part.rows.dates.len(), part.values.numbers.len());
        if self.read_columns(part, slab).is_none() {
            part.rows.dates.truncate(dates);
            part.values.numbers.truncate(values);
            slab.each_row(|line, cells| self.read(part, line, cells));
        }
    }
}

impl Reader<'_> {
    /// Reads a slab in which every row has its date and name, and no word in place of a number. Any
    /// other is given up part way. The signs that it showed by then are those that its rows show.
    fn read_columns<'a>(&self, part: &mut Part, slab: &impl Slab<'a>) -> Option<()> {
        let Layout { first_line, date, numeric, header, labels, neighbours, .. } = self.layout;
        let (lines, rows) = (slab.lines(), slab.rows());
        let is_inside =
            lines.start >= *first_line && self.spelling.end.is_none_or(|end| lines.end <= end);
        let is_simple = neighbours.is_empty() && date.iter().all(|date| date.parts.is_empty());
        (is_inside && is_simple && slab.width() == header.names.len()).then_some(())?;
        let coded = date.as_ref().and_then(|date| slab.coded(date.column));
        if let (Some(Coded::Instants(times)), Some(_)) = (coded, labels) {
            // A panel's dates repeat, so they are spelt out only once they have been told apart.
            times.iter().all(|time| Spelt::INSTANTS.contains(time)).then_some(())?;
            part.rows.dates.extend(times.iter().map(|&time| Written::Instant(time)));
        } else if let Some(date) = date {
            date.read_slab(slab, &mut part.rows.dates).then_some(())?;
        }
        let changes = labels.as_ref().map_or(Some(Vec::new()), |labels| labels.changes(slab))?;
        let start = part.values.numbers.len();
        for (slot, &column) in numeric.iter().enumerate() {
            self.read_column(part, slab, (slot, column))?;
        }
        part.values.end_slab(start, rows);
        labels.iter().for_each(|labels| labels.read_slab(slab, &changes, &mut part.labels));
        part.rows.lines.extend(lines);
        Some(())
    }

    /// Judges a row that is longer or shorter than the header, and says whether to read it.
    fn line_up(&self, part: &mut Part, line: u32, cells: &[Cell]) -> bool {
        let Layout { numeric, header, .. } = self.layout;
        let width = header.names.len();
        if numeric.last().is_some_and(|&last| last >= cells.len()) {
            part.rows.short.push(line);
            if self.absent.fetch_add(width - cells.len(), Relaxed) > MAX_ABSENT_VALUES {
                return false;
            }
        }
        // A separator inside a number pushes every later cell along. A note beside the table does not.
        let is_pushed = cells.get(width).is_some_and(|extra| {
            let is_note =
                numeric.last() == Some(&(width - 1)) && Kind::of(&extra.text(), &[]) == Kind::Word;
            !extra.is_empty() && !is_note
        });
        if part.rows.fault.is_none() && (is_pushed || !self.traits.marks_empty_cells) {
            let cause =
                format!("the row has {} cells, but the table has {width} columns", cells.len());
            part.rows.fault = Some(Error::input(cause).at(self.traits.line(line)).mend(
                "give the row one cell for each column, in quotes if it holds the separator; or \
                 set `header_row` in the file's [[data]] section",
            ));
        }
        true
    }

    /// A row that names no entity can be left out only if it holds nothing.
    fn refuse_nameless(&self, part: &mut Part, line: u32, cells: &[Cell], entity: usize) {
        let Layout { numeric, header, .. } = self.layout;
        let is_number = |&column: &usize| Kind::of(&at(cells, column).text(), &[]) == Kind::Number;
        if part.rows.fault.is_none() && numeric.iter().any(is_number) {
            let name = header.names.get(entity).map_or("", String::as_str);
            let error = Error::input("the row names no entity").at(self.traits.cell(line, name));
            part.rows.fault =
                Some(error.mend("write the entity's name in every row, or remove the row"));
        }
    }

    fn compare_dates(&self, part: &mut Part, line: u32, cells: &[Cell], date: Option<Written>) {
        let Layout { numeric, neighbours, date: Some(own), .. } = self.layout else { return };
        for neighbour in neighbours {
            let other = at(cells, neighbour.date);
            let are_same =
                |(one, other)| dating::are_same(one, other, self.traits.counts_from_1904);
            if other == at(cells, own.column)
                || own.read_cell(other).zip(date).is_some_and(are_same)
            {
                continue;
            }
            let start = numeric.partition_point(|&column| column < neighbour.columns.start);
            let slots = numeric.iter().enumerate().skip(start);
            for (slot, &column) in
                slots.take_while(|(_, column)| neighbour.columns.contains(column))
            {
                if !at(cells, column).is_empty() {
                    part.show(slot, Sign::OtherDate, line, &other.text());
                }
            }
        }
    }
}
