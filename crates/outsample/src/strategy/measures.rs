//! How a strategy did.

use outsample_kernels::Span;
use outsample_kernels::rolling::{self, Moment};
use serde::{Deserialize, Serialize};

use super::{Book, Ledger};
use crate::score::{covariance, mean, quantile};

/// The measures of a strategy. Rates are per year, and extremes per row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measures {
    /// The number of rows.
    pub n: usize,
    /// The mean return.
    pub mean: f64,
    /// The sample standard deviation.
    pub vol: f64,
    /// The mean return over cash, per unit of its standard deviation.
    pub sharpe: f64,
    /// The compound growth rate.
    pub cagr: f64,
    /// The mean return over cash, per unit of the root mean square of its losses.
    pub sortino: f64,
    /// The worst fall of wealth from an earlier peak, its start included; 0 or below.
    pub max_drawdown: f64,
    /// The worst return.
    pub min: f64,
    /// The best return.
    pub max: f64,
    /// The sample skewness of the returns.
    pub skew: f64,
    /// Their sample excess kurtosis.
    pub kurt: f64,
    /// Their 5% quantile.
    pub var_5: f64,
    /// The mean of those at or below it.
    pub cvar_5: f64,
    /// How much of its wealth it trades.
    pub turnover: f64,
    /// The return over cash that `beta` does not explain.
    pub alpha: f64,
    /// The slope of its returns on the passive ones, both over cash.
    pub beta: f64,
    /// The mean return over passive, per unit of its standard deviation.
    pub information_ratio: f64,
}

/// Wealth after each return, from 1. Wealth that reaches zero stays there.
pub(crate) fn wealth(returns: &[f64]) -> impl Iterator<Item = f64> {
    returns.iter().scan(1.0, |wealth: &mut f64, r| {
        *wealth *= (1.0 + r).max(0.0);
        Some(*wealth)
    })
}

pub(crate) fn correlation(x: &[f64], y: &[f64]) -> f64 {
    covariance(x, y) / (covariance(x, x) * covariance(y, y)).sqrt()
}

fn less(x: &[f64], y: &[f64]) -> Vec<f64> {
    x.iter().zip(y).map(|(x, y)| x - y).collect()
}

impl Ledger {
    /// The annualised mean of `returns` per unit of their standard deviation.
    fn ratio(&self, returns: &[f64]) -> f64 {
        mean(returns) / covariance(returns, returns).sqrt() * self.rows_per_year.sqrt()
    }

    pub(crate) fn sharpe(&self, book: &Book) -> f64 {
        self.ratio(&less(&book.returns, &self.cash))
    }

    pub(crate) fn measures(&self, book: &Book) -> Measures {
        let (returns, year, n) = (&book.returns, self.rows_per_year, self.rows.len());
        let passive = &self.books[self.books.len() - 1].returns;
        let (excess, market) = (less(returns, &self.cash), less(passive, &self.cash));
        let downside = excess.iter().map(|r| r.min(0.0).powi(2)).sum::<f64>() / n as f64;
        let (_, max_drawdown) = wealth(returns)
            .fold((1.0, 0.0), |(peak, worst): (f64, f64), wealth| {
                (peak.max(wealth), worst.min(wealth / peak - 1.0))
            });
        // Summed as logarithms, since wealth itself can overflow.
        let log_growth: f64 = returns.iter().map(|r| r.max(-1.0).ln_1p()).sum();
        let shape = rolling::moments(returns, Span::Rolling(n), &[Moment::Skew, Moment::Kurt]);
        let var_5 = quantile(&mut returns.clone(), 0.05);
        let tail: Vec<f64> = returns.iter().copied().filter(|&r| r <= var_5).collect();
        let beta = covariance(&excess, &market) / covariance(&market, &market);
        Measures {
            n,
            mean: mean(returns) * year,
            vol: (covariance(returns, returns) * year).sqrt(),
            sharpe: self.ratio(&excess),
            cagr: (log_growth * year / n as f64).exp_m1(),
            sortino: mean(&excess) / downside.sqrt() * year.sqrt(),
            max_drawdown,
            min: returns.iter().copied().fold(f64::NAN, f64::min),
            max: returns.iter().copied().fold(f64::NAN, f64::max),
            skew: shape[0][n - 1],
            kurt: shape[1][n - 1],
            var_5,
            cvar_5: mean(&tail),
            turnover: mean(&book.trades) * year,
            alpha: (mean(&excess) - beta * mean(&market)) * year,
            beta,
            information_ratio: self.ratio(&less(returns, passive)),
        }
    }
}
