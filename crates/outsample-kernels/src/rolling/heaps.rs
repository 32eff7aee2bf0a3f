//! Quantiles of expanding windows, from two heaps that meet at the quantile.
//!
//! Most values land far from it and never matter again, so each heap orders only its nearest few.

use std::collections::BinaryHeap;

use super::quantiles::{Position, key, sortable, value_of};

/// A heap that runs out takes one in so many of the distant values, or at least `LEAST_REFILL`.
const REFILL_SHARE: usize = 32;
const LEAST_REFILL: usize = 16;

/// Writes the quantile of the values up to each row.
pub(super) fn expand(x: &[f64], level: f64, out: &mut [f64]) {
    // The upper side holds its keys inverted, so that on both sides the greatest is the nearest.
    let (mut lower, mut upper) = (Side::new(), Side::new());
    let (mut count, mut count_below, mut quantile) = (0, 0, f64::NAN);
    for (&value, out) in x.iter().zip(out) {
        if value.is_finite() {
            let key = key(sortable(value));
            if key <= lower.nearest {
                lower.push(key);
                count_below += 1;
            } else {
                upper.push(!key);
            }
            count += 1;
            let position = Position::new(level, count);
            if count_below > position.below + 1 {
                upper.push(!lower.pop());
                count_below -= 1;
            } else if count_below <= position.below {
                lower.push(!upper.pop());
                count_below += 1;
            }
            let above =
                if position.above > position.below { !upper.nearest } else { lower.nearest };
            quantile = position.interpolate(value_of(lower.nearest), value_of(above));
        }
        *out = quantile;
    }
}

/// The keys on one side of the quantile.
struct Side {
    /// The greatest key, or the least possible one if there is none.
    nearest: i64,
    /// Holds a key if the side has any, and none below the fence.
    near: BinaryHeap<i64>,
    /// In no order, and none above the fence.
    far: Vec<i64>,
    fence: i64,
}

impl Side {
    fn new() -> Self {
        Side { nearest: i64::MIN, near: BinaryHeap::new(), far: Vec::new(), fence: i64::MIN }
    }

    #[inline(always)]
    fn push(&mut self, key: i64) {
        if key <= self.fence {
            return self.far.push(key);
        }
        self.near.push(key);
        self.nearest = self.nearest.max(key);
        if self.near.len() > 4 * self.refill_size() {
            self.far.extend(self.near.drain());
            self.refill();
        }
    }

    fn pop(&mut self) -> i64 {
        let nearest = self.near.pop().expect("the side has a key to spare");
        match self.near.peek() {
            Some(&next) => self.nearest = next,
            None => self.refill(),
        }
        nearest
    }

    fn refill_size(&self) -> usize {
        (self.far.len() / REFILL_SHARE).max(LEAST_REFILL)
    }

    #[cold]
    fn refill(&mut self) {
        let staying = self.far.len().saturating_sub(self.refill_size());
        self.fence = if staying == 0 { i64::MIN } else { *self.far.select_nth_unstable(staying).1 };
        self.near.extend(self.far.drain(staying..));
        self.nearest = self.near.peek().copied().unwrap_or(i64::MIN);
    }
}
