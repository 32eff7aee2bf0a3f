//! Files to tables, and results to files.

mod read;
mod sources;
mod write;

pub use read::{read_table, sheet_names};
pub use sources::{read_sources, read_study};
pub use write::{Format, ResultFolder, Wanted, abandon_results, summary_json, write_csv};
