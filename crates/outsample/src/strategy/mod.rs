//! What trading on each model's forecasts would have earned.

mod ledger;
mod measures;
mod portfolio;

pub(crate) use ledger::{Book, Ledger, check_rate, trade};
pub use measures::Measures;
pub(crate) use measures::{correlation, wealth};
pub(crate) use portfolio::Portfolio;

/// The name of the strategy that always holds weight 1.
pub(crate) const PASSIVE: &str = "passive";
