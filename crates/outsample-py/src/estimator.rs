//! A Python estimator as a [`Learner`].

use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use outsample::{Fitted, Learner, Result, Window};
use pyo3::prelude::*;

use crate::threads::Caller;

/// An `outsample._estimators.Trainer`, and the way to call it.
pub(crate) struct Estimator {
    pub(crate) trainer: Arc<Py<PyAny>>,
    pub(crate) caller: Caller,
}

impl Learner for Estimator {
    fn fit<'a>(&'a self, window: &'a Window<'a>, seed: u64) -> Result<Box<dyn Fitted + 'a>> {
        let (trainer, target) = (self.trainer.clone(), window.target().to_vec());
        let features = Matrix::of(window.features(), target.len());
        let fit = self.caller.ask(move |py| {
            let arguments = (features.into_array(py)?, PyArray1::from_vec(py, target), seed);
            trainer.call_method1(py, "fit", arguments)
        })?;
        Ok(Box::new(Fit { fit: Arc::new(fit), caller: &self.caller }))
    }
}

struct Fit<'a> {
    fit: Arc<Py<PyAny>>,
    caller: &'a Caller,
}

impl Fit<'_> {
    fn call(&self, method: &'static str, features: &[&[f64]], values: &mut [f64]) -> Result<()> {
        let (fit, features) = (self.fit.clone(), Matrix::of(features, values.len()));
        values.copy_from_slice(&self.caller.ask(move |py| {
            let values = fit.bind(py).call_method1(method, (features.into_array(py)?,))?;
            Ok(values.extract::<PyReadonlyArray1<'_, f64>>()?.as_array().to_vec())
        })?);
        Ok(())
    }
}

impl Fitted for Fit<'_> {
    fn forecast(&mut self, features: &[&[f64]], forecasts: &mut [f64]) -> Result<()> {
        self.call("forecast", features, forecasts)
    }

    fn hindsight(&mut self, features: &[&[f64]], fitted: &mut [f64]) -> Result<()> {
        self.call("hindsight", features, fitted)
    }
}

/// A copy of some rows, so that an estimator can neither change the engine's nor see past them.
struct Matrix {
    values: Vec<f64>,
    shape: [usize; 2],
}

impl Matrix {
    fn of(columns: &[&[f64]], rows: usize) -> Self {
        let mut values = Vec::with_capacity(rows * columns.len());
        (0..rows).for_each(|row| values.extend(columns.iter().map(|column| column[row])));
        Matrix { values, shape: [rows, columns.len()] }
    }

    fn into_array(self, py: Python<'_>) -> PyResult<Bound<'_, PyArray2<f64>>> {
        PyArray1::from_vec(py, self.values).reshape(self.shape)
    }
}
