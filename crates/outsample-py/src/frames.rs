//! Frames and files as the engine's tables.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use outsample::{Error, Period, Source, Stamp, Table};
use outsample_io::{FrameColumn, FrameValues, read_frame, read_source};
use pyo3::prelude::*;

use crate::errors::raise;
use crate::study::Document;
use crate::threads::detached;

/// An `outsample._columns.Frame`.
#[derive(FromPyObject)]
struct Frame<'py> {
    columns: Vec<Column<'py>>,
    dates_at: Option<usize>,
}

#[derive(FromPyObject)]
struct Column<'py> {
    levels: Vec<String>,
    kind: String,
    values: Bound<'py, PyAny>,
    texts: Vec<String>,
    utc: Option<PyReadonlyArray1<'py, i64>>,
}

enum Borrowed<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
}

impl<'py> Column<'py> {
    fn borrow(&self) -> PyResult<Borrowed<'py>> {
        Ok(match self.kind.as_str() {
            "numbers" => Borrowed::Floats(self.values.extract()?),
            _ => Borrowed::Integers(self.values.extract()?),
        })
    }

    fn view<'a>(&'a self, borrowed: &'a Borrowed<'_>) -> PyResult<FrameColumn<'a>> {
        let values = match borrowed {
            Borrowed::Floats(values) => FrameValues::Numbers(values.as_slice()?),
            Borrowed::Integers(values) => {
                let values = values.as_slice()?;
                let utc = self.utc.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
                match self.kind.as_str() {
                    "integers" => FrameValues::Integers(values),
                    "texts" => FrameValues::Texts(values, &self.texts),
                    "times" => FrameValues::Times(values, utc),
                    kind => FrameValues::Periods(values, period(kind, values)),
                }
            }
        };
        Ok(FrameColumn { levels: self.levels.clone(), values })
    }
}

fn period(kind: &str, last_days: &[i64]) -> Period {
    match (kind, last_days.iter().find(|&&day| day != i64::MIN)) {
        ("weeks", Some(&day)) => Period::Week(Stamp::from_days(day).date().weekday()),
        ("months", _) => Period::Month,
        ("quarters", _) => Period::Quarter,
        ("years", _) => Period::Year,
        _ => Period::Day,
    }
}

impl Frame<'_> {
    fn read(&self, py: Python<'_>, source: &Source) -> PyResult<Table> {
        let borrowed: Vec<_> = self.columns.iter().map(Column::borrow).collect::<PyResult<_>>()?;
        let columns = self.columns.iter().zip(&borrowed).map(|(column, it)| column.view(it));
        let (columns, index) = (columns.collect::<PyResult<Vec<_>>>()?, self.dates_at);
        detached(py, || read_frame(&source.path, &columns, index, &source.options))?.map_err(raise)
    }
}

/// The table of each of a study's sources.
#[pyclass(frozen, module = "outsample._native")]
pub(crate) struct Tables(pub(crate) Vec<Table>);

#[pymethods]
impl Tables {
    /// Unpickles.
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| postcard::from_bytes(bytes)).map(Tables).map_err(|fault| {
            let error = Error::other(format!("cannot read the caller's data: {fault}"));
            raise(error.mend("install the same build of outsample on every worker"))
        })
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Vec<u8>,) {
        (py.detach(|| postcard::to_allocvec(&self.0).expect("tables are plain data")),)
    }

    /// Reads each source from its frame or, where it has none, from its path below `folder`.
    #[staticmethod]
    fn read(
        py: Python<'_>,
        study: &Document,
        folder: PathBuf,
        frames: Vec<Option<Frame<'_>>>,
    ) -> PyResult<Self> {
        let sources = study.0.sources().map_err(raise)?;
        let read = |(at, source): (usize, &Source)| {
            py.check_signals()?;
            match frames.get(at) {
                Some(Some(frame)) => frame.read(py, source),
                _ => detached(py, || read_source(source, &folder))?.map_err(raise),
            }
        };
        sources.iter().enumerate().map(read).collect::<PyResult<_>>().map(Tables)
    }
}
