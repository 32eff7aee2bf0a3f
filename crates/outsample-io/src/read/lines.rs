//! The line that each row came from.

use std::ops::Range;

/// Kept as runs, since most rows lie one line below the row before.
#[derive(Default)]
pub(super) struct Lines {
    /// The first row of each run, and its line.
    runs: Vec<(usize, u32)>,
    rows: usize,
    next_line: u32,
}

impl Lines {
    pub(super) fn len(&self) -> usize {
        self.rows
    }

    #[inline]
    pub(super) fn extend(&mut self, lines: Range<u32>) {
        if self.rows == 0 || lines.start != self.next_line {
            self.runs.push((self.rows, lines.start));
        }
        (self.rows, self.next_line) = (self.rows + lines.len(), lines.end);
    }

    pub(super) fn append(&mut self, later: &Lines) {
        self.runs.extend(later.runs.iter().map(|&(row, line)| (self.rows + row, line)));
        (self.rows, self.next_line) = (self.rows + later.rows, later.next_line);
    }

    pub(super) fn truncate(&mut self, rows: usize) {
        self.runs.retain(|run| run.0 < rows);
        (self.rows, self.next_line) = (rows, 0);
    }

    pub(super) fn of(&self, row: usize) -> u32 {
        let (first, line) = self.runs[self.runs.partition_point(|run| run.0 <= row) - 1];
        line + (row - first) as u32
    }
}
