//! The network, against plain Adam on gradients found by finite differences.

use outsample_kernels::network::{Network, NetworkSettings};

use crate::learners::*;

fn settings(hidden: &[usize], epochs: usize) -> NetworkSettings {
    NetworkSettings { hidden: hidden.to_vec(), epochs, learning_rate: 0.01, alpha: 0.3 }
}

fn train(x: &Columns, y: &[f64], settings: &NetworkSettings) -> Network {
    Network::train(&slices(x), y, settings, 5).unwrap()
}

fn ask(network: &mut Network, asked: &Columns) -> Vec<f64> {
    let mut forecasts = vec![0.0; asked[0].len()];
    network.forecast(&slices(asked), &mut forecasts);
    forecasts
}

fn parameters(network: &Network) -> Vec<f64> {
    network.parameters().into_iter().map(f64::from).collect()
}

fn standardised(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance = values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / values.len() as f64;
    values.iter().map(|value| (value - mean) / variance.sqrt()).collect()
}

/// The output for one row, and the sum of the squared weights.
fn plain_output(mut parameters: &[f64], hidden: &[usize], mut values: Vec<f64>) -> (f64, f64) {
    let mut squares = 0.0;
    for &units in hidden.iter().chain(&[1]) {
        let weights = parameters.split_off(..values.len() * units).unwrap();
        let biases = parameters.split_off(..units).unwrap();
        squares += weights.iter().map(|weight| weight * weight).sum::<f64>();
        let floor = if parameters.is_empty() { f64::NEG_INFINITY } else { 0.0 };
        let unit = |unit: usize| {
            let terms = values.iter().zip(weights.chunks(units)).map(|(x, row)| x * row[unit]);
            (biases[unit] + terms.sum::<f64>()).max(floor)
        };
        values = (0..units).map(unit).collect();
    }
    (values[0], squares)
}

fn plain_loss(parameters: &[f64], settings: &NetworkSettings, x: &Columns, y: &[f64]) -> f64 {
    let row_loss = |(row, actual): (usize, &f64)| {
        let features = x.iter().map(|column| column[row]).collect();
        let (output, squares) = plain_output(parameters, &settings.hidden, features);
        (output - actual).powi(2) + settings.alpha * squares / y.len() as f64
    };
    y.iter().enumerate().map(row_loss).sum::<f64>() / (2 * y.len()) as f64
}

/// Adam from `weights`, on the same batches in every epoch. Returns how many epochs it ran.
fn plain_training(
    weights: &mut [f64],
    settings: &NetworkSettings,
    batches: &[(Columns, Vec<f64>)],
) -> usize {
    let rows: usize = batches.iter().map(|(_, y)| y.len()).sum();
    let mut moments = vec![(0.0, 0.0); weights.len()];
    let (mut best, mut stalled, mut step) = (f64::INFINITY, 0, 0);
    for epoch in 1..=settings.epochs {
        let mut loss = 0.0;
        for (x, y) in batches {
            let before = weights.to_vec();
            let nudged = |at: usize, by: f64| {
                let mut weights = before.clone();
                weights[at] += by;
                plain_loss(&weights, settings, x, y)
            };
            loss += nudged(0, 0.0) * y.len() as f64 / rows as f64;
            step += 1;
            let (first, second) = (0.9_f64.powi(step), 0.999_f64.powi(step));
            let rate = settings.learning_rate * (1.0 - second).sqrt() / (1.0 - first);
            for (at, (mean, square)) in moments.iter_mut().enumerate() {
                let slope = (nudged(at, 1e-6) - nudged(at, -1e-6)) / 2e-6;
                *mean = 0.9 * *mean + 0.1 * slope;
                *square = 0.999 * *square + 0.001 * slope * slope;
                weights[at] -= rate * *mean / (f64::sqrt(*square) + 1e-8);
            }
        }
        stalled = if loss > best - 1e-4 { stalled + 1 } else { 0 };
        best = best.min(loss);
        if stalled > 10 {
            return epoch;
        }
    }
    settings.epochs
}

