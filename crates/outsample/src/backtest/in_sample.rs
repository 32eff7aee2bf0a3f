//! One fit on all the pairs: hindsight, to set beside the walk-forward results.

use super::driver::{Driver, scatter, with_scratch};
use super::results::InSample;
use crate::model::Method;
use crate::{Result, random};

pub(super) fn fit(driver: &Driver<'_>, backward: &[f64]) -> Result<InSample> {
    let (window, rows) = (driver.schedule.in_sample(), driver.schedule.pair_rows());
    let mut fitted = vec![0.0; rows.len()];
    let mut regression = None;
    match &driver.model.method {
        Method::Baseline(baseline) => {
            let walked = baseline.forecasts(backward);
            fitted.iter_mut().zip(rows).for_each(|(fitted, &row)| *fitted = walked[row]);
        }
        Method::Learner(learner) => {
            let seed = random::mix_name(driver.stream, &driver.model.name);
            driver.apply(&**learner, &window, seed, rows, &mut fitted)?;
        }
        Method::Linear(linear) => {
            let fit = with_scratch(|workspace, _| linear.regress(&window, workspace));
            let (intercept, slopes) = fit.estimates.split_at(usize::from(linear.has_intercept()));
            fitted.fill(intercept.first().copied().unwrap_or(0.0));
            for (slope, feature) in
                slopes.iter().zip(window.features()).filter(|(b, _)| !b.is_nan())
            {
                fitted.iter_mut().zip(*feature).for_each(|(fitted, x)| *fitted += slope * x);
            }
            regression = Some(fit);
        }
    }
    Ok(InSample {
        pairs: fitted.iter().filter(|fitted| fitted.is_finite()).count(),
        r2: regression.as_ref().map_or_else(|| r2(&fitted, window.target()), |fit| fit.r2),
        fitted: scatter(rows, fitted.into_iter(), backward.len()),
        regression,
    })
}

fn r2(fitted: &[f64], actual: &[f64]) -> f64 {
    let pairs = || fitted.iter().zip(actual).filter(|(fitted, _)| fitted.is_finite());
    let mean = pairs().map(|(_, a)| a).sum::<f64>() / pairs().count() as f64;
    let unexplained: f64 = pairs().map(|(f, a)| (a - f).powi(2)).sum();
    1.0 - unexplained / pairs().map(|(_, a)| (a - mean).powi(2)).sum::<f64>()
}
