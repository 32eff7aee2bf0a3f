"""The kinds of model: each is a `[[model]]` section. A field left as None takes its default."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

from ._sections import Section
from ._tasks import Regressor


@dataclass(frozen=True, repr=False, kw_only=True)
class Model(Section):
    """What every kind of model takes."""

    kind: ClassVar[str]
    name: str | None = None
    """The model's name in the results; by default, its kind."""
    floor: float | str | None = None
    """The lowest forecast."""


@dataclass(frozen=True, repr=False, kw_only=True)
class _Windowed(Model):
    window: int | str | None = None
    """Overrides the backtest's."""
    min_train: int | str | None = None
    """Overrides the backtest's."""
    purge: bool | None = None
    """False trains on unfinished outcomes, as a leaky loop does."""
    recursive: bool | None = None
    """Fit one step ahead, and feed forecasts back in."""


@dataclass(frozen=True, repr=False)
class Trained(_Windowed):
    """A built-in model that is fitted on windows of pairs."""

    features: Sequence[str] | None = None
    """The formulas to forecast from, such as `"returns(SPY, 20)"`."""


@dataclass(frozen=True, repr=False, kw_only=True)
class OLS(Trained):
    """Least squares, with backward selection in every window if asked."""

    kind = "ols"
    intercept: bool | None = None
    """Whether to fit an intercept."""
    select: Literal["t", "aic", "bic", "adj-r2", "none"] | None = None
    """How terms are dropped."""
    cutoff: float | str | None = None
    """The least |t| that `select="t"` keeps."""
    keep: Sequence[str] | None = None
    """Features that selection never drops."""
    errors: Literal["classic", "newey-west"] | None = None
    """How each window's t-scores are computed."""


@dataclass(frozen=True, repr=False, kw_only=True)
class _Penalized(Trained):
    penalty: float | str | Sequence[float | str] | None = None
    """scikit-learn's `alpha`, or several to choose from as it goes."""


class Ridge(_Penalized):
    """Ridge regression, on features standardised in each window."""

    kind = "ridge"


class Lasso(_Penalized):
    """The lasso, on features standardised in each window."""

    kind = "lasso"


@dataclass(frozen=True, repr=False, kw_only=True)
class ElasticNet(_Penalized):
    """The elastic net, on features standardised in each window."""

    kind = "elastic-net"
    l1_ratio: float | str | None = None
    """The lasso's share of the penalty."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Forest(Trained):
    """A random forest, with the defaults of scikit-learn's RandomForestRegressor."""

    kind = "forest"
    trees: int | str | None = None
    """How many trees are averaged."""
    max_depth: int | str | None = None
    """The most splits above a leaf."""
    min_leaf: float | str | None = None
    """The fewest pairs in a leaf: a count or a share."""
    max_features: float | str | None = None
    """The features tried at each split: a count, a share, `"sqrt"` or `"log2"`."""
    bootstrap: bool | None = None
    """Whether each tree resamples the pairs."""


@dataclass(frozen=True, repr=False, kw_only=True)
class MLP(Trained):
    """A neural network, with the defaults of scikit-learn's MLPRegressor."""

    kind = "mlp"
    hidden: Sequence[int | str] | None = None
    """The units in each hidden layer."""
    epochs: int | str | None = None
    """The most passes of training over a window."""
    learning_rate: float | str | None = None
    """The size of Adam's steps."""
    alpha: float | str | None = None
    """The penalty on squared weights."""


@dataclass(frozen=True, repr=False)
class Estimator(_Windowed):
    """Any scikit-learn-style regressor or pipeline. Each fit is made on a fresh clone.

    Its kind, and its name by default, is the name of its class.
    """

    estimator: Regressor
    """The estimator, which is itself never fitted."""
    features: Sequence[str] | None = None
    """The formulas whose values are its columns."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Baseline(Model):
    """A model with no features and no window."""

    min_train: int | str | None = None
    """The outcomes needed before the first forecast."""


class Mean(Baseline):
    """The baseline that forecasts the mean of all outcomes so far."""

    kind = "mean"


class Naive(Baseline):
    """The baseline that forecasts the latest outcome."""

    kind = "naive"


class Drift(Baseline):
    """The baseline that extends the line from the first outcome to the latest."""

    kind = "drift"


@dataclass(frozen=True, repr=False)
class SeasonalNaive(Baseline):
    """The baseline that forecasts the latest outcome of the same season."""

    kind = "seasonal-naive"
    period: int | str | None = None
    """The rows in a cycle, such as 4 quarters."""


@dataclass(frozen=True, repr=False)
class Average(Model):
    """A combination of other models' forecasts."""

    kind = "average"
    of: Sequence[str]
    """The names of the models."""
    _: KW_ONLY
    by: Literal["mean", "median", "past-error"] | None = None
    """How they are weighted."""


@dataclass(frozen=True, repr=False)
class Column(Model):
    """Forecasts that were made elsewhere. They are marked "timing not verified"."""

    kind = "column"
    features: Sequence[str]
    """The one column that holds them."""
    _: KW_ONLY
    dated_by: Literal["origin", "outcome"]
    """Whether a forecast's date is when it was made, or when its outcome falls."""
