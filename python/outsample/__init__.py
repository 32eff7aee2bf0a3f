"""Walk-forward forecasting that uses only what was known at the time.

`backtest` tests a model on a frame in one call. A `Study` holds everything that a study file can.
"""

from ._errors import DataError, OutsampleError, StudyError
from ._native import VERSION

# Names are imported when first used, so that a script on files waits neither for NumPy nor for
# dataclasses. The package's own modules write `outsample.Model` and so on for the same reason.
_HOMES = {
    "._backtest": "backtest",
    "._models": "MLP OLS Average Column Drift ElasticNet Estimator Forest Lasso Mean Model Naive "
    "Ridge SeasonalNaive",
    "._result": "Report Result",
    "._rolling": "RollingFit rolling_moments rolling_ols",
    "._sections": "Backtest Calendar Data Score Strategy Sweep",
    "._study": "Options Study",
    "concurrent.futures": "Executor",
}

TYPE_CHECKING = False  # The command has no other need of `typing`.
if TYPE_CHECKING:
    from concurrent.futures import Executor as Executor

    from ._backtest import backtest
    from ._models import (
        MLP,
        OLS,
        Average,
        Column,
        Drift,
        ElasticNet,
        Estimator,
        Forest,
        Lasso,
        Mean,
        Model,
        Naive,
        Ridge,
        SeasonalNaive,
    )
    from ._result import Report, Result
    from ._rolling import RollingFit, rolling_moments, rolling_ols
    from ._sections import Backtest, Calendar, Data, Score, Strategy, Sweep
    from ._study import Options, Study
else:

    def __getattr__(name):
        from importlib import import_module

        for home, names in _HOMES.items():
            if name in names.split():
                return globals().setdefault(name, getattr(import_module(home, __name__), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*__all__, *(name for name in globals() if name.startswith("__"))})


__version__ = VERSION

__all__ = [
    "MLP",
    "OLS",
    "Average",
    "Backtest",
    "Calendar",
    "Column",
    "Data",
    "DataError",
    "Drift",
    "ElasticNet",
    "Estimator",
    "Forest",
    "Lasso",
    "Mean",
    "Model",
    "Naive",
    "Options",
    "OutsampleError",
    "Report",
    "Result",
    "Ridge",
    "RollingFit",
    "Score",
    "SeasonalNaive",
    "Strategy",
    "Study",
    "StudyError",
    "Sweep",
    "backtest",
    "rolling_moments",
    "rolling_ols",
]
