//! Operations on slices, written so that the compiler vectorises them under a `pulp` dispatch.
//!
//! The order of the additions is fixed, so results do not depend on the instruction set.

/// Padding a slice with zeros to a multiple of this spares it a scalar remainder.
pub(super) const STRIDE: usize = 8;

#[inline(always)]
pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let (left, left_rest) = left.as_chunks::<STRIDE>();
    let (right, right_rest) = right.as_chunks::<STRIDE>();
    let mut sums = [0.0; STRIDE];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let rest: f64 = left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum();
    let [a, b, c, d, e, f, g, h] = sums;
    ((a + e) + (c + g)) + ((b + f) + (d + h)) + rest
}

#[inline(always)]
pub(super) fn add_multiple(sum: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// The Euclidean norm of `first` and `rest` together, even where their squares leave the range.
#[inline(always)]
pub(super) fn norm(first: f64, rest: &[f64]) -> f64 {
    let squares = first * first + dot(rest, rest);
    if (1e-280..1e300).contains(&squares) {
        return squares.sqrt();
    }
    let scale = unit_scale(rest.iter().fold(first.abs(), |most, value| most.max(value.abs())));
    let squares: f64 = rest.iter().chain([&first]).map(|value| (value * scale).powi(2)).sum();
    squares.sqrt() / scale
}

/// A power of two that brings `size` near 1. Multiplying by it is exact.
#[inline(always)]
pub(super) fn unit_scale(size: f64) -> f64 {
    if size == 0.0 {
        return 1.0;
    }
    let exponent = (size.abs().to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - exponent) << 52)
}

/// Makes `buffer` hold `len` values, whichever they are, without a call if it already does.
#[inline(always)]
pub(super) fn make_room<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if buffer.len() != len {
        buffer.resize(len, T::default());
    }
}

/// Makes `buffer` hold `len` copies of `value`, keeping its allocation.
pub(super) fn refill<T: Clone>(buffer: &mut Vec<T>, len: usize, value: T) {
    buffer.clear();
    buffer.resize(len, value);
}
