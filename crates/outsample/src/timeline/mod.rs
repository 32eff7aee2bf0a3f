//! From tables to frames: each entity's columns, aligned on its clock.

mod clock;
mod delay;
mod entities;
mod file;
mod frequency;
mod join;
mod observe;
mod rows;
mod spelling;
mod zone;

use std::borrow::Cow;

pub(crate) use clock::Clock;
pub(crate) use delay::Delay;
use entities::{Entities, Part};
use file::FileRows;
pub use frequency::Frequency;
pub(crate) use frequency::RESAMPLING;
use join::{Feed, Join};
use rows::Rows;
use spelling::Spelling;
use zone::Zone;

use crate::formula::{Accumulation, spell_name};
use crate::plan::{Input, Layout, Plan};
use crate::time::Cutoff;
use crate::{Dating, Error, Period, Result, Stamp, Table, count};

/// One entity's columns on its clock: the dated rows on which the target has values.
pub(crate) struct Frame<'a> {
    pub(crate) entity: &'a str,
    pub(crate) group: Option<&'a str>,
    pub(crate) clock: Clock<'a>,
    pub(crate) zone: Zone<'a>,
    /// One for each of the plan's inputs.
    pub(crate) columns: Vec<Cow<'a, [f64]>>,
    /// The rows that stand in for skipped periods. No forecast is made at them.
    pub(crate) empty_rows: Vec<usize>,
    pub(crate) notes: Vec<String>,
}

impl Frame<'_> {
    /// Where a study's date falls on the clock.
    pub(crate) fn place(&self, cutoff: Cutoff) -> Stamp {
        self.zone.place(cutoff, self.clock.dating())
    }
}

