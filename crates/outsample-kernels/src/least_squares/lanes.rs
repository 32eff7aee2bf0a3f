//! Arithmetic on eight numbers at once, whatever the width of the machine's registers.
//!
//! No operation mixes lanes and each is correctly rounded, so every instruction set gives the same
//! bits. Callers must be inlined into a `pulp` dispatch. Their hot loops use indices, because the
//! compiler often fails to inline `zip` into code for another instruction set.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

pub(super) const LANES: usize = 8;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Lanes(pub(super) [f64; LANES]);

impl Lanes {
    pub(super) const ZERO: Self = Self::splat(0.0);
    pub(super) const ONE: Self = Self::splat(1.0);
    pub(super) const NAN: Self = Self::splat(f64::NAN);
    /// Each lane's own number.
    pub(super) const INDEX: Self = Self([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);

    #[inline(always)]
    pub(super) const fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    /// Whether every lane is +0.
    #[inline(always)]
    pub(super) fn is_zero(self) -> bool {
        self.0.iter().fold(0, |bits, value| bits | value.to_bits()) == 0
    }
}

/// Where entry (`row`, `column`) of a symmetric matrix lies when its lower triangle is stored by row.
#[inline(always)]
pub(super) fn packed(row: usize, column: usize) -> usize {
    let (row, column) = (row.max(column), row.min(column));
    row * (row + 1) / 2 + column
}

/// Defines a method on [`Lanes`] from its effect on one register.
macro_rules! lanewise {
    ($(#[$doc:meta])* $name:ident($simd:ident, $($operand:ident),+) = $register:expr) => {
        $(#[$doc])*
        #[inline(always)]
        fn $name($simd, $($operand: Lanes),+) -> Lanes {
            let mut result = [Lanes::ZERO];
            $(let $operand = [$operand];)+
            for part in 0..LANES / Self::F64_LANES {
                $(let $operand = cast_slice::<Lanes, Self::f64s>(&$operand)[part];)+
                cast_slice_mut::<Lanes, Self::f64s>(&mut result)[part] = $register;
            }
            result[0]
        }
    };
}

pub(super) trait Arithmetic: Simd {
    lanewise!(add(self, a, b) = self.add_f64s(a, b));
    lanewise!(sub(self, a, b) = self.sub_f64s(a, b));
    lanewise!(mul(self, a, b) = self.mul_f64s(a, b));
    lanewise!(div(self, a, b) = self.div_f64s(a, b));
    // pulp's own `neg` and `abs` are not always inlined, and a call costs many times the operation.
    lanewise!(neg(self, a) = self.mul_f64s(a, self.splat_f64s(-1.0)));
    lanewise!(abs(self, a) = self.max_f64s(a, self.mul_f64s(a, self.splat_f64s(-1.0))));
    lanewise!(sqrt(self, a) = self.sqrt_f64s(a));
    lanewise!(add_product(self, sum, a, b) = self.mul_add_f64s(a, b, sum));
    lanewise!(sub_product(self, sum, a, b) = self.negate_mul_add_f64s(a, b, sum));
    lanewise!(
        /// `then` where `a < b`, and `otherwise` elsewhere, including where either is NaN.
        if_less(self, a, b, then, otherwise) =
            self.select_f64s(self.less_than_f64s(a, b), then, otherwise)
    );
    lanewise!(
        if_equal(self, a, b, then, otherwise) =
            self.select_f64s(self.equal_f64s(a, b), then, otherwise)
    );

    /// v'Mv, for the leading corner of a packed symmetric M.
    #[inline(always)]
    fn quadratic_form(self, matrix: &[Lanes], vector: &[Lanes]) -> Lanes {
        let mut sum = Lanes::ZERO;
        for (row, &weight) in vector.iter().enumerate() {
            let entries = &matrix[packed(row, 0)..][..=row];
            let mut left = Lanes::ZERO;
            for (&entry, &other) in entries[..row].iter().zip(vector) {
                left = self.add_product(left, entry, other);
            }
            let share = self.add_product(self.add(left, left), entries[row], weight);
            sum = self.add_product(sum, share, weight);
        }
        sum
    }

    /// Subtracts `scale` × vv' from a packed symmetric matrix, for `N` scales and vectors at once.
    /// Of the rows before `first_row`, only the diagonal is updated.
    #[inline(always)]
    fn sub_outer_products<const N: usize>(
        self,
        matrix: &mut [Lanes],
        scales: [Lanes; N],
        vectors: &[[Lanes; N]],
        first_row: usize,
    ) {
        let mut later = matrix;
        for row in 0..vectors.len() {
            let entries;
            (entries, later) = later.split_at_mut(row + 1);
            let mut factors = scales;
            for place in 0..N {
                factors[place] = self.mul(factors[place], vectors[row][place]);
            }
            let first = if row < first_row { row } else { 0 };
            for column in first..row + 1 {
                let mut rest = entries[column];
                for place in 0..N {
                    rest = self.sub_product(rest, factors[place], vectors[column][place]);
                }
                entries[column] = rest;
            }
        }
    }

    /// The sum of the products of `left` and `right`.
    #[inline(always)]
    fn dot<const N: usize>(self, left: &[Lanes; N], right: &[Lanes; N]) -> Lanes {
        let mut sum = self.mul(left[0], right[0]);
        for place in 1..N {
            sum = self.add_product(sum, left[place], right[place]);
        }
        sum
    }
}

impl<S: Simd> Arithmetic for S {}
