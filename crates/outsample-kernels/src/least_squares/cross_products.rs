//! The driver that supplies every window's cross-products, without ever subtracting a row.
//!
//! Windows come in *groups* of eight consecutive ends, one to a lane, counted from the first pair.
//! The rows that all eight share are the group's *core*, and each window has up to seven more.
//!
//! *Anchors* are spaced so that every core holds one. A core's cross-products are then the sum of
//! two *arms*: running sums that start at the anchor and move away from it, backwards and forwards.
//! Both are taken about a row next to the anchor, which is inside every window that uses them.
//!
//! Windows of fewer than eight pairs have no core, and each is summed about its own last row.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::Pairs;
use super::lanes::{Arithmetic, LANES, Lanes, packed};
use super::vector::make_room;
use crate::Span;

/// An arm advances by steps of eight rows, and has a shared checkpoint after each so many steps.
const STAGE_STEPS: usize = 32;
/// The most rows that a window has outside its group's core.
const FRINGE: usize = LANES - 1;
/// Fewer stages than this are not worth sharing between threads.
const STAGES_PER_TASK: usize = 64;

/// The cross-products of eight consecutive windows, whose columns are the terms and then the target.
#[derive(Default)]
pub(super) struct Group {
    /// The end of the window in lane 0.
    pub(super) first_end: usize,
    /// How many pairs each window has.
    pub(super) pairs: Lanes,
    /// What was subtracted from each column: zero if there is no intercept.
    pub(super) shifts: Vec<Lanes>,
    /// A packed symmetric matrix. Lanes whose windows pass the last pair hold nonsense.
    pub(super) products: Vec<Lanes>,
}

/// One thread's place in the pairs.
#[derive(Default)]
pub(super) struct Cursor {
    group: Group,
    backward: Stage,
    forward: Stage,
    fringe: Vec<[Lanes; FRINGE]>,
}

impl Cursor {
    /// Must be called before use with another driver.
    pub(super) fn forget(&mut self) {
        (self.backward.place, self.forward.place) = (None, None);
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Arm {
    anchor: usize,
    backward: bool,
}

/// An arm's running sums from one checkpoint on.
#[derive(Default)]
struct Stage {
    /// The arm, and which of its stages this is.
    place: Option<(Arm, usize)>,
    /// The sum at the checkpoint and after each step. A sum is a lower triangle whose rows are
    /// padded to whole [`Lanes`].
    sums: Vec<Lanes>,
    /// The stage's rows, shifted. An item is eight columns of one step's eight rows.
    rows: Vec<[Lanes; LANES]>,
}

pub(super) struct CrossProducts<'a> {
    pairs: Pairs<'a>,
    intercept: bool,
    /// The number of columns.
    order: usize,
    /// The size of one of a [`Stage`]'s sums.
    sum_len: usize,
    /// The window's length. One that never fills is as good as endless.
    length: usize,
    anchor_spacing: usize,
    /// The rows in a backward arm's first step, after which its steps end where cores start.
    first_step: usize,
    stages_per_arm: usize,
    /// The sum at the end of each whole stage, for the arms in the order of their rows.
    checkpoints: Vec<Lanes>,
}

impl<'a> CrossProducts<'a> {
    pub(super) fn new(pairs: Pairs<'a>, span: Span, intercept: bool) -> Self {
        const ENDLESS: usize = usize::MAX / 2;
        let length = match span {
            Span::Rolling(length) => length.min(ENDLESS),
            Span::Expanding => ENDLESS,
        };
        let whole_steps = length.saturating_sub(LANES) / LANES;
        let order = usize::from(intercept) + pairs.features.len() + 1;
        let mut driver = Self {
            pairs,
            intercept,
            order,
            sum_len: (0..order).map(|row| row / LANES + 1).sum(),
            length,
            anchor_spacing: (whole_steps + 1) * LANES,
            first_step: length.saturating_sub(FRINGE) - whole_steps * LANES,
            stages_per_arm: (whole_steps + 1).min(pairs.target.len() / LANES) / STAGE_STEPS,
            checkpoints: Vec::new(),
        };
        if driver.stages_per_arm > 0 {
            driver.checkpoints = driver.sum_stages();
        }
        driver
    }

