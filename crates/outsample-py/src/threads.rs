//! Runs the engine on its own threads, while the calling thread stays free for Python.
//!
//! Only the calling thread ever runs Python. So signals are handled, an estimator sees the caller's
//! settings and need not be thread-safe, and no engine thread waits for the GIL.

use std::num::NonZeroUsize;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use outsample::{Error, Progress, Result};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raise;

const TICK: Duration = Duration::from_millis(50);

/// A new pool, with a thread for each core unless `threads` says otherwise.
pub(crate) fn new_pool(threads: Option<NonZeroUsize>) -> PyResult<Arc<ThreadPool>> {
    let pool = ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    pool.map(Arc::new)
        .map_err(|fault| raise(Error::other(format!("cannot start threads: {fault}"))))
}

/// The pool with a thread for each core. The GIL keeps a fork from finding it locked.
fn shared_pool(_: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    static SHARED: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    match &*shared {
        Some((process, pool)) if *process == std::process::id() => Ok(pool.clone()),
        _ => {
            let pool = new_pool(None)?;
            // A forked process has its parent's pool but none of its threads, so must not touch it.
            std::mem::forget(shared.replace((std::process::id(), pool.clone())));
            Ok(pool)
        }
    }
}

/// A pool for work that never waits for Python.
pub(crate) fn plain_pool(
    py: Python<'_>,
    threads: Option<NonZeroUsize>,
) -> PyResult<Arc<ThreadPool>> {
    if threads.is_none() { shared_pool(py) } else { new_pool(threads) }
}

/// Does work that is too brief to watch, without the GIL.
pub(crate) fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = shared_pool(py)?;
    Ok(py.detach(|| pool.install(work)))
}

enum Message {
    Errand(Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>),
    Done,
}

/// How an engine thread has the calling thread run some Python.
#[derive(Clone)]
pub(crate) struct Caller(Sender<Message>);

impl Caller {
    /// Waits for `errand`. Its exception ends the work, and is what the work then raises.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = channel();
        let errand = move |py: Python<'_>| errand(py).map(|value| drop(reply.send(value)));
        drop(self.0.send(Message::Errand(Box::new(errand))));
        answer.recv().map_err(|_| Error::other("Python raised an exception"))
    }
}

/// Tells the calling thread that the work has ended, even by a panic.
struct Ending(Caller);

impl Drop for Ending {
    fn drop(&mut self) {
        drop(self.0.0.send(Message::Done));
    }
}

/// Does long `work` on `pool`, serving its errands, heeding Ctrl-C, and telling `watcher` the share
/// that is done.
pub(crate) fn watched<T: Send>(
    py: Python<'_>,
    pool: &ThreadPool,
    watcher: Option<&Py<PyAny>>,
    work: impl FnOnce(&Caller, &Progress) -> Result<T> + Send,
) -> PyResult<T> {
    let (progress, mut result) = (&Progress::default(), None);
    let raised = py.detach(|| {
        let (sender, messages) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(|_| result = Some(work(&Ending(Caller(sender)).0, progress)));
            // Once `messages` is dropped, every errand fails at once.
            serve(messages, watcher, progress).inspect_err(|_| progress.stop())
        })
    });
    raised?;
    result.expect("the scope waits for the work").map_err(raise)
}

fn serve(
    messages: Receiver<Message>,
    watcher: Option<&Py<PyAny>>,
    progress: &Progress,
) -> PyResult<()> {
    let mut last_tick = Instant::now();
    loop {
        match messages.recv_timeout(TICK) {
            Ok(Message::Errand(errand)) => Python::attach(errand)?,
            Ok(Message::Done) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if last_tick.elapsed() >= TICK {
            last_tick = Instant::now();
            Python::attach(|py| {
                py.check_signals()?;
                watcher.map_or(Ok(()), |it| it.call1(py, (progress.fraction(),)).map(drop))
            })?;
        }
    }
}
