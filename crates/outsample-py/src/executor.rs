//! A `concurrent.futures` executor as the engine's [`Executor`].

use std::sync::Arc;

use outsample::{Executor, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::threads::Caller;

/// The `results` method of an `outsample._executors.Dispatcher`, and the way to call it.
pub(crate) struct Dispatcher {
    pub(crate) results: Arc<Py<PyAny>>,
    pub(crate) caller: Caller,
}

impl Executor for Dispatcher {
    fn execute(&self, jobs: Vec<Vec<u8>>, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (count, results) = (jobs.len(), self.results.clone());
        let results = Arc::new(self.caller.ask(move |py| results.call1(py, (jobs,)))?);
        std::iter::repeat_n(results, count).try_for_each(|results| {
            let next = move |py: Python<'_>| {
                Ok(results.bind(py).call_method0("__next__")?.extract::<PyBackedBytes>()?)
            };
            take(&self.caller.ask(next)?)
        })
    }
}
