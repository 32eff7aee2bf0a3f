//! Histories that look like an entity's own, but in which the target cannot be forecast.
//!
//! Each column is rebuilt from its own innovations, multiplied by one random sign per calendar
//! period that all columns and entities share. That keeps volatility clusters, persistence and
//! the correlations between columns, and cuts every link from the past to the next return.

use std::borrow::Cow;

use crate::score::{covariance, mean};
use crate::timeline::Frame;
use crate::{Plan, random};

/// x[t] = drift + persistence·x[t−1] ± innovation[t], over the rows that have values.
struct Process {
    rows: Vec<usize>,
    first: f64,
    drift: f64,
    persistence: f64,
    /// For each row but the first.
    innovations: Vec<f64>,
    scale: Scale,
}

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Plain,
    Log,
    /// The logarithm of its ratio to this column, the target's price.
    LogRatio(usize),
}

pub(crate) struct Mimic<'a> {
    frame: &'a Frame<'a>,
    /// Each with its column, the target's first.
    processes: Vec<(usize, Process)>,
    /// The seed of each row's signs.
    periods: Vec<u64>,
}

impl Process {
    /// With no `persistence` given, it is fitted by least squares.
    fn fit(values: impl Iterator<Item = f64>, persistence: Option<f64>, scale: Scale) -> Self {
        let (rows, x): (Vec<usize>, Vec<f64>) =
            values.enumerate().filter(|(_, x)| x.is_finite()).unzip();
        let (before, after) = (&x[..x.len().saturating_sub(1)], x.get(1..).unwrap_or_default());
        let slope = covariance(before, after) / covariance(before, before);
        let persistence =
            persistence.unwrap_or(if slope.is_finite() { slope.clamp(-1.0, 1.0) } else { 0.0 });
        let mut innovations: Vec<f64> =
            before.iter().zip(after).map(|(old, new)| new - persistence * old).collect();
        let drift = mean(&innovations);
        innovations.iter_mut().for_each(|innovation| *innovation -= drift);
        Process {
            rows,
            first: x.first().copied().unwrap_or(f64::NAN),
            drift,
            persistence,
            innovations,
            scale,
        }
    }
}

impl<'a> Mimic<'a> {
    pub(crate) fn new(plan: &Plan, frame: &'a Frame<'a>, seed: u64) -> Self {
        let plain = |at: usize| frame.columns[at].iter().copied();
        let logs = |at: usize| plain(at).map(f64::ln);
        let not_positive = |at: usize| plain(at).filter(|&x| x <= 0.0).count();
        let (mut processes, mut prices) = (Vec::new(), Vec::new());
        for &at in &plan.target_inputs {
            let process = match plan.inputs[at].is_price {
                false => Process::fit(plain(at), Some(0.0), Scale::Plain),
                // A price may dip below zero for a day, as oil did. Such rows stay as they are.
                true if 20 * not_positive(at) < frame.clock.len() => {
                    prices.push(at);
                    Process::fit(logs(at), Some(1.0), Scale::Log)
                }
                true => Process::fit(plain(at), Some(1.0), Scale::Plain),
            };
            processes.push((at, process));
        }
        let others = (0..frame.columns.len()).filter(|at| !plan.target_inputs.contains(at));
        for at in others.filter(|&at| !holds_codes(&frame.columns[at])) {
            let ratios = |price: usize| logs(at).zip(logs(price)).map(|(own, price)| own - price);
            let tracked =
                prices.iter().find(|&&price| variance(ratios(price)) < variance(logs(at)));
            let process = match tracked {
                _ if 20 * not_positive(at) >= frame.clock.len() => {
                    Process::fit(plain(at), None, Scale::Plain)
                }
                Some(&price) => Process::fit(ratios(price), None, Scale::LogRatio(price)),
                None if not_positive(at) > 0 => Process::fit(plain(at), None, Scale::Plain),
                None => Process::fit(logs(at), None, Scale::Log),
            };
            processes.push((at, process));
        }
        let seed = random::mix_name(seed, "placebo");
        let period = |row| random::mix(seed, frame.clock.period(row).micros() as u64);
        Mimic { frame, processes, periods: (0..frame.clock.len()).map(period).collect() }
    }

    pub(crate) fn draw(&self, draw: usize) -> Frame<'a> {
        let sign =
            |&period: &u64| if random::mix(period, draw as u64) & 1 == 0 { 1.0 } else { -1.0 };
        let signs: Vec<f64> = self.periods.iter().map(sign).collect();
        let mut columns: Vec<Vec<f64>> = self.frame.columns.iter().map(|it| it.to_vec()).collect();
        for (at, process) in &self.processes {
            let mut x = process.first;
            for (&row, innovation) in process.rows.iter().skip(1).zip(&process.innovations) {
                x = process.drift + process.persistence * x + signs[row] * innovation;
                let value = match process.scale {
                    Scale::Plain => x,
                    Scale::Log => x.exp(),
                    Scale::LogRatio(price) => x.exp() * columns[price][row],
                };
                columns[*at][row] = if value.is_finite() { value } else { f64::NAN };
            }
        }
        Frame {
            clock: self.frame.clock.clone(),
            columns: columns.into_iter().map(Cow::Owned).collect(),
            empty_rows: self.frame.empty_rows.clone(),
            notes: Vec::new(),
            ..*self.frame
        }
    }
}

/// A dummy, a regime or a weekday stays as it is: rebuilt, it would never equal any of its codes.
fn holds_codes(column: &[f64]) -> bool {
    let mut codes = Vec::new();
    let present = || column.iter().filter(|value| !value.is_nan());
    let is_few = present().all(|value| {
        codes.extend((!codes.contains(value)).then_some(*value));
        codes.len() <= if value.fract() == 0.0 { 64 } else { 12 }
    });
    is_few && 4 * codes.len() <= present().count()
}

fn variance(values: impl Iterator<Item = f64>) -> f64 {
    let present: Vec<f64> = values.filter(|x| x.is_finite()).collect();
    covariance(&present, &present)
}
