//! A file's contents as dated columns of numbers: the engine's only input.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, Period, ReadOptions, Stamp};

/// What a table's dates are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dating {
    /// Days with no time, each stamped at its midnight.
    Days,
    /// Times of day; in UTC where the file gave an offset.
    Instants,
    /// Spelt as periods, such as `2020Q3`, each stamped with its last day.
    Periods(Period),
    /// No dates: the first row is stamped [`Stamp::from_days`]`(1)`, and so on.
    RowNumbers,
}

/// The zone and time of a row, as far as its stamp does not hold them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalTime {
    /// Its offset from UTC, if it has a zone.
    pub minutes_ahead: Option<i16>,
    /// For a daily or slower row, its time of day.
    pub seconds: u32,
}

/// A column of finite numbers, with NaN where a value is missing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    /// The header.
    pub name: String,
    /// One value for each of the table's rows.
    pub values: Vec<f64>,
}

/// A column that does not hold numbers. That is an error only once a study uses it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnreadableColumn {
    /// The header.
    pub name: String,
    /// The cell at fault, and the mend.
    pub error: Error,
}

/// The rows of one entity in a panel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EntityRows {
    /// The entity's name.
    pub name: String,
    /// The group that it belongs to.
    pub group: Option<String>,
    /// Its rows in the table, of which there may be none.
    pub rows: Range<usize>,
}

/// Dated columns of numbers, oldest row first, with no date twice. In a panel that holds for each
/// entity's rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    /// What messages call it, such as `prices.xlsx, sheet Monthly`.
    pub name: String,
    /// The date of each row.
    pub dates: Vec<Stamp>,
    /// What the dates are.
    pub dating: Dating,
    /// What `dates` leave out of each row. Empty if that is nothing.
    pub local_times: Vec<LocalTime>,
    /// The columns of numbers.
    pub columns: Vec<Column>,
    /// The other columns.
    pub unreadable: Vec<UnreadableColumn>,
    /// Empty unless the table is a panel. Then they are sorted by name, and their rows follow one
    /// another.
    pub entities: Vec<EntityRows>,
    /// What reading left out, reordered or re-dated, in whole sentences.
    pub notes: Vec<String>,
    /// The options that read the file this way, including those that were inferred. Only the
    /// summary reads them, so they are not serialised.
    #[serde(skip)]
    pub resolved: ReadOptions,
    /// A hash of the file's bytes, such as `blake3:9f…`.
    pub hash: Option<String>,
}

impl Table {
    /// A table of daily or slower rows. `dates` must rise, and each column be as long as they are.
    pub fn new<'a>(
        name: &str,
        dates: Vec<Stamp>,
        columns: impl IntoIterator<Item = (&'a str, Vec<f64>)>,
    ) -> Self {
        let column = |(name, mut values): (&str, Vec<f64>)| {
            assert_eq!(values.len(), dates.len(), "`{name}` needs one value for each date");
            values.iter_mut().filter(|x| x.is_infinite()).for_each(|x| *x = f64::NAN);
            Column { name: name.into(), values }
        };
        assert!(dates.is_sorted_by(|earlier, later| earlier < later), "dates must rise");
        Table {
            name: name.into(),
            columns: columns.into_iter().map(column).collect(),
            dates,
            dating: Dating::Days,
            local_times: Vec::new(),
            unreadable: Vec::new(),
            entities: Vec::new(),
            notes: Vec::new(),
            resolved: ReadOptions::default(),
            hash: None,
        }
    }
}
