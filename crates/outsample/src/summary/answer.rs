//! The result of a run in a plain sentence or two.

use super::{Model, Target};
use crate::score::LEVEL;
use crate::words::error_gap;

pub(super) fn answer(target: &Target, benchmark: &str, models: &[Model]) -> String {
    if target.partly_known {
        return "These scores mislead: part of each outcome had already happened when it was forecast, \
                so even a random walk would score well. Make the horizon as long as the target's window, or its file's `known_after`."
            .into();
    }
    // A model that is the benchmark scores exactly 0, and is no contender.
    let contenders = || models.iter().filter(|it| it.out_of_sample && it.scores.r2_oos.abs() > 0.0);
    let Some(best) = contenders().max_by(|a, b| a.scores.r2_oos.total_cmp(&b.scores.r2_oos)) else {
        return if models.iter().any(|model| model.out_of_sample) {
            format!("No model's forecasts could be told from those of `{benchmark}`.")
        } else {
            "No answer: every model here looks ahead. Remove `purge = false` to get one.".into()
        };
    };
    let (name, tried) = (&best.name, contenders().count());
    let who = if tried > 1 {
        format!("The best of {tried} models, `{name}`,")
    } else {
        format!("`{name}`")
    };
    let found = format!("{who} had {} `{benchmark}`", error_gap(best.scores.r2_oos));
    if best.scores.r2_oos < 0.0 {
        return format!("No. {found}.");
    }
    if let Some(across) = best.entities.as_ref().filter(|across| across.share_won <= 0.5) {
        let won = 100.0 * across.share_won;
        return format!(
            "Not clearly. {found} when errors are pooled, but won for only {won:.0}% of the entities."
        );
    }
    // Bonferroni: the best of several needs stronger evidence.
    if best.p() * (tried as f64) <= LEVEL {
        let doubt = if best.timing_verified { "" } else { " Its timing is not verified." };
        format!("Probably. {found}, which is more than luck usually gives.{doubt}")
    } else if best.p().is_nan() {
        format!("Not clearly. {found}, but over too few periods to tell that from luck.")
    } else {
        format!("Not clearly. {found}, but luck could have given that.")
    }
}
