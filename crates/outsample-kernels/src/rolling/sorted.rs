//! Quantiles of short windows, from a sorted copy of the window that is rewritten at every row.
//!
//! The rewrite has no search and no branch, so for a few hundred values it beats any tree or heap.
//! The values are striped: place `p` is lane `p / depth` of vector `p % depth`. A value's
//! neighbours are then in the same lane of the neighbouring vectors, except at the two ends.

use pulp::{Arch, Simd, WithSimd};

use super::lanes::MOST_LANES;
use super::quantiles::{Position, sortable};

/// Past this many vectors, ranking is faster.
const MOST_VECTORS: usize = 80;

/// The longest window that this method suits on this processor.
pub(super) fn longest_window() -> usize {
    struct Width;
    impl WithSimd for Width {
        type Output = usize;
        fn with_simd<S: Simd>(self, _: S) -> usize {
            S::F64_LANES
        }
    }
    MOST_VECTORS * Arch::new().dispatch(Width)
}

/// Writes the quantiles of every whole window of `x`.
pub(super) fn roll(x: &[f64], length: usize, levels: &[f64], out: &mut [&mut [f64]]) {
    Arch::new().dispatch(Pass { x, length, levels, out });
}

struct Pass<'a, 'b> {
    x: &'a [f64],
    length: usize,
    levels: &'a [f64],
    out: &'a mut [&'b mut [f64]],
}

impl WithSimd for Pass<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { x, length, levels, out } = self;
        let mut space = vec![f64::INFINITY; 2 * (length + MOST_LANES)];
        let mut window = Sorted::new(simd, &x[..length], &mut space);
        let readers: Vec<_> = (levels.iter().map(|&level| Position::new(level, length)))
            .map(|position| (position, window.index(position.below), window.index(position.above)))
            .collect();
        let greatest = window.index(length - 1);
        for first in 0..=x.len() - length {
            if first > 0 {
                window.replace(sortable(x[first - 1]), sortable(x[first - 1 + length]));
            }
            let values = window.values();
            let whole = values[greatest] < f64::INFINITY;
            for (out, &(position, below, above)) in out.iter_mut().zip(&readers) {
                let quantile = position.interpolate(values[below], values[above]);
                out[first] = if whole { quantile } else { f64::NAN };
            }
        }
    }
}

/// Values in rising order, with infinity in every unused place.
struct Sorted<'a, S: Simd> {
    simd: S,
    vectors: &'a mut [S::f64s],
    first_lane: S::m64s,
    last_lane: S::m64s,
}

impl<'a, S: Simd> Sorted<'a, S> {
    /// `space` is all infinity, with room to sort in and then to start on a cache line.
    #[inline(always)]
    fn new(simd: S, values: &[f64], space: &'a mut [f64]) -> Self {
        let (rising, space) = space.split_at_mut(values.len());
        rising.iter_mut().zip(values).for_each(|(place, &value)| *place = sortable(value));
        rising.sort_unstable_by(f64::total_cmp);

        let start = space.as_ptr().align_offset(size_of::<S::f64s>());
        let depth = values.len().div_ceil(S::F64_LANES);
        let striped = &mut space[start..][..depth * S::F64_LANES];
        for (lane, stripe) in rising.chunks(depth).enumerate() {
            for (vector, &value) in striped.chunks_exact_mut(S::F64_LANES).zip(stripe) {
                vector[lane] = value;
            }
        }
        let lanes = S::F64_LANES as u64;
        Self {
            simd,
            vectors: bytemuck::cast_slice_mut(striped),
            first_lane: simd.mask_between_m64s(0, 1).mask(),
            last_lane: simd.mask_between_m64s(lanes - 1, lanes).mask(),
        }
    }

    #[inline(always)]
    fn values(&self) -> &[f64] {
        bytemuck::cast_slice(self.vectors)
    }

    /// Where in `values` the given place is.
    #[inline(always)]
    fn index(&self, place: usize) -> usize {
        let depth = self.vectors.len();
        place % depth * S::F64_LANES + place / depth
    }

    /// Closes up over `leaving`, then makes room for `entering`, in one sweep.
    #[inline(always)]
    fn replace(&mut self, leaving: f64, entering: f64) {
        let simd = self.simd;
        let (leaving, entering) = (simd.splat_f64s(leaving), simd.splat_f64s(entering));
        let last = self.vectors.len() - 1;

        let after_last = simd.rotate_left_f64s(self.vectors[0], 1);
        let after_last =
            simd.select_f64s(self.last_lane, simd.splat_f64s(f64::INFINITY), after_last);
        let last_kept = close_up(simd, self.vectors[last], after_last, leaving);
        let before_first = simd.rotate_right_f64s(last_kept, 1);
        let mut previous =
            simd.select_f64s(self.first_lane, simd.splat_f64s(f64::NEG_INFINITY), before_first);

        let mut current = self.vectors[0];
        for index in 0..last {
            let next = self.vectors[index + 1];
            let kept = close_up(simd, current, next, leaving);
            self.vectors[index] = simd.max_f64s(previous, simd.min_f64s(kept, entering));
            (previous, current) = (kept, next);
        }
        self.vectors[last] = simd.max_f64s(previous, simd.min_f64s(last_kept, entering));
    }
}

/// What a place holds once `leaving` has gone.
#[inline(always)]
fn close_up<S: Simd>(simd: S, current: S::f64s, next: S::f64s, leaving: S::f64s) -> S::f64s {
    simd.select_f64s(simd.less_than_f64s(current, leaving), current, next)
}
