//! Numbers that stand for a missing value.

use outsample::{Column, Decimal};
use rayon::prelude::*;

use super::cells::{Row, listed};
use super::number;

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

/// Where a column holds sentinels: how many of each, and the lowest of its other values.
#[derive(Default)]
struct Sighting {
    counts: [usize; SENTINELS.len()],
    lowest: f64,
}

impl Sighting {
    fn of(values: &[f64]) -> Sighting {
        let mut sighting = Sighting::default();
        for value in values.iter().filter(|&&value| value < SENTINELS[0] / 2.0) {
            match SENTINELS.iter().position(|sentinel| sentinel == value) {
                Some(sentinel) => sighting.counts[sentinel] += 1,
                None => sighting.lowest = sighting.lowest.min(*value),
            }
        }
        sighting
    }
}

/// Makes an undeclared sentinel missing where it plainly is one: it recurs, far below every other
/// value of its column. Elsewhere it may be a true value, such as a total loss, and is only noted.
pub(super) fn clear_sentinels(columns: &mut [Column]) -> Vec<String> {
    // Tasks of about 100,000 values each keep a small table on one thread.
    let least = 100_000 / columns.first().map_or(1, |column| column.values.len() + 1) + 1;
    let sightings: Vec<Sighting> =
        columns.par_iter().with_min_len(least).map(|column| Sighting::of(&column.values)).collect();
    let mut notes = Vec::new();
    for (index, code) in SENTINELS.into_iter().enumerate() {
        let stands_apart = |seen: &Sighting| seen.lowest > 0.8 * code;
        let apart = sightings.iter().filter(|seen| stands_apart(seen));
        let recurs = apart.map(|seen| seen.counts[index]).sum::<usize>() > 1;
        let (mut cleared, mut kept) = (Vec::new(), Vec::new());
        for (Column { name, values }, seen) in columns.iter_mut().zip(&sightings) {
            if seen.counts[index] > 0 && recurs && stands_apart(seen) {
                values.iter_mut().filter(|value| **value == code).for_each(|v| *v = f64::NAN);
                cleared.push(name.as_str());
            } else if seen.counts[index] > 0 {
                kept.push(name.as_str());
            }
        }
        if !cleared.is_empty() {
            let names = listed(&cleared);
            notes.push(format!(
                "{code} in {names} was read as missing, as it recurs far below the other values."
            ));
        }
        if !kept.is_empty() {
            let names = listed(&kept);
            notes.push(format!(
                "{code} in {names} was read as a number; if it is a code, add it to `missing`."
            ));
        }
    }
    notes
}
