//! Ridge, lasso and elastic net agree with coordinate descent on each window.

use outsample::Output;

use crate::slow::{dot, mean};
use crate::support::*;

const STUDY: &str = "target = 'future(y, 2)'\n[[model]]\nfeatures = ['x', 'z', 'P']\nwindow = 30\n";

fn table(unit: f64) -> outsample::Table {
    let (x, z, noise) = (normals(1, 120), normals(2, 120), normals(3, 120));
    let y = (0..120).map(|row: usize| unit * (x[row.saturating_sub(2)] + noise[row])).collect();
    let z = x.iter().zip(z).map(|(x, z)| x + 0.5 * z).collect();
    daily([("y", y), ("x", x), ("z", z), ("P", random_walk(4, 120))])
}

/// The intercept and slopes that minimise mean(residual²)/2 + l1 × Σ|b| + l2 × Σb²/2.
fn descend(features: [&[f64]; 3], target: &[f64], l1: f64, l2: f64) -> Vec<f64> {
    let pairs = target.len() as f64;
    let less_mean = |values: &[f64]| values.iter().map(|x| x - mean(values)).collect::<Vec<f64>>();
    let (centred, mut residuals, mut slopes) =
        (features.map(less_mean), less_mean(target), [0.0; 3]);
    for _ in 0..2000 {
        for (slope, values) in slopes.iter_mut().zip(&centred) {
            let deviation = (dot(values, values) / pairs).sqrt();
            let pull = dot(values, &residuals) / pairs / deviation + *slope * deviation;
            let next = (pull.abs() - l1).max(0.0).copysign(pull) / (1.0 + l2) / deviation;
            residuals.iter_mut().zip(values).for_each(|(rest, x)| *rest -= (next - *slope) * x);
            *slope = next;
        }
    }
    [mean(target) - dot(&slopes, &features.map(mean))].into_iter().chain(slopes).collect()
}

#[test]
fn forecasts_and_the_in_sample_fit_match_coordinate_descent() {
    let table = table(1.0);
    let (y, features) = (column(&table, "y"), ["x", "z", "P"].map(|name| column(&table, name)));
    for (settings, l1, l2, l2_of_one_pair) in [
        ("kind = 'ridge'\npenalty = 6", 0.0, 0.0, 6.0),
        ("kind = 'lasso'\npenalty = [0.1]", 0.1, 0.0, 0.0),
        ("kind = 'elastic-net'\npenalty = 0.2", 0.1, 0.1, 0.0),
        ("kind = 'elastic-net'\npenalty = 0.2\nl1_ratio = 0.25", 0.05, 0.15, 0.0),
    ] {
        let fit = |first: usize, end: usize| {
            let l2 = l2 + l2_of_one_pair / (end - first) as f64;
            descend(features.map(|x| &x[first..end]), &y[first + 2..end + 2], l1, l2)
        };
        let forecast = |t: usize| {
            dot(&fit(t - 31, t - 1), &[1.0, features[0][t], features[1][t], features[2][t]])
        };
        let found = run(&format!("{STUDY}{settings}"), &table);
        let expected: Vec<f64> = (31..120).map(forecast).collect();
        assert_close(&found.numbers(Output::Forecasts, "forecast"), &expected, 1e-9, settings);
        assert!(found.numbers(Output::Coefficients, "std_error").iter().all(|it| it.is_nan()));
        let summary = serde_json::to_value(&found.summary).unwrap();
        let terms = summary["models"][0]["in_sample"]["terms"].as_array().unwrap();
        let estimates: Vec<f64> = terms.iter().map(|it| it["estimate"].as_f64().unwrap()).collect();
        assert_close(&estimates, &fit(0, 118), 1e-9, settings);
    }
}

#[test]
fn a_list_starts_with_its_first_penalty_and_ends_with_its_best() {
    let [both, heavy, light] = ["[100, 0.05]", "100", "0.05"].map(|penalty| {
        let text = format!("{STUDY}kind = 'lasso'\npenalty = {penalty}");
        run(&text, &table(1.0)).numbers(Output::Forecasts, "forecast")
    });
    assert_eq!(both[..2], heavy[..2]);
    assert_eq!(both[60..], light[60..]);
}

#[test]
fn the_default_penalties_do_not_depend_on_the_targets_units() {
    for kind in ["ridge", "lasso", "elastic-net"] {
        let [small, large] = [1e-3, 1e9].map(|unit| {
            let found = run(&format!("{STUDY}kind = '{kind}'"), &table(unit));
            found
                .numbers(Output::Forecasts, "forecast")
                .iter()
                .map(|f| f / unit)
                .collect::<Vec<_>>()
        });
        assert_close(&small, &large, 1e-9, kind);
    }
}

#[test]
fn a_constant_feature_is_named_and_features_may_outnumber_pairs() {
    let text = "target = 'future(y, 1)'\n\
                model = { kind = 'ridge', penalty = 1, features = ['lags(x, 9)', 'P > 0'], window = 5 }";
    let notes = run(text, &table(1.0)).notes();
    assert!(notes.contains("`P > 0` in"), "{notes}");
}

#[test]
fn bad_settings_are_refused() {
    for (settings, cause) in [
        ("kind = 'ridge'\npenalty = [1, -1]", "must be a number from 0"),
        ("kind = 'lasso'\npenalty = []", "empty list"),
        ("kind = 'lasso'\nl1_ratio = 1", "does not take it"),
        ("kind = 'elastic-net'\nl1_ratio = 2", "from 0 to 1"),
    ] {
        let message = refusal(&format!("{STUDY}{settings}"), &[table(1.0)]);
        assert!(message.contains(cause), "{message}");
    }
}
