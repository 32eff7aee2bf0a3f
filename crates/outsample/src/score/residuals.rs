//! Whether a model's errors look like noise.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};

use super::describe::centred;
use super::{Scored, Test};
use crate::TargetKind;

/// The autocorrelations that are listed, and the most that Ljung–Box takes in.
const LISTED_LAGS: usize = 20;
const TESTED_LAGS: usize = 10;

/// Tests on every h-th forecast, so that no two outcomes overlap.
#[derive(Clone, Debug, Serialize)]
pub struct Residuals {
    /// How many forecasts that leaves.
    pub n: usize,
    /// The residuals' autocorrelations, from lag 1.
    pub autocorrelation: Vec<f64>,
    /// A small p means that one error foretells the next.
    pub ljung_box: Test,
    /// Wooldridge's robust form. A small p means that the errors' size rises or falls with the forecast.
    pub breusch_pagan: Test,
    /// Koenker's form, which a few wild forecasts from small early fits are enough to set off.
    pub breusch_pagan_classic: Test,
    /// A small p means that the errors are not normal.
    pub jarque_bera: Test,
    /// Wald and Wolfowitz's. A small p means that hits come in streaks, or alternate.
    pub runs: Test,
}

impl Residuals {
    pub(crate) fn of(forecasts: impl Iterator<Item = Scored> + Clone, kind: TargetKind) -> Self {
        let errors: Vec<f64> = forecasts.clone().map(|it| it.actual - it.forecast).collect();
        let (count, n, deviations) = (errors.len(), errors.len() as f64, centred(&errors));
        let powers = |[a, b, c]: [f64; 3], e: &f64| [a + e * e, b + e * e * e, c + e * e * (e * e)];
        let [variance, third, fourth] = deviations.iter().fold([0.0; 3], powers).map(|sum| sum / n);
        let lagged = |lag: usize| dot(&deviations, &deviations[lag..]) / (n * variance);
        let autocorrelation: Vec<f64> = (1..=LISTED_LAGS.min(count / 2)).map(lagged).collect();

        let lags = TESTED_LAGS.min(count / 5);
        let terms =
            autocorrelation[..lags].iter().zip(1..).map(|(r, lag)| r * r / (n - f64::from(lag)));
        // Taken about the first, so that errors of one size have no variance at all.
        let first = errors.first().map_or(0.0, |e| e * e);
        let square_mean = first + errors.iter().map(|e| e * e - first).sum::<f64>() / n;
        let f = centred(&forecasts.clone().map(|it| it.forecast).collect::<Vec<_>>());
        let [uf, uu, ff, uuff] =
            errors.iter().zip(f).fold([0.0; 4], |[uf, uu, ff, uuff], (e, f)| {
                let u = e * e - square_mean;
                [uf + u * f, uu + u * u, ff + f * f, uuff + u * f * (u * f)]
            });
        let (explained, robust) = ((uf / uu) * (uf / ff), uf * uf / uuff);
        let (skew, kurt) = (third / variance.powf(1.5), fourth / (variance * variance) - 3.0);
        // Fewer than five forecasts are too few for any of these.
        let chi_squared = |statistic, freedom: usize, shown| match ChiSquared::new(freedom as f64) {
            Ok(law) if lags > 0 => Test::new(statistic, shown, |it| law.sf(it)),
            _ => Test::UNDEFINED,
        };
        Residuals {
            n: count,
            ljung_box: chi_squared(n * (n + 2.0) * terms.sum::<f64>(), lags, Some(lags)),
            breusch_pagan: chi_squared(robust, 1, None),
            breusch_pagan_classic: chi_squared(n * explained, 1, None),
            jarque_bera: chi_squared(n / 6.0 * (skew * skew + kurt * kurt / 4.0), 2, None),
            runs: runs(&forecasts.map(|it| it.is_hit(kind)).collect::<Vec<_>>()),
            autocorrelation,
        }
    }
}

/// In several sums at once, so that the additions need not wait for each other.
fn dot(x: &[f64], y: &[f64]) -> f64 {
    let ((x_chunks, _), (y_chunks, y_rest)) = (x.as_chunks::<8>(), y.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (x, y) in x_chunks.iter().zip(y_chunks) {
        (0..8).for_each(|lane| sums[lane] += x[lane] * y[lane]);
    }
    let rest = x[8 * y_chunks.len()..].iter().zip(y_rest).map(|(x, y)| x * y);
    sums.into_iter().chain(rest).sum()
}

fn runs(hits: &[bool]) -> Test {
    let (n, ones) = (hits.len() as f64, hits.iter().filter(|&&hit| hit).count() as f64);
    let runs = 1.0 + hits.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64;
    let product = 2.0 * ones * (n - ones);
    let mut excess = runs - (product / n + 1.0);
    if hits.len() < 50 {
        excess = excess.signum() * (excess.abs() - 0.5).max(0.0);
    }
    let z = excess / (product * (product - n) / (n * n * (n - 1.0))).sqrt();
    Test::new(z, None, |z| 2.0 * Normal::standard().sf(z.abs()))
}
