//! Formulas: parsed into one graph in which equal subformulas are shared, then evaluated.
//!
//! No function can read a later row than the one it computes, so a feature cannot look ahead.

mod compiler;
mod evaluate;
mod functions;
mod graph;
mod lexer;
mod scope;
mod target;

pub(crate) use compiler::{Compiler, Feature, FeatureValues};
pub(crate) use evaluate::{Inputs, Program, Shelf, Values};
pub use functions::signatures;
pub(crate) use graph::{Graph, NodeId};
pub use lexer::spell_name;
pub(crate) use scope::{ColumnName, Scope};
pub use target::TargetKind;
pub(crate) use target::{Accumulation, Step, Target};
