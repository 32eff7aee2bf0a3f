//! The factor R of any window, in time that hardly grows with the window's length.
//!
//! Factors of aligned runs of 1, 2, 4… leaves are computed when first needed and shared between
//! threads. A long window merges a few of them and adds the rows left over at each end.

use std::ops::Range;
use std::sync::OnceLock;

use super::Pairs;
use super::triangle::Triangle;

pub(super) struct FactorTree<'a> {
    pairs: Pairs<'a>,
    intercept: bool,
    leaf_rows: usize,
    /// Node `i` of level `l` covers the leaves from `i << l` up to `(i + 1) << l`.
    levels: OnceLock<Vec<Vec<OnceLock<Triangle>>>>,
}

/// One thread's scratch space for factoring.
#[derive(Default)]
pub(super) struct Factors {
    window: Triangle,
    /// The factor of `leaves`, which neighbouring windows share.
    interior: Triangle,
    leaves: Range<usize>,
    panel: Vec<f64>,
}

impl Factors {
    /// Must be called before use with another tree.
    pub(super) fn forget(&mut self) {
        self.leaves = 0..0;
    }

    /// Factors `rows` from scratch.
    pub(super) fn fresh(&mut self, pairs: Pairs, rows: Range<usize>, intercept: bool) -> &Triangle {
        self.window.factor(pairs, rows, intercept, &mut self.panel);
        &self.window
    }
}

impl<'a> FactorTree<'a> {
    pub(super) fn new(pairs: Pairs<'a>, intercept: bool) -> Self {
        // With leaves this tall the whole tree is smaller than the pairs.
        let leaf_rows = (4 * pairs.features.len()).max(64);
        Self { pairs, intercept, leaf_rows, levels: OnceLock::new() }
    }

    pub(super) fn factor<'f>(&self, rows: Range<usize>, factors: &'f mut Factors) -> &'f Triangle {
        let leaves = rows.start.div_ceil(self.leaf_rows)..rows.end / self.leaf_rows;
        if leaves.len() < 2 {
            return factors.fresh(self.pairs, rows, self.intercept);
        }
        let Factors { window, interior, panel, .. } = factors;
        if factors.leaves != leaves {
            self.merge_leaves(leaves.clone(), interior, panel);
            factors.leaves = leaves.clone();
        }
        window.copy_from(interior);
        window.add_rows(self.pairs, rows.start..leaves.start * self.leaf_rows, panel);
        window.add_rows(self.pairs, leaves.end * self.leaf_rows..rows.end, panel);
        window
    }

    fn merge_leaves(&self, leaves: Range<usize>, merged: &mut Triangle, panel: &mut Vec<f64>) {
        let mut next = leaves.start;
        while next < leaves.end {
            let level = next.trailing_zeros().min((leaves.end - next).ilog2()) as usize;
            let node = self.node(level, next >> level, panel);
            if next == leaves.start {
                merged.copy_from(node);
            } else {
                merged.merge(node, panel);
            }
            next += 1 << level;
        }
    }

    fn node(&self, level: usize, index: usize, panel: &mut Vec<f64>) -> &Triangle {
        let levels = self.levels.get_or_init(|| {
            let leaves = self.pairs.target.len() / self.leaf_rows;
            let level = |level| (0..leaves >> level).map(|_| OnceLock::new()).collect();
            (0..=leaves.ilog2()).map(level).collect()
        });
        levels[level][index].get_or_init(|| {
            let mut node = Triangle::default();
            if level == 0 {
                let rows = index * self.leaf_rows..(index + 1) * self.leaf_rows;
                node.factor(self.pairs, rows, self.intercept, panel);
            } else {
                node.copy_from(self.node(level - 1, 2 * index, panel));
                node.merge(self.node(level - 1, 2 * index + 1, panel), panel);
            }
            node
        })
    }
}
