//! Statistics that are one associative operation over the window.

use pulp::Simd;

use super::blocks::{self, Summary, Window};
use super::columns;
use super::lanes::Lanes;
use crate::Span;

/// The least value of each window.
pub fn minimum(x: &[f64], span: Span) -> Vec<f64> {
    fold(Minimum, x, span)
}

/// The greatest value of each window.
pub fn maximum(x: &[f64], span: Span) -> Vec<f64> {
    fold(Maximum, x, span)
}

/// The product of each window. Nothing is divided out, so a zero affects only its own windows.
pub fn product(x: &[f64], span: Span) -> Vec<f64> {
    fold(Product, x, span)
}

fn fold(operation: impl Fold, x: &[f64], span: Span) -> Vec<f64> {
    columns::fill(x, span, 1, |x, out| blocks::write(operation, x, span, out)).swap_remove(0)
}

trait Fold: Copy + Sync {
    /// The value that changes no other.
    const IDENTITY: f64;
    /// The value that no other changes.
    const ABSORBING: f64;

    fn apply<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S>;
}

macro_rules! fold {
    ($name:ident, $identity:expr, $absorbing:expr, |$a:ident, $b:ident| $apply:expr) => {
        #[derive(Clone, Copy)]
        struct $name;

        impl Fold for $name {
            const IDENTITY: f64 = $identity;
            const ABSORBING: f64 = $absorbing;

            #[inline(always)]
            fn apply<S: Simd>($a: Lanes<S>, $b: Lanes<S>) -> Lanes<S> {
                $apply
            }
        }
    };
}

fold!(Minimum, f64::INFINITY, f64::NEG_INFINITY, |a, b| a.min(b));
fold!(Maximum, f64::NEG_INFINITY, f64::INFINITY, |a, b| a.max(b));
fold!(Product, 1.0, f64::NAN, |a, b| a * b);

impl<F: Fold> Summary for F {
    type State<S: Simd> = Lanes<S>;

    const MISSING: f64 = F::ABSORBING;

    #[inline(always)]
    fn empty<S: Simd>(simd: S) -> Lanes<S> {
        Lanes::splat(simd, F::IDENTITY)
    }

    #[inline(always)]
    fn push<S: Simd>(state: &mut Lanes<S>, value: Lanes<S>, _pivot: Lanes<S>, _count: f64) {
        *state = F::apply(*state, value);
    }

    #[inline(always)]
    fn merge<S: Simd>(first: &Lanes<S>, second: &Lanes<S>, _share: f64, _count: f64) -> Lanes<S> {
        F::apply(*first, *second)
    }

    #[inline(always)]
    fn result<S: Simd>(&self, _column: usize, window: &Window<S, Lanes<S>>) -> Lanes<S> {
        // Which of two zeros is the lesser depends on the instruction, so give only one.
        window.state + 0.0
    }
}
