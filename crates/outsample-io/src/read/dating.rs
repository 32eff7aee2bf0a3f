//! A whole column of date cells as stamps.

use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use outsample::{Dating, Error, LocalTime, Period, Result, Stamp};

use super::cells::counted;
use super::date::{Form, SECOND, Spelt, Written, compact_day, compact_time};
use super::order::picked;
use super::zones;

/// The serial numbers of 1970-01-01 and 1904-01-01.
pub(super) const DAYS_TO_1970: f64 = 25_569.0;
pub(super) const DAYS_TO_1904: f64 = 1_462.0;
const YEARS: std::ops::Range<i64> = 1000..2400;
pub(super) const PATTERN_MEND: &str = "correct the date, or give its spelling in the file's \
    [[data]] section, such as `date_format = \"%d/%m/%Y\"`";

/// The order of three numbers that make a date.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Day,
    Month,
    Year,
}

impl Order {
    pub(super) const ALL: [Order; 3] = [Order::Day, Order::Month, Order::Year];

    pub(super) fn key(self) -> &'static str {
        match self {
            Order::Day => "day-first",
            Order::Month => "month-first",
            Order::Year => "year-first",
        }
    }

    fn apply(self, spelt: Spelt) -> Option<Spelt> {
        let Spelt { year, month, day, .. } = spelt;
        let (year, month, day) = match self {
            Order::Day => (year, month, day),
            Order::Month => (year, day, month),
            Order::Year => (day.into(), month, i8::try_from(year).ok()?),
        };
        // 2000 was a leap year, so no day is refused before its century is known.
        Date::new(if year < 100 { year + 2000 } else { year }, month, day).ok()?;
        Some(Spelt { form: Form::Day, year, month, day, ..spelt })
    }
}

/// What a bare number in a date column stands for. Where two fit, the first is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbering {
    /// `2020`
    Year,
    /// `2020.07`, where `2020.1` is October
    YearPointMonth,
    /// `2020.3`
    YearPointQuarter,
    /// `2020.75`
    YearInQuarters,
    /// `2020.583`
    YearInMonths,
    /// `20203`
    YearQuarter,
    /// `202007`
    Month,
    /// `20200731`, with or without a time after it
    Day,
    /// A spreadsheet's days since 1899-12-30
    Serial,
    /// Seconds since 1970, or thousandths, millionths or billionths of them
    Epoch,
}

impl Numbering {
    /// The numbering that fits every number, or else the one that fits the longest run of them.
    pub(super) fn of(numbers: impl Iterator<Item = f64> + Clone) -> (Numbering, bool) {
        use Numbering::*;
        let mut best = (0, Day);
        for numbering in [
            Year,
            YearPointMonth,
            YearPointQuarter,
            YearInQuarters,
            YearInMonths,
            YearQuarter,
            Month,
            Day,
            Serial,
            Epoch,
        ] {
            match numbers.clone().position(|number| numbering.read(number).is_none()) {
                None => return (numbering, true),
                Some(run) if run > best.0 => best = (run, numbering),
                Some(_) => {}
            }
        }
        (best.1, false)
    }

    fn read(self, number: f64) -> Option<Spelt> {
        let whole = number as i64;
        let is_whole = whole as f64 == number;
        let parts = |count: f64, tolerance: f64| {
            let parts = number.fract() * count;
            ((parts - parts.round()).abs() <= tolerance).then_some(parts.round() as i64)
        };
        let spelt = match self {
            Numbering::Year if is_whole => Spelt::new(Form::Year, whole, 1, 1),
            Numbering::YearPointMonth => Spelt::new(Form::Month, whole, parts(100.0, 1e-6)?, 1),
            Numbering::YearPointQuarter => Spelt::quarter(whole, parts(10.0, 1e-6)?),
            Numbering::YearInQuarters => Spelt::quarter(whole, parts(4.0, 0.0)? + 1),
            Numbering::YearInMonths => Spelt::new(Form::Month, whole, parts(12.0, 0.05)? + 1, 1),
            Numbering::YearQuarter if is_whole => Spelt::quarter(whole / 10, whole % 10),
            Numbering::Month if is_whole => Spelt::new(Form::Month, whole / 100, whole % 100, 1),
            Numbering::Day if is_whole => {
                // Twelve digits lack the seconds. From 2100 on they would pass for epoch times.
                let digits = match whole {
                    ..100_000_000 => whole.checked_mul(1_000_000)?,
                    190_000_000_000..210_000_000_000 => whole * 100,
                    _ => whole,
                };
                let time = compact_time(digits % 1_000_000)?;
                Some(Spelt { time, ..compact_day(digits / 1_000_000)? })
            }
            Numbering::Serial if (3_000.0..100_000.0).contains(&number) => {
                Spelt::instant(((number - DAYS_TO_1970) * 86_400.0).round() as i64 * SECOND)
            }
            Numbering::Epoch => {
                // Each row has its own unit: one vendor went from milliseconds to microseconds.
                let micros = match number {
                    1e8..1e10 => number * 1e6,
                    1e11..1e13 => number * 1e3,
                    1e14..1e16 => number,
                    1e17..1e19 => number / 1e3,
                    _ => return None,
                };
                Some(Spelt { has_offset: true, ..Spelt::instant(micros.round() as i64)? })
            }
            _ => None,
        }?;
        YEARS.contains(&spelt.year.into()).then_some(spelt)
    }
}

