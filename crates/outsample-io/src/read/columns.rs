//! Whole columns judged as numbers: their decimal marks, their faults, and what to tell the user.

use outsample::{Decimal, Error};

use super::cells::{Traits, listed};
use super::gather::{Sign, Witness};
use super::header::unnamed;
use super::layout::Layout;
use super::number;

/// The signs that each numeric column has shown.
pub(super) struct Evidence<'a> {
    by_slot: Vec<Vec<&'a Witness>>,
    given: Option<Decimal>,
    /// The decimal mark that the file's numbers prove, if they prove only one.
    pub proven: Option<Decimal>,
    /// The mark that the format implies, if the numbers prove none.
    implied: Option<Decimal>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(
        witnesses: &'a [Witness],
        layout: &Layout,
        given: Option<Decimal>,
        traits: &Traits,
    ) -> Self {
        let mut by_slot = vec![Vec::new(); layout.numeric.len()];
        for witness in witnesses {
            by_slot[witness.slot].push(witness);
        }
        let any = |sign| witnesses.iter().any(|witness| witness.sign == sign);
        // `1,25` among many like `1.234` may be a slip of the finger, and proves nothing.
        let is_sound = |sign, rival| {
            by_slot.iter().any(|witnesses: &Vec<&Witness>| {
                let has = |sign| witnesses.iter().any(|witness| witness.sign == sign);
                has(sign) && (!has(rival) || has(Sign::Thousands))
            })
        };
        let (proven, implied) = match (any(Sign::Point), any(Sign::Comma)) {
            (true, false) if is_sound(Sign::Point, Sign::DoubtfulComma) => {
                (Some(Decimal::Point), None)
            }
            (false, true) if is_sound(Sign::Comma, Sign::DoubtfulPoint) => {
                (Some(Decimal::Comma), None)
            }
            (false, false) => (None, traits.decimal),
            _ => (None, None),
        };
        Evidence { by_slot, given, proven, implied }
    }

    fn first(&self, slot: usize, sign: Sign) -> Option<&'a Witness> {
        self.by_slot[slot].iter().copied().filter(|w| w.sign == sign).min_by_key(|w| w.line)
    }

    /// The decimal mark of a column that holds numbers such as `1,234`, if anything settles it.
    pub(super) fn decimal(&self, slot: usize) -> Option<Decimal> {
        let has = |sign| self.first(slot, sign).is_some();
        let doubtful = match (has(Sign::DoubtfulPoint), has(Sign::DoubtfulComma)) {
            (false, false) => return None,
            (true, false) => Some(Decimal::Point),
            (false, true) => Some(Decimal::Comma),
            (true, true) => None,
        };
        let own = match (has(Sign::Point), has(Sign::Comma)) {
            (true, _) => Some(Decimal::Point),
            (_, true) => Some(Decimal::Comma),
            _ => self.implied,
        };
        // Weaker evidence can confirm a decimal mark, but never multiply a number by a thousand.
        self.given.or(self.proven).or(own.filter(|_| own == doubtful))
    }

    /// Why a column cannot be read as numbers.
    pub(super) fn fault(&self, slot: usize, layout: &Layout, traits: &Traits) -> Option<Error> {
        let column = layout.numeric[slot];
        let first = |sign| self.first(slot, sign);
        let place = |witness: &Witness| traits.cell(witness.line, &layout.header.names[column]);
        let fault = |witness: &Witness, cause: String, mend: &str| {
            Some(Error::input(format!("`{}` {cause}", witness.text)).at(place(witness)).mend(mend))
        };
        let clash = |one, other| {
            let (one, other): (&Witness, &Witness) = (first(one)?, first(other)?);
            Some(if one.line < other.line { (one, other) } else { (other, one) })
        };
        let quoted = |cell: &Witness| format!("`{}` on {}", cell.text, traits.numbered(cell.line));
        let stray_truth = || first(Sign::Bare).or(first(Sign::Percent)).and(first(Sign::Truth));
        if let Some(word) = first(Sign::Word).or_else(stray_truth) {
            return Some(not_a_number(&word.text).at(place(word)));
        }
        if let Some(other) = first(Sign::OtherDate) {
            let neighbour = layout.neighbours.iter().find(|n| n.columns.contains(&column))?;
            let cause = "is this value's date, but the row has another in the date column";
            let date = unnamed(neighbour.date);
            let mend =
                format!("read it in a [[data]] section of its own, with `date = \"{date}\"`");
            return fault(other, cause.into(), &mend);
        }
        let against = match self.given {
            Some(Decimal::Point) => first(Sign::Comma),
            Some(Decimal::Comma) => first(Sign::Point),
            None => None,
        };
        if let (Some(witness), Some(given)) = (against, self.given) {
            let cause = format!("is not a number with `decimal = \"{}\"`", number::mark(given));
            return fault(witness, cause, "correct the cell, or `decimal` in the [[data]] section");
        }
        if let Some((earlier, later)) = clash(Sign::Point, Sign::Comma) {
            let cause = format!("has a different decimal mark from {}", quoted(earlier));
            return fault(later, cause, "write the whole column with one decimal mark");
        }
        if let Some(witness) = first(Sign::DoubtfulComma).or(first(Sign::DoubtfulPoint))
            && self.decimal(slot).is_none()
        {
            let cause = "could hold a decimal mark or a thousands mark";
            let mend = "set `decimal = \".\"` or `decimal = \",\"` in the file's [[data]] section";
            return fault(witness, cause.into(), mend);
        }
        let (earlier, later) = clash(Sign::Percent, Sign::Bare)?;
        let cause = format!("and {} may be in different units", quoted(earlier));
        fault(later, cause, "write the whole column with percent signs, or all of it without")
    }

    /// What was changed in the columns that could be read.
    pub(super) fn notes(&self, readable: &[usize], layout: &Layout) -> Vec<String> {
        let note = |sign: Sign, write: &dyn Fn(&str, &str) -> String| {
            let witnesses: Vec<_> = readable.iter().filter_map(|&s| self.first(s, sign)).collect();
            let name =
                |witness: &&Witness| layout.header.names[layout.numeric[witness.slot]].as_str();
            let names: Vec<&str> = witnesses.iter().map(name).collect();
            Some(write(&witnesses.first()?.text, &listed(&names)))
        };
        let notes = [
            note(Sign::Percent, &|_, names| {
                format!("Percentages in {names} were read as fractions: 1% is 0.01.")
            }),
            note(Sign::Infinite, &|_, names| {
                format!("Infinite values in {names} were read as missing.")
            }),
            note(Sign::Code, &|code, names| {
                format!("Codes such as {code} in {names} were read as missing.")
            }),
            note(Sign::Truth, &|_, names| {
                format!("True and false in {names} were read as 1 and 0.")
            }),
        ];
        notes.into_iter().flatten().collect()
    }
}

pub(super) fn not_a_number(text: &str) -> Error {
    let mend = if text.contains(char::REPLACEMENT_CHARACTER) {
        "the file is not UTF-8; save it as CSV UTF-8".to_owned()
    } else {
        format!(
            "use a column of numbers, or correct the cell; if it means no value, add \
             `missing = [{text:?}]` to the file's [[data]] section"
        )
    };
    Error::input(format!("`{text}` is not a number")).mend(mend)
}
