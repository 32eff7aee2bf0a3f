//! Numbers that stand for a missing value.

use outsample::{Column, Decimal, EntityRows};
use rayon::prelude::*;

use super::cells::{Row, listed};
use super::number;
use super::order::TASK;

/// Research data sets use these, often with the note that says so cut off. The highest is first.
const SENTINELS: [f64; 7] = [-99.99, -999.0, -999.9, -999.99, -9999.0, -99999.0, -999_999.0];

/// The study's codes, and those that a note above the table declares.
pub(super) fn declared(above: &[Row], missing: &[String]) -> Vec<f64> {
    let value = |text: &str| number::parse(text, Decimal::Point).map(|number| number.value);
    let mut codes: Vec<f64> = missing.iter().filter_map(|text| value(text.trim())).collect();
    for row in above {
        if row.cells.iter().any(|cell| cell.to_lowercase().contains("missing")) {
            let words = row.cells.iter().flat_map(|cell| cell.split([' ', '=', ':', '"', '(']));
            let words = words.map(|word| word.trim_end_matches(['.', ',', ';', ')']));
            codes.extend(words.filter(|word| word.starts_with("-9")).filter_map(value).take(4));
        }
    }
    codes.dedup();
    codes.truncate(missing.len() + 8);
    codes
}

/// How often a column holds each sentinel: where it was read as missing, and where as a number.
type Sightings = [[usize; 2]; SENTINELS.len()];

/// Makes an undeclared sentinel missing where it lies far below all earlier values of its column and
/// entity. Later values have no say, or they could change earlier forecasts.
pub(super) fn clear_sentinels(columns: &mut [Column], entities: &[EntityRows]) -> Vec<String> {
    let least = TASK / columns.first().map_or(1, |column| column.values.len() + 1) + 1;
    let clear_column = |column: &mut Column| {
        let (mut seen, whole) = (Sightings::default(), 0..column.values.len());
        let parts = entities.iter().map(|entity| entity.rows.clone());
        for rows in parts.chain(entities.is_empty().then_some(whole)) {
            clear(&mut column.values[rows], &mut seen);
        }
        seen
    };
    let sightings: Vec<Sightings> =
        columns.par_iter_mut().with_min_len(least).map(clear_column).collect();
    let fates = [
        "missing, as it lies far below the values before it",
        "a number, as earlier values are as low; if it is a code, add it to `missing`",
    ];
    let mut notes = Vec::new();
    for (index, code) in SENTINELS.into_iter().enumerate() {
        for (at, fate) in fates.into_iter().enumerate() {
            let met = columns.iter().zip(&sightings).filter(|(_, seen)| seen[index][at] > 0);
            let names: Vec<&str> = met.map(|(column, _)| column.name.as_str()).collect();
            if !names.is_empty() {
                notes.push(format!("{code} in {} was read as {fate}.", listed(&names)));
            }
        }
    }
    notes
}

fn clear(values: &mut [f64], seen: &mut Sightings) {
    let mut lowest = 0.0_f64;
    for value in values.iter_mut().filter(|value| **value < SENTINELS[0] / 2.0) {
        match SENTINELS.iter().position(|sentinel| sentinel == value) {
            Some(index) if lowest > 0.8 * *value => {
                seen[index][0] += 1;
                *value = f64::NAN;
            }
            Some(index) => seen[index][1] += 1,
            None => lowest = lowest.min(*value),
        }
    }
}