    /// The group whose first window ends at `first_end`, a multiple of eight within the pairs.
    /// `order` is the number of columns, passed so that a constant can unroll the loops.
    #[inline(always)]
    pub(super) fn group<'c, S: Simd>(
        &self,
        simd: S,
        order: usize,
        first_end: usize,
        cursor: &'c mut Cursor,
    ) -> &'c mut Group {
        let Cursor { group, backward, forward, fringe } = cursor;
        let (ends, length) = (Lanes::splat(first_end as f64), Lanes::splat(self.length as f64));
        let ends = simd.add(ends, Lanes::INDEX);
        group.first_end = first_end;
        group.pairs = simd.if_less(ends, length, ends, length);
        make_room(&mut group.shifts, order);
        make_room(&mut group.products, packed(order, 0));
        make_room(fringe, order);
        if self.length <= FRINGE {
            self.load_whole(simd, order, group, fringe);
            for (row, left) in fringe[..order].iter().enumerate() {
                for column in 0..row + 1 {
                    group.products[packed(row, column)] = simd.dot(left, &fringe[column]);
                }
            }
            return group;
        }

        let anchor = first_end - first_end % self.anchor_spacing;
        let forward_steps = (first_end - anchor) / LANES;
        let backward_steps =
            (self.anchor_spacing / LANES - forward_steps) * usize::from(anchor > 0);
        let after = self.sum(simd, order, Arm { anchor, backward: false }, forward_steps, forward);
        let before =
            self.sum(simd, order, Arm { anchor, backward: true }, backward_steps, backward);
        self.load_fringe(simd, order, anchor, group, fringe);

