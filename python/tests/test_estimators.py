import threading

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import FEATURES, TARGET, backtest

import outsample


def by_model(result, table="forecasts", values="forecast"):
    return result.table(table).pivot(index=["origin", "step"], columns="model", values=values)


@pytest.mark.parametrize("keys", [{}, {"window": "expanding", "refit_every": 7}, {"holdout": 20}])
def test_linear_regression_matches_ols(keys, prices):
    result = backtest(prices, model=["ols", LinearRegression()], **keys)
    for both in by_model(result), by_model(result, "fitted", "fitted"):
        np.testing.assert_allclose(both.LinearRegression, both.ols, rtol=1e-8, equal_nan=False)
    assert result.scores.r2_oos[1] == pytest.approx(result.scores.r2_oos[0], rel=1e-8)


def test_a_recursive_estimator_matches_recursive_ols(prices):
    study = ("future(A, 1..3)", ["lags(A, 2)"])
    models = ["ols", LinearRegression()]
    both = by_model(outsample.backtest(prices, *study, model=models, recursive=True, test=20))
    np.testing.assert_allclose(both.LinearRegression, both.ols, rtol=1e-8, equal_nan=False)


def test_a_pipeline_is_scaled_within_each_window(prices):
    models = [outsample.Ridge(penalty=20), make_pipeline(StandardScaler(), Ridge(alpha=20))]
    both = by_model(backtest(prices, model=models, test=30))
    np.testing.assert_allclose(both.Pipeline, both.ridge, rtol=1e-8, equal_nan=False)


def test_lightgbm_gives_what_a_careful_loop_gives(prices):
    make = lambda: LGBMRegressor(n_estimators=5, min_child_samples=5, n_jobs=1, verbose=-1)
    forecasts = backtest(prices, model=make(), test=3).forecasts.forecast
    x = np.column_stack([prices.A.pct_change(10), prices.B.pct_change(3)])
    y = prices.A.pct_change(5).shift(-5).to_numpy()
    expected = [
        make().fit(x[t - 64 : t - 4], y[t - 64 : t - 4]).predict(x[t : t + 1])[0]
        for t in range(len(x) - 8, len(x))
    ]
    np.testing.assert_allclose(forecasts, expected, rtol=1e-8)


class LatestRow:
    """Forecasts how far the latest row that it has seen, in any way, lies after the origin."""

    def fit(self, rows, outcomes):
        assert not hasattr(self, "latest"), "it was fitted twice"
        assert threading.current_thread() is threading.main_thread()
        self.latest = outcomes.max()
        rows[:], outcomes[:] = 0, 0

    def predict(self, rows):
        return max(self.latest, rows.max()) - rows[:, 0]


def test_an_estimator_sees_no_row_after_the_origin(prices):
    numbered, spy = prices.assign(row=np.arange(len(prices))), LatestRow()
    result = outsample.backtest(numbered, "future(row, 5)", ["row"], model=spy, refit_every=10)
    assert len(result.forecasts) > 300 and set(result.forecasts.forecast) == {0.0}
    assert not hasattr(spy, "latest")


def test_unset_seeds_follow_the_studys(prices):
    def forecasts(seed, threads, **own):
        model = make_pipeline(ExtraTreesRegressor(2, **own))
        result = backtest(prices, model=model, test=10, seed=seed, threads=threads)
        return list(result.forecasts.forecast)

    assert forecasts(1, 1) == forecasts(1, 3) != forecasts(2, 1)
    assert forecasts(1, 1, random_state=5) == forecasts(2, 1, random_state=5)


def test_estimators_of_one_class_are_told_apart(prices):
    both = by_model(backtest(prices, model=[Ridge(1e-9), Ridge(1e9)], test=5))
    assert list(both) == ["Ridge", "Ridge-2"] and (both["Ridge"] != both["Ridge-2"]).all()


def test_a_study_file_can_name_an_estimator(prices, tmp_path):
    study = outsample.Study(prices[:90], TARGET, outsample.Estimator(Ridge(), FEATURES))
    study.to_toml(tmp_path / "study.toml")
    again = outsample.Study.from_toml(tmp_path / "study.toml", estimators={"Ridge": Ridge()})
    assert again.with_data(prices[:90]).run().summary == study.run().summary


class Failing(LinearRegression):
    def fit(self, x, y):
        raise ZeroDivisionError("no luck")


def test_an_estimators_exception_reaches_the_caller(panel):
    with pytest.raises(ZeroDivisionError, match="no luck") as raised:
        backtest(panel, model=Failing(), entity="ticker")
    assert raised.traceback[-1].name == "fit"


class Wordy(LinearRegression):
    def predict(self, x):
        return np.zeros((len(x), 2))


def test_too_many_forecasts_are_refused(prices):
    with pytest.raises(outsample.StudyError, match=r"Wordy.predict gave \d+ values"):
        backtest(prices, model=Wordy())


class Nested(LinearRegression):
    def fit(self, x, y):
        outsample.rolling_ols(y, x)
        return super().fit(x, y)


def test_an_estimator_may_itself_call_outsample(prices):
    assert backtest(prices, model=Nested(), test=20).scores.n[0] == 20
