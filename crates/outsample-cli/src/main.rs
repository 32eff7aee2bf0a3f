//! The `outsample` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    outsample_cli::main(std::env::args_os()).into()
}
