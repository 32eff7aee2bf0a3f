//! Says why a backtest made too few forecasts, or fewer than the user may expect.

use super::results::StepResult;
use crate::formula::Accumulation;
use crate::plan::{Model, Plan, Tail};
use crate::timeline::Frame;
use crate::{Error, Result, count};

/// The error for a model that has too few complete pairs to make any forecast with an outcome.
pub(super) fn too_few_pairs(
    model: &Model,
    features: &[&[f64]],
    frame: &Frame<'_>,
    (pairs, horizon): (usize, usize),
) -> Error {
    let missing = |values: &&[f64]| values.iter().filter(|x| x.is_nan()).count();
    let emptiest =
        features.iter().map(missing).zip(&model.features).rev().max_by_key(|(rows, _)| *rows);
    let rows = frame.clock.len();
    let detail = match emptiest {
        Some((missing, feature)) if missing == rows => {
            format!(", and `{}` has no value on any", feature.name)
        }
        Some((missing, feature)) if missing > 0 => {
            format!(", and `{}` is missing on {missing}", feature.name)
        }
        _ => String::new(),
    };
    let needed = model.min_train + if model.purge { horizon } else { 1 };
    Error::input(format!(
        "too few rows for model `{}`: it needs {needed} complete pairs, {} to train on and the rest to reach \
         a known outcome, but has {pairs}. The clock has {}{detail}",
        model.name,
        model.min_train,
        count(rows, "row"),
    ))
    .mend("lower `window` or `min_train`, shorten the features' windows, or bring a longer history")
}

pub(super) fn nothing_to_score(plan: &Plan, frame: &Frame<'_>) -> Error {
    let last = frame.clock.date(frame.clock.len() - 1);
    match plan.test {
        Some(Tail::From(date)) if date > last.0 => {
            Error::study(format!("`test` starts on {date}, after the last row, {last}"))
                .mend("choose an earlier date")
        }
        _ => Error::input(
            "no origin has a known outcome and a forecast from every model and the benchmark",
        )
        .mend("test a longer period, or leave out the model whose features are missing there"),
    }
}

/// Refuses to compound what cannot be simple returns.
///
/// The first rows have to look wrong too, so that nothing added later can stop a study that ran.
pub(super) fn check_units(plan: &Plan, returns: &[f64]) -> Result<()> {
    if plan.target.accumulation != Some(Accumulation::Compound) {
        return Ok(());
    }
    let present = || returns.iter().copied().filter(|r| !r.is_nan());
    let starts_large = present().take(20).filter(|r| r.abs() > 0.1).count() >= 10;
    let name = &plan.target.subject_text;
    if starts_large && present().filter(|&r| r < -1.0).count() * 100 > present().count() {
        return Err(Error::input(format!(
            "`{name}` looks like percent: it often falls below -1, a total loss"
        ))
        .mend(format!("returns are decimals, so write future_compound({name} / 100, h)")));
    }
    if starts_large
        && present().all(|r| r > 0.0)
        && present().filter(|&r| r > 0.9).count() * 2 > present().count()
    {
        return Err(Error::input(format!(
            "`{name}` looks like prices, not returns: it never falls below 0"
        ))
        .mend(format!("write future_return({name}, h); for rates in percent, {name} / 100")));
    }
    Ok(())
}

/// Notes on a step's forecasts: which are absent, and why.
pub(super) fn notes(
    plan: &Plan,
    frame: &Frame<'_>,
    step: &StepResult,
    features: &[Vec<&[f64]>],
) -> Vec<String> {
    let mut notes = Vec::new();
    let known = |forecasts: &[f64]| {
        forecasts.iter().zip(&step.actual).filter(|(f, a)| !f.is_nan() && !a.is_nan()).count()
    };
    let made: Vec<usize> = step.tracks.iter().map(|track| known(&track.forecasts)).collect();
    let (scored, most) = (step.scored.len(), made.iter().copied().max().unwrap_or(0));
    if made.iter().any(|&made| made < most) {
        let fewer = plan.model_names().zip(&made).filter(|(_, made)| **made < most);
        notes.push(format!(
            "Every model is scored on the {scored} forecasts that all of them made. Some made {most}, but not {}.",
            crate::error::listing(fewer.map(|(name, _)| name))
        ));
    }
    if let Some(Tail::Last(asked)) = plan.test.filter(|_| made.iter().all(|&made| made == scored))
        && asked > scored
    {
        notes
            .push(format!("`test` asks for {asked} origins, but only {scored} could be forecast."));
    }
    for ((model, track), features) in plan.models.iter().zip(&step.tracks).zip(features) {
        let first = track.forecasts.iter().position(|f| !f.is_nan()).unwrap_or(usize::MAX);
        let lacking = |row: usize| {
            let feature = features.iter().position(|values| values[row].is_nan())?;
            frame.empty_rows.binary_search(&row).is_err().then_some((row, feature))
        };
        let unforecast = (first..frame.clock.len()).filter(|&row| track.forecasts[row].is_nan());
        let mut gaps = unforecast.filter_map(lacking);
        if let Some((row, feature)) = gaps.next_back() {
            notes.push(format!(
                "Model `{}` made no forecast at {} for lack of a feature, last on {} (`{}`).",
                model.name,
                count(gaps.count() + 1, "origin"),
                frame.clock.date(row),
                model.features[feature].name
            ));
        }
    }
    notes
}
