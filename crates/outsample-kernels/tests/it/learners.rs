//! Simulated windows for the forest and the network.

use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

pub(crate) type Columns = Vec<Vec<f64>>;

pub(crate) fn normals(seed: u64, columns: usize, rows: usize) -> Columns {
    let mut draws = StandardNormal.sample_iter(Random::seed_from_u64(seed));
    (0..columns).map(|_| draws.by_ref().take(rows).collect()).collect()
}

/// At least two features, and a noisy target that bends in the first two.
pub(crate) fn bent(seed: u64, features: usize, rows: usize) -> (Columns, Vec<f64>) {
    let mut x = normals(seed, features + 1, rows);
    let noise = x.remove(features);
    let y = (0..rows).map(|row| x[0][row].abs() + x[0][row] * x[1][row] + 0.5 * noise[row]);
    let y = y.collect();
    (x, y)
}

pub(crate) fn slices(columns: &Columns) -> Vec<&[f64]> {
    columns.iter().map(Vec::as_slice).collect()
}

pub(crate) fn rows_of(columns: &Columns, rows: std::ops::Range<usize>) -> Columns {
    columns.iter().map(|column| column[rows.clone()].to_vec()).collect()
}

pub(crate) fn mapped(columns: &Columns, change: impl Fn(f64) -> f64) -> Columns {
    columns.iter().map(|column| column.iter().map(|&value| change(value)).collect()).collect()
}

#[track_caller]
pub(crate) fn assert_near(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "{what}, at {at}: {found} != {expected}");
    }
}
