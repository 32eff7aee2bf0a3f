//! Cells held in memory, with their texts in one buffer.

use super::cells::Cell;
use super::date::{Spelt, clock_time};

/// No header, name or number is this long, and a note says enough by then.
const LONGEST_TEXT: usize = 1000;

/// A cell, with any text in a [`Texts`].
#[derive(Clone, Copy)]
pub(super) enum Stored {
    Empty,
    Text { start: usize, length: u16 },
    Number(f64),
    Date(Spelt),
}

impl Stored {
    #[inline]
    pub(super) fn number(number: f64) -> Stored {
        if number.is_nan() { Stored::Empty } else { Stored::Number(number) }
    }
}

#[derive(Default)]
pub(super) struct Texts(String);

impl Texts {
    #[inline]
    pub(super) fn text(&mut self, text: &str) -> Stored {
        let Cell::Text(text) = Cell::trimmed(&text[..text.floor_char_boundary(LONGEST_TEXT)])
        else {
            return Stored::Empty;
        };
        let start = self.0.len();
        self.0.push_str(&text);
        Stored::Text { start, length: text.len() as u16 }
    }

    pub(super) fn truth(&mut self, truth: bool) -> Stored {
        self.text(if truth { "true" } else { "false" })
    }

    /// A time of day, in microseconds after midnight.
    pub(super) fn time(&mut self, micros: i64) -> Stored {
        self.text(&clock_time(micros).to_string())
    }

    #[inline]
    pub(super) fn cell(&self, stored: Stored) -> Cell<'_> {
        match stored {
            Stored::Empty => Cell::Empty,
            Stored::Text { start, length } => {
                Cell::Text(self.0[start..start + usize::from(length)].into())
            }
            Stored::Number(number) => Cell::Number(number),
            Stored::Date(date) => Cell::Date(date),
        }
    }
}
