//! From tables to frames: each entity's columns, aligned on its clock.

mod clock;
mod delay;
mod file;
mod frequency;
mod join;
mod observe;
mod rows;
mod spelling;

use std::borrow::Cow;

pub(crate) use clock::Clock;
pub(crate) use delay::Delay;
use file::FileRows;
pub use frequency::Frequency;
pub(crate) use frequency::RESAMPLING;
use join::{Feed, Join};
use rows::Rows;
use spelling::Spelling;

use crate::plan::{Input, Plan};
use crate::{Dating, Error, Period, Result, Table, count};

/// One entity's columns on its clock: the dated rows on which the target has values.
pub(crate) struct Frame<'a> {
    pub(crate) entity: &'a str,
    pub(crate) group: Option<&'a str>,
    pub(crate) clock: Clock<'a>,
    /// One for each of the plan's inputs.
    pub(crate) columns: Vec<Cow<'a, [f64]>>,
    /// The rows that stand in for skipped periods. No forecast is made at them.
    pub(crate) empty_rows: Vec<usize>,
    pub(crate) notes: Vec<String>,
}

/// A plan's tables, ready to give each entity's frame.
pub(crate) struct Timeline<'a> {
    plan: &'a Plan,
    tables: &'a [Table],
    feeds: Vec<Feed<'a>>,
    notes: Vec<String>,
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(plan: &'a Plan, tables: &'a [Table]) -> Result<Self> {
        let mut timeline = Timeline { plan, tables, feeds: Vec::new(), notes: Vec::new() };
        for file in (0..tables.len()).filter(|&file| file != plan.clock_file) {
            if timeline.inputs_of(file).next().is_some() {
                let rows = FileRows::new(plan, tables, file, 0..tables[file].dates.len());
                let rows = rows.as_joined(&mut timeline.notes)?;
                rows.observe(timeline.inputs_of(file).map(|(_, input)| input), &mut timeline.notes);
                let inputs =
                    timeline.inputs_of(file).map(|(at, it)| (at, rows.values(it))).collect();
                timeline.feeds.push(Feed { file: rows, inputs });
            }
        }
        Ok(timeline)
    }

    fn inputs_of(&self, file: usize) -> impl Iterator<Item = (usize, &'a Input)> + use<'a> {
        self.plan.inputs.iter().enumerate().filter(move |(_, input)| input.file == file)
    }

    pub(crate) fn entities(&self) -> usize {
        1
    }

    pub(crate) fn frame(&self, _entity: usize) -> Result<Frame<'a>> {
        let (plan, own) = (self.plan, self.plan.clock_file);
        let mut notes = self.notes.clone();
        let file = FileRows::new(plan, self.tables, own, 0..self.tables[own].dates.len());
        let file = file.as_clock(!self.feeds.is_empty(), &mut notes)?;
        file.observe(self.inputs_of(own).map(|(_, input)| input), &mut notes);
        let column =
            |input: &Input| if input.file == own { file.values(input) } else { Cow::default() };
        let mut rows =
            Rows { dates: file.dates.clone(), columns: plan.inputs.iter().map(column).collect() };
        let mut targets = plan.target_inputs.clone();
        targets.retain(|&at| plan.inputs[at].file == own);

        rows.keep_last_of_each_date();
        if let Some(period) = plan.calendar.resample {
            self.resample(&mut rows, &file, period, &targets, &mut notes)?;
        }
        let mut left_out = rows.keep_complete(&targets);
        let spelling = match plan.calendar.resample {
            Some(period) => Spelling::of(&rows.dates, Dating::Periods(period)).resampled(period),
            None if left_out == 0 => file.spelling,
            None => Spelling::of(&rows.dates, file.spelling.dating),
        };
        let mut clock = Clock { dates: rows.dates.clone(), spelling, delay: file.delay() };
        for feed in &self.feeds {
            let join = Join::new(feed, &clock)?;
            for (at, values) in &feed.inputs {
                let input = &plan.inputs[*at];
                rows.columns[*at] =
                    join.column(input, values, plan.target_inputs.contains(at)).into();
                notes.extend(join.note(&input.name, values));
            }
        }
        if targets.len() < plan.target_inputs.len() {
            left_out += rows.keep_complete(&plan.target_inputs);
        }
        if rows.dates.is_empty() {
            return Err(self.no_rows());
        }
        let empty_rows = rows.fill_skipped(spelling.frequency);
        clock.dates = rows.dates;

        if let Some(&first) = empty_rows.first() {
            notes.push(format!(
                "The {} clock skips {}, first {}. Each is kept as an empty row, so that lags stay true.",
                spelling.frequency,
                count(empty_rows.len(), "period"),
                clock.date(first)
            ));
        } else if left_out > 0 {
            let subject = &plan.target.subject_text;
            notes.push(format!(
                "Left out {} on which `{subject}` has no value.",
                count(left_out, "row")
            ));
        }
        if !clock.delay.is_zero() {
            let (name, delay) = (&file.table.name, clock.delay);
            notes
                .push(format!("{name}: Re-dated each row {delay} later, to when it became known."));
        }
        Ok(Frame { entity: "", group: None, clock, columns: rows.columns, empty_rows, notes })
    }

    fn resample(
        &self,
        rows: &mut Rows<'_>,
        file: &FileRows<'_>,
        period: Period,
        targets: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let (own, asked) = (file.spelling.frequency, Frequency::from(period));
        if own == Frequency::Rows || own.period_days() > asked.period_days() {
            return Err(Error::study(format!("{own} rows cannot be resampled to {asked} ones"))
                .at(&file.table.name)
                .mend("remove `resample`, or choose a longer period"));
        }
        let has_target = |row: &usize| targets.iter().all(|&at| !rows.columns[at][*row].is_nan());
        let last_row = (0..rows.dates.len()).rfind(has_target).ok_or_else(|| self.no_rows())?;
        let last_row = file.spelling.at_month_end(rows.dates[last_row]);
        let accumulations: Vec<_> =
            self.plan.inputs.iter().map(|input| input.accumulation).collect();
        if let Some(end) = rows.resample(period, &accumulations, last_row) {
            notes.push(format!(
                "Left out the period that ends on {end}: the data stops before that, on {last_row}."
            ));
        }
        Ok(())
    }

    fn no_rows(&self) -> Error {
        let table = &self.tables[self.plan.clock_file];
        let cause = format!("no row has a value for `{}`", self.plan.target.subject_text);
        let error = Error::input(cause).at(&table.name);
        match (self.plan.calendar.is_bounded(), table.dates.first(), table.dates.last()) {
            (true, Some(first), Some(last)) => {
                error.mend(format!("the file runs from {first} to {last}; check `from` and `to`"))
            }
            _ => error.mend("choose columns that have values on the same dates"),
        }
    }
}
