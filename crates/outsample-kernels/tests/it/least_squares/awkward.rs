//! Data on which sliding regressions commonly go wrong.

use outsample_kernels::Span;
use outsample_kernels::least_squares::TermState::{Collinear, Deselected, Kept};
use outsample_kernels::least_squares::{OlsSettings, Selection, rolling_ols};

use super::{Data, all_settings, close, every};

/// Checks each row of `rolling_ols` against a fresh fit of the rows that `window` gives, if any.
#[track_caller]
fn assert_rolls_as_qr(data: &Data, span: Span, window: impl Fn(usize) -> Option<Data>) {
    let fits = rolling_ols(&data.target, &data.slices(), span);
    for row in 0..data.len() {
        let fresh = window(row).map(|window| window.qr(&OlsSettings::default()));
        let r2 = fresh.as_ref().map_or(f64::NAN, |fit| fit.r2);
        assert!(close(fits.r2()[row], r2, 1e-9, 1.0), "row {row}");
        for term in 0..=data.features.len() {
            let (estimate, error) = fresh
                .as_ref()
                .map_or((f64::NAN, f64::NAN), |fit| (fit.estimates[term], fit.std_errors[term]));
            assert!(close(fits.params(term)[row], estimate, 1e-9, error), "row {row}");
            assert!(close(fits.std_errors(term)[row], error, 1e-9, 0.0), "row {row}");
            assert!(close(fits.t_scores(term)[row], estimate / error, 1e-9, 1.0), "row {row}");
        }
    }
}

#[test]
fn outlier_leaves_no_trace_after_it_exits_the_window() {
    let clean = Data::normal(10, 3000, 1);
    let mut spoilt = clean.clone();
    spoilt.features[0][500] = 1e9;
    let (span, settings) = (Span::Rolling(100), OlsSettings::default());
    spoilt.slide_as_qr(span, &settings, &every(100..=3000));
    let [clean, spoilt] =
        [clean, spoilt].map(|data| data.slide(span, &settings, &every(601..=3000)));
    assert_eq!(clean.estimates(1), spoilt.estimates(1));
    assert_eq!(clean.t_scores(1), spoilt.t_scores(1));
}

#[test]
fn warm_up_ends_at_the_first_full_window() {
    let data = Data::normal(11, 40, 1);
    for length in [3, 4, 5, 8, 9, 40, 41] {
        let window = |row: usize| Some(data.rows((row + 1).checked_sub(length)?..row + 1));
        assert_rolls_as_qr(&data, Span::Rolling(length), window);
    }
    assert!(rolling_ols(&[], &[&[]], Span::Expanding).r2().is_empty());
}

#[test]
fn missing_rows_spoil_only_the_rolling_windows_that_hold_them() {
    let mut data = Data::normal(12, 4500, 2);
    data.features[1][1900..2200].fill(f64::NAN);
    data.target[3000] = f64::INFINITY;
    for length in [5, 50, 300] {
        assert_rolls_as_qr(&data, Span::Rolling(length), |row| {
            let mut window = data.rows((row + 1).checked_sub(length)?..row + 1);
            let finite = window.columns().flatten().all(|value| value.is_finite());
            finite.then_some(window)
        });
    }
}

#[test]
fn expanding_windows_skip_missing_rows() {
    let mut data = Data::normal(13, 200, 1);
    let gaps = [0, 1, 50, 51, 52, 199];
    gaps.iter().for_each(|&row| data.features[0][row] = f64::NAN);
    assert_rolls_as_qr(&data, Span::Expanding, |row| {
        let mut window = data.rows(0..row + 1);
        for &gap in gaps.iter().rev().filter(|&&gap| gap <= row) {
            window.columns().for_each(|column| _ = column.remove(gap));
        }
        (window.len() >= 2).then_some(window)
    });
}

#[test]
fn a_large_level_costs_no_accuracy() {
    let mut raised = Data::normal(14, 200, 2);
    raised.columns().flatten().for_each(|value| *value += 1e9);
    let mut lowered = raised.clone();
    lowered.columns().flatten().for_each(|value| *value -= 1e9);
    let (settings, ends) = (OlsSettings::default(), every(50..=200));
    let fits = raised.slide_as_qr(Span::Rolling(50), &settings, &ends);
    for (&slope, end) in fits.estimates(1).iter().zip(ends) {
        assert!(close(slope, lowered.rows(end - 50..end).qr(&settings).estimates[1], 1e-13, 1.0));
    }
}

