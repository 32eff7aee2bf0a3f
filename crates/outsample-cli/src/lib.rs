//! The `outsample` command, as a library, so that other programs can ship it.

mod args;
mod demo;
mod init;
mod inspect;
mod keys;
mod progress;
mod run;
mod sheets;
mod signals;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use outsample::{Error, ErrorKind, Result};
use run::Task;

/// Runs a command line, whose first word is the program's name, and returns its exit code: 0 on
/// success, 2 for a bad study or bad input, 1 otherwise.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(words) {
        Ok(cli) => cli,
        Err(usage) => {
            drop(usage.print());
            return usage.exit_code() as u8;
        }
    };
    match execute(cli) {
        Ok(()) => 0,
        Err(error) => {
            tell(&format!("error: {error}"));
            if matches!(error.kind(), ErrorKind::Study | ErrorKind::Input) { 2 } else { 1 }
        }
    }
}

/// A summary as the command prints it.
pub fn summary_text(summary: &outsample::Summary) -> String {
    terminal::summary(summary)
}

fn execute(cli: Cli) -> Result<()> {
    signals::watch();
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).build();
    let pool = pool.map_err(|fault| Error::other(format!("cannot start threads: {fault}")))?;
    pool.install(|| match cli.command {
        Command::Run(args) => run::run(&args, Task::Run),
        Command::Audit { args, placebos } => run::run(&args, Task::Audit { placebos }),
        Command::Sweep { args, placebos } => run::run(&args, Task::Sweep { placebos }),
        Command::Inspect(args) => inspect::inspect(&args),
        Command::Init(args) => init::init(&args),
        Command::Demo(args) => demo::demo(args),
        Command::Schema => {
            print(format!("{:#}\n", serde_json::json!(outsample::study_schema())).as_bytes())
        }
        Command::Completions { shell } => {
            // The library would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "outsample", &mut script);
            print(&script)
        }
    })
}

fn print(text: &[u8]) -> Result<()> {
    print_with(|stdout| stdout.write_all(text))
}

/// Prints results. A reader that has seen enough, such as `head`, is no failure.
fn print_with(write: impl FnOnce(&mut io::Stdout) -> io::Result<()>) -> Result<()> {
    let mut stdout = io::stdout();
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(fault) if fault.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::other(format!("cannot print the results: {fault}")))
        }
        _ => Ok(()),
    }
}

/// Prints a line that is not a result. Unlike `eprintln!`, it survives a closed pipe.
fn tell(line: &str) {
    drop(writeln!(io::stderr(), "{line}"));
}
