//! Quantiles of long windows, from one sort of all the rows that they will hold.
//!
//! A window is then a set of ranks. Each level has a cursor in that set, which moves by at most
//! one member when a row enters or leaves. Later rows change the ranks, but not their order.

use rayon::prelude::*;

use super::quantiles::{Position, key, sortable, value_of};

/// About how many windows share one sort, as a multiple of their length.
const LENGTHS_PER_SORT: usize = 4;

/// Fewer rows than this are sorted on one thread.
const PARALLEL_SORT_ROWS: usize = 1 << 16;

/// Writes the quantiles of every whole window of `x`.
pub(super) fn roll(x: &[f64], length: usize, levels: &[f64], out: &mut [&mut [f64]]) {
    let windows = x.len() + 1 - length;
    let per_sort = windows.div_ceil((windows / (length * LENGTHS_PER_SORT)).max(1));
    for start in (0..windows).step_by(per_sort) {
        let x = &x[start..x.len().min(start + per_sort + length - 1)];
        let mut window = Ranked::new(x, levels.len());
        (0..length - 1).for_each(|row| window.insert(row));
        for first in 0..=x.len() - length {
            window.insert(first + length - 1);
            window.write(levels, length, out, start + first);
            window.remove(first);
        }
    }
}

/// A changing subset of a series' values, in order.
struct Ranked {
    /// The values that are not missing, by rank.
    sorted: Vec<f64>,
    /// By row. A missing value's rank is past the end of `sorted`.
    ranks: Vec<usize>,
    members: BitTree,
    count: usize,
    cursors: Vec<Cursor>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    rank: usize,
    members_below: usize,
}

impl Ranked {
    fn new(x: &[f64], levels: usize) -> Self {
        let mut order: Vec<_> = x.iter().map(|&value| key(sortable(value))).zip(0..).collect();
        if x.len() < PARALLEL_SORT_ROWS {
            order.sort_unstable_by_key(|&(key, _)| key);
        } else {
            order.par_sort_unstable_by_key(|&(key, _)| key);
        }
        let mut ranks = vec![0; x.len()];
        for (rank, &(_, row)) in order.iter().enumerate() {
            ranks[row] = rank;
        }
        let values = order.iter().map(|&(key, _): &(i64, usize)| value_of(key));
        let sorted: Vec<_> = values.take_while(|value| value.is_finite()).collect();
        let members = BitTree::new(sorted.len());
        Self { sorted, ranks, members, count: 0, cursors: vec![Cursor::default(); levels] }
    }

    #[inline(always)]
    fn insert(&mut self, row: usize) {
        let rank = self.ranks[row];
        if rank < self.sorted.len() {
            self.members.insert(rank);
            self.count += 1;
            for cursor in &mut self.cursors {
                cursor.members_below += usize::from(rank < cursor.rank);
            }
        }
    }

    #[inline(always)]
    fn remove(&mut self, row: usize) {
        let rank = self.ranks[row];
        if rank < self.sorted.len() {
            self.members.remove(rank);
            self.count -= 1;
            for cursor in &mut self.cursors {
                cursor.members_below -= usize::from(rank < cursor.rank);
            }
        }
    }

    /// Writes each level's quantile at `row`, if at least `needed` values are present.
    #[inline(always)]
    fn write(&mut self, levels: &[f64], needed: usize, out: &mut [&mut [f64]], row: usize) {
        if self.count < needed {
            return out.iter_mut().for_each(|out| out[row] = f64::NAN);
        }
        for ((cursor, &level), out) in self.cursors.iter_mut().zip(levels).zip(out) {
            let position = Position::new(level, self.count);
            let below = cursor.seek(&self.members, position.below);
            let above =
                if position.above > position.below { self.members.next(below + 1) } else { below };
            out[row] = position.interpolate(self.sorted[below], self.sorted[above]);
        }
    }
}

impl Cursor {
    /// Moves to the member that has `place` members below it, and returns its rank.
    #[inline(always)]
    fn seek(&mut self, members: &BitTree, place: usize) -> usize {
        while self.members_below > place {
            self.rank = members.previous(self.rank - 1);
            self.members_below -= 1;
        }
        self.rank = members.next(self.rank);
        while self.members_below < place {
            self.rank = members.next(self.rank + 1);
            self.members_below += 1;
        }
        self.rank
    }
}

/// A set of integers, one bit each, that finds a neighbour quickly however far away it is.
struct BitTree {
    words: Vec<u64>,
    /// The set of words that are not empty, if there are several.
    occupied: Option<Box<BitTree>>,
}

impl BitTree {
    fn new(size: usize) -> Self {
        let words = size.div_ceil(64);
        Self { words: vec![0; words], occupied: (words > 1).then(|| Box::new(Self::new(words))) }
    }

    #[inline]
    fn insert(&mut self, member: usize) {
        let word = &mut self.words[member / 64];
        if let (0, Some(occupied)) = (*word, &mut self.occupied) {
            occupied.insert(member / 64);
        }
        *word |= 1 << (member % 64);
    }

    #[inline]
    fn remove(&mut self, member: usize) {
        let word = &mut self.words[member / 64];
        *word &= !(1 << (member % 64));
        if let (0, Some(occupied)) = (*word, &mut self.occupied) {
            occupied.remove(member / 64);
        }
    }

    /// The least member at or above `from`. There must be one.
    #[inline(always)]
    fn next(&self, from: usize) -> usize {
        match self.words[from / 64] >> (from % 64) {
            0 => self.first_after_word(from / 64),
            rest => from + rest.trailing_zeros() as usize,
        }
    }

    /// The greatest member at or below `from`. There must be one.
    #[inline(always)]
    fn previous(&self, from: usize) -> usize {
        match self.words[from / 64] << (63 - from % 64) {
            0 => self.last_before_word(from / 64),
            rest => from - rest.leading_zeros() as usize,
        }
    }

    #[cold]
    fn first_after_word(&self, word: usize) -> usize {
        self.next(self.occupied().next(word + 1) * 64)
    }

    #[cold]
    fn last_before_word(&self, word: usize) -> usize {
        self.previous(self.occupied().previous(word - 1) * 64 + 63)
    }

    fn occupied(&self) -> &BitTree {
        self.occupied.as_ref().expect("the member sought is in another word")
    }
}
