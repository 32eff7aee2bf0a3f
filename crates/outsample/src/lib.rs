//! A walk-forward forecasting engine that uses only what was known at the time.

mod error;
mod source;
mod table;
mod time;

pub use error::{Error, ErrorKind, Result, closest};
pub use source::{Decimal, ReadOptions, Repeated};
pub use table::{Column, Dating, EntityRows, Table, UnreadableColumn};
pub use time::{Period, Stamp};
