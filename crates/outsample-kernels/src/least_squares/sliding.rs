//! Fits many windows of the same pairs: the fast path, and QR where it fails.

use pulp::{Simd, WithSimd};

use super::cross_products::{CrossProducts, Group};
use super::factor_tree::FactorTree;
use super::fits::GroupFits;
use super::lanes::{Arithmetic, LANES, Lanes};
use super::penalized::{ActiveSet, PenalizedSolver};
use super::qr::{Problem, QrSolver};
use super::sweep::SweepSolver;
use super::{Detail, Fits, OlsFit, OlsSettings, Pairs, Workspace};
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
    windows: Sliding<'a>,
    settings: &'a OlsSettings,
}

impl<'a> SlidingOls<'a> {
    /// Prepares to fit windows of `pairs` that reach back by `span`. For long windows this reads
    /// all the pairs, on rayon's threads if there are many.
    pub fn new(pairs: Pairs<'a>, span: Span, settings: &'a OlsSettings) -> Self {
        Self { windows: Sliding::new(pairs, span, settings.intercept), settings }
    }

    /// Replaces `fits` with a fit on the pairs `span.start(end)..end` for each of `ends`, which
    /// should not decrease.
    ///
    /// # Panics
    /// If an end is greater than the number of pairs.
    pub fn fit(&self, ends: &[usize], detail: Detail, workspace: &mut Workspace, fits: &mut Fits) {
        match (*self.settings == OlsSettings::default(), detail) {
            (false, _) => self.windows.fit(self.settings, ends, detail, workspace, fits),
            (_, Detail::Leverage) => {
                self.windows.fit(&Plain::<true>, ends, detail, workspace, fits)
            }
            _ => self.windows.fit(&Plain::<false>, ends, detail, workspace, fits),
        }
    }
}

/// Every estimator's scratch space.
#[derive(Default)]
pub(super) struct Solvers {
    sweep: SweepSolver,
    pub(super) qr: QrSolver,
    pub(super) penalized: PenalizedSolver,
    pub(super) active_set: ActiveSet,
}

/// A way to fit a window: quickly from its cross-products, or accurately from its factor R.
pub(super) trait Estimator {
    /// Each number of terms up to this, for which loops cost more than arithmetic, has its own code.
    const UNROLLED: usize = 0;

    /// May use up the group's cross-products. `terms` is passed so that a constant can unroll loops.
    fn solve_group<'s, S: Simd>(
        &self,
        simd: S,
        terms: usize,
        group: &mut Group,
        pairs: Pairs,
        detail: Detail,
        solvers: &'s mut Solvers,
    ) -> &'s GroupFits;

    fn solve_window(
        &self,
        problem: &Problem,
        detail: Detail,
        solvers: &mut Solvers,
        fit: &mut OlsFit,
    );
}

impl Estimator for OlsSettings {
    #[inline(always)]
    fn solve_group<'s, S: Simd>(
        &self,
        simd: S,
        terms: usize,
        group: &mut Group,
        pairs: Pairs,
        detail: Detail,
        solvers: &'s mut Solvers,
    ) -> &'s GroupFits {
        solvers.sweep.solve(simd, terms, group, pairs, self, detail)
    }

    fn solve_window(
        &self,
        problem: &Problem,
        detail: Detail,
        solvers: &mut Solvers,
        fit: &mut OlsFit,
    ) {
        solvers.qr.solve(problem, self, detail, fit);
    }
}

/// The default settings as constants, which leaves so little code that it is worth unrolling.
struct Plain<const LEVERAGE: bool>;

impl<const LEVERAGE: bool> Estimator for Plain<LEVERAGE> {
    /// Leverages are wanted of few fits, unless those are all that a short history allows.
    const UNROLLED: usize = if LEVERAGE { 3 } else { 7 };

    #[inline(always)]
    fn solve_group<'s, S: Simd>(
        &self,
        simd: S,
        terms: usize,
        group: &mut Group,
        pairs: Pairs,
        detail: Detail,
        solvers: &'s mut Solvers,
    ) -> &'s GroupFits {
        let detail = match detail {
            _ if LEVERAGE => Detail::Leverage,
            Detail::Estimates => Detail::Estimates,
            _ => Detail::Errors,
        };
        solvers.sweep.solve(simd, terms, group, pairs, &OlsSettings::default(), detail)
    }

    fn solve_window(
        &self,
        problem: &Problem,
        detail: Detail,
        solvers: &mut Solvers,
        fit: &mut OlsFit,
    ) {
        solvers.qr.solve(problem, &OlsSettings::default(), detail, fit);
    }
}

