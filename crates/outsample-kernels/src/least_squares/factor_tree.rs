//! The factor R of any window, in time that hardly grows with the window's length.
//!
//! Factors of aligned runs of 1, 2, 4… leaves are computed when first needed and shared between
//! threads. The rows that a group of neighbouring windows share merge a few of them and add the
//! rows left over at each end. Each window then adds its own few.

use std::ops::Range;
use std::sync::OnceLock;

use super::Pairs;
use super::lanes::LANES;
use super::triangle::Triangle;
use crate::Span;

/// A window that shares fewer rows than this with its group is factored alone.
const LEAST_CORE: usize = 32;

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
    /// Likewise for the rows that all of a group's windows hold.
    core: Triangle,
    core_rows: Range<usize>,
    panel: Vec<f64>,
}

impl Factors {
    /// Must be called before use with another tree.
    pub(super) fn forget(&mut self) {
        (self.leaves, self.core_rows) = (0..0, 0..0);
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

    /// The factor of the window that ends at `end`.
    pub(super) fn factor<'f>(
        &self,
        span: Span,
        end: usize,
        factors: &'f mut Factors,
    ) -> &'f Triangle {
        let (start, first_end) = (span.start(end), end / LANES * LANES);
        let shared = span.start(first_end + LANES - 1)..first_end;
        if shared.len() < LEAST_CORE {
            return factors.fresh(self.pairs, start..end, self.intercept);
        }
        if factors.core_rows != shared {
            self.factor_core(shared.clone(), factors);
        }
        let Factors { window, core, panel, .. } = factors;
        window.copy_from(core);
        window.add_runs(self.pairs, [start..shared.start, shared.end..end], panel);
        window
    }

    fn factor_core(&self, rows: Range<usize>, factors: &mut Factors) {
        let leaves = rows.start.div_ceil(self.leaf_rows)..rows.end / self.leaf_rows;
        let Factors { core, interior, panel, .. } = factors;
        factors.core_rows = rows.clone();
        if leaves.len() < 2 {
            return core.factor(self.pairs, rows, self.intercept, panel);
        }
        if factors.leaves != leaves {
            self.merge_leaves(leaves.clone(), interior, panel);
            factors.leaves = leaves.clone();
        }
        core.copy_from(interior);
        core.add_rows(self.pairs, rows.start..leaves.start * self.leaf_rows, panel);
        core.add_rows(self.pairs, leaves.end * self.leaf_rows..rows.end, panel);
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
