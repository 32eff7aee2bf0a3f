//! The vectorised logarithm and exponential against the system's.

use outsample_kernels::elementwise::{exp, ln, map};

fn assert_within_one_unit(x: &[f64], found: &[f64], expected: fn(f64) -> f64) {
    for (&x, &found) in x.iter().zip(found) {
        let expected = expected(x);
        let is_close = found.to_bits().abs_diff(expected.to_bits()) <= 1;
        assert!(if expected.is_finite() { is_close } else { found.is_nan() }, "{found} at {x}");
    }
}

#[test]
fn ln_and_exp_are_within_one_unit_of_the_systems_on_any_number() {
    let scrambled = (0..200_000_u64).map(|at| at.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mut x: Vec<f64> = scrambled.map(f64::from_bits).collect();
    x.extend((-99_999..99_999).flat_map(|at| [0.00761, 2.3e-5].map(|step| f64::from(at) * step)));
    x.extend((-999..999).map(|at| 1.0 + f64::from(at) * 1e-13));
    x.extend([0.0, -0.0, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, 709.78, -745.0]);
    assert_within_one_unit(&x, &map(0, [&x], |[x]| ln(x)), f64::ln);
    assert_within_one_unit(&x, &map(0, [&x], |[x]| exp(x)), f64::exp);
    assert_eq!((ln(1.0), exp(0.0)), (0.0, 1.0));
}

#[test]
fn a_row_gets_the_same_bits_in_a_vector_as_alone() {
    let x: Vec<f64> = (1..140_000).map(|at| f64::from(at) / 999.0).collect();
    let together = map(0, [&x], |[x]| exp(x) - ln(x));
    assert!(x.iter().zip(together).all(|(&x, together)| together == exp(x) - ln(x)));
}
