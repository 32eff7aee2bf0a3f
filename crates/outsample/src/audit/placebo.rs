//! The whole study, rerun on histories in which the target cannot be forecast.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::mimic::Mimic;
use crate::backtest::{Extras, backtest};
use crate::progress::Share;
use crate::score::{Scores, Totals};
use crate::strategy::Ledger;
use crate::timeline::Timeline;
use crate::{Plan, Result};

/// What one placebo gave.
#[derive(Serialize, Deserialize)]
pub(crate) struct Draw {
    /// One for each model.
    pub(crate) scores: Vec<Scores>,
    pub(crate) sharpes: Vec<Option<f64>>,
}

/// Reruns a study on the placebos numbered `draws`, but for the entities that the run `skipped`.
pub(crate) fn draw_placebos(
    (plan, timeline): (&Plan, &Timeline<'_>),
    skipped: &[String],
    draws: Range<usize>,
    share: Share<'_>,
) -> Result<Vec<Draw>> {
    let skipped: HashSet<&str> = skipped.iter().map(String::as_str).collect();
    let extras = Extras { strategy: true, ..Extras::NONE };
    let mut totals: Vec<Totals> = draws.clone().map(|_| Totals::new(plan)).collect();
    let each = share.part(1, timeline.entities()).part(1, draws.len());
    for entity in
        (0..timeline.entities()).filter(|&entity| !skipped.contains(timeline.name(entity)))
    {
        let frame = timeline.frame(entity)?;
        let mimic = Mimic::new(plan, &frame, plan.seed);
        for (draw, totals) in draws.clone().zip(&mut totals) {
            match backtest(plan, &mimic.draw(draw), extras, each) {
                // A feature can be undefined on a placebo, as the logarithm of what has turned negative.
                Err(error) if error.is_shortage() => {}
                result => totals.add(&result?),
            }
        }
    }
    let finish =
        |it: Totals| Draw { scores: it.scores(), sharpes: it.of_strategies(Ledger::sharpe) };
    Ok(totals.into_iter().map(finish).collect())
}
