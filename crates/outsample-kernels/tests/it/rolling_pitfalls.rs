//! The inputs on which rolling statistics usually go wrong.

use outsample_kernels::Span;
use outsample_kernels::rolling::{self, Moment};

use crate::rolling_plain::{MOMENTS, assert_matches_plain, noise, statistics};

fn bits(column: &[f64]) -> Vec<u64> {
    column.iter().map(|value| value.to_bits()).collect()
}

/// The bits of every function's first `rows` rows.
fn all_bits(x: &[f64], span: Span, rows: usize) -> Vec<Vec<u64>> {
    let mut columns = statistics(x, span);
    columns.extend([rolling::product(x, span), rolling::ewm(x, 10.0)]);
    columns.iter().map(|column| bits(&column[..rows])).collect()
}

#[test]
fn outlier_leaves_no_trace_after_it_exits_the_window() {
    // Row 499 ends a block of 100, so there the outlier is the pivot.
    for row in [499, 500] {
        let mut x = noise(3_000, 1);
        x[row] = 1e9;
        assert_matches_plain(&x, Span::Rolling(100), 1);
    }
}

#[test]
fn later_rows_never_change_earlier_results() {
    let mut x = noise(40_000, 2);
    x[1_500] = f64::NAN;
    x[3_000..3_100].fill(1e6);
    for span in [1, 3, 200, 1_000].map(Span::Rolling).into_iter().chain([Span::Expanding]) {
        let whole = all_bits(&x, span, 20_000);
        for rows in [1, 3, 199, 200, 201, 1_000, 1_601, 3_000, 20_000] {
            let cut = all_bits(&x[..rows], span, rows);
            assert!(cut.iter().zip(&whole).all(|(cut, whole)| *cut == whole[..rows]), "{span:?}");
        }
    }
}

#[test]
fn thread_count_never_changes_a_result() {
    let x: Vec<_> = noise(70_000, 3).iter().map(|value| (value * 50.0).round() / 10.0).collect();
    for span in [Span::Rolling(7), Span::Rolling(1_500), Span::Expanding] {
        let [one, many] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| all_bits(&x, span, x.len()))
        });
        assert!(one == many, "{span:?}");
    }
}

#[test]
fn a_moment_does_not_depend_on_what_else_is_wanted() {
    let x = noise(2_000, 4);
    for span in [Span::Rolling(30), Span::Rolling(600), Span::Expanding] {
        for (moment, together) in MOMENTS.into_iter().zip(rolling::moments(&x, span, &MOMENTS)) {
            assert!(bits(&rolling::moments(&x, span, &[moment])[0]) == bits(&together));
        }
    }
}

#[test]
fn the_six_moments_are_those_of_the_separate_functions() {
    for (rows, window) in [(0, 5), (20, 0), (20, 5), (20, usize::MAX), (40_000, 200)] {
        let (x, span) = (noise(rows, 5), Span::Rolling(window));
        let mut expected = rolling::moments(&x, span, &MOMENTS[1..5]);
        for level in [0.95, 0.75] {
            let tails = rolling::quantiles(&x, span, &[level, 1.0 - level]);
            let pairs = tails[0].iter().zip(&tails[1]);
            expected.push(pairs.map(|(&up, &down)| rolling::tail_ratio(up, down)).collect());
        }
        for (got, expected) in rolling::rolling_moments(&x, window).iter().zip(&expected) {
            assert!(bits(got) == bits(expected));
        }
    }
}

#[test]
fn results_are_right_again_after_a_run_of_missing_rows() {
    let mut x = noise(2_400, 6);
    x[900..1_200].fill(f64::NAN);
    for span in [Span::Rolling(50), Span::Rolling(800), Span::Expanding] {
        assert_matches_plain(&x, span, 1);
    }
    assert_matches_plain(&[f64::NAN; 9], Span::Expanding, 1);
}

