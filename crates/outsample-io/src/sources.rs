//! A study file, and the files that it names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use outsample::{Error, Result, Source, Study, Table};

use crate::read_table;

/// Reads a study file.
///
/// Fails if it cannot be read, or is not TOML.
pub fn read_study(path: &Path) -> Result<Study> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the study to refuse itself.
    let read = File::open(path)
        .and_then(|file| file.take(Study::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|fault| {
        Error::study(format!("cannot read the study: {fault}"))
            .at(&name)
            .mend("check the path, or write some example studies with `outsample demo`")
    })?;
    Study::from_toml(&encoding_rs::UTF_8.decode(&bytes).0, &name)
}

/// Reads the table of each of a study's sources, whose paths are relative to `folder`.
///
/// Fails as [`read_table`] does.
pub fn read_sources(study: &Study, folder: &Path) -> Result<Vec<Table>> {
    study.sources()?.iter().map(|source| read_source(source, folder)).collect()
}

/// [`read_sources`] for one source.
pub fn read_source(source: &Source, folder: &Path) -> Result<Table> {
    let table = read_table(&folder.join(&source.path), &source.options)?;
    // The name goes into results, which should not depend on where the study was run from.
    let name = match source.options.sheet.as_ref().and(table.resolved.sheet.as_ref()) {
        Some(sheet) => format!("{}, sheet {sheet}", source.path),
        None => source.path.clone(),
    };
    Ok(Table { name, ..table })
}
