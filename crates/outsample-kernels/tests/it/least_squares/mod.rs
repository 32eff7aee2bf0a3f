//! Least squares: shared data and comparisons. All data here are simulated, except NIST's.

mod agreement;
mod awkward;
mod nist;
mod penalized;
mod repeatable;
mod textbook;

use std::ops::Range;

use outsample_kernels::Span;
use outsample_kernels::least_squares::{
    Detail, Errors, Fits, OlsFit, OlsSettings, Pairs, Selection, SlidingOls, Workspace, fit_qr,
};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Clone)]
struct Data {
    features: Vec<Vec<f64>>,
    target: Vec<f64>,
}

impl Data {
    /// Independent normal features, of which every second one moves the target a little.
    fn normal(seed: u64, rows: usize, features: usize) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut column = || (0..rows).map(|_| random.sample(StandardNormal)).collect::<Vec<f64>>();
        let mut target = column();
        let features: Vec<_> = (0..features).map(|_| column()).collect();
        for feature in features.iter().step_by(2) {
            target.iter_mut().zip(feature).for_each(|(target, value)| *target += 0.3 * value);
        }
        Self { features, target }
    }

    fn len(&self) -> usize {
        self.target.len()
    }

    fn rows(&self, rows: Range<usize>) -> Self {
        let features = self.features.iter().map(|column| column[rows.clone()].to_vec()).collect();
        Self { features, target: self.target[rows].to_vec() }
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.features.iter_mut().chain([&mut self.target])
    }

    fn slices(&self) -> Vec<&[f64]> {
        self.features.iter().map(Vec::as_slice).collect()
    }

    fn qr(&self, settings: &OlsSettings) -> OlsFit {
        let pairs = Pairs { features: &self.slices(), target: &self.target };
        fit_qr(pairs, settings, &mut Workspace::default())
    }

    fn slide(&self, span: Span, settings: &OlsSettings, ends: &[usize]) -> Fits {
        self.slide_with(Detail::Full, span, settings, ends)
    }

    fn slide_with(
        &self,
        detail: Detail,
        span: Span,
        settings: &OlsSettings,
        ends: &[usize],
    ) -> Fits {
        let pairs = Pairs { features: &self.slices(), target: &self.target };
        let (sliding, mut fits) = (SlidingOls::new(pairs, span, settings), Fits::default());
        sliding.fit(ends, detail, &mut Workspace::default(), &mut fits);
        fits
    }

    /// Checks the windows that end at `ends` against fresh QR fits.
    #[track_caller]
    fn slide_as_qr(&self, span: Span, settings: &OlsSettings, ends: &[usize]) -> Fits {
        let fits = self.slide(span, settings, ends);
        let inverted = self.slide_with(Detail::Leverage, span, settings, ends);
        for (index, &end) in ends.iter().enumerate() {
            let fresh = self.rows(span.start(end)..end).qr(settings);
            let check = |what: &str, found: f64, expected: f64, floor: f64| {
                assert!(
                    close(found, expected, 1e-9, floor),
                    "{what}: {found} for {expected}, {span:?} to {end}, {settings:?}"
                );
            };
            for (term, &state) in fresh.states.iter().enumerate() {
                let (estimate, error) = (fresh.estimates[term], fresh.std_errors[term]);
                assert_eq!(fits.states(term)[index], state, "{span:?} to {end}, {settings:?}");
                check("estimate", fits.estimates(term)[index], estimate, error);
                let classic = fresh.classic_std_errors[term];
                check("error", fits.std_errors(term)[index], error, classic);
                if error > 0.01 * classic {
                    check("t", fits.t_scores(term)[index], estimate / error, 1.0);
                }
            }
            if let Some(last) = end.checked_sub(1) {
                let row: Vec<f64> = self.features.iter().map(|feature| feature[last]).collect();
                check("leverage", inverted.leverage(index, &row), fresh.leverage(&row), 1.0);
            }
            check("R²", fits.r2()[index], fresh.r2, 1.0);
            check("adjusted R²", fits.adjusted_r2()[index], fresh.adjusted_r2, 1.0);
            check("AIC", fits.aic()[index], fresh.aic, end as f64);
            check("BIC", fits.bic()[index], fresh.bic, end as f64);
            check("variance", fits.residual_variance()[index], fresh.residual_variance, 0.0);
        }
        fits
    }
}

/// Whether both are NaN, or they agree relative to the larger of `expected` and `floor`.
fn close(found: f64, expected: f64, tolerance: f64, floor: f64) -> bool {
    found == expected
        || (found.is_nan() && expected.is_nan())
        || (found - expected).abs() <= tolerance * expected.abs().max(floor)
}

fn every(ends: impl Iterator<Item = usize>) -> Vec<usize> {
    ends.collect()
}

/// Every selection and kind of error, with and without an intercept.
fn all_settings() -> Vec<OlsSettings> {
    use Selection::{AdjustedR2, Aic, Bic, T};
    let mut all = vec![];
    for selection in [Selection::None, T { cutoff: 2.0 }, Aic, Bic, AdjustedR2] {
        for errors in [Errors::Classic, Errors::NeweyWest { lags: 4 }] {
            all.push(OlsSettings { intercept: true, selection, keep: vec![1], errors });
            all.push(OlsSettings { intercept: false, selection, keep: vec![], errors });
        }
    }
    all
}
