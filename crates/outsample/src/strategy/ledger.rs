//! From one entity's forecasts to positions and returns.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use outsample_kernels::Span;
use outsample_kernels::rolling::{self, Moment};
use serde::{Deserialize, Serialize};

use super::PASSIVE;
use crate::backtest::{StepView, Track};
use crate::formula::{Inputs, Values};
use crate::plan::{Plan, Strategy};
use crate::timeline::Frame;
use crate::{Error, Result, count, random};

/// Every strategy over the same rows.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// The rows on which returns are earned.
    pub(crate) rows: Vec<usize>,
    /// What cash earns on each.
    pub(crate) cash: Vec<f64>,
    pub(crate) rows_per_year: f64,
    /// One for each model that does not look ahead, and then the passive one.
    pub(crate) books: Vec<Book>,
}

/// One strategy, with a value for each of its ledger's rows.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Book {
    /// None for the passive strategy.
    pub(crate) model: Option<usize>,
    /// The latest weight that the position holds.
    pub(crate) weights: Vec<f64>,
    pub(crate) positions: Vec<f64>,
    /// How far the position was changed.
    pub(crate) trades: Vec<f64>,
    /// After costs.
    pub(crate) returns: Vec<f64>,
}

/// The rows over which one position is held, which is usually one, and what the asset gained.
struct Spell {
    first: usize,
    last: usize,
    gain: f64,
}

struct Market<'a> {
    plan: &'a Plan,
    rules: &'a Strategy,
    values: &'a Values<'a>,
    /// The risk-free return over the row after each.
    cash: Vec<f64>,
    rows_per_year: f64,
    stream: u64,
}

