//! Reads a file that was named on the command line, just as a study would.

use std::path::Path;

use outsample::{ReadOptions, Result, Study, Table, Value};
use outsample_io::{read_sources, sheet_names};

use crate::keys::KeyFlags;

fn study_of(
    file: &str,
    keys: &KeyFlags<true>,
    sheet: Option<&str>,
) -> Result<(Study, ReadOptions)> {
    let mut study = Study::default();
    study.set_value("data.path", file.into())?;
    keys.apply(&mut study)?;
    sheet.map_or(Ok(()), |sheet| study.set_value("data.sheet", sheet.into()))?;
    let options = study.sources()?.swap_remove(0).options;
    Ok((study, options))
}

/// Every sheet, if there are several and `keys` name none. Otherwise a lone `None`.
pub(crate) fn chosen(file: &str, keys: &KeyFlags<true>) -> Result<Vec<Option<String>>> {
    let names = match study_of(file, keys, None)?.1.sheet {
        // Reading the file will tell what is wrong with it.
        None => sheet_names(Path::new(file)).unwrap_or_default(),
        Some(_) => Vec::new(),
    };
    Ok(if names.len() > 1 { names.into_iter().map(Some).collect() } else { vec![None] })
}

/// The options that a study needs to read it, and the table.
pub(crate) fn read(
    file: &str,
    keys: &KeyFlags<true>,
    sheet: Option<&str>,
) -> Result<(ReadOptions, Table)> {
    let (study, options) = study_of(file, keys, sheet)?;
    Ok((options, read_sources(&study, Path::new(""))?.swap_remove(0)))
}

/// Each option that is set, as a line of a study.
pub(crate) fn keys_of(options: &ReadOptions) -> impl Iterator<Item = String> {
    let options = Value::try_from(options).expect("options are plain values");
    let options = options.as_table().cloned().unwrap_or_default();
    options.into_iter().map(|(key, value)| format!("{key} = {value}"))
}
