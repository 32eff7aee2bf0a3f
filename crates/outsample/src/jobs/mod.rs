//! Work that is cut into ranges, whose results are taken in order: on threads here, or elsewhere.

pub(crate) mod wire;
mod worker;

use std::ops::Range;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
pub(crate) use worker::Work;
pub use worker::perform;
use worker::{Job, decode, encode};

use crate::Result;
use crate::progress::Share;

/// About how many rows of backtest repay a job's overhead, while its results stay small.
const ROWS: usize = 16_384;
/// The most jobs that an executor is handed. Each costs it far more than a range costs a thread.
const MOST_JOBS: usize = 256;

/// A way to have jobs performed elsewhere, such as on a cluster.
///
/// Results are bit-identical to local ones, given the same build and kind of machine.
pub trait Executor: Sync {
    /// Has each of `jobs` passed to [`perform`] by a worker that holds the same study and tables,
    /// and hands what that returns to `take`, in the order of the jobs. Any error ends the work.
    fn execute(&self, jobs: Vec<Vec<u8>>, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;
}

/// The cuts take no account of the number of workers, so sums are added in the same order anywhere.
fn cut(items: usize, rows: usize) -> Vec<Range<usize>> {
    // Items may be slow for all their few rows, so there are always enough jobs to share out.
    let each = (ROWS / rows.max(1)).min(items / 64).max(1);
    (0..items).step_by(each).map(|at| at..items.min(at + each)).collect()
}

fn on_threads<T: Send>(
    ranges: &[Range<usize>],
    work: impl Fn(Range<usize>) -> Result<T> + Send + Sync,
) -> Result<Vec<T>> {
    let done: Vec<Result<T>> = ranges.par_iter().with_max_len(1).cloned().map(work).collect();
    done.into_iter().collect()
}

/// Runs `work` on ranges of `items`, each of about `rows` rows, and hands the results to `take`.
/// Only a few results are held at a time.
///
/// With several ranges, they go `elsewhere` if that is given: its [`Work`] must name the function
/// that `work` calls. `share` is then counted as results return; here, `work` counts it.
pub(crate) fn in_order<T: Send + DeserializeOwned>(
    elsewhere: Option<(&dyn Executor, Work)>,
    (items, rows): (usize, usize),
    share: Share<'_>,
    work: impl Fn(Range<usize>) -> Result<T> + Sync,
    mut take: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    let ranges = cut(items, rows);
    let Some((executor, work)) = elsewhere.filter(|_| ranges.len() > 1) else {
        let mut waves = ranges.chunks(8 * rayon::current_num_threads());
        return waves.try_for_each(|wave| take(on_threads(wave, &work)?));
    };
    let job = |ranges: &[Range<usize>]| encode(&Job::new(work.clone(), ranges));
    let jobs: Vec<Vec<u8>> = ranges.chunks(ranges.len().div_ceil(MOST_JOBS)).map(job).collect();
    let each = share.part(1, jobs.len());
    executor.execute(jobs, &mut |results| take(decode(results)?).and_then(|()| each.done()))
}
