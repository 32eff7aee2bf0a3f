//! Files to tables, and results to files.

mod read;

pub use read::read_table;
