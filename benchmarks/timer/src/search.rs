//! Audits and sweeps.

use std::path::Path;

use outsample::summary::Swept;
use outsample::{Discard, Plan, Progress, Result, Study, Summary, Sweep, Table};
use rayon::prelude::*;

/// Everything from reading `study.toml` and its data to the verdicts.
pub(crate) fn audit(folder: &Path) -> Result<Summary> {
    let study = outsample_io::read_study(&folder.join("study.toml"))?;
    let tables = outsample_io::read_sources(&study, folder)?;
    let plan = Plan::new(&study, &tables)?;
    outsample::audit(&plan, &tables, None, &mut Discard, &Progress::default())
}

pub(crate) fn sweep(study: &Study, tables: &[Table]) -> Result<Swept> {
    let summary = outsample::sweep(
        &Sweep::new(study, tables)?,
        tables,
        None,
        &mut Discard,
        &Progress::default(),
    )?;
    Ok(summary.sweep.expect("a sweep was run"))
}

/// The RMSE of each cell of a finished sweep, from a backtest of its own.
pub(crate) fn separately(text: &str, tables: &[Table], swept: &Swept) -> Result<Vec<f64>> {
    // Without its `[sweep]`, which each backtest would otherwise check again.
    let text = text.split("[sweep").next().unwrap_or_default();
    let study = Study::from_toml(text, "study.toml")?;
    let backtest = |cell: usize| {
        let mut study = study.clone();
        swept
            .parameters
            .iter()
            .try_for_each(|it| study.set_value(&it.name, it.value(cell).clone()))?;
        let summary = outsample::run(
            &Plan::new(&study, tables)?,
            tables,
            &mut Discard,
            &Progress::default(),
        )?;
        Ok(summary.models[0].scores.rmse)
    };
    (0..swept.cells).into_par_iter().map(backtest).collect()
}
