//! The whole study, rerun on histories in which the target cannot be forecast.

use std::ops::Range;

use super::mimic::Mimic;
use crate::backtest::{Extras, backtest};
use crate::progress::Share;
use crate::score::{Scores, Sums};
use crate::strategy::Portfolio;
use crate::timeline::Timeline;
use crate::{EntityResult, Plan, Result};

/// What one placebo gave.
pub(crate) struct Draw {
    /// One for each model.
    pub(crate) scores: Vec<Scores>,
    pub(crate) sharpes: Vec<f64>,
}

/// Reruns a study on the placebos numbered `draws`.
///
/// Only the entities that `is_scored` accepts take part, and `narrow` may take origins out of an
/// entity's scored sample.
pub(crate) fn rerun(
    (plan, timeline): (&Plan, &Timeline<'_>),
    draws: Range<usize>,
    is_scored: impl Fn(usize) -> bool,
    narrow: impl Fn(usize, &mut EntityResult),
    share: Share<'_>,
) -> Result<Vec<Draw>> {
    let (models, extras) = (plan.models.len(), Extras { strategy: true, ..Extras::NONE });
    let start = |_| (vec![Sums::default(); models], Portfolio::default());
    let mut totals: Vec<(Vec<Sums>, Portfolio)> = draws.clone().map(start).collect();
    let each = share.part(1, timeline.entities()).part(1, draws.len());
    for entity in (0..timeline.entities()).filter(|&entity| is_scored(entity)) {
        let frame = timeline.frame(entity)?;
        let mimic = Mimic::new(plan, &frame);
        for (draw, (sums, portfolio)) in draws.clone().zip(&mut totals) {
            let mut result = match backtest(plan, &mimic.draw(draw), extras, each) {
                // A feature can be undefined on a placebo, as the logarithm of what has turned negative.
                Err(error) if error.is_shortage() => continue,
                result => result?,
            };
            narrow(entity, &mut result);
            (0..models).for_each(|at| sums[at].merge(&Sums::of_entity(plan, &result, at)));
            result.ledgers.iter().take(1).for_each(|ledger| portfolio.add(ledger, &result.clock));
        }
    }
    let finish = |(sums, portfolio): (Vec<Sums>, Portfolio)| {
        let (ledger, mut sharpes) = (portfolio.ledger().0, vec![f64::NAN; models]);
        for book in &ledger.books {
            book.model.into_iter().for_each(|model| sharpes[model] = ledger.sharpe(book));
        }
        Draw { scores: sums.iter().map(Sums::scores).collect(), sharpes }
    };
    Ok(totals.into_iter().map(finish).collect())
}