        let (matrix, fringe) = (&mut group.products[..packed(order, 0)], &fringe[..order]);
        let (before, after) = (cast_slice::<_, f64>(before), cast_slice::<_, f64>(after));
        let mut start = 0;
        for row in 0..order {
            let (left, products) = (fringe[row], &mut matrix[packed(row, 0)..][..row + 1]);
            let (before, after) = (&before[start..][..row + 1], &after[start..][..row + 1]);
            for column in 0..row + 1 {
                let core = Lanes::splat(before[column] + after[column]);
                products[column] = simd.add(simd.dot(&left, &fringe[column]), core);
            }
            start += (row / LANES + 1) * LANES;
        }
        group
    }

    #[inline(always)]
    fn column(&self, column: usize) -> Option<&'a [f64]> {
        let feature = column.checked_sub(usize::from(self.intercept))?;
        Some(self.pairs.features.get(feature).copied().unwrap_or(self.pairs.target))
    }

    #[inline(always)]
    fn shift(&self, values: &[f64], anchor: usize) -> f64 {
        if self.intercept { values[anchor.saturating_sub(1)] } else { 0.0 }
    }

    /// Loads the rows outside the core. Slot `s` holds row `first_end + s` in the lanes whose
    /// windows reach it, and in the others the row one window's length earlier, if there is one.
    #[inline(always)]
    fn load_fringe<S: Simd>(
        &self,
        simd: S,
        order: usize,
        anchor: usize,
        group: &mut Group,
        fringe: &mut [[Lanes; FRINGE]],
    ) {
        let first_early = group.first_end.wrapping_sub(self.length);
        for column in 0..order {
            let (slots, shift) = (&mut fringe[column], &mut group.shifts[column]);
            let (mut late_edge, mut early_edge) = ([0.0; FRINGE], [0.0; FRINGE]);
            let (late, early, level);
            if let Some(values) = self.column(column) {
                level = self.shift(values, anchor);
                late = rows_in(values, group.first_end, level, &mut late_edge);
                early = rows_in(values, first_early, level, &mut early_edge);
            } else {
                // Zeros and then ones, of which the rows before the first pair take the zeros.
                const EDGE: [[f64; FRINGE]; 2] = [[0.0; FRINGE], [1.0; FRINGE]];
                let absent = self.length.saturating_sub(group.first_end).min(FRINGE);
                level = 0.0;
                late = &EDGE[1];
                early = EDGE.as_flattened()[FRINGE - absent..]
                    .first_chunk()
                    .expect("it is long enough");
            }
            let level = Lanes::splat(level);
            *shift = level;
            for (slot, lanes) in slots.iter_mut().enumerate() {
                let (late, early) = (Lanes::splat(late[slot]), Lanes::splat(early[slot]));
                let values = simd.if_less(Lanes::splat(slot as f64), Lanes::INDEX, late, early);
                *lanes = simd.sub(values, level);
            }
        }
    }

    /// Loads every row of windows that have no core. Slot `s` holds the row `s` before the last.
    #[inline(always)]
    fn load_whole<S: Simd>(
        &self,
        simd: S,
        order: usize,
        group: &mut Group,
        fringe: &mut [[Lanes; FRINGE]],
    ) {
        for column in 0..order {
            let (slots, shift) = (&mut fringe[column], &mut group.shifts[column]);
            *shift = Lanes::ZERO;
            for (slot, lanes) in slots.iter_mut().enumerate() {
                *lanes = Lanes::ONE;
                if let Some(values) = self.column(column) {
                    *lanes = Lanes(rows_from(values, group.first_end.wrapping_sub(slot + 1), 0.0));
                    if slot == 0 && self.intercept {
                        *shift = *lanes;
                    }
                }
                let shifted = simd.sub(*lanes, *shift);
                *lanes = simd.if_less(Lanes::splat(slot as f64), group.pairs, shifted, Lanes::ZERO);
            }
        }
    }

    /// An arm's sum after so many steps.
    #[inline(always)]
    fn sum<'s, S: Simd>(
        &self,
        simd: S,
        order: usize,
        arm: Arm,
        steps: usize,
        stage: &'s mut Stage,
    ) -> &'s [Lanes] {
        let number = steps / STAGE_STEPS;
        if stage.place != Some((arm, number)) {
            let checkpoint = number.checked_sub(1).map(|earlier| {
                let arms = 2 * (arm.anchor / self.anchor_spacing) - usize::from(arm.backward);
                &self.checkpoints[(arms * self.stages_per_arm + earlier) * self.sum_len..]
                    [..self.sum_len]
            });
            self.sum_stage(simd, order, arm, number, checkpoint, stage);
        }
        &stage.sums[steps % STAGE_STEPS * self.sum_len..][..self.sum_len]
    }

    /// Fills `stage` with its running sums, from `checkpoint` or else from zero, and returns the last.
    #[inline(always)]
    fn sum_stage<'s, S: Simd>(
        &self,
        simd: S,
        order: usize,
        arm: Arm,
        number: usize,
        checkpoint: Option<&[Lanes]>,
        stage: &'s mut Stage,
    ) -> &'s [Lanes] {
        let room = if arm.backward { arm.anchor } else { self.pairs.target.len() - arm.anchor };
        let steps = (room.min(self.anchor_spacing) / LANES)
            .saturating_sub(number * STAGE_STEPS)
            .min(STAGE_STEPS);
        stage.place = Some((arm, number));
        self.load_steps(order, arm, number * STAGE_STEPS, steps, &mut stage.rows);
        stage.sums.resize(stage.sums.len().max((steps + 1) * self.sum_len), Lanes::ZERO);
        let (mut earlier, mut rest) = stage.sums.split_at_mut(self.sum_len);
        match checkpoint {
            Some(checkpoint) => earlier.copy_from_slice(checkpoint),
            None => earlier.fill(Lanes::ZERO),
        }
        let width = order.div_ceil(LANES);
        for step in 0..steps {
            let rows = &stage.rows[step * width..][..width];
            let later;
            (later, rest) = rest.split_at_mut(self.sum_len);
            // A copy stays in registers, and with few columns it is all that there is.
            let (first, mut entry) = (rows[0], 0);
            for column in 0..order {
                let mut left = [Lanes::ZERO; LANES];
                for row in 0..LANES {
                    left[row] = Lanes::splat(rows[column / LANES][row].0[column % LANES]);
                }
                later[entry] = simd.add(earlier[entry], simd.dot(&left, &first));
                entry += 1;
                for right in &rows[1..column / LANES + 1] {
                    later[entry] = simd.add(earlier[entry], simd.dot(&left, right));
                    entry += 1;
                }
            }
            earlier = later;
        }
        earlier
    }

    #[inline(always)]
    fn load_steps(
        &self,
        order: usize,
        arm: Arm,
        first: usize,
        steps: usize,
        loaded: &mut Vec<[Lanes; LANES]>,
    ) {
        let width = order.div_ceil(LANES);
        loaded.resize(loaded.len().max(steps * width), [Lanes::ZERO; LANES]);
        if !arm.backward && steps > LANES {
            // These rows are new to the cache. A tight loop has many of them on their way at once.
            let rows = arm.anchor + first * LANES..arm.anchor + (first + steps) * LANES;
            for values in self.pairs.columns(rows) {
                values.iter().step_by(LANES).for_each(|&value| _ = std::hint::black_box(value));
            }
        }
        for column in 0..order {
            let values = self.column(column);
            let shift = values.map_or(0.0, |values| self.shift(values, arm.anchor));
            for step in 0..steps {
                let start = if arm.backward {
                    arm.anchor - self.first_step - (first + step) * LANES
                } else {
                    arm.anchor + (first + step) * LANES
                };
                let values = match values {
                    Some(values) => rows_from(values, start, shift),
                    None => Lanes::ONE.0,
                };
                let rows = &mut loaded[step * width + column / LANES];
                for row in 0..LANES {
                    rows[row].0[column % LANES] = values[row] - shift;
                }
            }
        }
        if arm.backward && first == 0 && steps > 0 {
            // The first step stops short, at the anchor.
            loaded[..width].iter_mut().for_each(|rows| rows[self.first_step..].fill(Lanes::ZERO));
        }
    }

    /// The checkpoints: each stage is summed alone, and then they are accumulated along each arm.
    fn sum_stages(&self) -> Vec<Lanes> {
        let arms = 2 * (self.pairs.target.len() / self.anchor_spacing) + 1;
        let mut sums = vec![Lanes::ZERO; arms * self.stages_per_arm * self.sum_len];
        let task_len = STAGES_PER_TASK * self.sum_len;
        let sum_task = |(task, sums)| {
            pulp::Arch::new().dispatch(SumStages {
                driver: self,
                first: task * STAGES_PER_TASK,
                sums,
            })
        };
        if sums.len() > task_len {
            sums.par_chunks_mut(task_len).enumerate().for_each(sum_task);
        } else {
            sum_task((0, &mut sums));
        }
        let sum_len = self.sum_len * LANES;
        for arm in cast_slice_mut::<_, f64>(&mut sums).chunks_mut(self.stages_per_arm * sum_len) {
            for entry in sum_len..arm.len() {
                arm[entry] += arm[entry - sum_len];
            }
        }
        sums
    }
}

