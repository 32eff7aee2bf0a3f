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

    #[inline(always)]
    pub(super) fn from_fn(simd: S, value_of_lane: impl Fn(usize) -> f64) -> Self {
        let mut values = [simd.splat_f64s(0.0)];
        for (lane, value) in bytemuck::cast_slice_mut(&mut values).iter_mut().enumerate() {
            *value = value_of_lane(lane);
        }
        Self { simd, values: values[0] }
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
        let size = self.with(self.simd.abs_f64s(self.values));
        size.if_below(self.constant(f64::INFINITY), self, self.constant(fallback))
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