/// Whether two cells give one date, though just one of them may be a serial number.
pub(super) fn are_same(one: Written, other: Written, counts_from_1904: bool) -> bool {
    match (one, other) {
        (Written::Number(serial), Written::Spelt(date))
        | (Written::Spelt(date), Written::Number(serial)) => {
            let shift = if counts_from_1904 { DAYS_TO_1904 } else { 0.0 };
            Numbering::Serial.read(serial + shift) == Some(date)
        }
        _ => one == other,
    }
}

pub(super) struct Dates {
    pub stamps: Vec<Stamp>,
    pub dating: Dating,
    /// One for each stamp, or none.
    pub local_times: Vec<LocalTime>,
    /// The order of day and month, where it had to be chosen.
    pub order: Option<Order>,
}

impl Dates {
    /// Replaces the dates with those at the places that `chosen` stands for.
    pub(super) fn pick<T: Sync>(&mut self, chosen: &[T], place: impl Fn(&T) -> usize + Sync) {
        self.stamps = picked(&self.stamps, chosen, &place);
        if !self.local_times.is_empty() {
            self.local_times = picked(&self.local_times, chosen, &place);
        }
    }
}

/// What a column's dates are read with.
pub(super) struct Context<'a> {
    pub order: Option<Order>,
    pub zone: Option<TimeZone>,
    pub counts_from_1904: bool,
    /// Names the cell that a date came from.
    pub place: &'a dyn Fn(usize) -> String,
    /// Given the stamp of each date, the stamps of each series in the file.
    pub series: &'a dyn Fn(&[Stamp]) -> Vec<Vec<Stamp>>,
}

