//! What can be done with a study: run, audit or sweep it, or perform one of its jobs.

use std::num::NonZeroUsize;
use std::sync::Arc;

use outsample::{Executor, Plan, Progress, Result, Study, Sweep, Table};
use pyo3::prelude::*;

use crate::estimator::Estimator;
use crate::executor::Dispatcher;
use crate::frames::Tables;
use crate::results::{Kept, Outcome, Rerun};
use crate::study::Document;
use crate::threads::{new_pool, plain_pool, watched};

/// An `outsample._tasks.Inputs`.
#[derive(FromPyObject)]
pub(crate) struct Inputs {
    document: Py<Document>,
    trainers: Vec<(String, Py<PyAny>)>,
    tables: Py<Tables>,
}

/// An `outsample._tasks.Means`.
#[derive(FromPyObject)]
pub(crate) struct Means {
    threads: Option<NonZeroUsize>,
    watcher: Option<Py<PyAny>>,
    dispatch: Option<Py<PyAny>>,
}

/// All that the engine is called with.
struct Call<'a> {
    study: &'a Study,
    tables: &'a [Table],
    executor: Option<&'a dyn Executor>,
    progress: &'a Progress,
    rerun: Option<Rerun>,
}

fn call<T: Send>(
    py: Python<'_>,
    Inputs { document, trainers, tables }: Inputs,
    Means { threads, watcher, dispatch }: Means,
    work: impl FnOnce(Call<'_>) -> Result<T> + Send,
) -> PyResult<T> {
    // Threads that wait for Python would hold up whatever else Python starts meanwhile.
    let is_plain = trainers.is_empty() && dispatch.is_none();
    let pool = if is_plain { plain_pool(py, threads) } else { new_pool(threads) }?;
    let rerun = is_plain.then(|| Rerun { tables: tables.clone_ref(py), threads });
    let (mut study, tables) = (document.get().0.clone(), &tables.get().0);
    watched(py, &pool, watcher.as_ref(), |caller, progress| {
        for (kind, trainer) in trainers {
            let estimator = Estimator { trainer: Arc::new(trainer), caller: caller.clone() };
            study.add_learner(&kind, Arc::new(estimator));
        }
        let dispatcher =
            dispatch.map(|it| Dispatcher { results: it.into(), caller: caller.clone() });
        let executor = dispatcher.as_ref().map(|it| it as &dyn Executor);
        work(Call { study: &study, tables, executor, progress, rerun })
    })
}

#[pyfunction]
pub(crate) fn run(
    py: Python<'_>,
    inputs: Inputs,
    means: Means,
    outputs: Option<Vec<String>>,
) -> PyResult<Outcome> {
    call(py, inputs, means, |Call { study, tables, executor, progress, rerun }| {
        let plan = &Plan::new(study, tables)?;
        Kept::outcome(plan, (outputs, rerun), |kept| {
            outsample::run_on(executor, plan, tables, kept, progress)
        })
    })
}

#[pyfunction]
pub(crate) fn audit(
    py: Python<'_>,
    inputs: Inputs,
    means: Means,
    outputs: Option<Vec<String>>,
    placebos: Option<usize>,
) -> PyResult<Outcome> {
    call(py, inputs, means, |Call { study, tables, executor, progress, rerun }| {
        let plan = &Plan::new(study, tables)?;
        Kept::outcome(plan, (outputs, rerun), |kept| {
            outsample::audit_on(executor, plan, tables, placebos, kept, progress)
        })
    })
}

#[pyfunction]
pub(crate) fn sweep(
    py: Python<'_>,
    inputs: Inputs,
    means: Means,
    outputs: Option<Vec<String>>,
    placebos: Option<usize>,
) -> PyResult<Outcome> {
    call(py, inputs, means, |Call { study, tables, executor, progress, rerun }| {
        let sweep = &Sweep::new(study, tables)?;
        Kept::outcome(sweep.plan(), (outputs, rerun), |kept| {
            outsample::sweep_on(executor, sweep, tables, placebos, kept, progress)
        })
    })
}

#[pyfunction]
pub(crate) fn perform(
    py: Python<'_>,
    inputs: Inputs,
    means: Means,
    job: &[u8],
) -> PyResult<Vec<u8>> {
    call(py, inputs, means, |it| outsample::perform(it.study, it.tables, job, it.progress))
}
