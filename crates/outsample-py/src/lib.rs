//! The native half of the Python package, `outsample._native`. The typed half is in `python/`.

mod columns;
mod errors;
mod estimator;
mod executor;
mod frames;
mod results;
mod rolling;
mod study;
mod tasks;
mod threads;

use pyo3::prelude::*;

/// As in the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::frames::Tables;
    #[pymodule_export]
    use crate::results::{Outcome, plotly_script};
    #[pymodule_export]
    use crate::rolling::{rolling_moments, rolling_ols};
    #[pymodule_export]
    use crate::study::{Document, model_kinds, study_keys};
    #[pymodule_export]
    use crate::tasks::{audit, perform, run, sweep};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, and returns its exit code.
    #[pyfunction]
    fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| outsample_cli::main(words))
    }
}
