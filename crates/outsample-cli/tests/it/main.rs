//! The command, run as users run it.

mod reference;
mod results;
mod run;
mod support;
