//! Files to tables, and results to files.

mod read;
mod sources;
mod write;

pub use read::{FrameColumn, FrameValues, read_frame, read_table, sheet_names};
pub use sources::{read_source, read_sources, read_study};
pub use write::{Format, REPORT, ResultFolder, Wanted, abandon_results, summary_json, write_csv};
