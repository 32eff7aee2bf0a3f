"""Results hold dates and entities as the frame did, so that they join back to it."""

import pickle

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import backtest, simulated_prices

import outsample
from outsample import Data

DAYS = pd.bdate_range("2019-01-01", periods=400)
HOURS = pd.date_range("2021-11-01", periods=400, freq="h", tz="America/New_York")
INDEXES = {
    "seconds": DAYS.as_unit("s"),
    "date objects": pd.Index(DAYS.date),
    "Arrow dates": DAYS.astype("date32[pyarrow]"),
    "Tokyo": DAYS.tz_localize("Asia/Tokyo"),
    "closes": DAYS.shift(16, "h"),
    "closes in UTC": DAYS.shift(16, "h").tz_localize("America/New_York").tz_convert("UTC"),
    "a skipped midnight": pd.date_range("2017-01-01", periods=400).tz_localize(
        "America/Sao_Paulo", nonexistent="shift_forward"
    ),
    "Arrow hours": HOURS.astype("timestamp[us, tz=America/New_York][pyarrow]"),
    **{
        f"periods of {it}": pd.period_range("1990-01-01", periods=400, freq=it)
        for it in ["M", "2M", "Q-JAN", "W-WED", "D", "15min"]
    },
}


def dated(index):
    return simulated_prices().set_axis(index)


@pytest.mark.parametrize("name", INDEXES)
def test_origins_are_the_frames_own_index(name):
    index = INDEXES[name]
    forecasts = pickle.loads(pickle.dumps(backtest(dated(index)))).forecasts
    assert forecasts.origin.dtype == forecasts.date.dtype == index.dtype
    assert list(forecasts.origin) == list(index[-len(forecasts) :])
    assert list(forecasts.date[:-5]) == list(forecasts.origin[5:])


@pytest.mark.parametrize(
    ("zone", "last", "expected"),
    [
        ("America/Sao_Paulo", "2017-10-14", "2017-10-15 01:00-02:00"),
        ("America/Havana", "2017-11-04", "2017-11-05 00:00-04:00"),
    ],
)
def test_a_live_date_is_the_start_of_its_day_when_clocks_change(zone, last, expected):
    days = pd.date_range(end=last, periods=150, tz=zone)
    forecasts = backtest(simulated_prices(150).set_axis(days)).forecasts
    assert forecasts.date.iloc[-5].timestamp() == pd.Timestamp(expected).timestamp()


def test_dates_that_were_moved_keep_their_zone_but_not_their_period():
    weekly = backtest(dated(INDEXES["Tokyo"]), resample="W-SUN", window=20).forecasts
    assert weekly.origin.iloc[-1] == pd.Timestamp("2020-07-12", tz="Asia/Tokyo")
    late = backtest(dated(INDEXES["periods of M"]), known_after="10d").forecasts
    assert late.origin.iloc[-1] == pd.Timestamp("2023-05-10")
    hours = pd.period_range("2020-01-01", periods=2400, freq="h")
    daily = backtest(simulated_prices(2400).set_axis(hours), resample="D").forecasts
    assert daily.origin.iloc[-1] == pd.Timestamp("2020-04-10")


def test_the_zone_is_that_of_the_dates_that_were_used():
    naive = HOURS.tz_convert(None)
    frame = dated(naive).assign(loaded=pd.Timestamp("2024-01-01", tz="Asia/Tokyo"))
    assert backtest(frame).forecasts.origin.iloc[-1] == naive[-1]
    table = pl.from_pandas(frame.reset_index(names="date"))
    assert backtest(table).forecasts["origin"][-1] == naive[-1]
    categories = dated(HOURS).reset_index(names="date").astype({"date": "category"})
    assert backtest(categories).forecasts.origin.dtype == HOURS.dtype


def test_dates_follow_the_targets_frame_wherever_it_stands():
    months = simulated_prices(30).set_axis(pd.period_range("2018-10", periods=30, freq="M"))
    data = [Data(months.B, known_after="5d"), dated(INDEXES["Tokyo"]).A]
    origins = outsample.backtest(data, "future_return(A, 1)", ["B"]).forecasts.origin
    assert origins.dtype == INDEXES["Tokyo"].dtype


@pytest.mark.parametrize("dates", [pl.Date, pl.Datetime("ms"), pl.Datetime("ns", "Asia/Tokyo")])
@pytest.mark.parametrize("names", [pl.String, pl.Categorical, pl.Int32, pl.Float64])
def test_polars_and_arrow_results_join_back(dates, names, panel):
    frame = pl.from_pandas(panel).with_columns(
        pl.col.date.cast(dates), pl.col.ticker.str.slice(1).cast(names)
    )
    for source in frame, frame.to_arrow():
        forecasts = backtest(source, entity="ticker").forecasts
        keys = forecasts.select(["entity", "origin"])
        assert (
            pa.table(keys).schema.types == pa.table(source.select(["ticker", "date"])).schema.types
        )
        joined = frame.join(
            pl.DataFrame(keys), left_on=["ticker", "date"], right_on=["entity", "origin"]
        )
        assert len(joined) == len(forecasts)


def test_numbered_entities_and_groups_merge_back(panel):
    frame = panel.assign(**{it: panel[it].str[1:].astype("int32") for it in ("ticker", "sector")})
    result = backtest(frame, entity="ticker", group="sector", weight="1")
    forecasts = result.forecasts.drop(columns="date")
    keys = {"left_on": ["entity", "group", "origin"], "right_on": ["ticker", "sector", "date"]}
    assert len(forecasts.merge(frame, **keys)) == len(forecasts)
    assert forecasts.entity.dtype == "int32"
    # The portfolio has no entity.
    assert result.strategies.entity.dtype == "Int32" and result.strategies.entity.hasnans
    wide = frame.pivot(index="date", columns="ticker", values="A")
    entities = outsample.backtest(wide, "future(A, 1)", ["A"], each_column="A").entities
    assert set(entities.entity) == set(range(12))
