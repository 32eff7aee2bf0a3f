"""Frames with a time zone keep their own days."""

import numpy as np
import pandas as pd
import pytest

import outsample

ZONES = ["America/Los_Angeles", "Australia/Sydney"]


def hourly(zone):
    times = pd.date_range("2021-03-01", periods=24 * 60, freq="h", tz=zone)
    return pd.Series(np.arange(len(times), dtype=float), times, name="hour")


def seen(data, formula, **keys):
    """The value of a formula at each origin, which is its naive forecast."""
    keys |= {"model": "naive", "benchmark": "naive", "min_train": 1}
    result = outsample.backtest(data, f"future({formula}, 1)", **keys)
    return result.forecasts.set_index("origin").forecast


@pytest.mark.parametrize("zone", ZONES)
def test_a_day_s_last_value_is_seen_from_the_next_day_on(zone):
    hours = hourly(zone)
    ages = seen([hours, hours.resample("D").last().rename("last")], "hour - last")
    assert ages.min() == 1 and ages.max() <= 26


@pytest.mark.parametrize("zone", ZONES)
def test_days_are_resampled_as_pandas_does(zone):
    hours = hourly(zone)
    ours = seen(hours, "hour", resample="D")
    assert len(ours) > 50 and ours.tolist() == hours.resample("D").last()[ours.index].tolist()


@pytest.mark.parametrize("zone", ZONES)
def test_a_cutoff_is_local_unless_it_has_a_zone(zone):
    hours, instant = hourly(zone), pd.Timestamp("2021-04-10 09:00", tz="Asia/Tokyo")
    assert seen(hours, "hour", to="2021-04-10").index[-1] == hours["2021-04-10"].index[-1]
    assert seen(hours, "hour", to=instant).index[-1] == instant
    days = hours.resample("D").last()
    start = pd.Timestamp("2021-03-10", tz=zone)
    assert seen(days, "hour", from_=start).index[0] == start + pd.Timedelta(days=1)


def test_zoned_and_naive_times_are_joined_only_once_the_zone_is_named():
    hours = hourly("America/Phoenix")
    naive = hours.tz_localize(None).rename("naive")
    with pytest.raises(outsample.StudyError, match="time_zone"):
        seen([hours, naive], "hour - naive + 7")
    named = outsample.Data(naive, time_zone="America/Phoenix")
    assert set(seen([hours, named], "hour - naive + 7")) == {7}
