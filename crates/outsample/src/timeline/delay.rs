//! A publication lag: the value of `known_after`.

use std::fmt;

use crate::{Frequency, Stamp};

/// How long after its date a row becomes known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Delay {
    count: usize,
    unit: (&'static str, Frequency),
}

const MINUTE: i64 = 60_000_000;

/// A bare `m` is left out on purpose: minutes taken for months would leak.
const UNITS: [(&[&str], Frequency); 5] = [
    (&["min", "minute", "minutes"], Frequency::Intraday(MINUTE)),
    (&["h", "hour", "hours"], Frequency::Intraday(60 * MINUTE)),
    (&["d", "day", "days"], Frequency::Days),
    (&["w", "week", "weeks"], Frequency::Weeks(1)),
    (&["mo", "month", "months"], Frequency::Months(1)),
];

impl Delay {
    pub(crate) const NONE: Delay = Delay { count: 0, unit: ("d", Frequency::Days) };

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        let unit = unit.trim().to_lowercase();
        let (names, length) = UNITS.iter().find(|(names, _)| names.contains(&unit.as_str()))?;
        Some(Delay { count: count.parse::<u16>().ok()?.into(), unit: (names[0], *length) })
    }

    pub(crate) fn is_zero(self) -> bool {
        self.count == 0
    }

    pub(crate) fn is_within_day(self) -> bool {
        matches!(self.unit.1, Frequency::Intraday(_))
    }

    #[inline(always)]
    pub(crate) fn add_to(self, stamp: Stamp) -> Stamp {
        if self.is_zero() { stamp } else { self.move_on(stamp) }
    }

    fn move_on(self, stamp: Stamp) -> Stamp {
        match self.unit.1 {
            months @ Frequency::Months(_) => {
                let time_of_day = stamp.micros() - Stamp::from_days(stamp.days()).micros();
                months.after(stamp, self.count).plus_micros(time_of_day)
            }
            unit => unit.after(stamp, self.count),
        }
    }
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.count, self.unit.0)
    }
}
