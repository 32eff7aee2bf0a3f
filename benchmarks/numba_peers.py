"""Loops compiled by numba, as an expert would write them: running sums, and a piece per core.

They subtract each departing row and never check their accuracy, which outsample does not allow
itself.
"""

# mypy: allow-untyped-decorators

import numba
import numpy as np
from harness import Array

PIECES = numba.get_num_threads()

compiled = numba.njit(fastmath={"contract", "reassoc", "arcp"}, error_model="numpy")
parallel = numba.njit(fastmath={"contract", "reassoc", "arcp"}, error_model="numpy", parallel=True)


@parallel
def rolling_mean(x: Array, window: int) -> Array:
    means = np.empty(len(x))
    means[: window - 1] = np.nan
    size = -(-(len(x) - window + 1) // PIECES)
    for piece in numba.prange(PIECES):
        start = piece * size
        own, out = x[start : start + size + window - 1], means[start + window - 1 :]
        total = own[: window - 1].sum()
        for first in range(len(own) - window + 1):
            entering = own[first + window - 1]
            out[first] = (total + entering) / window
            total += entering - own[first]
    return means


@compiled
def ewm(x: Array, span: float) -> Array:
    means, decay, total, weight = np.empty(len(x)), 1 - 2 / (span + 1), 0.0, 0.0
    for row in range(len(x)):
        total, weight = total * decay + x[row], weight * decay + 1
        means[row] = total / weight
    return means


@compiled
def add_row(products: Array, rows: Array, row: int, sign: float) -> None:
    for i in range(len(products)):
        for j in range(len(products)):
            products[i, j] += sign * rows[row, i] * rows[row, j]


@compiled
def sweep(matrix: Array, term: int) -> None:
    """Goodnight's operator, which is its own inverse."""
    scale = 1 / matrix[term, term]
    matrix[term, term] = 1
    for j in range(len(matrix)):
        matrix[term, j] *= scale
    for i in range(len(matrix)):
        if i != term:
            factor, matrix[i, term] = matrix[i, term], 0
            for j in range(len(matrix)):
                matrix[i, j] -= factor * matrix[term, j]


@compiled
def newey_west(matrix: Array, kept: Array, rows: Array) -> Array:
    """Each kept term's variance, with one lag."""
    x = np.ascontiguousarray(rows[:, :-1])
    scores = x * (rows[:, -1] - x @ (matrix[:-1, -1] * kept)).reshape(-1, 1)
    sums = scores[1:] + scores[:-1]
    middle = sums.T @ sums + np.outer(scores[0], scores[0]) + np.outer(scores[-1], scores[-1])
    inverse = matrix[:-1, :-1] * kept
    return np.asarray((inverse @ middle * inverse).sum(axis=1) / 2)


@compiled
def select(matrix: Array, kept: Array, rows: Array, bars: Array, robust: bool) -> None:
    """Drops the weakest term while its t² is below bars[0] + bars[1] * degrees of freedom."""
    while True:
        freedom = len(rows) - kept.sum()
        variances = newey_west(matrix, kept, rows) if robust else kept
        least, weakest = bars[0] + bars[1] * freedom, 0
        for term in range(1, len(kept)):
            classic = matrix[term, term] * matrix[-1, -1] / freedom
            t_squared = matrix[term, -1] ** 2 / (variances[term] if robust else classic)
            if kept[term] and t_squared < least:
                least, weakest = t_squared, term
        if weakest == 0:
            return
        sweep(matrix, weakest)
        kept[weakest] = 0


@parallel
def walk_forward(rows: Array, least: int, window: int, bars: Array, robust: bool) -> Array:
    """Each row's last value less its forecast, from the `least` to `window` rows before it."""
    errors, order = np.empty(len(rows) - least), rows.shape[1]
    # An expanding window's later fits cost more, so the cores take turns.
    pieces = 1 if window == least else 8
    size = -(-len(errors) // (pieces * PIECES))
    for core in numba.prange(PIECES):
        matrix, kept = np.empty((order, order)), np.empty(order - 1)
        for first in range(least + core * size, len(rows), size * PIECES):
            before = rows[max(first - window, 0) : first]
            products = before.T @ before
            for origin in range(first, min(first + size, len(rows))):
                for i in range(order):
                    for j in range(order):
                        matrix[i, j] = products[i, j]
                for term in range(order - 1):
                    sweep(matrix, term)
                    kept[term] = 1
                if bars[0] + bars[1] > 0:
                    select(matrix, kept, rows[max(origin - window, 0) : origin], bars, robust)
                error = rows[origin, -1]
                for term in range(order - 1):
                    error -= kept[term] * matrix[term, -1] * rows[origin, term]
                errors[origin - least] = error
                add_row(products, rows, origin, 1.0)
                if origin >= window:
                    add_row(products, rows, origin - window, -1.0)
    return errors
