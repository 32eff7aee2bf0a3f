//! Arithmetic on SIMD vectors, written as on numbers.
//!
//! Every operation rounds each lane as IEEE 754 says, so a vector's width never changes a result.

use std::ops::{Add, Div, Mul, Sub};

use pulp::Simd;

/// The width of the widest vectors.
pub(super) const MOST_LANES: usize = 8;

/// One number per lane.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd> {
    simd: S,
    values: S::f64s,
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, value: f64) -> Self {
        Self { simd, values: simd.splat_f64s(value) }
    }

    /// The values from `start` on, and zero for those past the end.
    #[inline(always)]
    pub(super) fn load(simd: S, x: &[f64], start: usize) -> Self {
        let values = match x.get(start..) {
            Some(rest) if rest.len() >= S::F64_LANES => S::as_simd_f64s(rest).0[0],
            Some(rest) => simd.partial_load_f64s(rest),
            None => simd.splat_f64s(0.0),
        };
        Self { simd, values }
    }

    /// Writes the first `count` lanes from `start` on, or as many of them as fit.
    #[inline(always)]
    pub(super) fn store(self, out: &mut [f64], start: usize, count: usize) {
        let end = out.len().min(start + count);
        match out.get_mut(start..end) {
            Some(whole) if whole.len() == S::F64_LANES => whole.copy_from_slice(self.as_slice()),
            Some(part) => self.simd.partial_store_f64s(part, self.values),
            None => {}
        }
    }

    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[f64] {
        bytemuck::cast_slice(std::slice::from_ref(&self.values))
    }

    /// `value` in every lane of a vector like this one.
    #[inline(always)]
    pub(super) fn constant(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn with(self, values: S::f64s) -> Self {
        Self { values, ..self }
    }

    #[inline(always)]
    pub(super) fn sqrt(self) -> Self {
        self.with(self.simd.sqrt_f64s(self.values))
    }

    /// Neither value may be NaN, which processors treat differently.
    #[inline(always)]
    pub(super) fn min(self, other: Self) -> Self {
        self.with(self.simd.min_f64s(self.values, other.values))
    }

    /// Neither value may be NaN, which processors treat differently.
    #[inline(always)]
    pub(super) fn max(self, other: Self) -> Self {
        self.with(self.simd.max_f64s(self.values, other.values))
    }

    /// `self * factor + term`, rounded once.
    #[inline(always)]
    pub(super) fn mul_add(self, factor: Self, term: Self) -> Self {
        self.with(self.simd.mul_add_f64s(self.values, factor.values, term.values))
    }

    /// `then` where `self < bound`, and `otherwise` elsewhere, which includes NaN.
    #[inline(always)]
    pub(super) fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        let below = self.simd.less_than_f64s(self.values, bound.values);
        self.with(self.simd.select_f64s(below, then.values, otherwise.values))
    }

    #[inline(always)]
    pub(super) fn finite_or(self, fallback: f64) -> Self {
        // Zero times an infinity is NaN. pulp's `abs` would do too, but is not always inlined.
        (self * 0.0).if_below(self.constant(1.0), self, self.constant(fallback))
    }
}

/// Swaps rows with lanes in the first vectors, as many as there are lanes.
#[inline(always)]
pub(super) fn transpose<S: Simd>(square: &mut [Lanes<S>; MOST_LANES]) {
    swap_corners::<S, 1>(square);
    swap_corners::<S, 2>(square);
    swap_corners::<S, 4>(square);
}

/// Swaps the off-diagonal quarters of every square of side `2 * HALF` in the grid.
#[inline(always)]
fn swap_corners<S: Simd, const HALF: usize>(square: &mut [Lanes<S>; MOST_LANES]) {
    if HALF >= S::F64_LANES {
        return;
    }
    let simd = square[0].simd;
    let sides: [f64; MOST_LANES] = std::array::from_fn(|lane| (lane & HALF) as f64);
    let (side, one) = (Lanes::load(simd, &sides, 0), Lanes::splat(simd, 1.0));
    for pair in 0..S::F64_LANES / 2 {
        let upper = pair / HALF * 2 * HALF + pair % HALF;
        let (a, b) = (square[upper], square[upper + HALF]);
        square[upper] = side.if_below(one, a, b.with(simd.rotate_right_f64s(b.values, HALF)));
        square[upper + HALF] = side.if_below(one, a.with(simd.rotate_left_f64s(a.values, HALF)), b);
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $trait for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(self.simd.$instruction(self.values, other.values))
            }
        }

        impl<S: Simd> $trait<f64> for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.constant(other))
            }
        }
    };
}

operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);
