//! The number in a cell, and the signs that it shows about its column.

use outsample::Decimal;

use super::{Part, Reader, Sign};
use crate::read::cells::Cell;
use crate::read::number::{self, Marks};
use crate::read::slab::{Coded, Slab};
use crate::read::words;

impl Reader<'_> {
    /// Adds a column's numbers, unless it holds a word.
    #[inline]
    pub(super) fn read_column<'a>(
        &self,
        part: &mut Part,
        slab: &impl Slab<'a>,
        (slot, column): (usize, usize),
    ) -> Option<()> {
        let is_usual =
            |value: f64| value.is_nan() | (value > self.highest_code) & (value < f64::INFINITY);
        if let Some(Coded::Numbers(numbers)) = slab.coded(column)
            && part.has_shown(slot, Sign::Bare)
            && numbers.iter().fold(true, |all, &number| all & is_usual(number))
        {
            // A NaN may carry any bits, which must not reach the results.
            let number = |&number: &f64| if number.is_nan() { f64::NAN } else { number };
            part.values.numbers.extend(numbers.iter().map(number));
            return Some(());
        }
        let (cell, raw, first_line) = (slab.column(column), slab.raw(column), slab.lines().start);
        let (mut shown, start) = (part.shown[slot], part.values.numbers.len());
        part.values.numbers.resize(start + slab.rows(), 0.0);
        for row in 0..slab.rows() {
            part.values.numbers[start + row] = match raw(row)
                .and_then(|it| self.usual_value(shown, it))
            {
                Some(value) => value,
                None => {
                    let value = self.cell_value(part, slot, first_line + row as u32, &cell(row))?;
                    shown = part.shown[slot];
                    value
                }
            };
        }
        Some(())
    }

    /// A cell's number, NaN if it is missing, or `None` if it is a word.
    #[inline(always)]
    pub(super) fn cell_value(
        &self,
        part: &mut Part,
        slot: usize,
        line: u32,
        cell: &Cell,
    ) -> Option<f64> {
        match cell {
            Cell::Empty => Some(f64::NAN),
            Cell::Text(text) => self
                .usual_value(part.shown[slot], text.as_bytes())
                .or_else(|| self.telling_value(part, slot, line, text)),
            Cell::Number(number) => Some(self.typed_value(part, slot, line, *number)),
            Cell::Date(_) => None,
        }
    }

    /// A number that has nothing to add to the signs that its column has `shown`, as most have not.
    #[inline(always)]
    fn usual_value(&self, shown: u16, text: &[u8]) -> Option<f64> {
        let has = |sign: Sign| shown & 1 << sign as u16 != 0;
        let value = match has(Sign::Bare) {
            false => None,
            _ if has(Sign::Point) => number::plain(text).filter(|_| !number::is_doubtful(text)),
            _ if has(Sign::Comma) => number::with_comma(text),
            _ => number::whole(text),
        };
        value.filter(|&value| value > self.highest_code)
    }

    #[inline(never)]
    fn telling_value(&self, part: &mut Part, slot: usize, line: u32, text: &str) -> Option<f64> {
        match number::plain(text.as_bytes()) {
            Some(value) if value > self.highest_code || !self.codes.contains(&value) => {
                if number::is_doubtful(text.as_bytes()) {
                    if self.spelling.decimals[slot] == Decimal::Comma {
                        return self.dressed_value(part, slot, line, text);
                    }
                    part.show(slot, Sign::DoubtfulPoint, line, text);
                } else if !part.has_shown(slot, Sign::Point) && text.contains('.') {
                    part.show(slot, Sign::Point, line, text);
                }
                if !part.has_shown(slot, Sign::Bare) && value != 0.0 {
                    part.show(slot, Sign::Bare, line, text);
                }
                Some(value)
            }
            _ => self.dressed_value(part, slot, line, text),
        }
    }

    #[inline(always)]
    fn typed_value(&self, part: &mut Part, slot: usize, line: u32, number: f64) -> f64 {
        let (sign, value) = match number {
            _ if number.is_infinite() => (Sign::Infinite, f64::NAN),
            _ if number <= self.highest_code && self.codes.contains(&number) => {
                (Sign::Code, f64::NAN)
            }
            0.0 => return number,
            _ => (Sign::Bare, number),
        };
        if !part.has_shown(slot, sign) {
            part.record_number(slot, sign, line, number);
        }
        value
    }

    #[inline(never)]
    fn dressed_value(&self, part: &mut Part, slot: usize, line: u32, text: &str) -> Option<f64> {
        let mut show = |sign| part.show(slot, sign, line, text);
        let Some(number) = number::parse(text, self.spelling.decimals[slot]) else {
            if !words::is_missing(text, self.missing) {
                if let Some(truth) = words::truth(text) {
                    show(Sign::Truth);
                    return Some(truth);
                }
                show(if text.parse::<f64>().ok()?.is_nan() { Sign::Code } else { Sign::Infinite });
            }
            return Some(f64::NAN);
        };
        if self.codes.contains(&number.value) || self.missing.iter().any(|word| word == text) {
            show(Sign::Code);
            return Some(f64::NAN);
        }
        if number.value.is_infinite() {
            show(Sign::Infinite);
            return Some(f64::NAN);
        }
        match number.marks {
            Marks::None => {}
            Marks::Prove(Decimal::Point) => show(Sign::Point),
            Marks::Prove(Decimal::Comma) => show(Sign::Comma),
            Marks::Doubtful(Decimal::Point) => show(Sign::DoubtfulPoint),
            Marks::Doubtful(Decimal::Comma) => show(Sign::DoubtfulComma),
        }
        if number.groups_thousands {
            show(Sign::Thousands);
        }
        if number.percent || number.value != 0.0 {
            show(if number.percent { Sign::Percent } else { Sign::Bare });
        }
        Some(number.value)
    }
}
