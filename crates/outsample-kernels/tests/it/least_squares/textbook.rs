//! QR against statsmodels, and against the textbook formulas computed slowly.

use outsample_kernels::least_squares::{Errors, OlsSettings, Selection, TermState};

use super::{Data, all_settings, close};

#[test]
fn statistics_match_statsmodels() {
    // From statsmodels 0.15: params, bse, bse under HAC with maxlags=4 and use_correction=False,
    // rsquared, rsquared_adj, aic, bic, scale, and the hat matrix's diagonal at row 5.
    let with_intercept = [
        5.16890606869,
        0.5757705858344,
        -1.014471345986,
        0.7520141307873,
        0.04658235019741,
        0.05928176478036,
        0.8299817764969,
        0.04295449923442,
        0.0601341470748,
        0.9264851740098,
        0.9225113996319,
        157.1563434722,
        162.2229818345,
        2.770403733832,
        0.08141420734125,
    ];
    let without = [
        0.741124947114,
        -0.686574935734,
        0.05939308231768,
        0.05240053357892,
        0.04792815128757,
        0.05515322153251,
        0.833531044752,
        0.8247695207916,
        188.068249519,
        191.4460084273,
        6.141828296254,
        0.02234941667743,
    ];
    let column = |value: fn(f64) -> f64| (0..40).map(f64::from).map(value).collect::<Vec<_>>();
    let (a, b) = (column(|i| i * i % 17.0), column(|i| i * 7.0 % 11.0 + i / 4.0));
    let noise = column(|i| i * i * i % 23.0 / 4.0);
    let target = (0..40).map(|row| 3.0 + 0.5 * a[row] - b[row] + noise[row]).collect();
    let row = [a[5], b[5]];
    let data = Data { features: vec![a, b], target };
    for (intercept, expected) in [(true, &with_intercept[..]), (false, &without[..])] {
        let errors = Errors::NeweyWest { lags: 4 };
        let fit = data.qr(&OlsSettings { intercept, errors, ..OlsSettings::default() });
        let rest = vec![
            fit.r2,
            fit.adjusted_r2,
            fit.aic,
            fit.bic,
            fit.residual_variance,
            fit.leverage(&row),
        ];
        let found = [fit.estimates, fit.classic_std_errors, fit.std_errors, rest].concat();
        assert_eq!(found.len(), expected.len());
        for (&found, &expected) in found.iter().zip(expected) {
            assert!(close(found, expected, 1e-11, 0.0), "{found} for {expected}");
        }
    }
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// A fit by the normal equations, on the columns `kept`.
struct Textbook {
    kept: Vec<usize>,
    estimates: Vec<f64>,
    std_errors: Vec<f64>,
    residual_squares: f64,
}

impl Textbook {
    fn fit(columns: &[Vec<f64>], kept: Vec<usize>, target: &[f64], errors: Errors) -> Self {
        // Eliminating in [X'X | X'] leaves (X'X)⁻¹X', whose rows weigh the target.
        let augmented = |&term: &usize| -> Vec<f64> {
            let products = kept.iter().map(|&other| dot(&columns[term], &columns[other]));
            products.chain(columns[term].iter().copied()).collect()
        };
        let mut rows: Vec<_> = kept.iter().map(augmented).collect();
        for pivot in 0..kept.len() {
            let unit: Vec<_> = rows[pivot].iter().map(|x| x / rows[pivot][pivot]).collect();
            for row in &mut rows {
                let factor = row[pivot];
                row.iter_mut().zip(&unit).for_each(|(x, unit)| *x -= factor * unit);
            }
            rows[pivot] = unit;
        }
        let weights: Vec<_> = rows.iter().map(|row| &row[kept.len()..]).collect();
        let estimates: Vec<_> = weights.iter().map(|weights| dot(weights, target)).collect();
        let mut residuals = target.to_vec();
        for (&term, estimate) in kept.iter().zip(&estimates) {
            residuals.iter_mut().zip(&columns[term]).for_each(|(left, x)| *left -= estimate * x);
        }
        let residual_squares = dot(&residuals, &residuals);
        let variance = |weights: &[f64]| match errors {
            Errors::Classic => {
                dot(weights, weights) * residual_squares / (target.len() - kept.len()) as f64
            }
            Errors::NeweyWest { lags } => {
                let scores: Vec<_> = weights.iter().zip(&residuals).map(|(w, e)| w * e).collect();
                let weighted = |lag: usize| {
                    (1.0 - lag as f64 / (lags + 1) as f64) * dot(&scores, &scores[lag..])
                };
                weighted(0) + 2.0 * (1..=lags).map(weighted).sum::<f64>()
            }
        };
        let std_errors = weights.iter().map(|weights| variance(weights).sqrt()).collect();
        Self { kept, estimates, std_errors, residual_squares }
    }

    /// Backward selection. The criteria try every term, where the kernel relies on t-scores.
    fn select(data: &Data, settings: &OlsSettings) -> Self {
        let first = usize::from(settings.intercept);
        let columns = [vec![vec![1.0; data.len()]; first], data.features.clone()].concat();
        let fit = |kept| Self::fit(&columns, kept, &data.target, settings.errors);
        let n = data.len() as f64;
        let loss = |fit: &Self| match (settings.selection, fit.kept.len() as f64) {
            (Selection::Aic, terms) => n * fit.residual_squares.ln() + 2.0 * terms,
            (Selection::Bic, terms) => n * fit.residual_squares.ln() + n.ln() * terms,
            (_, terms) => fit.residual_squares / (n - terms),
        };
        let mut current = fit((0..columns.len()).collect());
        loop {
            let without =
                |place| fit([&current.kept[..place], &current.kept[place + 1..]].concat());
            let shortfall = |place: usize| match settings.selection {
                Selection::None => 0.0,
                Selection::T { cutoff } => {
                    cutoff - (current.estimates[place] / current.std_errors[place]).abs()
                }
                _ => loss(&current) - loss(&without(place)),
            };
            let weakest = (first..current.kept.len())
                .filter(|&place| !settings.keep.contains(&(current.kept[place] - first)))
                .map(|place| (place, shortfall(place)))
                .max_by(|a, b| a.1.total_cmp(&b.1));
            match weakest {
                Some((place, shortfall)) if shortfall > 0.0 => current = without(place),
                _ => return current,
            }
        }
    }
}

#[test]
fn selection_and_errors_match_the_textbook() {
    let mut deselected = 0;
    for seed in 0..30 {
        let mut data = Data::normal(seed, [25, 60, 600][seed as usize % 3], 6);
        data.columns().flatten().for_each(|value| *value += 0.5);
        for settings in all_settings() {
            let (fit, textbook) = (data.qr(&settings), Textbook::select(&data, &settings));
            let kept: Vec<_> =
                (0..fit.states.len()).filter(|&term| fit.states[term] == TermState::Kept).collect();
            assert_eq!(kept, textbook.kept, "seed {seed}, {settings:?}");
            assert_eq!(fit.degrees_of_freedom, data.len() - kept.len());
            deselected += fit.states.len() - kept.len();
            for (place, &term) in kept.iter().enumerate() {
                assert!(close(fit.estimates[term], textbook.estimates[place], 1e-12, 1.0));
                assert!(close(fit.std_errors[term], textbook.std_errors[place], 1e-12, 0.0));
            }
        }
    }
    assert!(deselected > 0);
}
