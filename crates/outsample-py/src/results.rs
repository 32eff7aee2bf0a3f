//! Holds a study's results until Python asks for them.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use outsample::{EntityResult, Error, Output, Plan, Result, Sink, Summary, SweepTable};
use outsample_report::{Recorder, Report};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::Value;

use crate::columns::{Columns, Exported};
use crate::errors::raise;
use crate::frames::Tables;
use crate::threads::{detached, plain_pool, watched};

/// Every window's fit takes several times the room of all else, and few callers look at a panel's.
const BULKY: [Output; 2] = [Output::Coefficients, Output::Fits];

/// The sink that keeps every entity as the engine made it.
pub(crate) struct Kept {
    outputs: Vec<Output>,
    /// The plan that ran: in a sweep, the best cell's.
    plan: Option<Plan>,
    /// In the batches that they came in, since joining those would copy them again and again.
    entities: Vec<Vec<EntityResult>>,
}

/// What it takes to run a plan again, here.
pub(crate) struct Rerun {
    pub(crate) tables: Py<Tables>,
    pub(crate) threads: Option<NonZeroUsize>,
}

impl Kept {
    fn new(outputs: Vec<Output>) -> Self {
        Kept { outputs, plan: None, entities: Vec::new() }
    }

    /// Does `task`, for the outputs of these names, or all, as far as `plan` has them. Bulky ones
    /// that were not named wait until they are asked for, where a `rerun` is quick.
    pub(crate) fn outcome(
        plan: &Plan,
        (names, rerun): (Option<Vec<String>>, Option<Rerun>),
        task: impl FnOnce(&mut Kept) -> Result<Summary>,
    ) -> Result<Outcome> {
        let rerun = rerun.filter(|_| names.is_none() && plan.is_panel() && !plan.has_learner());
        let mut outputs = match names {
            Some(names) => names.iter().map(|name| output(name)).collect::<Result<_>>()?,
            None => Output::ALL.to_vec(),
        };
        outputs.retain(|output| output.applies_to(plan));
        let mut kept = Kept::new(outputs.clone());
        kept.outputs.retain(|output| rerun.is_none() || !BULKY.contains(output));
        let summary = task(&mut kept)?;
        let Kept { plan, entities, .. } = kept;
        let plan = plan.expect("a run that succeeds has called its sink");
        Ok(Outcome { plan, summary, outputs, entities, rerun, report: OnceLock::new() })
    }
}

impl Sink for Kept {
    fn wants(&self, output: Output) -> bool {
        self.outputs.contains(&output)
    }

    fn receive(&mut self, plan: &Plan, _: &[EntityResult]) -> Result<()> {
        self.plan.get_or_insert_with(|| plan.clone());
        Ok(())
    }

    fn keep(&mut self, entities: Vec<EntityResult>) {
        self.entities.extend(Some(entities).filter(|batch| !batch.is_empty()));
    }
}

fn output(name: &str) -> Result<Output> {
    Output::ALL.into_iter().find(|output| output.name() == name).ok_or_else(|| {
        Error::study(format!("there is no output `{name}`"))
            .suggest(name, Output::ALL.map(Output::name))
    })
}

/// What a study gave.
#[pyclass(frozen, module = "outsample._native")]
pub(crate) struct Outcome {
    plan: Plan,
    summary: Summary,
    outputs: Vec<Output>,
    entities: Vec<Vec<EntityResult>>,
    /// Present if the entities lack the bulky outputs.
    rerun: Option<Rerun>,
    report: OnceLock<Option<Report>>,
}

impl Outcome {
    fn sweep_tables(&self) -> impl Iterator<Item = SweepTable<'_>> {
        let swept = self.summary.sweep.iter();
        swept.flat_map(|it| [Some(it.scores_table()), it.terms_table()]).flatten()
    }

    /// None unless all that it draws was kept. Few callers want it, so it is drawn on demand.
    fn report(&self, py: Python<'_>) -> PyResult<Option<&Report>> {
        if let Some(report) = self.report.get() {
            return Ok(report.as_ref());
        }
        let report = detached(py, || self.draw())?.map_err(raise)?;
        Ok(self.report.get_or_init(|| report).as_ref())
    }

    fn draw(&self) -> Result<Option<Report>> {
        let mut recorder = Recorder::new(&self.plan);
        let is_drawn = |it: &&Output| it.applies_to(&self.plan) && recorder.wants(**it);
        if !Output::ALL.iter().filter(is_drawn).all(|it| self.outputs.contains(it)) {
            return Ok(None);
        }
        for entities in &self.entities {
            recorder.receive(&self.plan, entities)?;
        }
        Ok(Some(Report::new(&self.summary, &recorder)))
    }
}

#[pymethods]
impl Outcome {
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &serde_json::to_value(&self.summary).expect("a summary has only text keys"))
    }

    fn text(&self) -> String {
        outsample_cli::summary_text(&self.summary)
    }

    fn table_names(&self) -> Vec<&'static str> {
        let outputs = self.outputs.iter().map(|output| output.name());
        outputs.chain(self.sweep_tables().map(|table| table.name)).collect()
    }

    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Vec<Exported<'py>>> {
        if let Some(table) = self.sweep_tables().find(|table| table.name == name) {
            return Ok(py.detach(|| Columns::of_rows(&table.columns, &table.rows())).export(py));
        }
        let output = output(name).map_err(raise)?;
        let mut again = Kept::new(vec![output]);
        let entities = match self.rerun.as_ref().filter(|_| BULKY.contains(&output)) {
            Some(Rerun { tables, threads }) => {
                let tables = &tables.get().0;
                watched(py, &*plain_pool(py, *threads)?, None, |_, progress| {
                    outsample::run(&self.plan, tables, &mut again, progress)
                })?;
                &again.entities
            }
            None => &self.entities,
        };
        let columns = detached(py, || {
            let pieces: Vec<_> =
                entities.iter().flat_map(|batch| output.pieces(&self.plan, batch)).collect();
            Columns::of_pieces(output.columns(), &pieces)
        })?;
        Ok(columns.export(py))
    }

    fn html(&self, py: Python<'_>) -> PyResult<Option<String>> {
        Ok(self.report(py)?.map(Report::html))
    }

    /// The JSON of each chart, by name.
    fn charts(&self, py: Python<'_>) -> PyResult<Option<Vec<(&str, String)>>> {
        Ok(self.report(py)?.map(|report| {
            let names = report.chart_names().into_iter();
            names.filter_map(|name| Some((name, report.chart(name)?.to_string()))).collect()
        }))
    }
}

/// What `json.loads` would give, which takes a sixth of a small study's time.
fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Number(number) => match number.as_i128() {
            Some(whole) => whole.into_bound_py_any(py),
            None => number.as_f64().into_bound_py_any(py),
        },
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            let items = items.iter().map(|item| to_python(py, item));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Object(fields) => {
            let dict = PyDict::new(py);
            fields.iter().try_for_each(|(key, value)| dict.set_item(key, to_python(py, value)?))?;
            Ok(dict.into_any())
        }
    }
}

/// The script that makes up most of every page.
#[pyfunction]
pub(crate) fn plotly_script() -> &'static str {
    outsample_report::PLOTLY
}