/// Reads a column of dates, of which there is at least one.
pub(super) fn settle(
    written: Vec<Written>,
    context: &Context,
    notes: &mut Vec<String>,
) -> Result<Dates> {
    let Context { order, place, .. } = *context;
    let mut dates = spell_numbers(written, context, notes)?;
    let order = choose_order(&dates, order, place)?;
    let converted = order
        .filter(|_| dates.iter().any(|date| date.form == Form::Unordered))
        .and_then(|_| dates.iter().position(|date| date.form == Form::Day));
    for (row, date) in dates.iter_mut().enumerate() {
        if let (Form::Unordered, Some(order)) = (date.form, order) {
            *date = order.apply(*date).ok_or_else(|| {
                let Spelt { day, month, year, .. } = *date;
                let cause = format!("{day}/{month}/{year:02} is not a {} date", order.key());
                Error::input(cause).at(place(row)).mend(PATTERN_MEND)
            })?;
        }
    }
    let form = dates[0].form;
    if let Some(row) = dates.iter().position(|date| date.form != form) {
        return Err(Error::input("this date is a different kind of period from those above it")
            .at(place(row))
            .mend("keep only the days, the months, the quarters or the years in the file"));
    }
    add_centuries(&mut dates, place, notes)?;
    context.zone.iter().for_each(|zone| zones::localise(&mut dates, zone));

    let period = match form {
        Form::Day | Form::Unordered => None,
        Form::Week => Some(Period::Week(Weekday::Sunday)),
        Form::Month => Some(Period::Month),
        Form::Quarter => Some(Period::Quarter),
        Form::Year => Some(Period::Year),
    };
    let mut stamps = Vec::with_capacity(dates.len());
    let mut latest = ((0, 0, 0), Stamp::default());
    for (row, &Spelt { year, month, day, time, .. }) in dates.iter().enumerate() {
        if latest.0 != (year, month, day) {
            let date = Date::new(year, month, day).map_err(|_| {
                let cause = format!("{year}-{month:02}-{day:02} is not in the calendar");
                Error::input(cause).at(place(row)).mend(PATTERN_MEND)
            })?;
            latest = ((year, month, day), period.map_or(date.into(), |p| p.end(date.into())));
        }
        stamps.push(Stamp::from_micros(latest.1.micros() + time));
    }
    // A spreadsheet that opens a file in the wrong locale converts the dates that it can, with day
    // and month swapped, and leaves the others as text.
    if let Some(row) = converted
        && !stamps.is_sorted()
        && !stamps.iter().rev().is_sorted()
    {
        return Err(Error::input("the dates are spelt in two ways and are out of order, so some may have day and month swapped").at(place(row)).mend("export the file again, with every date spelt the same way"));
    }
    let dating = match period {
        Some(period) => Dating::Periods(period),
        None => settle_times(&mut stamps, &dates, context, notes)?,
    };
    let local_time = |date: &Spelt| LocalTime {
        minutes_ahead: date.has_offset.then_some(date.offset),
        seconds: if dating == Dating::Days { (date.time / SECOND) as u32 } else { 0 },
    };
    let is_bare = dates.iter().all(|date| local_time(date) == LocalTime::default());
    let local_times = if is_bare { Vec::new() } else { dates.iter().map(local_time).collect() };
    Ok(Dates { stamps, dating, local_times, order })
}

fn spell_numbers(
    written: Vec<Written>,
    Context { place, counts_from_1904, .. }: &Context,
    notes: &mut Vec<String>,
) -> Result<Vec<Spelt>> {
    let numbers = written.iter().filter_map(|date| match date {
        Written::Number(number) => Some(*number),
        Written::Spelt(_) | Written::Instant(_) => None,
    });
    let (numbering, _) = Numbering::of(numbers.clone());
    if numbering == Numbering::Serial {
        let dates = counted(numbers.count(), "date was", "dates were");
        notes.push(format!("{dates} read from spreadsheet serial numbers."));
    }
    let shift =
        if *counts_from_1904 && numbering == Numbering::Serial { DAYS_TO_1904 } else { 0.0 };
    let spell = |(row, date)| match date {
        Written::Spelt(spelt) => Ok(spelt),
        Written::Instant(micros) => Ok(Spelt::instant(micros).expect("it is in range")),
        Written::Number(number) => numbering.read(number + shift).ok_or_else(|| {
            Error::input(format!("{number} is not a date")).at(place(row)).mend(format!(
                "{PATTERN_MEND}; or name another column with `date`, or set `date = \"none\"`"
            ))
        }),
    };
    written.into_iter().enumerate().map(spell).collect()
}

/// The one order that every date fits, or else the one that fits furthest.
fn choose_order(
    dates: &[Spelt],
    given: Option<Order>,
    place: &dyn Fn(usize) -> String,
) -> Result<Option<Order>> {
    let unordered = || dates.iter().filter(|date| date.form == Form::Unordered);
    let Some(first) = dates.iter().position(|date| date.form == Form::Unordered) else {
        return Ok(given);
    };
    if given.is_some() {
        return Ok(given);
    }
    let reach = |order: Order| unordered().position(|date| order.apply(*date).is_none());
    let mut fitting: Vec<Order> = Order::ALL.into_iter().filter(|&o| reach(o).is_none()).collect();
    // Most short dates fit year-first too, but then days pass for years and the rows leap about.
    let travel = |order: Order| {
        let days = unordered().filter_map(|date| order.apply(*date));
        let years = days.map(|date| i64::from(date.year));
        let steps = years.clone().zip(years.skip(1)).map(|(a, b)| (a - b).rem_euclid(100));
        steps.map(|step| step.min(100 - step)).sum::<i64>()
    };
    if let [other, .., Order::Year] = fitting[..]
        && travel(Order::Year) >= travel(other)
    {
        fitting.pop();
    }
    match fitting[..] {
        [] => Ok(Order::ALL.into_iter().rev().max_by_key(|&order| reach(order))),
        [order] => Ok(Some(order)),
        [one, .., other] => {
            let Spelt { day, month, year, .. } = dates[first];
            let (one, other) = (one.key(), other.key());
            Err(Error::input(format!(
                "every date, such as {day}/{month}/{year:02}, fits both {one} and {other}"
            ))
            .at(place(first))
            .mend(format!(
                "set `date_format = \"{one}\"` or `\"{other}\"` in the file's [[data]] section"
            )))
        }
    }
}

