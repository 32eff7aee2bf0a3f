//! The forest, against a plain recursive tree.

use outsample_kernels::forest::{Forest, ForestSettings};

use crate::learners::*;

const TREE: ForestSettings = ForestSettings {
    trees: 1,
    max_depth: usize::MAX,
    min_leaf: 1,
    max_features: usize::MAX,
    bootstrap: false,
};

fn ask(forest: &mut Forest, asked: &Columns) -> Vec<f64> {
    let mut forecasts = vec![0.0; asked[0].len()];
    forest.forecast(&slices(asked), &mut forecasts);
    forecasts
}

fn forecast(x: &Columns, y: &[f64], settings: ForestSettings, asked: &Columns) -> Vec<f64> {
    ask(&mut Forest::new(&slices(x), y, settings, 7), asked)
}

/// What a tree on `rows` may forecast at `point`: several values, where splits are equally good.
fn plain(
    x: &Columns,
    y: &[f64],
    rows: &[usize],
    limits: (usize, usize),
    point: &[f64],
) -> Vec<f64> {
    let (depth, min_leaf) = limits;
    let mean = |rows: &[usize]| rows.iter().map(|&row| y[row]).sum::<f64>() / rows.len() as f64;
    let error = |rows: &[usize]| {
        let mean = mean(rows);
        rows.iter().map(|&row| (y[row] - mean).powi(2)).sum::<f64>()
    };
    let mut splits: Vec<(f64, Vec<usize>)> = Vec::new();
    for (column, &own) in x.iter().zip(point).filter(|_| depth > 0 && error(rows) > 0.0) {
        let mut values: Vec<f64> = rows.iter().map(|&row| column[row]).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        for threshold in values.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0) {
            let (same, other): (Vec<usize>, Vec<usize>) =
                rows.iter().partition(|&&row| (column[row] <= threshold) == (own <= threshold));
            if same.len().min(other.len()) >= min_leaf {
                splits.push((error(&same) + error(&other), same));
            }
        }
    }
    let Some(least) = splits.iter().map(|split| split.0).min_by(f64::total_cmp) else {
        return vec![mean(rows)];
    };
    let best = splits.iter().filter(|split| split.0 < least + 1e-9);
    best.flat_map(|(_, side)| plain(x, y, side, (depth - 1, min_leaf), point)).collect()
}

#[test]
fn a_single_tree_is_the_plain_recursive_one() {
    let (mut points, mut unambiguous) = (0, 0);
    for seed in 0..60 {
        let rows = [1, 2, 9, 40, 70][seed % 5];
        let (x, y) = bent(seed as u64, 3, rows + 12);
        // Coarse grids give ties, and points that lie exactly on a threshold.
        let grid = [2.0, 4.0, 4096.0][seed % 3];
        let mut all = mapped(&x, |value| (value * grid).round() / grid + 0.0);
        all.insert(seed % 4, vec![0.25; rows + 12]);
        let (x, y) = (rows_of(&all, 0..rows), &y[..rows]);
        let (max_depth, min_leaf) = [(99, 1), (3, 1), (99, 5), (2, 4)][seed / 5 % 4];
        let found = forecast(&x, y, ForestSettings { max_depth, min_leaf, ..TREE }, &all);
        for (row, found) in found.iter().enumerate() {
            let point: Vec<f64> = all.iter().map(|column| column[row]).collect();
            let allowed = plain(&x, y, &Vec::from_iter(0..rows), (max_depth, min_leaf), &point);
            let matches = allowed.iter().filter(|value| (*value - found).abs() < 1e-12).count();
            assert!(matches > 0, "seed {seed}, row {row}: {found} is not in {allowed:?}");
            points += 1;
            unambiguous += usize::from(matches == allowed.len());
        }
    }
    assert!(unambiguous * 10 > points * 9);
}

