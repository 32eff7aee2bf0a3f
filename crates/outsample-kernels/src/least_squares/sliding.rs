//! Ordinary least squares on many windows of the same pairs: the fast path, and QR where it fails.

use pulp::{Simd, WithSimd};

use super::cross_products::CrossProducts;
use super::factor_tree::FactorTree;
use super::lanes::{Arithmetic, LANES, Lanes};
use super::qr::Problem;
use super::{Detail, Fits, OlsSettings, Pairs, Workspace};
use crate::Span;

/// Fits windows of one set of pairs. Threads can share it.
///
/// A window's result depends on its own pairs and its position alone: not on later pairs, nor on
/// which other windows are asked for.
///
/// ```
/// use outsample_kernels::Span;
/// use outsample_kernels::least_squares::{Detail, Fits, OlsSettings, Pairs, SlidingOls, Workspace};
///
/// let pairs = Pairs { features: &[&[0.0, 1.0, 2.0, 3.0]], target: &[0.0, 1.0, 2.0, 7.0] };
/// let (settings, mut fits) = (OlsSettings::default(), Fits::default());
/// let sliding = SlidingOls::new(pairs, Span::Rolling(3), &settings);
/// sliding.fit(&[3, 4], Detail::Estimates, &mut Workspace::default(), &mut fits);
/// let slopes = fits.estimates(1);
/// assert!((slopes[0] - 1.0).abs() < 1e-12 && (slopes[1] - 3.0).abs() < 1e-12);
/// ```
pub struct SlidingOls<'a> {
    pairs: Pairs<'a>,
    span: Span,
    settings: &'a OlsSettings,
    driver: Option<CrossProducts<'a>>,
    tree: FactorTree<'a>,
}

impl<'a> SlidingOls<'a> {
    /// Prepares to fit windows of `pairs` that reach back by `span`. For long windows this reads
    /// all the pairs, on rayon's threads if there are many.
    pub fn new(pairs: Pairs<'a>, span: Span, settings: &'a OlsSettings) -> Self {
        let driver = CrossProducts::new(pairs, span, settings.intercept);
        Self { pairs, span, settings, driver, tree: FactorTree::new(pairs, settings.intercept) }
    }

    /// Replaces `fits` with a fit on the pairs `span.start(end)..end` for each of `ends`, which
    /// should not decrease.
    ///
    /// # Panics
    /// If an end is greater than the number of pairs.
    pub fn fit(&self, ends: &[usize], detail: Detail, workspace: &mut Workspace, fits: &mut Fits) {
        assert!(
            ends.iter().all(|&end| end <= self.pairs.target.len()),
            "a window passes the pairs"
        );
        fits.reset(ends.len(), self.terms(), detail);
        workspace.hard.clear();
        match &self.driver {
            Some(driver) if !self.pairs.target.is_empty() => {
                let pass = FastPass { sliding: self, driver, ends, detail, workspace, fits };
                pulp::Arch::new().dispatch(pass);
            }
            _ => workspace.hard.extend(0..ends.len()),
        }
        workspace.factors.forget();
        for &index in &workspace.hard {
            let rows = self.span.start(ends[index])..ends[index];
            let triangle = self.tree.factor(rows.clone(), &mut workspace.factors);
            let problem = Problem { pairs: self.pairs, rows, settings: self.settings, triangle };
            workspace.qr.solve(&problem, detail, &mut workspace.fit);
            fits.write_qr(index, &workspace.fit);
        }
    }

    fn terms(&self) -> usize {
        self.settings.first_feature() + self.pairs.features.len()
    }
}

/// Writes the fits that the fast path can be trusted with, and lists the others as hard.
struct FastPass<'a> {
    sliding: &'a SlidingOls<'a>,
    driver: &'a CrossProducts<'a>,
    ends: &'a [usize],
    detail: Detail,
    workspace: &'a mut Workspace,
    fits: &'a mut Fits,
}

impl WithSimd for FastPass<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // With a line to fit, loops would cost more than arithmetic, so that case has its own code.
        match self.sliding.terms() {
            2 => self.run(simd, 2),
            terms => self.run(simd, terms),
        }
    }
}

impl FastPass<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, terms: usize) {
        let Self { sliding, driver, ends, detail, workspace, fits } = self;
        let SlidingOls { pairs, settings, .. } = *sliding;
        workspace.cursor.forget();
        let mut index = 0;
        while let Some(&first) = ends.get(index) {
            let first_end = first / LANES * LANES;
            let group = driver.group(simd, terms + 1, first_end, &mut workspace.cursor);
            let solved = workspace.sweep.solve(simd, terms, group, pairs, settings, detail);
            let whole_group = ends[index..].first_chunk::<LANES>().is_some_and(|ends| {
                ends.iter().zip(first_end..).fold(true, |all, (&end, next)| all & (end == next))
            });
            if whole_group && simd.sub(Lanes::ONE, solved.trusted).is_zero() {
                // A constant range lets each copy be a single store.
                fits.write_lanes(index, solved, 0..LANES, settings.intercept);
                index += LANES;
                continue;
            }
            for end in ends[index..].iter().take_while(|&end| end / LANES == first / LANES) {
                let lane = end % LANES;
                if solved.trusted.0[lane] > 0.0 {
                    fits.write_lanes(index, solved, lane..lane + 1, settings.intercept);
                } else {
                    workspace.hard.push(index);
                }
                index += 1;
            }
        }
    }
}
