//! Serde for the types that cannot derive it. Those that a summary spells out in words keep their
//! exact values in a binary format.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::summary::{CellScores, Clock};
use crate::timeline::Delay;
use crate::{Frequency, RowDate};

impl Serialize for RowDate {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { (self.0, self.1).serialize(to) }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Frequency")]
enum ExactFrequency {
    Rows,
    Intraday(i64),
    TradingDays,
    Days,
    Weeks(i64),
    Months(i64),
    Irregular(i64),
}

impl Serialize for Frequency {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match to.is_human_readable() {
            true => to.collect_str(self),
            false => ExactFrequency::serialize(self, to),
        }
    }
}

impl<'de> Deserialize<'de> for Frequency {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        ExactFrequency::deserialize(from)
    }
}

impl<'de> Deserialize<'de> for Clock {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (frequency, _unit, rows, [first, last, test_from, test_to]): (Frequency, String, _, _) =
            Deserialize::deserialize(from)?;
        Ok(Clock { frequency, unit: frequency.unit(), rows, first, last, test_from, test_to })
    }
}

impl Serialize for Delay {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Delay {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Delay::parse(&String::deserialize(from)?).ok_or_else(|| Error::custom("not a delay"))
    }
}

pub(crate) fn mark<'de, D: Deserializer<'de>>(from: D) -> Result<Option<&'static str>, D::Error> {
    let known = |mark: String| {
        CellScores::MARKS.into_iter().find(|it| *it == mark).ok_or(Error::custom("not a mark"))
    };
    Option::deserialize(from)?.map(known).transpose()
}

pub(crate) mod weekday {
    use jiff::civil::Weekday;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(crate) fn serialize<S: Serializer>(day: &Weekday, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_i8(day.since(Weekday::Monday))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Weekday, D::Error> {
        i8::deserialize(from).map(|days| Weekday::Monday.wrapping_add(days))
    }
}
