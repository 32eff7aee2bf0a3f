//! What a study says about how to read a file.

use serde::Serialize;

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Decimal {
    /// `1,234.5`
    #[serde(rename = ".")]
    Point,
    /// `1.234,5`
    #[serde(rename = ",")]
    Comma,
}

/// Which of several rows that share a date, and disagree, is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Repeated {
    /// The one nearest the top of the file.
    First,
    /// The one nearest the bottom.
    Last,
}

/// The keys of a `[[data]]` section that settle what a file leaves ambiguous.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ReadOptions {
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The header of the date column, or `none`: the rows have no dates and are oldest first.
    pub date: Option<String>,
    /// `day-first`, `month-first`, `year-first`, or a pattern such as `%d/%m/%Y`.
    pub date_format: Option<String>,
    /// Where times that have no UTC offset are local, such as `Asia/Tokyo` or `UTC`.
    pub time_zone: Option<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The line or row that holds the headers, counted from 1.
    pub header_row: Option<usize>,
    /// Further spellings of a missing value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// The row to keep where several share a date and disagree.
    pub repeated: Option<Repeated>,
    /// In a long panel, the header of the column that names each row's entity.
    pub entity: Option<String>,
    /// In a panel, the header of the column that names each entity's group.
    pub group: Option<String>,
}