/// Puts two-digit years in 1950 to 2049, or earlier where ordered rows run back past 1950.
fn add_centuries(
    dates: &mut [Spelt],
    place: &dyn Fn(usize) -> String,
    notes: &mut Vec<String>,
) -> Result<()> {
    let Some(first) = dates.iter().position(|date| date.year < 100) else { return Ok(()) };
    let same_month = dates.windows(2).filter(|p| p[0].month == p[1].month).count();
    let is_one_month = same_month + 1 == dates.len() && dates.iter().any(|date| date.year > 31);
    if dates[first].form == Form::Month && 2 * same_month > dates.len() && !is_one_month {
        let years_move = dates.windows(2).filter(|pair| pair[0].year != pair[1].year).count();
        if 2 * years_move > dates.len() {
            return Err(Error::input("the dates look like days with no year")
                .at(place(first))
                .mend("write each year in four digits"));
        }
    }
    let windowed = |year: i64| if year < 100 { (year + 50) % 100 + 1950 } else { year };
    let mut years: Vec<i64> = dates.iter().map(|date| windowed(date.year.into())).collect();
    let mut running = years.clone();
    for row in 1..running.len() {
        running[row] = running[row - 1] + (years[row] - running[row - 1] + 50).rem_euclid(100) - 50;
    }
    let ends = |years: &[i64]| years.iter().fold((i64::MAX, 0), |(a, b), &y| (a.min(y), b.max(y)));
    let (earliest, latest) = ends(&running);
    if (running.is_sorted() || running.iter().rev().is_sorted()) && latest - earliest < 500 {
        let shift = match dates.iter().position(|date| date.year >= 100) {
            Some(row) => years[row] - running[row],
            None => windowed(latest.rem_euclid(100)) - latest,
        };
        years = running.iter().map(|year| year + shift).collect();
    }
    for (date, year) in dates.iter_mut().zip(&years).filter(|(date, _)| date.year < 100) {
        date.year = *year as i16;
    }
    let (earliest, latest) = ends(&years);
    notes.push(format!("Years written in two digits were read as {earliest} to {latest}."));
    Ok(())
}

/// Drops the times from daily rows, and moves other times with offsets to UTC.
fn settle_times(
    stamps: &mut [Stamp],
    dates: &[Spelt],
    Context { place, series, .. }: &Context,
    notes: &mut Vec<String>,
) -> Result<Dating> {
    if stamps.iter().all(|stamp| stamp.is_midnight()) {
        return Ok(Dating::Days);
    }
    let (mut times, mut days) = (0, 0);
    for mut sorted in series(stamps) {
        sorted.sort_unstable();
        sorted.dedup();
        times += sorted.len();
        days += sorted.chunk_by(|a, b| a.days() == b.days()).count();
    }
    // A daily download may repeat its last day with a live quote, and is daily all the same.
    if 10 * days >= 9 * times {
        for (stamp, date) in stamps.iter_mut().zip(dates) {
            *stamp = Stamp::from_micros(stamp.micros() - date.time);
        }
        notes.push("The rows are daily or slower, so their times of day were left out.".into());
        return Ok(Dating::Days);
    }
    if let Some(row) = dates.iter().position(|date| date.has_offset != dates[0].has_offset) {
        return Err(Error::input("some times have a UTC offset and some have none")
            .at(place(row))
            .mend("write every time with its offset, or every time without"));
    }
    if dates.iter().any(|date| date.offset != 0) {
        for (stamp, date) in stamps.iter_mut().zip(dates) {
            *stamp = Stamp::from_micros(stamp.micros() - i64::from(date.offset) * 60 * SECOND);
        }
        notes.push("Times were moved to UTC by their offsets.".into());
    }
    Ok(Dating::Instants)
}