/// The windows of one set of pairs, for any [`Estimator`].
pub(super) struct Sliding<'a> {
    pairs: Pairs<'a>,
    span: Span,
    intercept: bool,
    driver: CrossProducts<'a>,
    tree: FactorTree<'a>,
}

impl<'a> Sliding<'a> {
    pub(super) fn new(pairs: Pairs<'a>, span: Span, intercept: bool) -> Self {
        let driver = CrossProducts::new(pairs, span, intercept);
        Self { pairs, span, intercept, driver, tree: FactorTree::new(pairs, intercept) }
    }

    pub(super) fn fit(
        &self,
        estimator: &impl Estimator,
        ends: &[usize],
        detail: Detail,
        workspace: &mut Workspace,
        fits: &mut Fits,
    ) {
        assert!(
            ends.iter().all(|&end| end <= self.pairs.target.len()),
            "a window passes the pairs"
        );
        fits.reset(ends.len(), self.terms(), detail);
        workspace.hard.clear();
        if self.pairs.target.is_empty() {
            workspace.hard.extend(0..ends.len());
        } else {
            let pass = FastPass { sliding: self, estimator, ends, detail, workspace, fits };
            pulp::Arch::new().dispatch(pass);
        }
        workspace.factors.forget();
        for &index in &workspace.hard {
            let rows = self.span.start(ends[index])..ends[index];
            let triangle = self.tree.factor(self.span, ends[index], &mut workspace.factors);
            let problem = Problem { pairs: self.pairs, rows, triangle };
            estimator.solve_window(&problem, detail, &mut workspace.solvers, &mut workspace.fit);
            fits.write_qr(index, &workspace.fit);
        }
    }

    fn terms(&self) -> usize {
        usize::from(self.intercept) + self.pairs.features.len()
    }
}

/// Writes the fits that the fast path can be trusted with, and lists the others as hard.
struct FastPass<'a, E> {
    sliding: &'a Sliding<'a>,
    estimator: &'a E,
    ends: &'a [usize],
    detail: Detail,
    workspace: &'a mut Workspace,
    fits: &'a mut Fits,
}

impl<E: Estimator> WithSimd for FastPass<'_, E> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let terms = self.sliding.terms();
        // Unrolling is slow to compile, so it is left to optimised builds.
        if const { E::UNROLLED > 0 && S::F64_LANES > 1 && !cfg!(debug_assertions) } {
            match terms {
                2 => return self.run(simd, 2),
                3 => return self.run(simd, 3),
                4 if const { E::UNROLLED >= 4 } => return self.run(simd, 4),
                5 if const { E::UNROLLED >= 5 } => return self.run(simd, 5),
                6 if const { E::UNROLLED >= 6 } => return self.run(simd, 6),
                7 if const { E::UNROLLED >= 7 } => return self.run(simd, 7),
                _ => {}
            }
        }
        self.run(simd, terms)
    }
}

impl<E: Estimator> FastPass<'_, E> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, terms: usize) {
        let Self { sliding, estimator, ends, detail, workspace, fits } = self;
        let Sliding { pairs, intercept, ref driver, .. } = *sliding;
        workspace.cursor.forget();
        let mut index = 0;
        while let Some(&first) = ends.get(index) {
            let first_end = first / LANES * LANES;
            let group = driver.group(simd, terms + 1, first_end, &mut workspace.cursor);
            let solved =
                estimator.solve_group(simd, terms, group, pairs, detail, &mut workspace.solvers);
            let whole_group = ends[index..].first_chunk::<LANES>().is_some_and(|ends| {
                (0..LANES).fold(true, |all, lane| all & (ends[lane] == first_end + lane))
            });
            if whole_group && simd.sub(Lanes::ONE, solved.trusted).is_zero() {
                // A constant range lets each copy be a single store.
                fits.write_lanes(index, solved, 0..LANES, intercept);
                index += LANES;
                continue;
            }
            for end in ends[index..].iter().take_while(|&end| end / LANES == first / LANES) {
                let lane = end % LANES;
                if solved.trusted.0[lane] > 0.0 {
                    fits.write_lanes(index, solved, lane..lane + 1, intercept);
                } else {
                    workspace.hard.push(index);
                }
                index += 1;
            }
        }
    }
}
