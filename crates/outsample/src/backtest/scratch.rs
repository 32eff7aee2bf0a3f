//! Each thread's scratch space, so that small backtests allocate next to nothing.

use std::cell::Cell;
use std::thread::LocalKey;

use outsample_kernels::least_squares::{Fits, Workspace};

use super::recurse::Path;

type Slot<T> = Cell<Option<Box<T>>>;

thread_local! {
    static SOLVER: Slot<(Workspace, Fits)> = const { Cell::new(None) };
    static PATHS: Slot<[Path; 2]> = const { Cell::new(None) };
}

pub(super) fn with_scratch<T>(work: impl FnOnce(&mut Workspace, &mut Fits) -> T) -> T {
    lend(&SOLVER, |(workspace, fits)| work(workspace, fits))
}

pub(super) fn with_paths<T>(work: impl FnOnce(&mut [Path; 2]) -> T) -> T {
    lend(&PATHS, work)
}

/// The slot is empty meanwhile, since a thread that waits may take up other work that wants it too.
fn lend<S: Default, T>(slot: &'static LocalKey<Slot<S>>, work: impl FnOnce(&mut S) -> T) -> T {
    let mut scratch = slot.take().unwrap_or_default();
    let result = work(&mut scratch);
    slot.set(Some(scratch));
    result
}
