//! Rows put oldest first, one for each date.

use outsample::{Column, Error, Repeated, Result, Stamp};
use rayon::prelude::*;

use super::cells::Traits;
use super::undated::left_out;

/// Sorts the rows, without those in `dropped`, and merges those that share a date and agree.
pub(super) fn arrange(
    stamps: &mut Vec<Stamp>,
    columns: &mut [Column],
    lines: &[u32],
    dropped: &[usize],
    repeated: Option<Repeated>,
    traits: &Traits,
) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    if dropped.is_empty() && stamps.is_sorted_by(|a, b| a < b) {
        return Ok(notes);
    }
    let kept = (0..stamps.len()).filter(|row| dropped.binary_search(row).is_err());
    let mut rows: Vec<u32> = kept.map(|row| row as u32).collect();
    let stamp = |row: &u32| stamps[*row as usize];
    if !rows.is_sorted_by_key(stamp) {
        notes.push(if rows.iter().rev().is_sorted_by_key(stamp) {
            "The rows were newest first, and were reversed.".into()
        } else {
            "The rows were out of order, and were sorted by date.".into()
        });
        rows.sort_by_key(stamp);
    }

    let (mut chosen, mut repeats) = (Vec::with_capacity(rows.len()), Vec::new());
    for group in rows.chunk_by(|a, b| stamp(a) == stamp(b)) {
        let keep = if repeated == Some(Repeated::Last) { group[group.len() - 1] } else { group[0] };
        for &other in group.iter().filter(|&&other| other != keep) {
            let (keep, other) = (keep as usize, other as usize);
            repeats.push(lines[other]);
            for Column { name, values } in columns.iter_mut() {
                if values[keep].is_nan() {
                    values[keep] = values[other];
                } else if repeated.is_none()
                    && !values[other].is_nan()
                    && values[other] != values[keep]
                {
                    let cause = format!(
                        "two rows dated {} disagree: {} here, and {} on line {}",
                        stamps[keep], values[other], values[keep], lines[keep]
                    );
                    return Err(Error::input(cause).at(traits.cell(lines[other], name)).mend(
                        "remove one, or set `repeated = \"first\"` or `\"last\"` in the file's \
                         [[data]] section to keep the upper or the lower row",
                    ));
                }
            }
        }
        chosen.push(keep);
    }
    repeats.sort_unstable();
    notes.extend(left_out("with a repeated date", &repeats));

    *stamps = chosen.iter().map(stamp).collect();
    // Tasks of about 100,000 values each keep a small table on one thread.
    columns.par_iter_mut().with_min_len(100_000 / chosen.len().max(1) + 1).for_each(|column| {
        column.values = chosen.iter().map(|&row| column.values[row as usize]).collect();
    });
    Ok(notes)
}
