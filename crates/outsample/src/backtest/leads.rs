//! One date can mean different instants: New York closes after Tokyo, so SPY's close "forecasts"
//! the Nikkei's next day. This finds columns that lead the target implausibly well.

use crate::plan::Plan;
use crate::timeline::Frame;
use crate::{Error, Frequency, Result};

/// SPY leads the Nikkei with 10.7. Among 420 pairs of US prices the highest is 4.7.
const IMPLAUSIBLE: f64 = 6.0;

/// Stops at such a column of a joined file, unless `known_after` vouches for its dates. For the
/// target's own file, where real signals live too, it adds a note.
pub(super) fn check(
    plan: &Plan,
    frame: &Frame<'_>,
    returns: &[f64],
    notes: &mut Vec<String>,
) -> Result<()> {
    if !matches!(frame.clock.frequency(), Frequency::TradingDays | Frequency::Days) {
        return Ok(());
    }
    for (at, (input, values)) in plan.inputs.iter().zip(&frame.columns).enumerate() {
        let (file, joined) = (&plan.files[input.file], input.file != plan.clock_file);
        if file.known_after.is_some() || input.holds_forecasts || plan.target_inputs.contains(&at) {
            continue;
        }
        let is_price = !values.iter().any(|&value| value <= 0.0);
        let change =
            |pair: &[f64]| if is_price { pair[1] / pair[0] - 1.0 } else { pair[1] - pair[0] };
        let mut t = match joined || is_price {
            true => lead(values.windows(2).map(change), returns.get(2..).unwrap_or_default()),
            false => 0.0,
        };
        if joined && looks_like_returns(values) {
            t = t.max(lead(values.iter().copied(), &returns[1..]));
        }
        if t <= IMPLAUSIBLE {
            continue;
        }
        let found = format!(
            "`{}` predicts the target's next return implausibly well (t = {t:.1}), as it would if its market \
             closed after the target's",
            input.name
        );
        if joined {
            return Err(Error::study(found).at(&file.name).mend(
                "in its [[data]], add known_after = \"1d\" if a row is known only after the target's row \
                 of the same date, or known_after = \"0d\" to confirm that it is known by then",
            ));
        }
        notes.push(format!("{found}. If it does, use it through lag(…, 1)."));
    }
    Ok(())
}

/// |Σxy| / √Σx²y²: a t-score that changing volatility does not inflate.
fn lead(changes: impl Iterator<Item = f64>, next_returns: &[f64]) -> f64 {
    let products =
        changes.zip(next_returns).map(|(x, y)| x * y).filter(|product| product.is_finite());
    let (sum, squares) =
        products.fold((0.0, 0.0), |(sum, squares), it| (sum + it, squares + it * it));
    if squares > 0.0 { f64::abs(sum) / f64::sqrt(squares) } else { 0.0 }
}

/// A column of returns is a change already. Its sign flips about every other row.
fn looks_like_returns(values: &[f64]) -> bool {
    let products = || values.windows(2).map(|pair| pair[0] * pair[1]).filter(|it| !it.is_nan());
    let small = values.iter().filter(|value| value.abs() > 0.1).count() * 20 < values.len();
    small && products().filter(|&product| product < 0.0).count() * 3 > products().count()
}
