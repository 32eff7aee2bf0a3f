//! Files to tables.

use std::path::Path;

use jiff::civil::DateTime;
use outsample::{Column, Dating, Error, ReadOptions, Result, Stamp, Table};

/// Reads a CSV file whose first column holds ISO dates and whose others hold numbers.
pub fn read_table(path: &Path, options: &ReadOptions) -> Result<Table> {
    let name = path.display().to_string();
    let fail = |cause: &dyn std::fmt::Display| Error::input(cause.to_string()).at(&name);
    let bytes = std::fs::read(path).map_err(|error| fail(&error))?;
    let mut reader = csv::Reader::from_reader(bytes.as_slice());
    let headers = reader.headers().map_err(|error| fail(&error))?.clone();
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|error| fail(&error))?;
        let date: DateTime = record[0].parse().map_err(|error| fail(&error))?;
        let number = |cell: &str| match cell {
            "" => Ok(f64::NAN),
            _ => fast_float2::parse(cell).map_err(|_| fail(&format!("`{cell}` is not a number"))),
        };
        let values: Vec<f64> = record.iter().skip(1).map(number).collect::<Result<_>>()?;
        rows.push((Stamp::from(date), values));
    }
    rows.sort_by_key(|row| row.0);
    if rows.is_empty() {
        return Err(fail(&"the file has no rows"));
    }
    if let Some(pair) = rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(fail(&format!("two rows are dated {}", pair[0].0)));
    }
    let column = |(index, name): (usize, &str)| Column {
        name: name.to_owned(),
        values: rows.iter().map(|row| row.1[index]).collect(),
    };
    let daily = rows.iter().all(|row| row.0.is_midnight());
    Ok(Table {
        name,
        dates: rows.iter().map(|row| row.0).collect(),
        dating: if daily { Dating::Days } else { Dating::Instants },
        columns: headers.iter().skip(1).enumerate().map(column).collect(),
        unreadable: Vec::new(),
        notes: Vec::new(),
        resolved: options.clone(),
        hash: Some(format!("blake3:{}", blake3::hash(&bytes))),
    })
}
