//! The `outsample` command.

use std::process::ExitCode;

/// A panel makes millions of small allocations, and large columns gain from its huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    outsample_cli::main(std::env::args_os()).into()
}
