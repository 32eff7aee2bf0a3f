//! A regression for every row of some columns, spread over threads.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use memmap2::MmapMut;
use rayon::prelude::*;

use super::{Detail, Fits, OlsSettings, Pairs, SlidingOls, Workspace};
use crate::Span;
use crate::elementwise::all_finite;

/// Rows per task. Not a power of two, which would make a task's columns compete for cache sets.
const TASK_ROWS: usize = 2000;
/// A thread takes at least this many tasks times terms, to repay its waking and its workspace.
const LEAST_SHARE: usize = 32;
const HUGE_PAGE: usize = 2 << 20;

/// The result of [`rolling_ols`]: slices with an entry per row. Term 0 is the intercept.
#[derive(Debug)]
pub struct RollingOls {
    rows: usize,
    terms: usize,
    /// As [`rolling_ols_into`] lays them out.
    columns: MmapMut,
}

impl RollingOls {
    /// A term's coefficients.
    pub fn params(&self, term: usize) -> &[f64] {
        self.column(0, term)
    }

    /// A term's classic standard errors.
    pub fn std_errors(&self, term: usize) -> &[f64] {
        self.column(1, term)
    }

    /// A term's t-scores.
    pub fn t_scores(&self, term: usize) -> &[f64] {
        self.column(2, term)
    }

    /// R².
    pub fn r2(&self) -> &[f64] {
        self.column(3, 0)
    }

    fn column(&self, kind: usize, term: usize) -> &[f64] {
        assert!(term < self.terms, "there is no term {term}");
        &cast_slice(&self.columns)[(kind * self.terms + term) * self.rows..][..self.rows]
    }
}

/// Regresses `target` on an intercept and `features` over the window that ends at each row.
///
/// A row is NaN until its rolling window is full, or its expanding window has as many rows as
/// terms. A rolling window that holds a value that is not finite is NaN too, while an expanding
/// window leaves such rows out. A collinear term is NaN.
///
/// ```
/// use outsample_kernels::{Span, least_squares::rolling_ols};
///
/// let fits = rolling_ols(&[0.0, 1.0, 2.0, 7.0], &[&[0.0, 1.0, 2.0, 3.0]], Span::Rolling(3));
/// assert!(fits.params(1)[1].is_nan());
/// assert!((fits.params(1)[3] - 3.0).abs() < 1e-12);
/// ```
///
/// # Panics
/// If the columns differ in length.
pub fn rolling_ols(target: &[f64], features: &[&[f64]], span: Span) -> RollingOls {
    let (rows, terms) = (target.len(), features.len() + 1);
    let mut columns = allocate((3 * terms + 1) * rows);
    rolling_ols_into(target, features, span, cast_slice_mut(&mut columns));
    RollingOls { rows, terms, columns }
}

