//! Least squares over sliding windows.
//!
//! [`fit_qr`] makes one fit. [`SlidingOls`] fits many windows of the same pairs, and
//! [`rolling_ols`] spreads that over threads. [`SlidingPenalized`] adds a ridge or lasso penalty.
//! `docs/numerics.md` describes the methods.
//!
//! Terms are numbered with the intercept first, if there is one, and then the features.

#![allow(clippy::needless_range_loop, reason = "see `lanes`")]

mod cross_products;
mod factor_tree;
mod fits;
mod lanes;
mod newey_west;
mod penalized;
mod qr;
mod rolling_ols;
mod sandwich;
mod settings;
mod sliding;
mod sweep;
mod tableau;
mod triangle;
mod vector;

use std::ops::Range;

pub use fits::{Fits, OlsFit, TermState};
pub use penalized::{Penalty, SlidingPenalized};
pub use qr::fit_qr;
pub use rolling_ols::{RollingOls, rolling_ols, rolling_ols_into};
pub use settings::{Detail, Errors, OlsSettings, Selection};
pub use sliding::SlidingOls;

/// Training pairs, by column. Every value is finite and every column has the target's length.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a> {
    /// One column per feature. There may be none.
    pub features: &'a [&'a [f64]],
    /// The outcome of each pair.
    pub target: &'a [f64],
}

impl<'a> Pairs<'a> {
    /// Some rows of every feature, and then of the target.
    fn columns(self, rows: Range<usize>) -> impl Iterator<Item = &'a [f64]> {
        self.features.iter().copied().chain([self.target]).map(move |column| &column[rows.clone()])
    }
}

/// Scratch space. Reusing one across calls saves their allocations and never changes a result.
#[derive(Default)]
pub struct Workspace {
    cursor: cross_products::Cursor,
    solvers: sliding::Solvers,
    /// Which of a call's fits are left to QR.
    hard: Vec<usize>,
    factors: factor_tree::Factors,
    fit: OlsFit,
}
