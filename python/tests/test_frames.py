"""Every kind of frame gives what the same data gives as a file."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import FEATURES, TARGET, assert_same, backtest, simulated_prices, with_plain_days

import outsample
from outsample import Data, DataError, StudyError


def saved(frame, folder, **options):
    frame.to_csv(folder / "data.csv", **options)
    return folder / "data.csv"


SPELLINGS = {
    "as it is": lambda it: it,
    "unnamed index": lambda it: it.rename_axis(None),
    "date column": lambda it: it.reset_index(),
    "index and column": lambda it: it.reset_index().set_index("date", drop=False),
    "filtered rows": lambda it: it.reset_index().set_axis(np.arange(len(it)) * 2 + 1500),
    "dates as text": lambda it: it.set_axis(it.index.strftime("%Y-%m-%d")),
    "date objects": lambda it: it.set_axis(it.index.date),
    "timestamp objects": lambda it: it.set_axis(it.index.astype(object)),
    "dates as categories": lambda it: it.reset_index().astype({"date": "category"}),
    "dates as integers": lambda it: it.set_axis(it.index.strftime("%Y%m%d").astype(int)),
    "a second level of dates": lambda it: (
        it.assign(due=it.index.shift(9)).set_index("due", append=True).swaplevel()
    ),
    "daily periods": lambda it: it.to_period("D"),
    "nanoseconds": lambda it: it.set_axis(it.index.as_unit("ns")),
    "seconds": lambda it: it.set_axis(it.index.as_unit("s")),
    "Tokyo": lambda it: it.tz_localize("Asia/Tokyo"),
    "New York closes": lambda it: it.shift(21, freq="h").tz_localize("America/New_York"),
    "newest first": lambda it: it[::-1],
    "shuffled": lambda it: it.sample(frac=1, random_state=0),
    "a row twice": lambda it: pd.concat([it, it[7:8]]),
    "a row with no date": lambda it: pd.concat([it, it[:1].set_axis(pd.DatetimeIndex([None]))]),
    "nullable": lambda it: it.astype("Float64"),
    "Arrow-backed": lambda it: it.reset_index().convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda it: it.astype(object),
    "other columns": lambda it: it.assign(note="x", tags=[[1]] * len(it), up=True, gap=None),
    "row-major": lambda it: pd.DataFrame(it.to_numpy().copy("C"), it.index, ["A", "B"], copy=False),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_pandas_frame_gives_what_its_file_gives(spelling, prices, tmp_path):
    frame = SPELLINGS[spelling](prices)
    before = frame.copy(deep=True)
    assert_same(backtest(frame), backtest(saved(prices, tmp_path)), with_plain_days)
    pd.testing.assert_frame_equal(frame, before)


def with_gaps(prices):
    frame = prices.assign(B=prices.B.round().astype("Int64"), up=(prices.A > 99).astype("boolean"))
    frame.iloc[[50, 51, 200], 1:] = pd.NA
    return frame


def test_missing_integers_and_flags_are_missing(prices):
    frame = with_gaps(prices)
    run = lambda it: outsample.backtest(it, "future_return(A, 1)", ["B", "up"])
    assert_same(run(frame), run(frame.astype(float)))
    assert prices.index[200] not in set(run(frame).forecasts.origin)


def chunked(frame):
    return pa.Table.from_batches(pa.Table.from_pandas(frame).to_batches(max_chunksize=70))


LIBRARIES = {
    "polars": (pl.from_pandas, pl.DataFrame),
    "lazy polars": (lambda it: pl.from_pandas(it).lazy(), pl.DataFrame),
    "Arrow": (chunked, pa.Table),
    "Arrow batch": (lambda it: chunked(it).combine_chunks().to_batches()[0], pa.Table),
}


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("dates", ["naive", "dates", "Tokyo"])
def test_results_come_back_as_the_kind_that_went_in(library, dates, panel):
    convert, kind = LIBRARIES[library]
    spelt = {"naive": panel.date, "dates": panel.date.dt.date}
    frame = with_gaps(panel).assign(
        date=spelt.get(dates, panel.date.dt.tz_localize("Asia/Tokyo")),
        sector=panel.sector.astype("category"),
        tags=[[1]] * len(panel),
        gap=None,
    )
    keys = {"entity": "ticker", "group": "sector", "weight": "sign(forecast) * up"}
    result, expected = backtest(convert(frame), **keys), backtest(frame, **keys)
    assert result.summary == expected.summary
    for name in ["scores", *result.tables]:
        ours, theirs = (
            it.scores if name == "scores" else it.table(name) for it in (result, expected)
        )
        assert isinstance(ours, kind)
        ours = pa.table(ours).to_pandas()
        if "group" in ours:
            ours["group"] = ours.group.astype(theirs.group.dtype)
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, check_exact=True)
    live = expected.forecasts.actual.isna().sum()
    assert pa.table(result.forecasts)["actual"].null_count == live > 0


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_hours_keep_their_zone_through_a_change_of_clocks(convert, prices):
    hours = pd.date_range("2021-11-01", periods=len(prices), freq="h", tz="America/New_York")
    forecasts = backtest(convert(prices.set_axis(hours).reset_index(names="time"))).forecasts
    origins = pa.table(forecasts).to_pandas().origin
    assert str(origins.dt.tz) == "America/New_York"
    assert list(origins) == list(hours[-len(origins) :])


@pytest.mark.parametrize("frequency", ["M", "Q", "Y", "W-FRI", "Q-JAN", "Y-JUN"])
def test_a_period_is_known_on_its_last_day(frequency):
    periods = pd.period_range("1900", periods=120, freq=frequency)
    frame = simulated_prices(120).set_axis(periods)
    origins = backtest(frame).forecasts.origin
    assert list(origins) == list(periods[-len(origins) :])
    assert backtest(frame).summary["clock"]["last"] == str(periods[-1].end_time.date())
    for holder in object, "category":
        assert backtest(frame.set_axis(periods.astype(holder))).forecasts.origin.equals(origins)
    # As in a file, a joined period needs its publication lag.
    with pytest.raises(StudyError, match="known_after"):
        backtest([frame[["A"]], frame[["B"]]])


@pytest.mark.parametrize("grouped_by_ticker", [False, True])
def test_yfinance_columns_are_named_as_in_its_files(grouped_by_ticker, prices, tmp_path):
    frame = pd.concat({"Adj Close": prices, "Open": prices * 2}, axis=1, names=["Price", "Ticker"])
    frame = (frame.swaplevel(axis=1) if grouped_by_ticker else frame).rename_axis("Date")
    study = ("future_return(`A Adj Close`, 5)", ["returns(`B Open`, 3)"])
    expected = outsample.backtest(saved(frame, tmp_path), *study)
    assert_same(outsample.backtest(frame, *study), expected)
    assert_same(outsample.backtest(frame.reset_index(), *study), expected)
    assert_same(backtest(frame, columns="* Adj Close"), backtest(prices))


def test_long_panels_match_their_file(panel, tmp_path):
    keys = {"entity": "ticker", "group": "sector"}
    expected = backtest(saved(panel, tmp_path, index=False), **keys)
    assert expected.summary["panel"]["entities"] == 12
    shuffled = panel.sample(frac=1, random_state=0)
    for frame in [shuffled, panel.set_index(["ticker", "date"])]:
        assert_same(backtest(frame, **keys), expected)
    for frame in [pl.from_pandas(shuffled), pa.Table.from_pandas(shuffled, preserve_index=False)]:
        assert backtest(frame, **keys).summary["models"] == expected.summary["models"]


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_names_may_come_in_several_runs(convert, panel):
    run = lambda it: backtest(convert(it.reset_index(drop=True)), entity="ticker").summary["models"]
    expected = run(panel)
    assert run(pd.concat([panel[::2], panel[1::2]])) == expected
    assert run(panel.sort_values(["date", "sector"])) == expected
    panel.loc[700, "ticker"] = None
    for frame in panel, panel.sort_values("date"):
        with pytest.raises(DataError, match="names no entity"):
            run(frame)


@pytest.mark.parametrize("kind", [pa.date32(), pa.date64(), pa.timestamp("s"), pa.timestamp("ns")])
def test_arrow_dates_of_any_unit_are_read(kind, prices):
    table = pa.table(prices).set_column(2, "date", pa.array(prices.index).cast(kind))
    undated = pa.concat_tables([table, table[:1].set_column(2, "date", pa.nulls(1, kind))])
    for frame in table, undated:
        assert backtest(frame).summary["models"] == backtest(prices).summary["models"]


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
@pytest.mark.parametrize(
    ("dtype", "first"), [("int64", 2**60), ("uint64", 2**63), ("UInt64", 2**60)]
)
def test_long_codes_name_entities_exactly(convert, dtype, first, panel):
    codes = pd.array([first + int(name[1:]) for name in panel.ticker], dtype)
    entities = backtest(convert(panel.assign(ticker=codes)), entity="ticker").entities
    assert set(pa.table(entities)["entity"].to_pylist()) == set(range(first, first + 12))


@pytest.mark.parametrize("keys", [(1, 2), ("a", "b")])
@pytest.mark.parametrize("shape", [lambda it: it, lambda it: it.reset_index()])
def test_an_unnamed_level_of_entities_is_named(keys, shape, prices):
    frame = pd.concat([shape(prices[:200]), shape(prices[200:] * 2)], keys=keys)
    with pytest.raises(DataError, match='entity="level_0"'):
        backtest(frame)
    assert tuple(backtest(frame, entity="level_0").entities.entity) == keys


def test_a_level_of_row_numbers_is_left_out(prices):
    assert_same(backtest(prices.reset_index().set_index("date", append=True)), backtest(prices))


def test_unusual_polars_columns_are_read(prices):
    hours = pd.date_range("2021-11-08", periods=len(prices), freq="h")
    expected = backtest(prices.set_axis(hours)).summary["models"]
    frame = pl.from_pandas(prices).with_columns(unused=pl.lit(1, pl.Int128))
    for days, times in (hours.date, hours.time), (list(hours.date), list(hours.time)):
        dated = frame.with_columns(pl.Series("date", days), pl.Series("time", times))
        assert backtest(dated).summary["models"] == expected


def test_a_study_can_run_twice_on_an_arrow_stream(prices):
    stream = pa.table(prices).to_reader()
    study = outsample.Study(stream, "future(A, 1)", "naive")
    assert study.run().summary == study.run().summary
    with pytest.raises(DataError, match="read only once"):
        backtest(stream)


def test_wide_panels_match_long_ones(panel):
    study = ("future_return(A, 1)", ["returns(A, 5)"])
    wide = panel.pivot(index="date", columns="ticker", values="A")
    long = outsample.backtest(panel, *study, entity="ticker")
    assert_same(outsample.backtest(wide, *study, each_column="A"), long)


def test_frames_series_and_files_join(prices, tmp_path):
    other = Data(saved(prices[["B"]], tmp_path), known_after="0d")
    assert_same(backtest([prices.A, other]), backtest(prices))
    assert_same(backtest([prices.A, pl.from_pandas(prices.B.reset_index())]), backtest(prices))


def test_rows_with_no_dates_are_numbered_on_request(prices):
    undated = prices.reset_index(drop=True)
    with pytest.raises(DataError, match='date = "none"'):
        backtest(undated)
    forecasts = backtest(undated, date="none").forecasts
    assert forecasts.origin.iloc[-1] == len(prices)
    assert forecasts.forecast.equals(backtest(prices).forecasts.forecast)


def test_infinities_are_missing_and_noted(prices):
    infinite, missing = prices.copy(), prices.copy()
    infinite.iloc[99, 1], missing.iloc[99, 1] = np.inf, np.nan
    result = backtest(infinite)
    assert_same(result, backtest(missing))
    assert any("nfinit" in note for note in result.notes)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda it: it[:0], "empty"),
        (lambda it: it[:20], "pairs"),
        (lambda it: pd.concat([it, it[7:8] + 1]), "frame, row 401, column A"),
        (lambda it: it.assign(B="high"), "`high`"),
        (lambda it: it.to_numpy(), "ndarray is not a frame"),
        (lambda it: pl.Series("A", it.A), "no column of dates"),
        (lambda it: pa.table(it).append_column("B", pa.array(it.B)), "several columns named `B`"),
        (lambda it: "absent.csv", "absent.csv"),
    ],
)
def test_bad_data_is_named(spoil, words, prices):
    with pytest.raises(DataError, match=words):
        backtest(spoil(prices))


def test_a_result_does_not_follow_later_changes_to_the_frame(prices):
    expected, result = backtest(prices.copy()), backtest(prices)
    prices.iloc[:] = 1.0
    assert_same(result, expected)


@pytest.mark.parametrize("task", ["run", "audit"])
def test_a_panel_s_fits_are_the_same_when_worked_out_later(task, panel):
    data = outsample.Data(panel, entity="ticker")
    study = outsample.Study(data, TARGET, outsample.OLS(FEATURES, window=60, select="t"))
    do = getattr(study, task)
    later, kept = do(), do(outputs=["coefficients", "fits"])
    panel.loc[:, "A"] = 1.0
    for name in kept.tables:
        pd.testing.assert_frame_equal(later.table(name), kept.table(name), check_exact=True)
    assert len(later.coefficients) == 3 * len(later.fits) > 0


def test_a_late_infinity_or_code_among_floats_is_missing():
    clean = simulated_prices(40_000)
    odd, rows = clean.copy(), clean.index[[39_000, 39_400, 39_800]]
    odd.loc[rows, "B"], clean.loc[rows, "B"] = [np.inf, -np.inf, -1111.0], np.nan
    keys = {"target": "future_return(A, 1)", "features": ["B"], "test": 1500}
    got = outsample.backtest(odd, missing=["-1111"], **keys).forecasts
    pd.testing.assert_frame_equal(got, outsample.backtest(clean, **keys).forecasts)
    assert not got.origin.isin(rows).any() and len(got) > 1400
