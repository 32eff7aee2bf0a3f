//! The command, run as users run it.

#[cfg(unix)]
mod faults;
mod init;
mod inspect;
mod joins;
mod learners;
mod panels;
mod reference;
mod results;
mod run;
mod support;