/// The ledger of the step's forecasts and, if it has in-sample fits, the ledger of those.
pub(crate) fn trade(
    plan: &Plan,
    rules: &Strategy,
    (frame, values): (&Frame<'_>, &Values<'_>),
    step: StepView<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Ledger>> {
    let rows_per_year = rules.rows_per_year.or(frame.clock.rows_per_year()).ok_or_else(|| {
        Error::study("rows without dates cannot be annualised")
            .mend("in [strategy], add rows_per_year, such as 252 for trading days or 12 for months")
    })?;
    let cash = match &rules.annual_risk_free {
        None => vec![0.0; frame.clock.len()],
        Some((node, _)) => cash_returns(&values[*node], rows_per_year),
    };
    let stream = random::mix_name(plan.seed, frame.entity);
    let market = Market { plan, rules, values, cash, rows_per_year, stream };
    let (ledger, idle) = market.ledger(step, |track| Some(track.by_row(frame.clock.len())));
    if ledger.rows.is_empty() {
        return Err(Error::shortage("the strategy never trades: no origin has a weight and a later return")
            .mend("check that `weight` and `annual_risk_free` have values on the tested dates, or lower `delay`"));
    }
    if idle > 0 {
        notes.push(format!("A weight was missing at {}, and counted as 0.", count(idle, "origin")));
    }
    let skipped = ledger.rows[ledger.rows.len() - 1] + 1 - ledger.rows[0] - ledger.rows.len();
    if skipped > 0 {
        let rows = count(skipped, "row");
        notes.push(match plan.target.accumulation {
            None => {
                format!("Strategies held their positions over {rows} with no price above zero.")
            }
            Some(_) => format!("Strategies leave out {rows} with no return."),
        });
    }
    for book in &ledger.books {
        if let Some(at) = book.returns.iter().position(|&r| r <= -1.0) {
            let name = book.model.map_or(PASSIVE, |model| &plan.models[model].name);
            notes.push(format!(
                "Strategy `{name}` lost all its wealth on {}. Its mean and ratios still count the later rows.",
                frame.clock.date(ledger.rows[at])
            ));
        }
    }
    let (in_sample, _) =
        market.ledger(step, |track| Some(track.in_sample.as_ref()?.fitted[..].into()));
    Ok(vec![ledger, in_sample])
}

/// Refuses a risk-free rate that is surely in percent, and notes one that may be.
pub(crate) fn check_rate(annual: &[f64], text: &str, notes: &mut Vec<String>) -> Result<()> {
    let highest = annual.iter().copied().fold(0.0, |highest: f64, rate| highest.max(rate.abs()));
    let found =
        format!("`annual_risk_free` reaches {highest}, which is {:.0}% a year", 100.0 * highest);
    let mend = format!("if it is in percent, write annual_risk_free = \"{text} / 100\"");
    if highest >= 1.0 {
        return Err(Error::input(found).mend(mend));
    } else if highest > 0.25 {
        notes.push(format!("{found}; {mend}."));
    }
    Ok(())
}

/// The latest known rate, per row.
fn cash_returns(annual: &[f64], rows_per_year: f64) -> Vec<f64> {
    let latest = |known: &mut f64, &rate: &f64| {
        *known = if rate.is_nan() { *known } else { rate / rows_per_year };
        Some(*known)
    };
    annual.iter().scan(f64::NAN, latest).collect()
}

impl Market<'_> {
    fn weights(&self, forecasts: &[f64]) -> Vec<f64> {
        let columns = self.rules.columns.iter().map(|&column| &self.values[column]);
        let given: Vec<Cow<'_, [f64]>> =
            [forecasts].into_iter().chain(columns).map(Cow::from).collect();
        let computed = self.rules.program.run(&Inputs {
            given: &given,
            rows: 0..forecasts.len(),
            stream: self.stream,
        });
        // A weight that ignores the forecast still trades only where there is one.
        let pairs = computed[self.rules.weight].iter().zip(forecasts);
        pairs.map(|(&weight, forecast)| if forecast.is_nan() { f64::NAN } else { weight }).collect()
    }

    /// The asset's returns over `rows`. Where a price is absent or not above zero, no one can trade,
    /// and the position is held until the next good one. A return that is not given is left out.
    fn spells(&self, rows: RangeInclusive<usize>) -> Vec<Spell> {
        let (returns, target) = (&self.values[self.rules.returns], &self.plan.target);
        let prices = target.accumulation.is_none().then(|| &self.values[target.subject]);
        let earliest = *rows.start();
        let spell = |last: usize| match (returns[last], prices) {
            (gain, _) if !gain.is_nan() => Some(Spell { first: last, last, gain }),
            (_, Some(prices)) if prices[last] > 0.0 => {
                let first = (earliest..=last).rfind(|&row| prices[row - 1] > 0.0)?;
                Some(Spell { first, last, gain: prices[last] / prices[first - 1] - 1.0 })
            }
            _ => None,
        };
        rows.filter_map(spell).filter(|spell| spell.gain.is_finite()).collect()
    }

    /// Trades from the first origin at which every model has a weight to the last. Also counts the
    /// origins between them at which one had none.
    fn ledger(
        &self,
        step: StepView<'_>,
        series: impl Fn(&Track) -> Option<Cow<'_, [f64]>>,
    ) -> (Ledger, usize) {
        let traded = step.tracks().enumerate().filter(|(at, _)| !self.plan.looks_ahead(*at));
        let weights = traded.map(|(at, track)| Some((at, self.weights(&series(track)?))));
        let Some(weights) = weights.collect::<Option<Vec<(usize, Vec<f64>)>>>() else {
            return (Ledger::default(), 0);
        };
        let (returns, wait) = (&self.values[self.rules.returns], 1 + self.rules.delay);
        let is_ready = |&origin: &usize| {
            !self.cash[origin + wait - 1].is_nan()
                && weights.iter().all(|(_, weights)| !weights[origin].is_nan())
                && (!weights.is_empty() || !step.forecast(0, origin).is_nan())
        };
        let ready = || (0..returns.len().saturating_sub(wait)).filter(is_ready);
        let (Some(first), Some(last)) = (ready().next(), ready().next_back()) else {
            return (Ledger::default(), 0);
        };
        let spells = self.spells(first + wait..=last + wait);
        let rows: Vec<usize> = spells.iter().map(|spell| spell.last).collect();
        let cash =
            |spell: &Spell| self.cash[spell.first - 1] * (spell.last + 1 - spell.first) as f64;
        let cash: Vec<f64> = spells.iter().map(cash).collect();
        let book = |(model, weights): &(usize, Vec<f64>)| {
            // Each weight holds 1/h of wealth for h rows, so a position builds up over the first h.
            let before = (step.horizon() - 1).min(last - first + 1);
            let known = weights[first..=last].iter().map(|&it| if it.is_nan() { 0.0 } else { it });
            let held: Vec<f64> = std::iter::repeat_n(0.0, before).chain(known).collect();
            let sums = rolling::moments(&held, Span::Rolling(before + 1), &[Moment::Sum]).remove(0);
            let mut book = Book { model: Some(*model), ..Book::default() };
            for (spell, cash) in spells.iter().zip(&cash) {
                let at = spell.first - wait - first + before;
                let position = sums[at] / step.horizon() as f64;
                let trade = (position - book.positions.last().unwrap_or(&0.0)).abs();
                book.weights.push(held[at]);
                book.positions.push(position);
                book.trades.push(trade);
                book.returns.push(
                    position * spell.gain + (1.0 - position) * cash - self.rules.cost * trade,
                );
            }
            book
        };
        let passive = Book {
            model: None,
            weights: vec![1.0; rows.len()],
            positions: vec![1.0; rows.len()],
            trades: vec![0.0; rows.len()],
            returns: spells.iter().map(|spell| spell.gain).collect(),
        };
        let books = weights.iter().map(book).chain([passive]).collect();
        let idle = last + 1 - first - ready().count();
        (Ledger { rows, cash, rows_per_year: self.rows_per_year, books }, idle)
    }
}
