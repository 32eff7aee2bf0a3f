//! The numerical kernels of outsample: slices in, slices out, with no dates, names or files.
//!
//! Every result depends only on the rows up to its own. Later rows, the thread count and the way
//! that work is cut into calls never change a bit of it.

pub mod elementwise;
mod extent;
pub mod forest;
pub mod least_squares;
pub mod network;
pub mod rolling;

/// How far back a window reaches from its last row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    /// The latest so many rows.
    Rolling(usize),
    /// Every row from the first.
    Expanding,
}

impl Span {
    /// The first row of the window that ends just before row `end`.
    pub fn start(self, end: usize) -> usize {
        match self {
            Span::Rolling(length) => end.saturating_sub(length),
            Span::Expanding => 0,
        }
    }
}

/// Runs `work`, an `#[inline(always)]` closure, compiled for this processor's widest vectors.
///
/// The bound matters: pulp would call any other kind of closure through a shim that is not inlined.
#[inline(always)]
fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
