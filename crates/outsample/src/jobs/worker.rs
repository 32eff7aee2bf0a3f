//! A job as bytes, and the worker's side of it.

use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::on_threads;
use crate::audit::draw_placebos;
use crate::backtest::Extras;
use crate::run::backtest_entities;
use crate::sweep::Terms;
use crate::timeline::Timeline;
use crate::{Error, Plan, Progress, Result, Study, Sweep, Table};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What to do with a range: the arguments of a job's function, but for the study and its tables.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Work {
    Entities { extras: Extras, keeps: bool },
    Placebos { skipped: Vec<String> },
    Survey,
    Contest(Arc<Terms>),
}

/// Neighbouring ranges of entities, placebos or cells. Each has a result of its own.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    /// First, so that any version can read it.
    version: String,
    work: Work,
    ranges: Vec<Range<usize>>,
}

impl Job {
    pub(super) fn new(work: Work, ranges: &[Range<usize>]) -> Self {
        Job { version: VERSION.into(), work, ranges: ranges.to_vec() }
    }
}

/// Performs one of an [`Executor`](crate::Executor)'s jobs on rayon's threads. `study` and `tables`
/// must be those that the job came from. `progress` can stop the job, but does not measure it.
///
/// Fails as the job would have failed on the caller's threads, or if it is from another version.
pub fn perform(
    study: &Study,
    tables: &[Table],
    job: &[u8],
    progress: &Progress,
) -> Result<Vec<u8>> {
    let version: String = decode(job)?;
    if version != VERSION {
        let cause = format!("a worker has outsample {VERSION}, but the caller has {version}");
        return Err(Error::other(cause).mend("install the same build on both"));
    }
    let (Job { work, ranges, .. }, share) = (decode(job)?, progress.whole().part(0, 1));
    Ok(match work {
        Work::Entities { extras, keeps } => {
            let plan = &Plan::new(study, tables)?;
            let subject = (plan, &Timeline::new(plan, tables)?);
            encode(&on_threads(&ranges, |it| {
                backtest_entities(subject, (extras, keeps), it, share)
            })?)
        }
        Work::Placebos { skipped } => {
            let plan = &Plan::new(study, tables)?;
            let subject = (plan, &Timeline::new(plan, tables)?);
            encode(&on_threads(&ranges, |it| draw_placebos(subject, &skipped, it, share))?)
        }
        Work::Survey => {
            let sweep = Sweep::new(study, tables)?;
            encode(&on_threads(&ranges, |it| {
                sweep.survey(tables, sweep.cells_of(tables, it), share)
            })?)
        }
        Work::Contest(terms) => {
            let sweep = Sweep::new(study, tables)?;
            let contest = |it| sweep.contest(tables, &terms, sweep.cells_of(tables, it), share);
            encode(&on_threads(&ranges, contest)?)
        }
    })
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("jobs and their results are plain data")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|fault| {
        Error::other(format!("cannot read a job or its result: {fault}"))
            .mend("install the same build of outsample on the caller and on every worker")
    })
}