/// [`rolling_ols`] into the caller's `columns`, which lie end to end: every term's coefficients,
/// then their standard errors, then their t-scores, then R².
///
/// # Panics
/// If the inputs differ in length, or `columns` is too short.
pub fn rolling_ols_into(target: &[f64], features: &[&[f64]], span: Span, columns: &mut [f64]) {
    let (len, terms) = (target.len(), features.len() + 1);
    assert!(features.iter().all(|feature| feature.len() == len), "the columns differ in length");
    let mut pairs = Pairs { features, target };
    let gaps = find_gaps(pairs);
    // No window reads a row outside itself, so only expanding windows need the gaps closed.
    let (closed, closed_columns): (Vec<Vec<f64>>, Vec<&[f64]>);
    if span == Span::Expanding && !gaps.is_empty() {
        closed = pairs.columns(0..len).map(|column| without(column, &gaps)).collect();
        closed_columns = closed.iter().map(Vec::as_slice).collect();
        pairs = Pairs { features: &closed_columns[..terms - 1], target: closed_columns[terms - 1] };
    }
    let gaps_before = |row: usize| gaps.partition_point(|&gap| gap < row);
    let window_end = |row: usize| {
        let gaps = &gaps[..gaps_before(row + 1)];
        match span {
            Span::Rolling(length) => {
                let clean_rows = gaps.last().map_or(row + 1, |gap| row - gap);
                (clean_rows >= length).then_some(row + 1)
            }
            Span::Expanding => Some(row + 1 - gaps.len()).filter(|&end| end >= terms),
        }
    };

    let settings = OlsSettings::default();
    let sliding = SlidingOls::new(pairs, span, &settings);
    let mut tasks: Vec<Vec<&mut [f64]>> = (0..len.div_ceil(TASK_ROWS)).map(|_| vec![]).collect();
    for column in columns[..(3 * terms + 1) * len].chunks_mut(len.max(1)) {
        tasks.iter_mut().zip(column.chunks_mut(TASK_ROWS)).for_each(|(task, part)| task.push(part));
    }
    let tasks = tasks.into_par_iter().with_min_len(LEAST_SHARE.div_ceil(terms));
    tasks.enumerate().for_each_init(Task::default, |task, (number, parts)| {
        let rows = task_rows(number, len);
        task.rows.clear();
        task.ends.clear();
        match window_end(rows.start) {
            Some(end) if gaps_before(rows.start) == gaps_before(rows.end) => {
                task.ends.extend(end..end + rows.len())
            }
            _ => {
                for (place, row) in rows.enumerate() {
                    if let Some(end) = window_end(row) {
                        task.rows.push(place);
                        task.ends.push(end);
                    }
                }
            }
        }
        task.run(&sliding, parts);
    });
}

/// Room for `len` numbers. On small pages, first touching the results costs as much as fitting.
fn allocate(len: usize) -> MmapMut {
    let bytes = len * size_of::<f64>();
    // Linux aligns a mapping to huge pages only if it is a whole number of them.
    let bytes = if bytes > HUGE_PAGE { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
    let memory = MmapMut::map_anon(bytes).expect("out of memory for the results");
    // Only a hint: a system without huge pages refuses it and works as before.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    memory
}

fn task_rows(task: usize, len: usize) -> Range<usize> {
    task * TASK_ROWS..len.min((task + 1) * TASK_ROWS)
}

/// The rows that hold a value that is not finite.
fn find_gaps(pairs: Pairs) -> Vec<usize> {
    let len = pairs.target.len();
    let finite = move |rows| pairs.columns(rows).all(all_finite);
    (0..len.div_ceil(TASK_ROWS))
        .into_par_iter()
        .with_min_len(LEAST_SHARE)
        .filter(|&task| !finite(task_rows(task, len)))
        .flat_map_iter(|task| task_rows(task, len).filter(move |&row| !finite(row..row + 1)))
        .collect()
}

fn without(column: &[f64], gaps: &[usize]) -> Vec<f64> {
    let starts = [0].into_iter().chain(gaps.iter().map(|gap| gap + 1));
    let ends = gaps.iter().copied().chain([column.len()]);
    starts.zip(ends).flat_map(|(start, end)| &column[start..end]).copied().collect()
}

#[derive(Default)]
struct Task {
    /// Where each of the task's windows ends.
    ends: Vec<usize>,
    /// The row of each window within the task, needed only if some row has none.
    rows: Vec<usize>,
    workspace: Workspace,
    fits: Fits,
}

impl Task {
    /// Fills this task's part of each column of a [`RollingOls`].
    fn run(&mut self, sliding: &SlidingOls, parts: Vec<&mut [f64]>) {
        sliding.fit(&self.ends, Detail::Errors, &mut self.workspace, &mut self.fits);
        let (fits, terms) = (&self.fits, parts.len() / 3);
        let per_term = [Fits::estimates, Fits::std_errors, Fits::t_scores];
        let results =
            per_term.into_iter().flat_map(|of| (0..terms).map(move |term| of(fits, term)));
        for (part, values) in parts.into_iter().zip(results.chain([fits.r2()])) {
            if values.len() == part.len() {
                part.copy_from_slice(values);
            } else {
                part.fill(f64::NAN);
                self.rows.iter().zip(values).for_each(|(&row, &value)| part[row] = value);
            }
        }
    }
}
