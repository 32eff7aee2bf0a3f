//! The files that any command may write, and how to tell each from a user's file of that name.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use outsample::{CellType, Output};

use super::{Format, csv, parquet, workbook};

/// The name of the report's file.
pub const REPORT: &str = "report.html";
pub(super) const SUMMARY: &str = "summary.json";
pub(super) const WORKBOOK: &str = "results.xlsx";

/// Files of text, each with what it holds near its start.
const DOCUMENTS: [(&str, &str); 2] =
    [(SUMMARY, "\n  \"outsample\": \""), (REPORT, "<meta name=\"generator\" content=\"outsample")];

/// Tables whose columns depend on the study, each with the headers that it always has.
const VARYING_TABLES: [(&str, &[&str]); 2] = [
    ("sweep", &["model", "n", "r2_oos"]),
    ("sweep_terms", &["model", "term", "estimate", "std_error"]),
];

const START_BYTES: u64 = 1 << 16;

/// A name that results go by.
pub(super) struct Known {
    pub(super) name: String,
    mark: Mark,
}

enum Mark {
    Holds(&'static str),
    Header(Vec<u8>),
    Headers(&'static [&'static str]),
    Parquet,
    Workbook,
}

impl Known {
    pub(super) fn all() -> Vec<Known> {
        let known = |name: &str, mark| Known { name: name.into(), mark };
        let mut all: Vec<_> = DOCUMENTS.map(|(name, text)| known(name, Mark::Holds(text))).into();
        all.push(known(WORKBOOK, Mark::Workbook));
        all.extend(Output::ALL.into_iter().flat_map(|it| Known::table(it.name(), it.columns())));
        all.extend(VARYING_TABLES.iter().flat_map(|it| Known::formats(it.0, Mark::Headers(it.1))));
        all
    }

    pub(super) fn table(name: &str, columns: &[(&str, CellType)]) -> [Known; 2] {
        Known::formats(name, Mark::Header(csv::header(columns)))
    }

    fn formats(table: &str, csv: Mark) -> [Known; 2] {
        [(Format::Csv, csv), (Format::Parquet, Mark::Parquet)]
            .map(|(format, mark)| Known { name: format.file_name(table), mark })
    }

    /// Whether the file of this name in `folder` is a result. No link or folder is.
    pub(super) fn is_result_in(&self, folder: &Path) -> bool {
        let path = folder.join(&self.name);
        let is_file = fs::symlink_metadata(&path).is_ok_and(|it| it.is_file());
        is_file && File::open(path).is_ok_and(|file| self.mark.is_on(&file))
    }
}

impl Mark {
    fn is_on(&self, file: &File) -> bool {
        let start = || {
            let mut bytes = Vec::new();
            drop(file.take(START_BYTES).read_to_end(&mut bytes));
            bytes
        };
        match self {
            Mark::Holds(text) => memchr::memmem::find(&start(), text.as_bytes()).is_some(),
            Mark::Header(header) => start().starts_with(header),
            Mark::Headers(headers) => {
                let start = start();
                let line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
                let has =
                    |header: &&str| line.split(|&it| it == b',').any(|it| it == header.as_bytes());
                headers.iter().all(has)
            }
            Mark::Parquet => parquet::is_ours(file),
            Mark::Workbook => workbook::is_ours(file),
        }
    }
}
