//! What each column of a Parquet file is called, and what its values mean.

use std::collections::HashMap;

use jiff::tz::TimeZone;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::ColumnDescriptor;
use serde_json::Value;

use super::arrow;
use crate::read::words::joined_levels;
use crate::read::zones;

pub(super) struct Field {
    pub name: String,
    /// Its place among the file's columns.
    pub index: usize,
    pub meaning: Meaning,
}

pub(super) enum Meaning {
    Plain,
    Unsigned,
    /// With so many digits after the point.
    Decimal(i32),
    Half,
    Days,
    /// Counted in this many nanoseconds, and in UTC if it has a zone.
    Instant(i64, Option<TimeZone>),
    Time(i64),
    /// pandas' periods, counted from 1970.
    Months,
    Quarters,
    Years,
    /// Not read, but described.
    Other(&'static str),
}

/// The file's columns, with those of a pandas index first, as in the CSV that pandas would write.
pub(super) fn of(file: &FileMetaData) -> Vec<Field> {
    let attached = |key: &str| {
        file.key_value_metadata()?.iter().find(|pair| pair.key == key)?.value.as_deref()
    };
    let zones = attached("ARROW:schema").and_then(arrow::zones).unwrap_or_default();
    let pandas: Value =
        attached("pandas").and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let list = |key: &str| pandas[key].as_array().into_iter().flatten();
    let index: Vec<&str> = list("index_columns").filter_map(Value::as_str).take(100).collect();
    let types: HashMap<&str, &str> = list("columns")
        .filter_map(|column| column["field_name"].as_str().zip(column["numpy_type"].as_str()))
        .collect();

    let mut fields = Vec::new();
    for (place, column) in file.schema_descr().columns().iter().enumerate() {
        let path = column.path().string();
        let meaning = match types.get(path.as_str()).and_then(|kind| kind.strip_prefix("period[")) {
            Some("D]") => Meaning::Days,
            Some("M]") => Meaning::Months,
            Some("Q-DEC]") => Meaning::Quarters,
            Some("Y-DEC]" | "A-DEC]") => Meaning::Years,
            Some(_) => Meaning::Other("a weekly or fiscal period"),
            None => meaning(column, zones.get(&path)),
        };
        let rank = index.iter().position(|name| *name == path).unwrap_or(index.len());
        let name = match column.path().parts() {
            [list, ..] if column.max_rep_level() > 0 => list.clone(),
            _ => spoken(&path),
        };
        fields.push((rank, Field { name, index: place, meaning }));
    }
    fields.sort_by_key(|field| field.0);
    fields.into_iter().map(|field| field.1).collect()
}

/// A name as its CSV would give it: pandas makes one up for an index, and writes levels as a tuple.
fn spoken(name: &str) -> String {
    if name.starts_with("__index_level_") {
        return String::new();
    }
    let Some(levels) = name.strip_prefix("('").and_then(|rest| rest.strip_suffix("')")) else {
        return name.into();
    };
    joined_levels(levels.split("', '"))
}

fn meaning(column: &ColumnDescriptor, zone: Option<&String>) -> Meaning {
    use ConvertedType as Old;
    let nanos = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1_000,
        TimeUnit::NANOS => 1,
    };
    let instant = |nanos: i64, is_utc: bool| match zone.filter(|_| is_utc) {
        Some(name) => zones::named(name)
            .map_or(Meaning::Other("a time in an unknown zone"), |zone| {
                Meaning::Instant(nanos, Some(zone))
            }),
        None => Meaning::Instant(nanos, is_utc.then_some(TimeZone::UTC)),
    };
    match (column.logical_type_ref(), column.converted_type()) {
        _ if column.max_rep_level() > 0 => Meaning::Other("a list"),
        _ if column.physical_type() == Type::INT96 => instant(1_000, zone.is_some()),
        (Some(LogicalType::Timestamp(time)), _) => {
            instant(nanos(&time.unit), time.is_adjusted_to_u_t_c)
        }
        (Some(LogicalType::Time(time)), _) => Meaning::Time(nanos(&time.unit)),
        (Some(LogicalType::Float16), _) => Meaning::Half,
        (_, Old::TIMESTAMP_MILLIS) => instant(1_000_000, true),
        (_, Old::TIMESTAMP_MICROS) => instant(1_000, true),
        (_, Old::TIME_MILLIS) => Meaning::Time(1_000_000),
        (_, Old::TIME_MICROS) => Meaning::Time(1_000),
        (_, Old::DATE) => Meaning::Days,
        (_, Old::DECIMAL) => Meaning::Decimal(column.type_scale()),
        (_, Old::UINT_32 | Old::UINT_64) => Meaning::Unsigned,
        _ => Meaning::Plain,
    }
}
