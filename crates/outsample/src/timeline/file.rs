//! One file's rows, as the study sees them before anything is joined.

use std::borrow::Cow;

use super::delay::Delay;
use super::entities::Part;
use super::rows::Rows;
use super::spelling::{Anchor, Spelling};
use super::{Frequency, Zone, observe};
use crate::formula::Inputs;
use crate::plan::{Dated, FilePlan, Input, Plan, Reading};
use crate::{Dating, Error, Result, Stamp, Table, random};

pub(super) struct FileRows<'a> {
    pub(super) table: &'a Table,
    pub(super) settings: &'a FilePlan,
    part: Part,
    /// Of all the entity's rows, within the calendar or not.
    pub(super) zone: Zone<'a>,
    /// Moved to their periods' ends where they stand for periods.
    pub(super) dates: Cow<'a, [Stamp]>,
    pub(super) spelling: Spelling,
    /// What its random columns derive from: the study's seed, the entity and the file.
    stream: (u64, &'a str, usize),
}

impl<'a> FileRows<'a> {
    /// An entity's part of a file, less the rows outside the study's calendar. `known` is of the clock's
    /// file: an entity that may share its dates and so its spelling, or the one that it is joined to.
    pub(super) fn new(
        plan: &'a Plan,
        tables: &'a [Table],
        file: usize,
        (entity, Part { rows, column }): (&'a str, Part),
        known: Option<&FileRows<'_>>,
    ) -> Self {
        let (table, own_zone) = (&tables[file], Zone::of(&tables[file], rows.clone()));
        // Joined times are cut at the same instants as the clock's.
        let is_joined = file != plan.clock_file && own_zone.is_intraday;
        let zone =
            known.filter(|it| is_joined && it.zone.is_intraday).map_or(own_zone, |it| it.zone);
        let within =
            plan.calendar.rows(&table.dates[rows.clone()], |it| zone.place(it, table.dating));
        let rows = rows.start + within.start..rows.start + within.end;
        let dates = &table.dates[rows.clone()];
        FileRows {
            table,
            settings: &plan.files[file],
            part: Part { rows, column },
            zone: own_zone,
            dates: dates.into(),
            spelling: (known.filter(|other| file == plan.clock_file && *other.dates == *dates))
                .map_or_else(|| Spelling::of(dates, table.dating), |other| other.spelling),
            stream: (plan.seed, entity, file),
        }
    }

    pub(super) fn delay(&self) -> Delay {
        self.settings.known_after.unwrap_or(Delay::NONE)
    }

    fn stop(&self, cause: String, mend: &str) -> Error {
        Error::study(cause).at(&self.table.name).mend(mend)
    }

    /// Settles the dates of the file that makes the clock.
    pub(super) fn for_clock(mut self, has_joins: bool, notes: &mut Vec<String>) -> Result<Self> {
        let frequency = self.spelling.frequency;
        match self.settings.dated {
            Some(Dated::Period) => self.move_to_period_ends(notes),
            None if has_joins && self.spelling.anchor == Anchor::FirstDay => {
                return Err(self.stop(
                    format!(
                        "the target's {frequency} rows are dated on the first day of their period, so it is \
                         unclear which values of the other files were known by then"
                    ),
                    "in its [[data]], add dated = \"period\" if each value is for the whole period or its end \
                     (FRED, Yahoo), or dated = \"day\" if it was observed on that very day",
                ));
            }
            _ => {}
        }
        Ok(self)
    }

    /// Settles the dates of a file that is joined to the clock.
    pub(super) fn for_joining(mut self, notes: &mut Vec<String>) -> Result<Self> {
        let names_periods = match self.settings.dated {
            Some(Dated::Day) => matches!(self.spelling.dating, Dating::Periods(_)),
            Some(Dated::Period) => true,
            None => self.spelling.names_periods(),
        };
        if names_periods && self.settings.known_after.is_none() && !self.dates.is_empty() {
            let or_day = match self.spelling.anchor {
                Anchor::FirstDay => {
                    "; or dated = \"day\" if each value was known on the day of its date"
                }
                _ => "",
            };
            return Err(self.stop(
                format!(
                    "these {} rows stand for whole periods, and the study does not say when each became known",
                    self.spelling.frequency
                ),
                &format!(
                    "in its [[data]], add how long after a period's end its value is published: known_after = \
                     \"0d\" for market data, or such as \"45d\" for economic data{or_day}"
                ),
            ));
        }
        if names_periods {
            self.move_to_period_ends(notes);
        }
        if !self.delay().is_zero() {
            notes.push(format!(
                "{}: Each row counts as known {} later.",
                self.table.name,
                self.delay()
            ));
        }
        Ok(self)
    }

    fn move_to_period_ends(&mut self, notes: &mut Vec<String>) {
        let ends = self.spelling.period_ends(&self.dates);
        if let Some((from, to)) = self.dates.iter().zip(&ends).find(|(from, to)| from != to) {
            let name = &self.table.name;
            notes.push(format!(
                "{name}: Re-dated each row to its period's last day, as {from} to {to}."
            ));
            let is_monthly = matches!(self.spelling.frequency, Frequency::Months(_));
            self.spelling.anchor = if is_monthly { Anchor::MonthEnd } else { Anchor::Elsewhere };
            self.spelling.is_unbroken = false;
            self.dates = ends.into();
        }
    }

    fn column(&self, column: usize) -> &'a [f64] {
        &self.table.columns[self.part.column.unwrap_or(column)].values[self.part.rows.clone()]
    }

