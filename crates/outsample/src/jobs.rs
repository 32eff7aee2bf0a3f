//! Work that is cut into ranges, whose results are taken in order.

use std::ops::Range;

use rayon::prelude::*;

use crate::Result;

/// About how many rows of backtest repay a job's overhead, while its results stay small.
const ROWS: usize = 16_384;

/// Runs `work` on ranges of `items`, each of about `rows` rows, and hands the results to `take`.
///
/// The cuts take no account of the number of workers, so sums are added in the same order on any
/// machine. Only a few results are held at a time.
pub(crate) fn in_order<T: Send>(
    (items, rows): (usize, usize),
    work: impl Fn(Range<usize>) -> Result<T> + Sync,
    mut take: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    // Items may be slow for all their few rows, so there are always enough jobs to share out.
    let each = (ROWS / rows.max(1)).min(items / 64).max(1);
    let jobs: Vec<Range<usize>> =
        (0..items).step_by(each).map(|at| at..items.min(at + each)).collect();
    for wave in jobs.chunks(8 * rayon::current_num_threads()) {
        let done: Vec<Result<T>> = wave.par_iter().with_max_len(1).cloned().map(&work).collect();
        take(done.into_iter().collect::<Result<_>>()?)?;
    }
    Ok(())
}
