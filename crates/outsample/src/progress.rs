//! How far the work has come, and a way to stop it, shared between threads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

const WHOLE: u64 = 1 << 60;

/// The state of a run, to watch or stop from another thread.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    stopped: AtomicBool,
}

impl Progress {
    /// The share of the work that is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        self.done.load(Relaxed) as f64 / WHOLE as f64
    }

    /// Asks the work to end soon, with an error of kind
    /// [`Interrupted`](crate::ErrorKind::Interrupted).
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub(crate) fn whole(&self) -> Share<'_> {
        Share { progress: self, units: WHOLE }
    }
}

/// A part of the work.
#[derive(Clone, Copy)]
pub(crate) struct Share<'a> {
    progress: &'a Progress,
    units: u64,
}

impl Share<'_> {
    /// `parts` of this share, out of `whole`.
    pub(crate) fn part(self, parts: usize, whole: usize) -> Self {
        Share { units: self.units / whole.max(1) as u64 * parts as u64, ..self }
    }

    /// Counts this share as done. Fails if the work has been asked to stop.
    pub(crate) fn done(self) -> Result<()> {
        if self.units > 0 {
            self.progress.done.fetch_add(self.units, Relaxed);
        }
        self.check()
    }

    /// Fails if the work has been asked to stop.
    pub(crate) fn check(self) -> Result<()> {
        if self.progress.stopped.load(Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
    }
}
