//! The `outsample` command.
