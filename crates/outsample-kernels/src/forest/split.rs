//! The search for the split of a node that removes the most squared error.

use super::column::Column;

/// A split must beat the best by this factor, so that rounding never decides between equal ones.
const CLEARLY: f64 = 1.0 + 1e-11;
/// How many splits are ruled out at once.
const BLOCK: usize = 16;

/// A row's part in its node, or the sum of several.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Mass {
    /// The weight times the target's distance from the node's mean.
    pub(super) excess: f64,
    /// How often the tree's sample holds the row.
    pub(super) weight: f64,
}

impl Mass {
    fn add(&mut self, other: Mass) {
        self.excess += other.excess;
        self.weight += other.weight;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Split {
    pub(super) feature: usize,
    /// How many of the node's rows go left.
    pub(super) left_rows: usize,
}

pub(super) struct Search<'a> {
    /// By row of the window.
    masses: &'a [Mass],
    weight: f64,
    min_leaf: usize,
    /// The gain to beat. A split that gains nothing still beats none, as it may open a way to gains.
    bar: f64,
    pub(super) best: Option<Split>,
}

impl<'a> Search<'a> {
    /// For a node of the given total weight and at least `2 * min_leaf` rows.
    pub(super) fn new(masses: &'a [Mass], weight: f64, min_leaf: usize) -> Self {
        Search { masses, weight, min_leaf, bar: -1.0, best: None }
    }

    /// Tries every split of `rows`, which are the node's, sorted by `column`.
    ///
    /// A split's gain is proportional to excess² / (left weight × right weight). Few beat the bar,
    /// so whole blocks are passed over, and nothing is divided or checked for ties until one does.
    #[inline(never)]
    pub(super) fn scan(&mut self, feature: usize, column: &Column, rows: &[u32]) {
        let (masses, weight, mut bar) = (self.masses, self.weight, self.bar);
        let balance = |left: Mass| left.weight * (weight - left.weight);
        let mut left = Mass::default();
        rows[..self.min_leaf - 1].iter().for_each(|&row| left.add(masses[row as usize]));
        let (mut left_rows, end) = (self.min_leaf - 1, rows.len() - self.min_leaf);
        while left_rows < end {
            let mut stop = end;
            if let Some(block) = rows[left_rows..end].first_chunk::<BLOCK>() {
                let (mut after, mut peak) = (left, 0.0);
                for &row in block {
                    after.add(masses[row as usize]);
                    peak = if peak > after.excess.abs() { peak } else { after.excess.abs() };
                }
                stop = left_rows + BLOCK;
                // The balance is concave, so within the block it is least at one end.
                if peak * peak < bar * balance(left).min(balance(after)) {
                    (left, left_rows) = (after, stop);
                    continue;
                }
            }
            for &row in &rows[left_rows..stop] {
                left.add(masses[row as usize]);
                left_rows += 1;
                let square = left.excess * left.excess;
                if square > bar * balance(left) {
                    std::hint::cold_path();
                    if column.separates(row, rows[left_rows]) {
                        bar = CLEARLY * square / balance(left);
                        self.best = Some(Split { feature, left_rows });
                    }
                }
            }
        }
        self.bar = bar;
    }
}
