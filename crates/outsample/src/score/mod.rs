//! From forecasts to scores.

mod significance;
mod sums;

pub use significance::Test;
pub(crate) use significance::{mean_above_zero, student_p};
pub(crate) use sums::{Scored, Sums};
pub use sums::{Scores, ToleranceHits};

use crate::backtest::StepResult;

impl StepResult {
    /// A model's scored forecasts, oldest first.
    pub(crate) fn scored(&self, model: usize) -> impl Iterator<Item = Scored> + Clone {
        let forecasts = &self.tracks[model].forecasts;
        self.scored.iter().map(|&row| Scored {
            forecast: forecasts[row],
            actual: self.actual[row],
            benchmark: self.benchmark[row],
        })
    }
}