/// The values from row `first` on, which may have wrapped below zero, with `absent` outside them.
#[inline(always)]
pub(super) fn rows_from<const N: usize>(values: &[f64], first: usize, absent: f64) -> [f64; N] {
    match values.get(first..).and_then(<[f64]>::first_chunk) {
        Some(&rows) => rows,
        None if first.wrapping_add(N) >= values.len() + N => [absent; N],
        None => {
            std::array::from_fn(|slot| *values.get(first.wrapping_add(slot)).unwrap_or(&absent))
        }
    }
}

/// [`rows_from`] in place, unless they pass an edge. A value in memory is the quickest to splat.
#[inline(always)]
fn rows_in<'a, const N: usize>(
    values: &'a [f64],
    first: usize,
    absent: f64,
    edge: &'a mut [f64; N],
) -> &'a [f64; N] {
    match values.get(first..).and_then(<[f64]>::first_chunk) {
        Some(rows) => rows,
        None => {
            *edge = rows_from(values, first, absent);
            edge
        }
    }
}

struct SumStages<'a> {
    driver: &'a CrossProducts<'a>,
    first: usize,
    sums: &'a mut [Lanes],
}

impl WithSimd for SumStages<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { driver, first, sums } = self;
        let mut stage = Stage::default();
        for (index, sum) in (first..).zip(sums.chunks_mut(driver.sum_len)) {
            let (arm, number) = (index / driver.stages_per_arm, index % driver.stages_per_arm);
            let anchor = arm.div_ceil(2) * driver.anchor_spacing;
            let arm = Arm { anchor, backward: arm % 2 == 1 };
            sum.copy_from_slice(driver.sum_stage(
                simd,
                driver.order,
                arm,
                number,
                None,
                &mut stage,
            ));
        }
    }
}
