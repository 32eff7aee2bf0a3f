//! Runs a study, and holds its results until Python asks for them.

use std::num::NonZeroUsize;
use std::sync::Arc;

use outsample::{EntityResult, Error, Output, Plan, Result, Sink, Summary};
use pyo3::prelude::*;

use crate::columns::{Columns, Exported};
use crate::errors::raise;
use crate::estimator::Estimator;
use crate::frames::Tables;
use crate::study::Document;
use crate::threads::{detached, new_pool, shared_pool, watched};

/// The sink that keeps every entity as the engine made it.
struct Kept {
    outputs: Vec<Output>,
    entities: Vec<EntityResult>,
}

impl Sink for Kept {
    fn wants(&self, output: Output) -> bool {
        self.outputs.contains(&output)
    }

    fn receive(&mut self, _: &Plan, _: &[EntityResult]) -> Result<()> {
        Ok(())
    }

    fn keep(&mut self, entities: Vec<EntityResult>) {
        self.entities.extend(entities);
    }
}

fn output(name: &str) -> PyResult<Output> {
    Output::ALL.into_iter().find(|output| output.name() == name).ok_or_else(|| {
        let error = Error::study(format!("there is no output `{name}`"));
        raise(error.suggest(name, Output::ALL.map(Output::name)))
    })
}

/// What a study gave.
#[pyclass(frozen, module = "outsample._native")]
pub(crate) struct Outcome {
    plan: Plan,
    summary: Summary,
    kept: Kept,
}

#[pymethods]
impl Outcome {
    fn summary_json(&self) -> String {
        outsample_io::summary_json(&self.summary)
    }

    fn text(&self) -> String {
        outsample_cli::summary_text(&self.summary)
    }

    fn table_names(&self) -> Vec<&'static str> {
        self.kept.outputs.iter().map(|output| output.name()).collect()
    }

    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Vec<Exported<'py>>> {
        let output = output(name)?;
        let columns = detached(py, || {
            let pieces: Vec<_> = output.pieces(&self.plan, &self.kept.entities).collect();
            Columns::of_pieces(output.columns(), &pieces)
        })?;
        Ok(columns.export(py))
    }
}

#[pyfunction]
pub(crate) fn run(
    py: Python<'_>,
    study: &Document,
    trainers: Vec<(String, Py<PyAny>)>,
    tables: &Tables,
    outputs: Option<Vec<String>>,
    threads: Option<NonZeroUsize>,
    watcher: Option<Py<PyAny>>,
) -> PyResult<Outcome> {
    let mut outputs = match outputs {
        Some(names) => names.iter().map(|name| output(name)).collect::<PyResult<_>>()?,
        None => Output::ALL.to_vec(),
    };
    // Threads that wait for Python would hold up whatever else Python starts meanwhile.
    let is_plain = threads.is_none() && trainers.is_empty();
    let pool = if is_plain { shared_pool(py) } else { new_pool(threads) }?;
    let mut study = study.0.clone();
    watched(py, &pool, watcher.as_ref(), |caller, progress| {
        for (kind, trainer) in trainers {
            let estimator = Estimator { trainer: Arc::new(trainer), caller: caller.clone() };
            study.add_learner(&kind, Arc::new(estimator));
        }
        let plan = Plan::new(&study, &tables.0)?;
        outputs.retain(|output| output.applies_to(&plan));
        let mut kept = Kept { outputs, entities: Vec::new() };
        let summary = outsample::run(&plan, &tables.0, &mut kept, progress)?;
        Ok(Outcome { plan, summary, kept })
    })
}
