//! Ordinary least squares on many windows of the same pairs.

use super::factor_tree::FactorTree;
use super::qr::Problem;
use super::{Detail, Fits, OlsSettings, Pairs, Workspace};
use crate::Span;

/// Fits windows of one set of pairs. Threads can share it.
pub struct SlidingOls<'a> {
    pairs: Pairs<'a>,
    span: Span,
    settings: &'a OlsSettings,
    tree: FactorTree<'a>,
}

impl<'a> SlidingOls<'a> {
    /// Prepares to fit windows of `pairs` that reach back by `span`.
    pub fn new(pairs: Pairs<'a>, span: Span, settings: &'a OlsSettings) -> Self {
        Self { pairs, span, settings, tree: FactorTree::new(pairs, settings.intercept) }
    }

    /// Replaces `fits` with a fit on the pairs `span.start(end)..end` for each of `ends`.
    pub fn fit(&self, ends: &[usize], detail: Detail, workspace: &mut Workspace, fits: &mut Fits) {
        let Self { pairs, settings, .. } = *self;
        fits.reset(ends.len(), settings.first_feature() + pairs.features.len(), detail);
        workspace.factors.forget();
        for (index, &end) in ends.iter().enumerate() {
            let rows = self.span.start(end)..end;
            let triangle = self.tree.factor(rows.clone(), &mut workspace.factors);
            let problem = Problem { pairs, rows, settings, triangle };
            workspace.qr.solve(&problem, detail, &mut workspace.fit);
            fits.write_qr(index, &workspace.fit);
        }
    }
}
