//! The command, run as users run it.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod in_browser;
mod init;
mod inspect;
mod joins;
mod learners;
#[cfg(unix)]
mod manual;
mod panels;
mod reference;
mod report;
mod results;
mod run;
mod support;
mod zones;
