//! Allocates the outputs, and shares a long series among threads.

use rayon::prelude::*;

use super::lanes::MOST_LANES;
use crate::Span;

/// Fewer windows than this are not worth handing to another thread.
pub(super) const WINDOWS_PER_PART: usize = 1 << 14;

/// Makes `count` columns as long as `x`, and has `write` fill the rows that have a whole window.
///
/// `write` receives a stretch of `x`, and in each column one place for every window of that
/// stretch. A stretch starts at a multiple of the window's length, so cutting moves no block.
pub(super) fn fill(
    x: &[f64],
    span: Span,
    count: usize,
    write: impl Fn(&[f64], &mut [&mut [f64]]) + Sync,
) -> Vec<Vec<f64>> {
    let mut columns: Vec<_> = (0..count).map(|_| vec![0.0; x.len()]).collect();
    fill_in(x, span, columns.iter_mut().map(Vec::as_mut_slice).collect(), write);
    columns
}

/// [`fill`] for columns that are already made.
pub(super) fn fill_in(
    x: &[f64],
    span: Span,
    mut columns: Vec<&mut [f64]>,
    write: impl Fn(&[f64], &mut [&mut [f64]]) + Sync,
) {
    let warm_up = match span {
        Span::Rolling(0) => x.len(),
        Span::Rolling(length) => x.len().min(length - 1),
        Span::Expanding => 0,
    };
    for column in &mut columns {
        column[..warm_up].fill(f64::NAN);
    }
    let windows = x.len() - warm_up;
    if windows == 0 || columns.is_empty() {
        return;
    }
    let whole = columns.iter_mut().map(|column| &mut column[warm_up..]);
    if span == Span::Expanding || windows < 2 * WINDOWS_PER_PART {
        return write(x, &mut whole.collect::<Vec<_>>());
    }
    // A block for every lane, unless that would leave a thread idle.
    let length = warm_up + 1;
    let share = windows.div_ceil(rayon::current_num_threads()).max(WINDOWS_PER_PART);
    let full = WINDOWS_PER_PART.next_multiple_of(length * MOST_LANES);
    let part = full.min(share.next_multiple_of(length));
    let mut parts: Vec<Vec<&mut [f64]>> = (0..windows.div_ceil(part)).map(|_| vec![]).collect();
    for column in whole {
        parts.iter_mut().zip(column.chunks_mut(part)).for_each(|(out, piece)| out.push(piece));
    }
    parts.into_par_iter().enumerate().for_each(|(index, mut out)| {
        write(&x[index * part..][..warm_up + out[0].len()], &mut out);
    });
}
