"""Walk-forward forecasting that uses only what was known at the time.

`backtest` tests a model on a frame in one call. A `Study` holds everything that a study file can.
"""

from ._backtest import backtest
from ._errors import DataError, OutsampleError, StudyError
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
from ._native import VERSION
from ._result import Report, Result
from ._rolling import RollingFit, rolling_moments, rolling_ols
from ._sections import Backtest, Calendar, Data, Score, Strategy, Sweep
from ._study import Options, Study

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
