//! The numbers of a run of rows, in the order in which they were read.

/// Stretches of rows, some read row by row and some column by column.
#[derive(Default)]
pub(super) struct Values {
    pub numbers: Vec<f64>,
    /// The first number and the count of rows of each stretch that was read by column.
    slabs: Vec<(usize, usize)>,
}

impl Values {
    pub(super) fn with_capacity(numbers: usize) -> Self {
        Values { numbers: Vec::with_capacity(numbers), slabs: Vec::new() }
    }

    /// Says that the numbers from `start` on are whole columns of so many rows.
    pub(super) fn end_slab(&mut self, start: usize, rows: usize) {
        self.slabs.push((start, rows));
    }

    pub(super) fn append_to(&self, columns: &mut [Vec<f64>]) {
        let width = columns.len();
        for (slot, column) in columns.iter_mut().enumerate() {
            let mut next = 0;
            for &(start, rows) in self.slabs.iter().chain([&(self.numbers.len(), 0)]) {
                if next < start {
                    column
                        .extend(self.numbers[next..start].chunks_exact(width).map(|row| row[slot]));
                }
                next = start + rows * width;
                column.extend_from_slice(&self.numbers[start + slot * rows..][..rows]);
            }
        }
    }
}