fn standard_window(features: usize, rows: usize) -> (Columns, Vec<f64>) {
    let (x, y) = bent(1, features, rows);
    (x.iter().map(|column| standardised(column)).collect(), standardised(&y))
}

#[test]
fn training_follows_the_gradient_that_finite_differences_give() {
    let cases: [(usize, &[usize], usize); 5] =
        [(2, &[], 900), (3, &[5], 40), (17, &[18], 6), (2, &[17, 9], 6), (3, &[4, 6, 3], 12)];
    for (features, hidden, epochs) in cases {
        let (x, y) = standard_window(features, 21);
        let mut expected = parameters(&train(&x, &y, &settings(hidden, 0)));
        let ran =
            plain_training(&mut expected, &settings(hidden, epochs), &[(x.clone(), y.clone())]);
        let mut network = train(&x, &y, &settings(hidden, epochs));
        assert_eq!(network.epochs(), ran);
        assert_eq!(ran < epochs, hidden.is_empty(), "only the long run stalls");
        assert_near(&parameters(&network), &expected, 1e-5, &format!("{hidden:?}"));
        let output = |row| plain_output(&expected, hidden, x.iter().map(|it| it[row]).collect()).0;
        assert_near(&ask(&mut network, &x), &Vec::from_iter((0..21).map(output)), 1e-4, "outputs");
    }
}

#[test]
fn an_epoch_is_a_shuffled_batch_of_200_rows_and_then_the_rest() {
    let (x, y) = standard_window(2, 201);
    let [start, found] = [0, 1].map(|epochs| parameters(&train(&x, &y, &settings(&[2], epochs))));
    let explains = |&last: &usize| {
        let (mut rest, mut expected) = ((x.clone(), y.clone()), start.clone());
        let alone = rest.0.iter_mut().map(|column| vec![column.remove(last)]).collect();
        let alone = (alone, vec![rest.1.remove(last)]);
        plain_training(&mut expected, &settings(&[2], 1), &[rest, alone]);
        expected.iter().zip(&found).all(|(expected, found)| (expected - found).abs() < 1e-6)
    };
    let lasts: Vec<usize> = (0..201).filter(explains).collect();
    assert!(matches!(lasts[..], [..200]), "{lasts:?}");
}

#[test]
fn a_forecast_is_the_same_whatever_else_is_asked() {
    let ((x, y), mut asked) = (bent(3, 3, 230), normals(4, 3, 450));
    (asked[1][3], asked[0][4]) = (f64::NAN, 1e300);
    let mut network = train(&x, &y, &settings(&[20, 7], 3));
    let together = ask(&mut network, &asked);
    assert!(together[3].is_nan());
    for row in (0..450).filter(|row| ![3, 4].contains(row)) {
        assert_eq!(ask(&mut network, &rows_of(&asked, row..row + 1)), [together[row]]);
    }
}

#[test]
fn units_levels_and_constant_columns_change_nothing() {
    let (mut x, y) = bent(5, 3, 60);
    x[2].fill(0.1);
    let (asked, settings) = (normals(6, 3, 10), settings(&[8], 10));
    let expected = ask(&mut train(&x, &y, &settings), &asked);
    for (scale, level) in [(1e-200, 0.0), (1e200, 0.0), (1.0, 1e9)] {
        let moved = |columns: &Columns| mapped(columns, |value| scale * value + level);
        let mut asked = moved(&asked);
        asked[2].reverse();
        let found = ask(&mut train(&moved(&x), &moved(&vec![y.clone()])[0], &settings), &asked);
        let found: Vec<f64> = found.iter().map(|value| (value - level) / scale).collect();
        assert_near(&found, &expected, 1e-4, &format!("{scale} x + {level}"));
    }
    assert_eq!(ask(&mut train(&x, &[0.7; 60], &settings), &asked), [0.7; 10]);
}

#[test]
fn a_loss_that_overflows_gives_no_network() {
    let (x, y) = bent(7, 2, 30);
    let wild = NetworkSettings { learning_rate: 1e20, ..settings(&[4, 4], 5) };
    assert!(Network::train(&slices(&x), &y, &wild, 0).is_none());
}
