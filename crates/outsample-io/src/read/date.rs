//! One cell as a date, as far as it can be read without the rest of its column.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use jiff::civil::{ISOWeekDate, Weekday};
use jiff::fmt::strtime;
use outsample::{Decimal, Stamp};

use super::{number, words};

pub(super) const SECOND: i64 = 1_000_000;
pub(super) const DAY: i64 = 86_400 * SECOND;

/// A date cell. There is one for every row, so it is kept to 16 bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Written {
    Spelt(Spelt),
    /// A serial, an epoch time, a year, or digits such as `20240131`.
    Number(f64),
    /// Microseconds since 1970, within [`Spelt::INSTANTS`].
    Instant(i64),
}

/// No date is NaN.
impl Eq for Written {}

impl Hash for Written {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_i64(match *self {
            Written::Spelt(Spelt { year, month, day, time, .. }) => {
                time ^ i64::from(year) << 48 ^ i64::from(month) << 43 ^ i64::from(day) << 37
            }
            Written::Instant(micros) => micros,
            Written::Number(number) => number.abs().to_bits() as i64,
        });
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Day,
    /// Three numbers in an unknown order, held as if day-first.
    Unordered,
    Week,
    Month,
    Quarter,
    Year,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Spelt {
    pub form: Form,
    /// Below 100 where the century is not written.
    pub year: i16,
    pub month: i8,
    pub day: i8,
    /// Microseconds since midnight.
    pub time: i64,
    pub has_offset: bool,
    /// Minutes ahead of UTC.
    pub offset: i16,
}

impl Spelt {
    /// The years 100 to 9998, in microseconds since 1970. Earlier ones would pass for two digits.
    pub(super) const INSTANTS: Range<i64> = -683_003 * DAY..2_932_532 * DAY;
    /// What stands for a time that [`Spelt::instant`] refuses.
    pub(super) const TOO_FAR: &str = "a year outside 100 to 9998";

    #[inline(always)]
    pub(super) fn new(form: Form, year: i64, month: i64, day: i64) -> Option<Spelt> {
        let last_month = if form == Form::Unordered { 31 } else { 12 };
        let last_day = if form == Form::Unordered { 99 } else { 31 };
        let fits = (0..=9999).contains(&year)
            && (1..=last_month).contains(&month)
            && (i64::from(form != Form::Unordered)..=last_day).contains(&day);
        let (year, month, day) = (year as i16, month as i8, day as i8);
        fits.then_some(Spelt { form, year, month, day, time: 0, has_offset: false, offset: 0 })
    }

    /// So many microseconds after the start of 1970, if that is among the [`Spelt::INSTANTS`].
    pub(super) fn instant(micros: i64) -> Option<Spelt> {
        let date = Stamp::from_micros(micros).date();
        let day =
            Spelt::new(Form::Day, date.year().into(), date.month().into(), date.day().into())?;
        Spelt::INSTANTS.contains(&micros).then_some(Spelt { time: micros.rem_euclid(DAY), ..day })
    }

    pub(super) fn at(self, (time, offset): (i64, Option<i16>)) -> Spelt {
        Spelt { time, has_offset: offset.is_some(), offset: offset.unwrap_or(0), ..self }
    }

    pub(super) fn quarter(year: i64, quarter: i64) -> Option<Spelt> {
        Spelt::new(Form::Quarter, year, quarter.checked_mul(3)?, 1)
    }
}

/// A day in ISO 8601, with its time unless that is midnight.
impl fmt::Display for Spelt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)?;
        if self.time == 0 { Ok(()) } else { write!(f, " {}", clock_time(self.time)) }
    }
}

/// The time so many microseconds after midnight.
pub(super) fn clock_time(micros: i64) -> jiff::civil::Time {
    Stamp::from_micros(micros).datetime().time()
}

/// A date cell, in the study's `strftime` pattern if it gave one.
pub(super) fn parse(text: &str, pattern: Option<&str>) -> Option<Written> {
    if let Some(pattern) = pattern {
        return parse_as(pattern, text);
    }
    if let Some(spelt) = iso(text.as_bytes()) {
        return Some(Written::Spelt(spelt));
    }
    if let [_, b'.', b'1' | b'2', b'0' | b'9', _, _]
    | [_, _, b'.', b'1' | b'2', b'0' | b'9', _, _] = text.as_bytes()
    {
        return spelt(text).map(Written::Spelt);
    }
    let number = || number::parse(text, Decimal::Point).map(|number| number.value);
    let only_digits = || text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
    number::plain(text.as_bytes())
        .or_else(|| only_digits().then(number)?)
        .map(Written::Number)
        .or_else(|| spelt(text).map(Written::Spelt))
}

