//! A study's keys and values, as Python sees them.

use std::fmt::Write;
use std::path::PathBuf;

use outsample::{Study, Value, section_keys};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDate, PyDict, PyFloat, PyInt, PyList, PyString};

use crate::errors::raise;

/// A study as written, without the frames and estimators that Python holds beside it.
#[pyclass(frozen, module = "outsample._native")]
pub(crate) struct Document(pub(crate) Study);

#[pymethods]
impl Document {
    #[new]
    #[pyo3(signature = (text = "", name = ""))]
    fn new(text: &str, name: &str) -> PyResult<Self> {
        Study::from_toml(text, name).map(Document).map_err(raise)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.to_toml(),)
    }

    #[staticmethod]
    fn read(path: PathBuf) -> PyResult<Self> {
        outsample_io::read_study(&path).map(Document).map_err(raise)
    }

    /// A copy, with these parameters or dotted keys set in order.
    fn with_values(&self, values: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut study = self.0.clone();
        for (name, value) in values {
            study.set_value(name.extract()?, to_value(&value)?).map_err(raise)?;
        }
        Ok(Document(study))
    }

    /// The path of each source.
    fn paths(&self) -> PyResult<Vec<String>> {
        Ok(self.0.sources().map_err(raise)?.into_iter().map(|source| source.path).collect())
    }

    /// Values below a section stay inline, which keeps their order: a sweep's cells depend on it.
    fn to_toml(&self) -> String {
        let (mut top, mut sections) = (String::new(), String::new());
        let mut section = |header: String, table: &toml::Table| {
            sections += &header;
            table.iter().for_each(|(key, value)| write_entry(&mut sections, key, value));
        };
        for (key, value) in self.0.document() {
            match value {
                Value::Table(table) => section(format!("\n[{}]\n", spelt(key)), table),
                Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_table) => {
                    for table in items.iter().filter_map(Value::as_table) {
                        section(format!("\n[[{}]]\n", spelt(key)), table);
                    }
                }
                _ => write_entry(&mut top, key, value),
            }
        }
        top + &sections
    }
}

fn write_entry(text: &mut String, key: &str, value: &Value) {
    let _infallible = writeln!(text, "{} = {value}", spelt(key));
}

fn spelt(key: &str) -> String {
    let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    if !key.is_empty() && key.chars().all(is_bare) {
        key.into()
    } else {
        serde_json::Value::from(key).to_string()
    }
}

/// Takes the plain values that `outsample._values.plain` makes.
fn to_value(value: &Bound<'_, PyAny>) -> PyResult<Value> {
    Ok(if let Ok(table) = value.cast::<PyDict>() {
        let entries = table.iter().map(|(key, value)| Ok((key.extract()?, to_value(&value)?)));
        Value::Table(entries.collect::<PyResult<_>>()?)
    } else if let Ok(items) = value.cast::<PyList>() {
        Value::Array(items.iter().map(|item| to_value(&item)).collect::<PyResult<_>>()?)
    } else if value.is_instance_of::<PyBool>() {
        Value::Boolean(value.extract()?)
    } else if value.is_instance_of::<PyInt>() {
        Value::Integer(value.extract()?)
    } else if value.is_instance_of::<PyFloat>() {
        Value::Float(value.extract()?)
    } else if let Ok(text) = value.cast::<PyString>() {
        Value::String(text.to_str()?.into())
    } else {
        outsample::parse_value(value.cast::<PyDate>()?.call_method0("isoformat")?.extract()?)
    })
}

/// The section and name of every key that takes a value.
#[pyfunction]
pub(crate) fn study_keys() -> Vec<(&'static str, &'static str)> {
    section_keys().into_iter().map(|(section, key)| (section, key.name)).collect()
}

/// The built-in kinds of model.
#[pyfunction]
pub(crate) fn model_kinds() -> Vec<&'static str> {
    outsample::model_kinds().collect()
}
