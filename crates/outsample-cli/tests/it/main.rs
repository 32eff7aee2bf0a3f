//! The command, run as users run it.

mod inspect;
mod reference;
mod results;
mod run;
mod support;