fn parse_as(pattern: &str, text: &str) -> Option<Written> {
    let parsed = strtime::parse(pattern, text).ok()?;
    let date = parsed.to_date().ok();
    let year = date.map(|date| date.year()).or(parsed.year())?;
    // The century is chosen from the whole column, not by the library's fixed rule.
    let year = i64::from(if pattern.contains("%y") { year % 100 } else { year });
    let mut spelt = match (date, parsed.month()) {
        (Some(date), _) => Spelt::new(Form::Day, year, date.month().into(), date.day().into()),
        (None, _) if parsed.day().is_some() => None,
        (None, Some(month)) => Spelt::new(Form::Month, year, month.into(), 1),
        (None, None) => Spelt::new(Form::Year, year, 1, 1),
    }?;
    if let Ok(time) = parsed.to_time() {
        spelt.time = time.duration_since(jiff::civil::Time::midnight()).as_micros() as i64;
    }
    if let Some(offset) = parsed.offset() {
        (spelt.has_offset, spelt.offset) = (true, (offset.seconds() / 60) as i16);
    }
    Some(Written::Spelt(spelt))
}

/// The fast path: `2024-01-31` or `2024-01-31 16:00:00`.
#[inline(always)]
pub(super) fn iso(bytes: &[u8]) -> Option<Spelt> {
    let (date, rest) = bytes.split_first_chunk::<10>()?;
    // Digits become their values, and dashes zero.
    let head = u64::from_le_bytes(*date.first_chunk()?) ^ u64::from_le_bytes(*b"0000-00-");
    let tail = u64::from(u16::from_le_bytes(*date.last_chunk()?) ^ u16::from_le_bytes(*b"00"));
    let digits = head & 0xffff_ffff | head >> 8 & 0xffff_0000_0000 | tail << 48;
    if head & 0xff00_00ff_0000_0000 | number::non_digits(digits) != 0 {
        return None;
    }
    let pair = |at: u32| (number::pairs(digits) >> (16 * at) & 0xff) as i64;
    let spelt = Spelt::new(Form::Day, 100 * pair(0) + pair(1), pair(2), pair(3))?;
    let time = match rest {
        [] => 0,
        [b' ' | b'T', _, _, b':', _, _, b':', _, _] => {
            time_of_day(value(&rest[1..3])?, value(&rest[4..6])?, value(&rest[7..])?)?
        }
        _ => return None,
    };
    Some(Spelt { time, ..spelt })
}

#[inline(always)]
fn value(digits: &[u8]) -> Option<i64> {
    let push = |sum: i64, digit: &u8| {
        digit.is_ascii_digit().then(|| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?
    };
    digits.iter().try_fold(0, push)
}

fn time_of_day(hour: i64, minute: i64, second: i64) -> Option<i64> {
    let fits = hour < 24 && minute < 60 && second < 60 || (hour, minute, second) == (24, 0, 0);
    fits.then(|| ((hour * 60 + minute) * 60 + second) * SECOND)
}

/// The time of day in `153000`.
pub(super) fn compact_time(digits: i64) -> Option<i64> {
    time_of_day(digits / 10_000, digits / 100 % 100, digits % 100)
}

#[derive(Clone, Copy)]
enum Token {
    /// A value and its count of digits.
    Digits(i64, usize),
    Month(i64),
    /// `q`, `m` or `w`, before the number of a quarter, month or week.
    Letter(u8),
}

/// A date with names, separators or a time in it.
pub(super) fn spelt(text: &str) -> Option<Spelt> {
    if text.len() > 80 || !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    iso(text.as_bytes()).or_else(|| {
        let text = text.to_lowercase().replace(".m.", "m");
        let Some(start) = time_start(&text) else { return calendar_part(&text) };
        let (day, time) = text.split_at(start);
        let date = match time.rsplit_once(' ') {
            // Unix writes the year after the time.
            Some((time, year)) if year.len() == 4 && value(year.as_bytes()).is_some() => {
                calendar_part(&format!("{day} {year}"))?.at(clock_part(time)?)
            }
            _ => calendar_part(day)?.at(clock_part(time)?),
        };
        matches!(date.form, Form::Day | Form::Unordered).then_some(date)
    })
}

/// A time of day with no date, and its UTC offset.
pub(super) fn time_alone(text: &str) -> Option<(i64, Option<i16>)> {
    (time_start(text)? == 0).then(|| clock_part(&text.to_lowercase()))?
}

/// Where the hour starts: one or two digits before a colon, unlike the year in `2020:03`.
fn time_start(text: &str) -> Option<usize> {
    let colon = text.find(':')?;
    let digits = text[..colon].bytes().rev().take_while(u8::is_ascii_digit).count();
    matches!(digits, 1 | 2).then(|| colon - digits)
}

fn take_digits<'a>(rest: &mut &'a str) -> Option<&'a [u8]> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then_some(digits.as_bytes())
}

