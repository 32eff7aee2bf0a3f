//! Writes a run's results into a folder.

mod csv;
mod rows;
mod staging;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use outsample::{EntityResult, Output, Plan, Result, Sink, Summary, Table};
use rows::TableRows;
use staging::Staging;

const SUMMARY: &str = "summary.json";

/// A summary as the text of `summary.json`.
pub fn summary_json(summary: &Summary) -> String {
    serde_json::to_string_pretty(summary).expect("a summary has only text keys") + "\n"
}

/// Writes a table that was read as clean CSV: `date` first, in ISO form, and numbers that read
/// back exactly.
pub fn write_csv(table: &Table, to: impl Write + Send) -> io::Result<()> {
    csv::CsvFile::new(to, &TableRows::columns(table))?.append(TableRows::pieces(table))
}

/// The [`Sink`] that writes files.
///
/// They appear only on [`finish`](Self::finish). Until then earlier results stay as they are, and
/// dropping the sink leaves nothing behind.
pub struct ResultFolder {
    staging: Staging,
    outputs: Vec<Output>,
    files: Vec<csv::CsvFile<File>>,
}

impl ResultFolder {
    /// Prepares to write `outputs` into `folder`, and writes nothing yet.
    ///
    /// Fails if a result could replace one of `inputs`.
    pub fn new(folder: &Path, outputs: &[Output], inputs: &[PathBuf]) -> Result<Self> {
        let tables = Output::ALL.map(|output| {
            (
                format!("{}.csv", output.name()),
                String::from_utf8_lossy(&csv::header(output.columns())).into(),
            )
        });
        let summary = (SUMMARY.into(), "{\n  \"format\": ".into());
        let staging = Staging::new(folder, [summary].into_iter().chain(tables).collect(), inputs)?;
        Ok(ResultFolder { staging, outputs: outputs.to_vec(), files: Vec::new() })
    }

    /// Adds `summary.json` if a summary is given, replaces the folder's earlier results, and
    /// returns the names of the new files.
    pub fn finish(mut self, summary: Option<&Summary>) -> Result<Vec<String>> {
        self.files.clear();
        if let Some(summary) = summary {
            let written = self.staging.create(SUMMARY)?.write_all(summary_json(summary).as_bytes());
            written.map_err(|fault| self.staging.error(&fault))?;
        }
        self.staging.commit()
    }
}

impl Sink for ResultFolder {
    fn wants(&self, output: Output) -> bool {
        self.outputs.contains(&output)
    }

    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> Result<()> {
        for &output in &self.outputs[self.files.len()..] {
            let file = self.staging.create(&format!("{}.csv", output.name()))?;
            self.files.push(
                csv::CsvFile::new(file, output.columns()).map_err(|it| self.staging.error(&it))?,
            );
        }
        for (file, output) in self.files.iter_mut().zip(&self.outputs) {
            file.append(output.pieces(plan, entities)).map_err(|it| self.staging.error(&it))?;
        }
        Ok(())
    }
}
