//! The limits on input, which docs/files.md states.

use outsample::{Error, Result};

pub(super) const MAX_BYTES: u64 = 32 << 30;
/// A pipe cannot be read twice, so it is held in memory.
pub(super) const MAX_PIPE_BYTES: u64 = 1 << 30;
pub(super) const MAX_LINE_BYTES: usize = 64 << 20;
pub(super) const MAX_ROWS: u32 = 200_000_000;
pub(super) const MAX_COLUMNS: usize = 250_000;
pub(super) const MAX_VALUES: usize = 1_000_000_000;
/// Cells that a file leaves out take memory but no room in the file, so they have a lower limit.
pub(super) const MAX_ABSENT_VALUES: usize = 50_000_000;
pub(super) const MAX_SHEET_CELLS: usize = 50_000_000;
/// The cells that a workbook may make by repeating others.
pub(super) const MAX_COPIES: usize = 10_000_000;

/// What a zip file of this size may hold. Tables shrink to a tenth or so, and bombs to a thousandth.
pub(super) fn max_unpacked_bytes(packed: usize) -> u64 {
    (100 * packed as u64).clamp(100 << 20, 4 << 30)
}

/// The cells, empty or not, that the used ranges of an xls file of this size may span.
pub(super) fn max_xls_cells(bytes: usize) -> usize {
    (bytes / 2).max(4_000_000)
}

/// Refuses a table whose size is known before it is read, if that is past a limit.
pub(super) fn check_size(rows: u64, columns: usize) -> Result<()> {
    for (count, most, what) in [
        (rows, MAX_ROWS as usize, "rows"),
        (columns as u64, MAX_COLUMNS, "columns"),
        (rows.saturating_mul(columns as u64), MAX_VALUES, "values"),
    ] {
        if count > most as u64 {
            return Err(past_limit(&format!("{most} {what}")));
        }
    }
    Ok(())
}

pub(super) fn past_limit(limit: &str) -> Error {
    Error::input(format!("the file is past the limit of {limit}"))
        .mend("split it into smaller files")
}
