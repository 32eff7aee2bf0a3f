//! The rolling kernels on NumPy arrays. Results are written straight into arrays that NumPy owns.

use numpy::ndarray::{ArrayView2, Axis};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use outsample_kernels::Span;
use outsample_kernels::least_squares::rolling_ols_into;
use outsample_kernels::rolling::rolling_moments_into;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::threads::detached;

/// Rows per task of a transposition: few enough to stay in the cache.
const BLOCK_ROWS: usize = 1000;

/// Fills `results`, whose rows are the columns that [`rolling_ols_into`] lays out. `features` has a
/// column for each; unless those are contiguous they are first copied to the rows of `spare`.
#[pyfunction]
pub(crate) fn rolling_ols(
    py: Python<'_>,
    target: PyReadonlyArray1<'_, f64>,
    features: PyReadonlyArray2<'_, f64>,
    window: Option<usize>,
    mut spare: PyReadwriteArray2<'_, f64>,
    mut results: PyReadwriteArray2<'_, f64>,
) -> PyResult<()> {
    let (target, features) = (target.as_slice()?, features.as_array());
    let (spare, results) = (spare.as_slice_mut()?, results.as_slice_mut()?);
    detached(py, || {
        let in_place = features.axis_iter(Axis(1)).map(|column| column.to_slice());
        let columns = in_place.collect::<Option<Vec<_>>>().unwrap_or_else(|| {
            transpose(features, spare);
            spare.chunks(target.len()).collect()
        });
        rolling_ols_into(target, &columns, window.map_or(Span::Expanding, Span::Rolling), results);
    })
}

fn transpose(matrix: ArrayView2<'_, f64>, columns: &mut [f64]) {
    let rows = matrix.nrows();
    let mut blocks: Vec<Vec<&mut [f64]>> = (0..rows.div_ceil(BLOCK_ROWS)).map(|_| vec![]).collect();
    for column in columns.chunks_mut(rows) {
        blocks.iter_mut().zip(column.chunks_mut(BLOCK_ROWS)).for_each(|(all, part)| all.push(part));
    }
    blocks.into_par_iter().with_min_len(16).enumerate().for_each(|(block, parts)| {
        let start = block * BLOCK_ROWS;
        for (column, part) in parts.into_iter().enumerate() {
            let rows = (start..start + part.len()).into();
            matrix.column(column).slice_axis(Axis(0), rows).assign_to(part);
        }
    });
}

/// Fills the six rows of `results`.
#[pyfunction]
pub(crate) fn rolling_moments(
    py: Python<'_>,
    x: PyReadonlyArray1<'_, f64>,
    window: usize,
    mut results: PyReadwriteArray2<'_, f64>,
) -> PyResult<()> {
    let (rows, x) = (results.shape()[1], x.as_slice()?);
    let mut columns = results.as_slice_mut()?.chunks_mut(rows.max(1));
    let columns = std::array::from_fn(|_| columns.next().unwrap_or_default());
    detached(py, || rolling_moments_into(x, window, columns))
}
