//! The rolling statistics against a plain, slow computation of every window.

use outsample_kernels::Span;
use outsample_kernels::rolling::{self, Moment};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) const MOMENTS: [Moment; 6] =
    [Moment::Sum, Moment::Mean, Moment::Std, Moment::Skew, Moment::Kurt, Moment::ZScore];
const LEVELS: [f64; 6] = [0.0, 0.05, 0.25, 0.5, 0.999, 1.0];

pub(crate) fn noise(rows: usize, seed: u64) -> Vec<f64> {
    Xoshiro256PlusPlus::seed_from_u64(seed).sample_iter(StandardNormal).take(rows).collect()
}

/// The moments, the quantiles, the minimum and the maximum.
pub(crate) fn statistics(x: &[f64], span: Span) -> Vec<Vec<f64>> {
    let mut columns = rolling::moments(x, span, &MOMENTS);
    columns.extend(rolling::quantiles(x, span, &LEVELS));
    columns.extend([rolling::minimum(x, span), rolling::maximum(x, span)]);
    columns
}

/// The values of the window that ends at `row`, if it has all that it needs.
fn window_at(x: &[f64], span: Span, row: usize) -> Option<Vec<f64>> {
    let values: Vec<_> =
        x[span.start(row + 1)..=row].iter().copied().filter(|value| value.is_finite()).collect();
    let needed = if let Span::Rolling(length) = span { length.max(1) } else { 1 };
    (values.len() >= needed).then_some(values)
}

/// Adds in halves, because a running total of many tied values drifts.
fn pairwise_sum(terms: &[f64]) -> f64 {
    if terms.len() <= 4 {
        return terms.iter().sum();
    }
    let (first, second) = terms.split_at(terms.len() / 2);
    pairwise_sum(first) + pairwise_sum(second)
}

/// Each statistic by its definition, with the size against which its error is judged.
fn plain(mut values: Vec<f64>, latest: f64) -> Vec<(f64, f64)> {
    let n = values.len() as f64;
    let total = |term: &dyn Fn(f64) -> f64| {
        pairwise_sum(&values.iter().map(|&value| term(value)).collect::<Vec<_>>())
    };
    let (sum, size) = (total(&|value| value), total(&f64::abs));
    // The corrected two-pass method: what rounding left of the mean is taken out again.
    let rough = sum / n;
    let rest = total(&|value| value - rough) / n;
    let deviation = |value: f64| value - rough - rest;
    let std = (total(&|value| deviation(value).powi(2)) / (n - 1.0)).sqrt();
    let power = |order| total(&|value| (deviation(value) / std).powi(order));
    let skew = n / ((n - 1.0) * (n - 2.0)) * power(3);
    let kurt =
        (n * (n + 1.0) / (n - 1.0) * power(4) - 3.0 * (n - 1.0).powi(2)) / ((n - 2.0) * (n - 3.0));
    let mut all = vec![(sum, size), (rough + rest, size / n), (std, std)];
    all.extend([skew, kurt, deviation(latest) / std].map(|ratio| (ratio, 3.0 + ratio.abs())));

    values.sort_by(f64::total_cmp);
    for level in LEVELS.into_iter().chain([0.0, 1.0]) {
        let place = level * (n - 1.0);
        let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
        all.push((below + (above - below) * place.fract(), 0.0));
    }
    all
}

fn assert_close(got: f64, expected: f64, size: f64, place: impl std::fmt::Debug) {
    let close =
        if expected.is_finite() { (got - expected).abs() <= 1e-13 * size } else { got.is_nan() };
    assert!(close, "{place:?}: got {got:e}, expected {expected:e}");
}

/// Checks every statistic on every `stride`-th row.
pub(crate) fn assert_matches_plain(x: &[f64], span: Span, stride: usize) {
    let columns = statistics(x, span);
    assert!(columns.iter().all(|column| column.len() == x.len()));
    for row in (0..x.len()).step_by(stride) {
        let expected = match window_at(x, span, row) {
            Some(values) => plain(values, x[row]),
            None => vec![(f64::NAN, 0.0); columns.len()],
        };
        for (column, (expected, size)) in expected.into_iter().enumerate() {
            assert_close(columns[column][row], expected, size, (span, row, column));
        }
    }
}

/// Noise, ties, a trend, two distant clusters, and gaps of each kind.
fn shapes(rows: usize, seed: u64) -> [Vec<f64>; 5] {
    let x = noise(rows, seed);
    let shaped = |shape: fn(usize, f64) -> f64| (0..rows).map(|row| shape(row, x[row])).collect();
    [
        shaped(|_, value| value),
        shaped(|_, value| value.round()),
        shaped(|row, value| value - row as f64),
        shaped(|row, value| value + (row % 2) as f64 * 1e3),
        shaped(|row, value| match row % 1_700 {
            0 | 1 | 30 => f64::NAN,
            11 => f64::INFINITY,
            250 => f64::NEG_INFINITY,
            _ => value,
        }),
    ]
}

#[test]
fn short_series_match_at_every_length_and_window() {
    for rows in 0..40 {
        for x in shapes(rows, rows as u64) {
            for span in (0..=rows + 1).chain([usize::MAX]).map(Span::Rolling) {
                assert_matches_plain(&x, span, 1);
            }
            assert_matches_plain(&x, Span::Expanding, 1);
        }
    }
}

#[test]
fn long_windows_match() {
    for x in shapes(9_000, 1) {
        for length in [63, 64, 200, 511, 512, 513, 700, 1_025, 1_400, 4_500] {
            assert_matches_plain(&x, Span::Rolling(length), 37);
        }
        assert_matches_plain(&x, Span::Expanding, 97);
    }
}

#[test]
fn series_long_enough_for_threads_match() {
    let x = noise(70_000, 2);
    assert_matches_plain(&x, Span::Rolling(5), 1);
    assert_matches_plain(&x, Span::Rolling(1_000), 211);
    assert_matches_plain(&x, Span::Expanding, 9_999);
}

#[test]
fn products_match_and_recover_from_a_zero() {
    let mut x: Vec<_> = shapes(3_000, 3)[4].iter().map(|value| 1.0 + value / 100.0).collect();
    x[2_000] = 0.0;
    for span in [1, 2, 7, 200, 600].map(Span::Rolling).into_iter().chain([Span::Expanding]) {
        for (row, got) in rolling::product(&x, span).into_iter().enumerate() {
            let expected = window_at(&x, span, row).map_or(f64::NAN, |v| v.iter().product());
            assert_close(got, expected, expected, (span, row));
        }
    }
}

#[test]
fn ewm_is_the_weighted_mean_of_the_values_so_far() {
    let x = &shapes(400, 4)[4];
    for span in [1.5, 10.0, 1e6] {
        let decay: f64 = 1.0 - 2.0 / (span + 1.0);
        for (row, got) in rolling::ewm(x, span).into_iter().enumerate() {
            let known = || (0..=row).filter(|&earlier| x[earlier].is_finite());
            let weight = |earlier: usize| decay.powi((row - earlier) as i32);
            let total: f64 = known().map(|earlier| weight(earlier) * x[earlier]).sum();
            assert_close(got, total / known().map(weight).sum::<f64>(), 1.0, (span, row));
        }
    }
}
