import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from statsmodels.regression.rolling import RollingOLS

from outsample import DataError, StudyError, rolling_moments, rolling_ols

FIELDS = ["params", "bse", "tvalues", "rsquared"]
X = np.random.default_rng(0).integers(-99, 99, (2500, 3)).astype(float)
Y = X @ [1.0, -2.0, 0.0] + np.random.default_rng(1).integers(-99, 99, 2500)


@pytest.mark.parametrize("window", [30, None])
def test_rolling_ols_matches_statsmodels(window):
    y, x = Y[:300], X[:300]
    options = {"window": window} if window else {"expanding": True, "min_nobs": 30}
    theirs = RollingOLS(y, np.column_stack([np.ones(len(y)), x]), **options).fit()
    ours = rolling_ols(y, x, window=window)
    for field in FIELDS:
        expected = getattr(theirs, field)[29:]
        np.testing.assert_allclose(getattr(ours, field)[29:], expected, rtol=1e-8, equal_nan=False)
    assert np.isnan(ours.params[: 29 if window else 3]).all()


def test_rolling_moments_match_pandas():
    rolling = pd.Series(Y).rolling(50)
    ratios = [rolling.quantile(q) / rolling.quantile(1 - q).abs() for q in (0.95, 0.75)]
    expected = [rolling.mean(), rolling.std(), rolling.skew(), rolling.kurt(), *ratios]
    np.testing.assert_allclose(rolling_moments(Y, 50), np.column_stack(expected), 1e-8, 1e-10)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = {
    "column-major": np.asfortranarray,
    "strided": lambda it: np.repeat(it, 2, axis=0)[::2],
    "backwards": lambda it: np.flip(np.flip(it).copy()),
    "unaligned": lambda it: np.frombuffer(b"\0" + it.tobytes(), offset=1).reshape(it.shape),
    "big-endian": lambda it: it.astype(">f8"),
    "float32": lambda it: it.astype(np.float32),
    "integers": lambda it: it.astype(np.int16),
    "read-only": read_only,
    "lists": np.ndarray.tolist,
    "pandas": pd.DataFrame,
    "nullable": lambda it: pd.DataFrame(it).astype("Int64"),
    "polars": pl.DataFrame,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_bits(layout):
    y, x = LAYOUTS[layout](Y), LAYOUTS[layout](X)
    for field in FIELDS:
        ours, expected = rolling_ols(y, x, 40), rolling_ols(Y, X, 40)
        np.testing.assert_array_equal(getattr(ours, field), getattr(expected, field))
    np.testing.assert_array_equal(rolling_moments(y, 40), rolling_moments(Y, 40))


def test_pandas_comes_back_on_its_index():
    dates = pd.period_range("1800", periods=len(Y), freq="M")
    y, x = pd.Series(Y, dates), pd.DataFrame(X, dates, ["a", "b", "c"])
    fit = rolling_ols(y, x, 40)
    assert list(fit.tvalues) == ["intercept", "a", "b", "c"]
    assert all(it.index.equals(dates) for it in (fit.params, fit.rsquared, rolling_moments(y, 9)))
    for newest_first in y[::-1], y.to_timestamp()[::-1]:
        with pytest.raises(DataError, match="sort_index"):
            rolling_moments(newest_first, 9)


DAYS = pd.date_range("2000-01-01", periods=len(Y))
INDEXES = {
    "timestamps": DAYS,
    "date objects": pd.Index(DAYS.date),
    "text": DAYS.strftime("%Y-%m-%d"),
    "categories": pd.CategoricalIndex(DAYS),
    "one entity": pd.MultiIndex.from_product([["A"], DAYS]),
}


@pytest.mark.parametrize("name", INDEXES)
def test_dates_must_rise_however_they_are_held(name):
    y = pd.Series(Y, INDEXES[name])
    np.testing.assert_array_equal(rolling_moments(y, 9), rolling_moments(Y, 9))
    for spoilt in y.iloc[::-1], y.iloc[[0, 1, 1, 2]]:
        with pytest.raises(DataError, match="does not rise"):
            rolling_moments(spoilt, 9)


def test_windows_never_mix_entities():
    y = pd.Series(Y, DAYS)
    for parts in [y, y], [y[:99], y[99:]]:
        with pytest.raises(DataError, match="one entity at a time"):
            rolling_moments(pd.concat(parts, keys=["A", "B"]), 9)


@pytest.mark.parametrize("convert", [pl.DataFrame, pa.table])
def test_polars_and_arrow_come_back_and_their_dates_are_no_numbers(convert):
    frame = convert({"y": Y, "a": X[:, 0], "date": list(DAYS.date)})
    fit = rolling_ols(frame["y"], frame.select(["a"]), 40)
    assert type(fit.params) is type(rolling_moments(frame["y"], 9)) is type(frame)
    assert type(fit.rsquared) is type(frame["y"])
    np.testing.assert_array_equal(fit.params["a"], rolling_ols(Y, X[:, 0], 40).params[:, 1])
    with pytest.raises(DataError, match="column `date`"):
        rolling_ols(frame["y"], frame.select(["a", "date"]), 40)


def test_masked_and_null_values_are_missing():
    gaps = np.arange(len(Y)) % 100 == 0
    expected = rolling_moments(np.where(gaps, np.nan, Y), 10)
    nullable = pd.Series(Y, dtype="Int64").mask(gaps)
    for x in np.ma.array(Y, mask=gaps), nullable, nullable.to_frame(), nullable.astype(object):
        np.testing.assert_array_equal(rolling_moments(x, 10), expected)


def test_small_shapes():
    assert rolling_ols(Y, X[:, 0], 10).params.shape == (2500, 2)
    assert rolling_ols(Y, X[:, :0], 10).params[9, 0] == pytest.approx(Y[:10].mean())
    assert rolling_ols([], np.empty((0, 2)), 5).params.shape == (0, 3)
    assert rolling_moments([], 5).shape == (0, 6)
    assert np.isnan(rolling_ols(Y, X, 10**30).params).all()
    assert np.isnan(rolling_moments(Y, 10**30)).all()


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((Y, X[1:], 10), DataError, "2500 rows"),
        ((X, X, 10), DataError, "single column"),
        ((Y, X + 1j, 10), DataError, "real numbers"),
        ((["a"], [1.0], 10), DataError, "real numbers"),
        ((pd.Series(Y)[::-1], pd.DataFrame(X), 10), DataError, "different indexes"),
        ((Y, X, 3), StudyError, "4 or more"),
        ((Y, X, 10.5), StudyError, "whole number"),
    ],
)
def test_bad_arguments_are_named(arguments, error, words):
    with pytest.raises(error, match=words):
        rolling_ols(*arguments)
