//! Finds which slopes are not zero, and their signs, by following the lasso's path in every lane.
//!
//! As the weight λ of Σ|b| falls, the solution is linear in λ until a feature joins or leaves
//! (Osborne, Presnell and Turlach, 2000). Each such event is one exchange in the tableau.

use pulp::Simd;

use crate::least_squares::lanes::{Arithmetic, Lanes, packed};
use crate::least_squares::tableau::Tableau;
use crate::least_squares::vector::refill;

/// A feature cannot join if the others leave less than this share of its variance.
const LEAST_PIVOT: f64 = 1e-10;
/// Events this close are a tie, which the earlier feature wins whatever the rounding.
const TIE: f64 = 1.0 + 1e-10;
/// Real paths have hardly more events than features. Rounding could make one go round in circles.
const MOST_EVENTS_PER_FEATURE: usize = 8;

#[derive(Default)]
pub(super) struct Homotopy {
    /// For each feature, the sign of its slope: −1, 0 or 1.
    pub(super) signs: Vec<Lanes>,
    /// A kept feature's slope, or another's covariance with the residuals, is the tableau's last
    /// row less λ times this.
    rates: Vec<Lanes>,
}

impl Homotopy {
    /// Lowers λ to `l1`, from an unswept tableau that keeps nothing. Rounding can lead it astray,
    /// so the signs must then be checked.
    #[inline(always)]
    pub(super) fn follow<S: Simd>(&mut self, simd: S, tableau: &mut Tableau, l1: Lanes) {
        let features = tableau.kept.len();
        refill(&mut self.signs, features, Lanes::ZERO);
        refill(&mut self.rates, features, Lanes::ZERO);
        let mut moving = Lanes::ONE;
        for _ in 0..MOST_EVENTS_PER_FEATURE * features {
            let (chosen, sign) = self.next_event(simd, tableau, l1);
            moving = simd.if_less(chosen, Lanes::ZERO, Lanes::ZERO, moving);
            if moving.is_zero() {
                return;
            }
            let reciprocal = tableau.exchange(simd, chosen, moving, true);
            let chosen = simd.if_less(Lanes::ZERO, moving, chosen, Lanes::NAN);
            self.update(simd, chosen, sign, &tableau.exchanged, reciprocal);
        }
    }

    /// The feature whose event comes at the greatest λ above `l1`, or −1; and its new sign.
    #[inline(always)]
    fn next_event<S: Simd>(&self, simd: S, tableau: &Tableau, l1: Lanes) -> (Lanes, Lanes) {
        let at_zero = &tableau.matrix[packed(self.signs.len(), 0)..];
        let (mut chosen, mut new_sign, mut bar) = (Lanes::splat(-1.0), Lanes::ZERO, l1);
        for (feature, (&sign, &rate)) in self.signs.iter().zip(&self.rates).enumerate() {
            let (value, pivot) = (at_zero[feature], tableau.matrix[packed(feature, feature)]);
            let side = simd.if_less(value, Lanes::ZERO, Lanes::splat(-1.0), Lanes::ONE);
            let outside = simd.sub(Lanes::ONE, tableau.kept[feature]);
            let mut event = simd.div(simd.mul(side, value), simd.add_product(outside, side, rate));
            // A kept feature's pivot is negative, and it leaves only if its slope would change sign.
            let leaving = simd.if_less(simd.mul(sign, side), Lanes::ZERO, event, Lanes::ZERO);
            event = simd.if_less(Lanes::splat(LEAST_PIVOT), pivot, event, leaving);
            chosen = simd.if_less(bar, event, Lanes::splat(feature as f64), chosen);
            new_sign = simd.if_less(bar, event, simd.mul(side, outside), new_sign);
            bar = simd.if_less(bar, event, simd.mul(event, Lanes::splat(TIE)), bar);
        }
        (chosen, new_sign)
    }

    /// Sweeps the rates as the tableau was swept: they are one more row of it, that of the signs.
    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        simd: S,
        chosen: Lanes,
        new_sign: Lanes,
        row: &[Lanes],
        reciprocal: Lanes,
    ) {
        let mut own_rate = Lanes::ZERO;
        for (feature, &rate) in self.rates.iter().enumerate() {
            own_rate = simd.if_equal(chosen, Lanes::splat(feature as f64), rate, own_rate);
        }
        let step = simd.mul(simd.add(own_rate, new_sign), reciprocal);
        for (feature, (rate, sign)) in self.rates.iter_mut().zip(&mut self.signs).enumerate() {
            let number = Lanes::splat(feature as f64);
            let start = simd.if_equal(chosen, number, simd.neg(*sign), *rate);
            *rate = simd.sub_product(start, step, row[feature]);
            *sign = simd.if_equal(chosen, number, new_sign, *sign);
        }
    }
}
