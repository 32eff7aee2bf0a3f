//! A walk-forward forecasting engine that uses only what was known at the time.
//!
//! A [`Study`] is checked against its [`Table`]s into a [`Plan`], and [`run`] gives its
//! [`Summary`]. Forecasts and coefficients stream to a [`Sink`].
//!
//! ```
//! use outsample::{Discard, Plan, Progress, Stamp, Study, Table};
//!
//! // A made-up series, in which x gives away the next y.
//! let x: Vec<f64> = (0..200).map(|row| (row as f64).sin()).collect();
//! let y = (0..200).map(|row| 2.0 * (row as f64 - 1.0).sin()).collect();
//! let dates = (0..200).map(Stamp::from_days).collect();
//! let tables = [Table::new("example", dates, [("x", x), ("y", y)])];
//!
//! let text = r#"
//!     target = "future(y, 1)"
//!     data.path = "example"
//!     model.features = ["x"]
//! "#;
//! let plan = Plan::new(&Study::from_toml(text, "study")?, &tables)?;
//! let summary = outsample::run(&plan, &tables, &mut Discard, &Progress::default())?;
//! assert!(summary.models[0].scores.r2_oos > 0.999);
//! # Ok::<(), outsample::Error>(())
//! ```

mod audit;
mod backtest;
mod error;
mod formula;
mod jobs;
mod model;
mod output;
mod plan;
mod progress;
mod random;
mod run;
mod schedule;
mod score;
mod slots;
mod source;
mod strategy;
mod study;
pub mod summary;
mod sweep;
mod table;
mod time;
mod timeline;
mod words;

pub use audit::{audit, audit_on};
pub use backtest::{EntityResult, StepView};
pub use error::{Error, ErrorKind, Result, closest, printable};
pub use formula::{TargetKind, signatures, spell_name};
pub use jobs::{Executor, perform};
pub use model::{Fitted, Learner, model_kinds};
pub use output::{Cell, CellType, FitView, Output, Piece, SweepTable, Wealth};
pub use plan::Plan;
pub use progress::Progress;
pub use run::{Discard, Sink, features, run, run_on};
pub use schedule::Window;
pub use source::{Decimal, ReadOptions, Repeated};
pub use study::{Key, Shape, Source, Study, parse_value, section_keys, study_schema};
pub use summary::Summary;
pub use sweep::{Sweep, sweep, sweep_on};
pub use table::{Column, Dating, EntityRows, LocalTime, Table, UnreadableColumn};
pub use time::{Period, RowDate, Stamp};
pub use timeline::Frequency;
pub use toml::Value;
pub use words::{count, grouped};
