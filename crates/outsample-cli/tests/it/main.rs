//! The command, run as users run it.

#[cfg(unix)]
mod faults;
mod init;
mod inspect;
mod learners;
mod reference;
mod results;
mod run;
mod support;