#[test]
fn a_forecast_is_the_same_whatever_else_is_asked_and_on_any_threads() {
    for (rows, max_depth, min_leaf, max_features) in
        [(90, 99, 1, 2), (200, 4, 3, 5), (9000, 3, 1, 1)]
    {
        let settings =
            ForestSettings { trees: 9, max_depth, min_leaf, max_features, bootstrap: true };
        let ((x, y), asked) = (bent(1, 5, rows), normals(2, 5, 12));
        let [together, threaded] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| forecast(&x, &y, settings, &asked))
        });
        assert_eq!(together, threaded);
        let mut kept = Forest::new(&slices(&x), &y, settings, 7);
        for (row, &expected) in together.iter().enumerate() {
            let one = rows_of(&asked, row..row + 1);
            assert_eq!(forecast(&x, &y, settings, &one), [expected]);
            assert_eq!(ask(&mut kept, &one), [expected]);
        }
        assert_ne!(ask(&mut Forest::new(&slices(&x), &y, settings, 8), &asked), together);
    }
}

#[test]
fn a_bootstrap_weighs_rows_by_their_draws_but_min_leaf_counts_each_once() {
    // Of the 27 samples of three rows, 19 hold the last, and they draw it once on average.
    let (x, y, last) = (vec![vec![0.0, 1.0, 2.0]], [0.0, 0.0, 1.0], vec![vec![2.0]]);
    let many = ForestSettings { trees: 20_000, bootstrap: true, ..TREE };
    assert_near(&forecast(&x, &y, many, &last), &[19.0 / 27.0], 0.01, "split");
    // Four draws often make two pairs, but make four distinct rows in only 24 samples of 256.
    let (x, y, last) = (vec![vec![0.0, 1.0, 2.0, 3.0]], [0.0, 0.0, 1.0, 1.0], vec![vec![3.0]]);
    let found = forecast(&x, &y, ForestSettings { min_leaf: 2, ..many }, &last);
    assert_near(&found, &[0.5 + 0.5 * 24.0 / 256.0], 0.01, "two rows a leaf");
}

#[test]
fn features_are_drawn_until_one_varies() {
    let (signal, noise) = (vec![0.0, 0.0, 1.0, 1.0], vec![0.0, 1.0, 0.0, 1.0]);
    let x = [vec![signal.clone(), noise], vec![vec![5.0; 4]; 8]].concat();
    // A stump forecasts 1 for the last row if it draws the signal, and else 0.5. Of the 45 pairs of
    // features, 9 hold the signal, and 28 are constant and lead on to either of the two that vary.
    for (max_features, chance) in [(1, 0.5), (2, 23.0 / 45.0), (9, 0.9), (10, 1.0)] {
        let stumps = ForestSettings { trees: 10_000, max_depth: 1, max_features, ..TREE };
        let found = forecast(&x, &signal, stumps, &rows_of(&x, 3..4));
        assert_near(&found, &[0.5 + 0.5 * chance], 0.01, &format!("{max_features} features"));
    }
}

#[test]
fn a_split_that_gains_nothing_is_taken() {
    let (x, y) = (vec![vec![0.0, 0.0, 1.0, 1.0], vec![0.0, 1.0, 0.0, 1.0]], [0.0, 1.0, 1.0, 0.0]);
    assert_eq!(forecast(&x, &y, TREE, &x), y);
}

#[test]
fn units_and_levels_change_no_split() {
    let ((x, y), asked) = (bent(3, 3, 80), normals(4, 3, 30));
    let expected = forecast(&x, &y, TREE, &asked);
    for (scale, level) in [(1e-12, 0.0), (1e200, 0.0), (1.0, 1e9)] {
        let moved = |columns| mapped(columns, |value| scale * value + level);
        assert_near(&forecast(&moved(&x), &y, TREE, &moved(&asked)), &expected, 1e-12, "features");
        let y: Vec<f64> = y.iter().map(|value| scale * value).collect();
        let found: Vec<f64> = forecast(&x, &y, TREE, &asked).iter().map(|it| it / scale).collect();
        assert_near(&found, &expected, 1e-12, "target");
    }
}

#[test]
fn rounding_noise_is_no_difference_and_a_missing_feature_gives_no_forecast() {
    let x = vec![vec![0.3, 0.1 + 0.2, 0.3, 0.1 + 0.2], vec![0.0, 1e-17, 1.0, 1.0]];
    assert_eq!(forecast(&x, &[1.0, 2.0, 3.0, 4.0], TREE, &x), [1.5, 1.5, 3.5, 3.5]);
    assert!(
        forecast(&x, &[1.0, 2.0, 3.0, 4.0], TREE, &vec![vec![f64::NAN], vec![0.0]])[0].is_nan()
    );
}
