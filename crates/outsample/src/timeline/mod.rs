//! From tables to frames: each entity's columns, aligned on its clock.

mod frequency;
mod rows;

use std::borrow::Cow;

pub use frequency::Frequency;
pub(crate) use frequency::RESAMPLING;
use rows::Rows;

use crate::plan::Plan;
use crate::{Dating, Error, Period, Result, RowDate, Stamp, Table};

/// One entity's columns on its clock: the dated rows on which the target has values.
pub(crate) struct Frame<'a> {
    pub(crate) entity: &'a str,
    pub(crate) group: Option<&'a str>,
    pub(crate) dates: Cow<'a, [Stamp]>,
    pub(crate) dating: Dating,
    pub(crate) frequency: Frequency,
    /// One for each of the plan's inputs.
    pub(crate) columns: Vec<Cow<'a, [f64]>>,
    /// The rows that stand in for skipped periods. No forecast is made at them.
    pub(crate) empty_rows: Vec<usize>,
    pub(crate) notes: Vec<String>,
}

impl Frame<'_> {
    pub(crate) fn date(&self, row: usize) -> RowDate {
        RowDate(self.dates[row], self.dating)
    }
}

/// A plan's tables, ready to give each entity's frame.
pub(crate) struct Timeline<'a> {
    plan: &'a Plan,
    table: &'a Table,
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(plan: &'a Plan, tables: &'a [Table]) -> Result<Self> {
        Ok(Timeline { plan, table: &tables[0] })
    }

    pub(crate) fn entities(&self) -> usize {
        1
    }

    pub(crate) fn frame(&self, _entity: usize) -> Result<Frame<'a>> {
        let (plan, table) = (self.plan, self.table);
        let range = plan.calendar.rows(&table.dates);
        let column = |at: usize| Cow::Borrowed(&table.columns[at].values[range.clone()]);
        let mut rows = Rows {
            dates: Cow::Borrowed(&table.dates[range.clone()]),
            columns: plan.inputs.iter().map(|input| column(input.column)).collect(),
        };
        let mut notes = Vec::new();
        if let Some(period) = plan.calendar.resample {
            self.resample(&mut rows, period, &mut notes)?;
        }
        let left_out = rows.keep_complete(&plan.target_inputs);
        if rows.dates.is_empty() {
            return Err(self.no_rows());
        }
        let frequency = match plan.calendar.resample {
            Some(period) if period != Period::Day => period.into(),
            _ => Frequency::of(&rows.dates, table.dating),
        };
        let empty_rows = rows.fill_skipped(frequency);
        match empty_rows.first() {
            Some(&first) => notes.push(format!(
                "The {frequency} clock skips {}, first {}. Each is kept as an empty row, so that lags stay true.",
                crate::count(empty_rows.len(), "period"),
                rows.dates[first]
            )),
            None if left_out > 0 => notes.push(format!(
                "Left out {} on which `{}` has no value.",
                crate::count(left_out, "row"),
                plan.target.subject_text
            )),
            None => {}
        }
        let Rows { dates, columns } = rows;
        let dating = if plan.calendar.resample.is_some() { Dating::Days } else { table.dating };
        Ok(Frame { entity: "", group: None, dates, dating, frequency, columns, empty_rows, notes })
    }

    fn resample(&self, rows: &mut Rows<'_>, period: Period, notes: &mut Vec<String>) -> Result<()> {
        let (own, asked) = (Frequency::of(&rows.dates, self.table.dating), Frequency::from(period));
        if own == Frequency::Rows || own.period_days() > asked.period_days() {
            return Err(Error::study(format!("{own} rows cannot be resampled to {asked} ones"))
                .at(&self.table.name)
                .mend("remove `resample`, or choose a longer period"));
        }
        let targets = &self.plan.target_inputs;
        let has_target = |row: &usize| targets.iter().all(|&at| !rows.columns[at][*row].is_nan());
        let last_row = (0..rows.dates.len()).rfind(has_target).ok_or_else(|| self.no_rows())?;
        let last_row = rows.dates[last_row];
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
        let cause = format!("no row has a value for `{}`", self.plan.target.subject_text);
        let error = Error::input(cause).at(&self.table.name);
        match (self.plan.calendar.is_bounded(), self.table.dates.first(), self.table.dates.last()) {
            (true, Some(first), Some(last)) => {
                error.mend(format!("the file runs from {first} to {last}; check `from` and `to`"))
            }
            _ => error.mend("choose a column that has values"),
        }
    }
}
