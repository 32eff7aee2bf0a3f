import threading

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import ExtraTreesRegressor, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer, StandardScaler
from sklearn.svm import SVR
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


def fitted(estimator):
    rows = np.random.default_rng(0).normal(size=(50, 2))
    estimator.fit(rows, rows[:, 0])
    return estimator


class Wrapper:
    """Has no `get_params`, so it is copied with all that it holds."""

    def __init__(self, inner=None, lambda_=0.5):
        self.inner, self.lambda_, self.history_, self.passes_ = inner, lambda_, [], 0

    def fit(self, rows, outcomes):
        self.inner.fit(rows, outcomes)

    def predict(self, rows):
        return self.inner.predict(rows)


class Hoarder:
    def __init__(self):
        self.outcomes, self.weights = np.empty(0), np.ones(2)

    def fit(self, rows, outcomes):
        self.outcomes = np.r_[self.outcomes, outcomes]

    def predict(self, rows):
        return np.full(len(rows), self.outcomes.mean())


class Honest(Hoarder):
    def fit(self, rows, outcomes):
        self.is_done = True

    def __sklearn_is_fitted__(self):
        return hasattr(self, "is_done")


class Unclonable(Ridge):
    def __sklearn_clone__(self):
        return self


@pytest.mark.parametrize(
    "make",
    [
        lambda: FrozenEstimator(fitted(Ridge())),
        lambda: make_pipeline(FrozenEstimator(fitted(StandardScaler())), Ridge()),
        lambda: VotingRegressor([("a", make_pipeline(FrozenEstimator(fitted(Ridge()))))]),
        lambda: make_pipeline(FunctionTransformer(fitted(StandardScaler()).transform), Ridge()),
        lambda: fitted(Wrapper(Ridge())),
        lambda: fitted(Hoarder()),
        lambda: fitted(Honest()),
        lambda: fitted(Unclonable()),
    ],
)
def test_an_estimator_that_keeps_an_earlier_fit_is_refused(make, prices):
    with pytest.raises(outsample.StudyError, match="already fitted"):
        backtest(prices, model=make())


@pytest.mark.parametrize(
    "make",
    [
        lambda: fitted(make_pipeline(FunctionTransformer(np.tanh), StandardScaler(), Ridge())),
        lambda: fitted(LGBMRegressor(n_estimators=2, n_jobs=1, verbose=-1)),
        lambda: fitted(GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=KFold(2))),
        lambda: fitted(TransformedTargetRegressor(Ridge(), transformer=StandardScaler())),
        lambda: Wrapper(make_pipeline(make_pipeline(FunctionTransformer()), Normalizer(), Ridge())),
        lambda: Wrapper(LGBMRegressor(n_estimators=2, n_jobs=1, verbose=-1)),
        Hoarder,
        SVR,
    ],
)
def test_an_estimator_that_starts_afresh_is_taken(make, prices):
    assert backtest(prices, model=make(), test=2).scores.n[0] == 2


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_forecast_that_is_no_number_is_refused(bad, prices):
    class Choosy(LinearRegression):
        def predict(self, x):
            return np.where(x[:, 0] > 0, bad, 0.0)

    with pytest.raises(outsample.StudyError, match=f"Choosy.predict gave {bad} for"):
        backtest(prices, model=Choosy())


def test_a_shuffling_splitter_follows_the_studys_seed(prices):
    grid = {"n_neighbors": [5, 8, 11]}
    search = make_pipeline(GridSearchCV(KNeighborsRegressor(), grid, cv=KFold(2, shuffle=True)))
    run = lambda seed: list(backtest(prices, model=search, test=10, seed=seed).forecasts.forecast)
    assert run(1) == run(1) != run(2)
    assert search[0].cv.random_state is None


def test_picking_columns_by_name_is_explained(prices):
    model = make_pipeline(make_column_transformer((StandardScaler(), FEATURES[:1])), Ridge())
    with pytest.raises(ValueError, match="pick columns by position"):
        backtest(prices, model=model)
