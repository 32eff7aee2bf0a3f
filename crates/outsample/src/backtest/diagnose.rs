//! Says why a backtest made too few forecasts, or fewer than the user may expect.

use super::results::{StepView, Track};
use crate::formula::Accumulation;
use crate::plan::{Model, Plan, Sample, Tail};
use crate::schedule::{Origins, Rule};
use crate::timeline::{Clock, Frame};
use crate::{Error, Frequency, Result, count};

/// The error for a model that has too few complete pairs to make any forecast with an outcome.
pub(super) fn too_few_pairs(
    model: &Model,
    features: &[&[f64]],
    frame: &Frame<'_>,
    rule: &Rule,
    pair_rows: impl Iterator<Item = usize>,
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
    let (least, wait) = (rule.min_train, rule.wait());
    let shortfall = match rule.origins {
        Origins::From(_) => format!(
            "{} complete pairs, {least} to train on and the rest to reach a known outcome, but has {}",
            least + wait,
            pair_rows.count()
        ),
        Origins::Holdout(origin) => format!(
            "{least} complete pairs before the held-out rows, but has {}",
            pair_rows.filter(|row| row + wait <= origin).count()
        ),
    };
    Error::shortage(format!(
        "too few rows for model `{}`: it needs {shortfall}. The clock has {}{detail}",
        model.name,
        count(rows, "row"),
    ))
    .mend("lower `window` or `min_train`, shorten the features' windows, or bring a longer history")
}

pub(super) fn nothing_to_score(plan: &Plan, frame: &Frame<'_>) -> Error {
    let last = frame.clock.date(frame.clock.len() - 1);
    match plan.sample {
        Sample::Test(Tail::From(date)) if frame.place(date) > last.0 => {
            Error::shortage(format!("`test` starts on {}, after the last row, {last}", date.written))
                .mend("choose an earlier date")
        }
        Sample::Holdout(_) => Error::shortage(
            "no held-out row has a value and a forecast from every model and the benchmark",
        )
        .mend("hold out at least as many rows as the horizon, and check the features just before them"),
        _ => Error::shortage(
            "no origin has a known outcome and a forecast from every model and the benchmark",
        )
        .mend("test a longer period, or leave out the model whose features are missing there"),
    }
}

pub(super) fn bad_holdout(clock: &Clock<'_>, kept: usize) -> Error {
    let (rows, first, last) =
        (count(clock.len(), "row"), clock.date(0), clock.date(clock.len() - 1));
    let what = if kept == 0 { "leaves no row to train on" } else { "keeps back no row" };
    Error::shortage(format!("`holdout` {what}: the clock has {rows}, from {first} to {last}"))
        .mend("choose a count below that, or a date within those")
}

/// Skips an entity that leaves nothing to forecast, and would only dilute the pooled scores.
pub(super) fn check_varies(plan: &Plan, values: &[f64]) -> Result<()> {
    let mut present = values.iter().filter(|value| !value.is_nan());
    let name = &plan.target.subject_text;
    let cause = match (present.next(), present.clone().next()) {
        (None, _) => format!("`{name}` has no value on any row"),
        (Some(first), Some(_)) if present.all(|value| value == first) => {
            format!("`{name}` is constant, at {first}")
        }
        _ => return Ok(()),
    };
    Err(Error::shortage(cause).mend("check the target's column and formula"))
}

/// Refuses to compound or trade what cannot be simple returns.
///
/// The first rows have to look wrong too, so that nothing added later can stop a study that ran.
pub(super) fn check_units(plan: &Plan, returns: &[f64], frequency: Frequency) -> Result<()> {
    let function = match plan.target.accumulation {
        Some(Accumulation::Compound) => "future_compound",
        Some(Accumulation::Sum) if plan.strategy.is_some() => "future_sum",
        _ => return Ok(()),
    };
    let present = || returns.iter().copied().filter(|r| !r.is_nan());
    if present().take(20).filter(|r| r.abs() > 0.1).count() < 10 {
        return Ok(());
    }
    let (name, rows) = (&plan.target.subject_text, present().count());
    let shown = name.replace('`', "");
    let share = |test: fn(&f64) -> bool| present().filter(test).count() as f64 / rows as f64;
    let is_daily = matches!(frequency, Frequency::TradingDays | Frequency::Days);
    // Nothing moves by a tenth on most days for months on end.
    let is_too_wild = is_daily && rows >= 100 && share(|r| r.abs() > 0.1) > 0.6;
    if present().all(|r| r > 0.0) && (is_too_wild || share(|&r| r > 0.9) > 0.5) {
        return Err(Error::input(format!(
            "`{shown}` looks like prices, not returns: it never falls below 0"
        ))
        .mend(format!("write future_return({name}, h); for rates in percent, {name} / 100")));
    }
    let sign = match share(|&r| r < -1.0) > 0.01 {
        true => "it often falls below -1, a total loss",
        false if is_too_wild => "on most days it is beyond 0.1, a move of 10%",
        false => return Ok(()),
    };
    Err(Error::input(format!("`{shown}` looks like percent: {sign}"))
        .mend(format!("returns are decimals, so write {function}({name} / 100, h)")))
}

/// Notes on a step's forecasts: which are absent, and why.
pub(super) fn notes(
    plan: &Plan,
    frame: &Frame<'_>,
    step: StepView<'_>,
    features: &[Vec<&[f64]>],
) -> Vec<String> {
    let mut notes = Vec::new();
    let actual = step.actual();
    let known = |track: &Track| track.origins().filter(|&row| !actual[row].is_nan()).count();
    let is_in_doubt = plan.models.len() > 1 || matches!(plan.sample, Sample::Test(_));
    let made: Vec<usize> = step.tracks().filter(|_| is_in_doubt).map(known).collect();
    let (scored, most) = (step.scored().len(), made.iter().copied().max().unwrap_or(0));
    if made.iter().any(|&made| made < most) {
        let fewer = plan.model_names().zip(&made).filter(|(_, made)| **made < most);
        notes.push(format!(
            "Every model is scored on the {scored} forecasts that all of them made. Some made {most}, but not {}.",
            crate::error::listing(fewer.map(|(name, _)| name))
        ));
    }
    if let Sample::Test(Tail::Last(asked)) = plan.sample
        && asked > scored
        && made.iter().all(|&made| made == scored)
    {
        notes
            .push(format!("`test` asks for {asked} origins, but only {scored} could be forecast."));
    }
    for ((model, track), features) in plan.models.iter().zip(step.tracks()).zip(features) {
        let lacking = |row: usize| {
            let feature = features.iter().position(|values| values[row].is_nan())?;
            frame.empty_rows.binary_search(&row).is_err().then_some((row, feature))
        };
        // Under `holdout` the only later origin is the last row.
        let first = match plan.sample {
            Sample::Holdout(_) => frame.clock.len() - 1,
            _ => track.origins().next().unwrap_or(usize::MAX),
        };
        let unforecast = (first..frame.clock.len()).filter(|&row| track.forecast_at(row).is_nan());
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
