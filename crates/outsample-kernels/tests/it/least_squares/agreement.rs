//! The fast path against a fresh QR fit of each window.

use outsample_kernels::Span;
use outsample_kernels::least_squares::{Errors, OlsSettings, Selection};

use super::{Data, all_settings, close, every};

#[test]
fn every_window_length_agrees_with_qr_from_the_first_row() {
    let data = Data::normal(1, 90, 2);
    for span in (0..=34).chain([usize::MAX]).map(Span::Rolling).chain([Span::Expanding]) {
        for intercept in [true, false] {
            let settings = OlsSettings { intercept, ..OlsSettings::default() };
            data.slide_as_qr(span, &settings, &every(0..=90));
        }
    }
}

#[test]
fn every_setting_agrees_with_qr_and_stays_on_the_fast_path() {
    for features in [0, 1, 7, 12] {
        let data = Data::normal(2, 150, features);
        for settings in all_settings() {
            for span in [Span::Rolling(45), Span::Expanding] {
                let fits = data.slide_as_qr(span, &settings, &every(30..=150));
                assert_eq!(fits.refitted_by_qr(), 0);
            }
        }
    }
}

#[test]
fn long_and_wide_windows_agree_with_qr() {
    let settings = OlsSettings::default();
    for span in [255, 256, 263, 264, 700, 20_000].map(Span::Rolling) {
        let fits = Data::normal(3, 45_000, 2).slide_as_qr(
            span,
            &settings,
            &every((9..45_000).step_by(331)),
        );
        assert_eq!(fits.refitted_by_qr(), 0);
    }
    let wide = Data::normal(4, 900, 33);
    for span in [Span::Rolling(300), Span::Expanding] {
        let fits = wide.slide_as_qr(span, &settings, &every((60..=900).step_by(7)));
        assert_eq!(fits.refitted_by_qr(), 0);
    }
}

#[test]
fn newey_west_agrees_with_qr_for_any_number_of_lags() {
    let data = Data::normal(5, 700, 2);
    for lags in [0, 1, 7, 8, 63, 300, 5000] {
        let settings = OlsSettings { errors: Errors::NeweyWest { lags }, ..OlsSettings::default() };
        for span in [Span::Rolling(60), Span::Expanding] {
            data.slide_as_qr(span, &settings, &every((10..=700).step_by(23)));
        }
    }
}

#[test]
fn ill_scaled_columns_agree_with_qr() {
    let mut data = Data::normal(6, 300, 4);
    let measures = [(1e9, 1.0), (0.0, 1e-12), (-5e20, 1e15), (1.0, 1e-6), (1e6, 1e2)];
    for (column, (level, spread)) in data.columns().zip(measures) {
        column.iter_mut().for_each(|value| *value = level + spread * *value);
    }
    for settings in all_settings() {
        let fits = data.slide_as_qr(Span::Rolling(60), &settings, &every(60..=300));
        assert!(!settings.intercept || fits.refitted_by_qr() == 0);
    }
}

#[test]
fn ever_closer_features_and_fits_move_to_qr_before_accuracy_is_lost() {
    let mut refitted = vec![];
    for gap in [1e-1, 1e-2, 3e-3, 1e-3, 1e-4, 1e-5] {
        let normal = Data::normal(7, 400, 3);
        let near = |column: &[f64]| -> Vec<f64> {
            normal.features[0].iter().zip(column).map(|(first, own)| first + gap * own).collect()
        };
        let (mut close_features, mut close_fit) = (normal.clone(), normal.clone());
        close_features.features[1] = near(&normal.features[1]);
        close_fit.target = near(&normal.target);
        for data in [close_features, close_fit] {
            let fits =
                data.slide_as_qr(Span::Rolling(100), &OlsSettings::default(), &every(101..=400));
            refitted.push(fits.refitted_by_qr());
        }
    }
    assert_eq!((&refitted[..2], &refitted[10..]), (&[0, 0][..], &[300, 300][..]));
}

#[test]
fn persistent_correlated_features_stay_fast_and_forecast_as_qr() {
    let normal = Data::normal(8, 1000, 2);
    let (market, own) = (&normal.features[0], &normal.features[1]);
    let stock: Vec<f64> = market.iter().zip(own).map(|(market, own)| market + 0.5 * own).collect();
    let mut data = Data { features: vec![], target: normal.target[..801].to_vec() };
    for returns in [market, &stock] {
        for power in 1..=6 {
            let moment = |window: &[f64]| window.iter().map(|x| x.powi(power)).sum::<f64>() / 200.0;
            data.features.push(returns.windows(200).map(moment).collect());
        }
    }
    for selection in [Selection::None, Selection::T { cutoff: 2.0 }] {
        let settings = OlsSettings { selection, ..OlsSettings::default() };
        let fits = data.slide_as_qr(Span::Rolling(100), &settings, &every(100..800));
        assert!(fits.refitted_by_qr() < fits.len() / 4, "{} refitted", fits.refitted_by_qr());
        for end in 100..800 {
            let row = || [1.0].into_iter().chain(data.features.iter().map(|column| column[end]));
            let forecast = |estimates: Vec<f64>| -> f64 {
                row().zip(estimates).map(|(x, b)| x * b).filter(|part| !part.is_nan()).sum()
            };
            let fast = forecast((0..13).map(|term| fits.estimates(term)[end - 100]).collect());
            let fresh = forecast(data.rows(end - 100..end).qr(&settings).estimates);
            assert!(close(fast, fresh, 1e-9, 0.1), "{fast} for {fresh} at {end}");
        }
    }
}