fn take_word<'a>(rest: &mut &'a str) -> &'a str {
    let word;
    (word, *rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    word
}

/// The digits after `mark`, if the text goes on with it.
fn take_after<'a>(rest: &mut &'a str, marks: &[char]) -> Option<&'a [u8]> {
    let mut after = rest.strip_prefix(marks)?;
    let digits = take_digits(&mut after)?;
    *rest = after;
    Some(digits)
}

/// The time of day and the UTC offset in `4:00:00.5 pm -05:00`.
fn clock_part(mut rest: &str) -> Option<(i64, Option<i16>)> {
    let mut hour = value(take_digits(&mut rest)?)?;
    let minute = value(take_after(&mut rest, &[':'])?)?;
    let second = take_after(&mut rest, &[':']).map_or(Some(0), value)?;
    let fraction = take_after(&mut rest, &['.', ',']).unwrap_or(&[]);
    let fraction = &fraction[..fraction.len().min(6)];
    let micros = value(fraction)? * 10_i64.pow(6 - fraction.len() as u32);
    let mut offset = None;
    loop {
        rest = rest.trim_start();
        let sign = if rest.starts_with('-') { -1 } else { 1 };
        if let Some(digits) = take_after(&mut rest, &['+', '-']) {
            let (hours, minutes) = match digits.len() {
                4 => digits.split_at(2),
                _ => (digits, take_after(&mut rest, &[':']).unwrap_or(&[])),
            };
            let minutes = time_of_day(value(hours)?, value(minutes)?, 0)? / (60 * SECOND);
            offset = Some(sign * minutes as i16);
            continue;
        }
        // A zone's name in brackets adds nothing to the offset before it.
        if rest.is_empty() || offset.is_some() && rest.starts_with(['[', '(']) {
            return Some((time_of_day(hour, minute, second)? + micros, offset));
        }
        match take_word(&mut rest) {
            "am" if hour <= 12 => hour %= 12,
            "pm" if hour <= 12 => hour = hour % 12 + 12,
            word => offset = Some(words::zone(word)?),
        }
    }
}

fn calendar_part(mut rest: &str) -> Option<Spelt> {
    use Token::{Digits, Letter, Month};
    let mut tokens = Vec::with_capacity(4);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "-/.,:'’_–".contains(c));
        if rest.is_empty() {
            break;
        }
        if let Some(digits) = take_digits(&mut rest) {
            tokens.push(Digits(value(digits)?, digits.len()));
            continue;
        }
        match take_word(&mut rest) {
            word @ ("q" | "m" | "w") => tokens.push(Letter(word.as_bytes()[0])),
            word => match words::month(word) {
                Some(month) => tokens.push(Month(month.into())),
                None if words::is_date_filler(word) => {}
                None => return None,
            },
        }
    }
    match tokens[..] {
        [Digits(year, 4), Digits(month, 1 | 2) | Month(month), Digits(day, 1 | 2)]
        | [Digits(day, 1 | 2), Month(month), Digits(year, 2 | 4)]
        | [Month(month), Digits(day, 1 | 2), Digits(year, 2 | 4)] => {
            Spelt::new(Form::Day, year, month, day)
        }
        [Digits(first, 1 | 2), Digits(second, 1 | 2), Digits(year, 2 | 4)] => {
            Spelt::new(Form::Unordered, year, second, first)
        }
        [Digits(year, 4), Digits(month, 1 | 2) | Month(month)]
        | [Digits(year, 4), Letter(b'm'), Digits(month, 1 | 2)]
        | [Digits(month, 1 | 2), Digits(year, 4)]
        | [Month(month), Digits(year, 2 | 4)]
        | [Digits(year, 2), Month(month)] => Spelt::new(Form::Month, year, month, 1),
        [Digits(year, 2 | 4), Letter(b'q'), Digits(quarter, 1 | 2)]
        | [Letter(b'q'), Digits(quarter, 1), Digits(year, 2 | 4)]
        | [Digits(quarter, 1), Letter(b'q'), Digits(year, 2 | 4)] => Spelt::quarter(year, quarter),
        [Digits(year, 4), Letter(b'w'), Digits(week, 1 | 2)] => {
            let end = ISOWeekDate::new(year as i16, week as i8, Weekday::Sunday).ok()?.date();
            Spelt::new(Form::Week, end.year().into(), end.month().into(), end.day().into())
        }
        [Digits(date, 8)] => compact_day(date),
        [Digits(date, 8), Digits(time, 5 | 6)] => {
            Some(Spelt { time: compact_time(time)?, ..compact_day(date)? })
        }
        _ => None,
    }
}

/// The day in `20240131`.
pub(super) fn compact_day(digits: i64) -> Option<Spelt> {
    Spelt::new(Form::Day, digits / 10_000, digits / 100 % 100, digits % 100)
}
