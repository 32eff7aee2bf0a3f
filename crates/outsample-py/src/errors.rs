//! The engine's errors as Python's exceptions.

use outsample::{Error, ErrorKind};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};

import_exception!(outsample._errors, OutsampleError);
import_exception!(outsample._errors, StudyError);
import_exception!(outsample._errors, DataError);

pub(crate) fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Study => StudyError::new_err(message),
        ErrorKind::Input => DataError::new_err(message),
        ErrorKind::Other => OutsampleError::new_err(message),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}