    /// An input's value on each of the file's rows.
    pub(super) fn values(&self, input: &Input) -> Cow<'a, [f64]> {
        let series = match &input.reading {
            Reading::Column(column) => return self.column(*column).into(),
            Reading::Series(series) => series,
        };
        // The series gets a clock of its own, so that a holiday does not void every window it is in.
        let numbered: Vec<f64> = (0..self.dates.len()).map(|row| row as f64).collect();
        let columns = series.columns.iter().map(|&column| self.column(column).into());
        let mut own = Rows { dates: Cow::Borrowed(&self.dates), columns: columns.collect() };
        own.columns.push(numbered.into());
        own.keep_complete(&(0..series.columns.len()).collect::<Vec<_>>());
        own.fill_skipped(Frequency::of(&own.dates, self.spelling.dating));
        let (seed, entity, file) = self.stream;
        let stream = random::mix(random::mix_name(seed, entity), file as u64);
        let inputs = Inputs { given: &own.columns, rows: 0..own.dates.len(), stream };
        let computed = series.program.run(&inputs);
        let mut values = vec![f64::NAN; self.dates.len()];
        let rows = own.columns[series.columns.len()].iter().zip(&computed[series.root]);
        rows.filter(|(row, _)| !row.is_nan())
            .for_each(|(&row, &value)| values[row as usize] = value);
        values.into()
    }

    /// Gaps in the dates, and suspect jumps in the columns that `inputs` read.
    pub(super) fn observe<'b>(
        &self,
        inputs: impl Iterator<Item = &'b Input>,
        notes: &mut Vec<String>,
    ) {
        let mut columns: Vec<usize> =
            inputs.flat_map(|input| input.reading.columns()).copied().collect();
        columns.sort_unstable();
        columns.dedup();
        let dates = &self.table.dates[self.part.rows.clone()];
        let jumps = columns.into_iter().filter_map(|column| {
            observe::splits(
                &self.table.columns[self.part.column.unwrap_or(column)].name,
                dates,
                self.column(column),
                self.table.dating,
            )
        });
        let found = observe::gaps(dates, self.spelling).into_iter().chain(jumps);
        notes.extend(found.map(|note| format!("{}: {note}", self.table.name)));
    }
}