#[test]
fn a_sum_of_earlier_features_is_dropped_and_changes_nothing_else() {
    let plain = Data::normal(15, 1500, 3);
    let mut data = plain.clone();
    data.features
        .insert(2, plain.features[0].iter().zip(&plain.features[1]).map(|(a, b)| a + b).collect());
    let ends = every((20..=1500).step_by(37));
    for settings in all_settings() {
        for span in [Span::Rolling(40), Span::Rolling(500), Span::Expanding] {
            let sum = 2 + usize::from(settings.intercept);
            let fits = data.slide_as_qr(span, &settings, &ends);
            assert!(fits.states(sum).iter().all(|&state| state == Collinear));
            let without = plain.slide(span, &settings, &ends);
            for (&found, &expected) in fits.estimates(sum + 1).iter().zip(without.estimates(sum)) {
                assert!(close(found, expected, 1e-10, 1.0));
            }
        }
    }
}

#[test]
fn a_dummy_is_dropped_only_where_it_is_constant() {
    let mut data = Data::normal(16, 300, 2);
    data.features[0] = (0..300).map(|row| if row < 150 { 0.0 } else { 0.1 }).collect();
    let fits = data.slide_as_qr(Span::Rolling(50), &OlsSettings::default(), &every(50..=300));
    for (end, &state) in (50..).zip(fits.states(1)) {
        assert_eq!(state, if (151..200).contains(&end) { Kept } else { Collinear }, "{end}");
    }
}

#[test]
fn a_feature_that_varies_only_by_rounding_is_constant() {
    let mut data = Data::normal(17, 100, 2);
    data.features[0].iter_mut().for_each(|value| *value = 1.0 + 1e-15 * *value);
    let fits = data.slide_as_qr(Span::Rolling(30), &OlsSettings::default(), &every(30..=100));
    assert!(fits.states(1).iter().all(|&state| state == Collinear));
}

#[test]
fn a_collinear_feature_is_still_found_after_many_rows() {
    let mut data = Data::normal(18, 300_000, 2);
    data.features
        .push(data.features[0].iter().zip(&data.features[1]).map(|(a, b)| a - b).collect());
    let fits = data.slide_as_qr(Span::Expanding, &OlsSettings::default(), &[131_072, 299_999]);
    assert_eq!(fits.states(3), [Collinear; 2]);
}

#[test]
fn too_few_pairs_give_estimates_without_errors() {
    let data = Data::normal(19, 3, 4);
    for settings in all_settings() {
        data.slide_as_qr(Span::Expanding, &settings, &[0, 1, 2, 3]);
        let fit = data.qr(&settings);
        assert_eq!(fit.states[..4], [Kept, Kept, Kept, Collinear]);
        assert!(fit.estimates[..3].iter().all(|estimate| estimate.is_finite()));
        assert!(fit.std_errors.iter().chain([&fit.aic, &fit.adjusted_r2]).all(|x| x.is_nan()));
    }
}

#[test]
fn a_perfect_fit_keeps_just_the_terms_that_it_needs() {
    let mut data = Data::normal(20, 60, 4);
    data.target = data.features[2].iter().map(|value| 0.7 * value).collect();
    for settings in all_settings().iter().filter(|settings| settings.selection != Selection::None) {
        let fits = data.slide_as_qr(Span::Rolling(30), settings, &[45]);
        let first = usize::from(settings.intercept);
        let states = [0, 2, 3].map(|feature| fits.states(first + feature)[0]);
        assert_eq!(states, [Deselected, Kept, Deselected]);
        assert!(close(fits.estimates(first + 2)[0], 0.7, 1e-14, 0.0));
        assert_eq!((fits.r2()[0], fits.std_errors(first + 2)[0]), (1.0, 0.0));
        assert!(fits.t_scores(first + 2)[0].is_nan() && fits.aic()[0].is_nan());
    }
}

#[test]
fn a_constant_target_is_its_own_forecast_and_has_no_r2() {
    let mut data = Data::normal(21, 100, 1);
    data.target[..20].fill(1e12);
    data.target[20..].fill(0.1);
    let fits = data.slide(Span::Rolling(50), &OlsSettings::default(), &every(70..=100));
    assert_eq!((fits.estimates(0), fits.estimates(1)), (&[0.1; 31][..], &[0.0; 31][..]));
    assert!(fits.r2().iter().all(|r2| r2.is_nan()));
}

#[test]
fn extreme_units_leave_the_t_scores_unchanged() {
    let (plain, ends) = (Data::normal(22, 200, 2), every((20..=200).step_by(9)));
    let units = [
        [1e150; 3],
        [1e-150; 3],
        [1e-150, 1e150, 1.0],
        [1e-58, 1e58, 1e58],
        [1e300; 3],
        [1e-290; 3],
    ];
    for units in units {
        let mut data = plain.clone();
        for (column, unit) in data.columns().zip(units) {
            column.iter_mut().for_each(|value| *value *= unit);
        }
        for settings in all_settings() {
            let [found, expected] =
                [&data, &plain].map(|data| data.slide(Span::Expanding, &settings, &ends));
            for (&found, &expected) in found.t_scores(1).iter().zip(expected.t_scores(1)) {
                assert!(close(found, expected, 1e-11, 1.0), "{found} for {expected} in {units:?}");
            }
        }
    }
}