/// A plan's tables, ready to give each entity's frame.
pub(crate) struct Timeline<'a> {
    plan: &'a Plan,
    tables: &'a [Table],
    /// The joined files that serve every entity, and those in which each has its own part.
    shared: Vec<Feed<'a>>,
    joined_panels: Vec<usize>,
    /// The target's inputs that come from the clock's own file.
    own_targets: Vec<usize>,
    /// The first entity's rows in the clock's file.
    first: Option<FileRows<'a>>,
    /// What holds for every entity.
    pub(crate) notes: Vec<String>,
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(plan: &'a Plan, tables: &'a [Table]) -> Result<Self> {
        let mut own_targets = plan.target_inputs.clone();
        own_targets.retain(|&at| plan.inputs[at].file == plan.clock_file);
        let mut timeline = Timeline {
            plan,
            tables,
            own_targets,
            shared: Vec::new(),
            joined_panels: Vec::new(),
            first: None,
            notes: Vec::new(),
        };
        let own = timeline.entities_of(plan.clock_file);
        let part = (own.len() > 0).then(|| own.part(0).ok()).flatten();
        timeline.first =
            part.map(|it| FileRows::new(plan, tables, plan.clock_file, ("", it), None));
        let first = timeline.first.as_ref();
        for file in (0..tables.len()).filter(|&file| file != plan.clock_file) {
            match plan.files[file].layout {
                _ if timeline.inputs_of(file).next().is_none() => {}
                Layout::Shared => {
                    let mut notes = Vec::new();
                    let feed =
                        timeline.feed(file, ("", Part::whole(&tables[file])), first, &mut notes)?;
                    timeline.shared.push(feed);
                    timeline.notes.extend(notes);
                }
                _ => timeline.joined_panels.push(file),
            }
        }
        Ok(timeline)
    }

    fn feed(
        &self,
        file: usize,
        part: (&'a str, Part),
        clock: Option<&FileRows<'_>>,
        notes: &mut Vec<String>,
    ) -> Result<Feed<'a>> {
        let rows = FileRows::new(self.plan, self.tables, file, part, clock).for_joining(notes)?;
        self.observe(&rows, file, notes);
        let inputs = self.inputs_of(file).map(|(at, input)| (at, rows.values(input))).collect();
        Ok(Feed { file: rows, inputs })
    }

    /// Among many companies' revenues some always double, so only prices are searched for splits.
    fn observe(&self, rows: &FileRows<'_>, file: usize, notes: &mut Vec<String>) {
        let has_prices = !self.plan.is_panel() || self.plan.target.one_row_return.is_some();
        rows.observe(self.inputs_of(file).map(|(_, input)| input).filter(|_| has_prices), notes);
    }

    fn inputs_of(&self, file: usize) -> impl Iterator<Item = (usize, &'a Input)> + use<'a> {
        self.plan.inputs.iter().enumerate().filter(move |(_, input)| input.file == file)
    }

    fn entities_of(&self, file: usize) -> Entities<'a> {
        Entities { layout: &self.plan.files[file].layout, table: &self.tables[file] }
    }

    fn roster(&self) -> Entities<'a> {
        self.entities_of(self.plan.entity_file.unwrap_or(self.plan.clock_file))
    }

    pub(crate) fn entities(&self) -> usize {
        self.roster().len()
    }

    pub(crate) fn name(&self, entity: usize) -> &'a str {
        self.roster().name(entity)
    }

    /// About how many rows an entity has.
    pub(crate) fn typical_rows(&self) -> usize {
        self.tables[self.plan.clock_file].typical_rows()
    }

    pub(crate) fn frame(&self, entity: usize) -> Result<Frame<'a>> {
        let (plan, own, name) = (self.plan, self.plan.clock_file, self.name(entity));
        let (mut notes, mut group) = (Vec::new(), None);
        let mut part_of = |file: usize| {
            let entities = self.entities_of(file);
            let at = entities.find(name, entity)?;
            group = group.or(entities.group(at));
            Ok((name, entities.part(at)?))
        };
        let file = FileRows::new(plan, self.tables, own, part_of(own)?, self.first.as_ref());
        let feeds = self
            .joined_panels
            .iter()
            .map(|&at| self.feed(at, part_of(at)?, Some(&file), &mut notes));
        let feeds: Vec<Feed<'a>> = feeds.collect::<Result<_>>()?;
        if file.dates.is_empty() {
            return Err(self.no_rows());
        }
        let file = file.for_clock(self.shared.len() + feeds.len() > 0, &mut notes)?;
        self.observe(&file, own, &mut notes);
        let column =
            |input: &Input| if input.file == own { file.values(input) } else { Cow::default() };
        let mut rows =
            Rows { dates: file.dates.clone(), columns: plan.inputs.iter().map(column).collect() };
        let targets = &self.own_targets;

        rows.keep_last_of_each_date();
        if let Some(period) = plan.calendar.resample {
            self.resample(&mut rows, &file, period, targets, &mut notes)?;
        }
        let mut left_out = rows.keep_complete(targets);
        let spelling = match plan.calendar.resample {
            Some(period) => Spelling::of(&rows.dates, Dating::Periods(period)).resampled(period),
            None if rows.dates.len() == file.dates.len() => file.spelling,
            None => Spelling::of(&rows.dates, file.spelling.dating),
        };
        let mut clock = Clock { dates: rows.dates.clone(), spelling, delay: file.delay() };
        for feed in self.shared.iter().chain(&feeds) {
            let join = Join::new(feed, (&clock, file.zone))?;
            for (at, values) in &feed.inputs {
                let input = &plan.inputs[*at];
                let (sources, in_target) = (join.sources(values), plan.target_inputs.contains(at));
                rows.columns[*at] = join.column(input, (values, &sources), in_target).into();
                notes.extend(join.note(&input.name, &sources));
            }
        }
        if targets.len() < plan.target_inputs.len() {
            left_out += rows.keep_complete(&plan.target_inputs);
        }
        if rows.dates.is_empty() {
            return Err(self.no_rows());
        }
        let is_unbroken = spelling.is_unbroken && rows.dates.len() == clock.len();
        let empty_rows =
            if is_unbroken { Vec::new() } else { rows.fill_skipped(spelling.frequency) };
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
        let zone = file.zone;
        Ok(Frame { entity: name, group, clock, zone, columns: rows.columns, empty_rows, notes })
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
                .into_shortage()
                .at(&file.table.name)
                .mend("remove `resample`, or choose a longer period"));
        }
        for (input, values) in self.plan.inputs.iter().zip(&rows.columns) {
            let ruins = || values.iter().filter(|&&value| value * input.unit < -1.0).count();
            if input.accumulation == Some(Accumulation::Compound) && 100 * ruins() > values.len() {
                let name = &input.name;
                return Err(Error::input(format!("`{name}` looks like percent: it often falls below -1, a total loss"))
                    .at(&file.table.name)
                    .mend(format!(
                        "only decimals compound, so add series = {{ decimal = \"{} / 100\" }} to its [[data]], and compound that",
                        spell_name(name)
                    )));
            }
        }
        let zone = file.zone;
        if zone.is_intraday && zone.is_known() {
            rows.dates = rows.dates.iter().map(|&date| zone.local(date)).collect();
        }
        let has_target = |row: &usize| targets.iter().all(|&at| !rows.columns[at][*row].is_nan());
        let last_row = (0..rows.dates.len()).rfind(has_target).ok_or_else(|| self.no_rows())?;
        let last_row = file.spelling.at_month_end(rows.dates[last_row]);
        if let Some(end) = rows.resample(period, &self.plan.inputs, last_row) {
            notes.push(format!(
                "Left out the period that ends on {end}: the data stops before that, on {last_row}."
            ));
        }
        Ok(())
    }

    fn no_rows(&self) -> Error {
        let table = &self.tables[self.plan.clock_file];
        let cause = format!("no row has a value for `{}`", self.plan.target.subject_text);
        let error = Error::shortage(cause).at(&table.name);
        match (self.plan.calendar.is_bounded(), table.dates.first(), table.dates.last()) {
            (true, ..) if self.plan.is_panel() => error.mend("check `from` and `to`"),
            (true, Some(first), Some(last)) => {
                error.mend(format!("the file runs from {first} to {last}; check `from` and `to`"))
            }
            _ => error.mend("choose columns that have values on the same dates"),
        }
    }
}
