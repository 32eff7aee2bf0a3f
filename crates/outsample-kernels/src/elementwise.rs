//! Functions of one row at a time, vectorised for the processor at hand and spread over threads.

use rayon::prelude::*;

/// Fewer rows than this are not worth handing to another thread.
const PART: usize = 1 << 16;

/// ln 2 in two parts. The first ends in so many zeros that its multiples are exact.
const LN_2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() >> 21 << 21);
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this to a small number rounds it, and leaves the integer in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// `blanks` missing values, and then `function` of each row of `columns`, which are of one length.
/// A result that is not finite is missing. A long `function` is vectorised only if it is an
/// `#[inline(always)]` closure.
///
/// ```
/// let ratios = outsample_kernels::elementwise::map(1, [&[3.0, 1.0], &[2.0, 0.0]], |[x, y]| x / y);
/// assert!(ratios[0].is_nan() && ratios[1] == 1.5 && ratios[2].is_nan());
/// ```
pub fn map<const N: usize>(
    blanks: usize,
    columns: [&[f64]; N],
    function: impl Fn([f64; N]) -> f64 + Copy + Sync,
) -> Vec<f64> {
    let mut results = vec![0.0; blanks + columns[0].len()];
    let (blank, out) = results.split_at_mut(blanks);
    blank.fill(f64::NAN);
    let write = |(part, out): (usize, &mut [f64])| {
        crate::vectorised(
            #[inline(always)]
            move || {
                // Local copies and lengths that plainly agree let the loop be vectorised.
                let (mut columns, function, rows) = (columns, function, out.len());
                columns.iter_mut().for_each(|column| *column = &column[part * PART..][..rows]);
                for row in 0..rows {
                    let mut values = [0.0; N];
                    for at in 0..N {
                        values[at] = columns[at][row];
                    }
                    out[row] = finite_or_missing(function(values));
                }
            },
        );
    };
    if out.len() < 2 * PART {
        write((0, out));
    } else {
        out.par_chunks_mut(PART).enumerate().for_each(write);
    }
    results
}

/// Whether no value is missing or infinite.
pub fn all_finite(values: &[f64]) -> bool {
    // Counting vectorises, where stopping at the first would not.
    crate::vectorised(
        #[inline(always)]
        || count(values, |value| value.abs() < f64::INFINITY) == values.len(),
    )
}

#[inline(always)]
pub(crate) fn count(values: &[f64], test: impl Fn(f64) -> bool) -> usize {
    let mut passed = 0;
    for &value in values {
        passed += usize::from(test(value));
    }
    passed
}

/// The value, or NaN in place of an infinity.
#[inline(always)]
pub fn finite_or_missing(value: f64) -> f64 {
    if value.abs() < f64::INFINITY { value } else { f64::NAN }
}

/// The natural logarithm of a positive finite number to within one unit in the last place, and
/// otherwise NaN. Unlike the system's, it vectorises, and gives the same bits everywhere.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const ROOT_HALF: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    const SERIES: [f64; 10] = {
        let (mut terms, mut at) = ([0.0; 10], 0);
        while at < terms.len() {
            terms[at] = 2.0 / (2 * at + 3) as f64;
            at += 1;
        }
        terms
    };
    // x = 2^k (1 + f) with 1 + f between √½ and √2, and ln(1 + f) = 2 atanh(s).
    let (scale, bias) = if x < f64::MIN_POSITIVE { (ROUNDER / 1.5, 1075.0) } else { (1.0, 1023.0) };
    let bits = (x * scale).to_bits().wrapping_add(1_f64.to_bits() - ROOT_HALF);
    let k = f64::from_bits(ROUNDER.to_bits() | bits >> 52) - (ROUNDER + bias);
    let f = f64::from_bits((bits << 12 >> 12) + ROOT_HALF) - 1.0;
    let (s, half_square) = (f / (2.0 + f), 0.5 * f * f);
    let small = s * (half_square + s * s * polynomial(s * s, SERIES)) + k * LN_2_LOW;
    let logarithm = small - half_square + f + k * LN_2_HIGH;
    if (x > 0.0) & (x < f64::INFINITY) { logarithm } else { f64::NAN }
}

/// e to the power of `x`, with the merits of [`ln`].
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    const SERIES: [f64; 12] = {
        let (mut terms, mut at) = ([0.5; 12], 1);
        while at < terms.len() {
            terms[at] = terms[at - 1] / (at + 2) as f64;
            at += 1;
        }
        terms
    };
    // x = k ln 2 + r. The power of two is applied in halves, each of which is in range.
    let x = x.clamp(-750.0, 750.0);
    let k = x * std::f64::consts::LOG2_E + ROUNDER - ROUNDER;
    let (high, low) = (x - k * LN_2_HIGH, k * LN_2_LOW);
    let (r, half) = (high - low, 0.5 * k + ROUNDER - ROUNDER);
    let two_to = |k: f64| f64::from_bits((k + (ROUNDER + 1023.0)).to_bits() << 52);
    (1.0 + (high + (r * r * polynomial(r, SERIES) - low))) * two_to(half) * two_to(k - half)
}

/// The even and the odd terms are summed apart, so that neither waits for the other.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, terms: [f64; N]) -> f64 {
    let (mut even, mut odd) = (terms[N - 2], terms[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        (even, odd) = (even * (x * x) + terms[2 * pair], odd * (x * x) + terms[2 * pair + 1]);
    }
    even + odd * x
}