#[test]
fn constant_windows_have_no_spread_and_no_shape() {
    let mut x: Vec<_> = noise(37, 7).iter().map(|value| value * 1e12).collect();
    x.extend([0.1; 50]);
    for length in 2..=50 {
        let columns = rolling::moments(&x, Span::Rolling(length), &MOMENTS[1..]);
        for row in 36 + length..x.len() {
            assert_eq!((columns[0][row], columns[1][row]), (0.1, 0.0));
            assert!(columns[2..].iter().all(|column| column[row].is_nan()));
        }
    }
    assert_eq!(rolling::ewm(&[0.1; 50], 7.0), [0.1; 50]);
}

#[test]
fn a_large_level_costs_no_digits() {
    let x: Vec<_> = noise(2_000, 8).iter().map(|value| value + 1e9).collect();
    for span in [Span::Rolling(5), Span::Rolling(200), Span::Expanding] {
        assert_matches_plain(&x, span, 1);
    }
}

/// NIST's NumAcc2 to NumAcc4 are a centre, then 500 pairs 0.1 either side of it. Their certified
/// standard deviation of 0.1 can be met only as closely as the values can be stored.
#[test]
fn nist_numacc_sets_give_their_certified_values() {
    let sets = [
        (1.2, [1.1, 1.3], 1e-15),
        (1_000_000.2, [1_000_000.1, 1_000_000.3], 4e-11),
        (10_000_000.2, [10_000_000.1, 10_000_000.3], 6e-10),
    ];
    for (centre, pair, storage_error) in sets {
        let x = [vec![centre], pair.repeat(500)].concat();
        for span in [Span::Rolling(1_001), Span::Expanding] {
            let columns = rolling::moments(&x, span, &[Moment::Mean, Moment::Std]);
            assert!((columns[0][1_000] - centre).abs() <= f64::EPSILON * centre);
            assert!((columns[1][1_000] - 0.1).abs() <= storage_error);
            assert_matches_plain(&x, span, 1_000);
        }
    }
    let first = [10_000_001.0, 10_000_003.0, 10_000_002.0];
    let columns = rolling::moments(&first, Span::Rolling(3), &[Moment::Mean, Moment::Std]);
    assert_eq!((columns[0][2], columns[1][2]), (10_000_002.0, 1.0));
}

#[test]
fn warm_up_ends_exactly_when_the_window_is_full() {
    for length in [3, 4, 5] {
        let mean = &rolling::moments(&noise(30, 9), Span::Rolling(length), &[Moment::Mean])[0];
        assert_eq!(mean.iter().position(|value| !value.is_nan()), Some(length - 1));
        assert_matches_plain(&noise(30, 9), Span::Rolling(length), 1);
    }
}

#[test]
fn a_window_of_one_sums_and_averages_to_the_value_itself() {
    let x = [0.1, -1e308, 5e-324, 1e9 + 0.1, 0.0, f64::MAX];
    assert_eq!(rolling::moments(&x, Span::Rolling(1), &[Moment::Sum, Moment::Mean]), [x, x]);
    assert_eq!(rolling::ewm(&x, 1.0), x);
}

#[test]
fn results_beyond_the_range_of_a_float_are_missing() {
    let whole = Span::Rolling(4);
    for scale in [1e200, 1e-80] {
        let x = [1.0, 2.0, 4.0, 9.0].map(|value| value * scale);
        assert!(rolling::moments(&x, whole, &[Moment::Kurt])[0][3].is_nan());
    }
    assert!(rolling::product(&[1e100; 4], whole)[3].is_nan());
    assert!(rolling::quantiles(&[1.0; 4], whole, &[1.5])[0][3].is_nan());
    assert!(rolling::tail_ratio(1.0, 0.0).is_nan());
    assert!(rolling::tail_ratio(1.0, f64::INFINITY).is_nan());
    assert_eq!(rolling::tail_ratio(1.0, -4.0), 0.25);
}
