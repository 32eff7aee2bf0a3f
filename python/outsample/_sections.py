"""The sections of a study. A field left as None takes the engine's default.

A numeric field also takes the name of one of the study's parameters.
"""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from ._values import short_repr


class Section:
    """A part of a study, whose fields are its keys."""

    def __repr__(self) -> str:
        return short_repr(self)


@dataclass(frozen=True, repr=False, eq=False)
class Data(Section):
    """A frame or a file, and how to read and join it: a `[[data]]` section."""

    source: Any
    """A pandas, polars or Arrow frame, or the path of a CSV, workbook or Parquet file."""
    _: KW_ONLY
    name: str | None = None
    """What messages call a frame."""
    columns: Mapping[str, str] | str | None = None
    """The columns to use: each name in formulas and its header, or a pattern: `"* Adj Close"`."""
    series: Mapping[str, str] | None = None
    """Named formulas, computed on this source's own rows before joining."""
    known_after: str | None = None
    """The publication lag, such as `"45d"`."""
    dated: Literal["period", "day"] | None = None
    """What a weekly or slower row's date stands for."""
    entity: str | None = None
    """In a long panel, the column or index level that names each row's entity."""
    group: str | None = None
    """In a panel, the column that names each entity's group."""
    each_column: str | None = None
    """In a wide panel, the name for the values of each entity's column."""
    date: str | None = None
    """The column of dates, or `"none"` if the rows are just in order."""
    date_format: str | None = None
    """For dates in text: `"day-first"`, `"month-first"` or a pattern such as `"%d/%m/%Y"`."""
    time_zone: str | None = None
    """Where times that have no zone are local, such as `"Asia/Tokyo"` or `"UTC"`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of numbers in text."""
    missing: Sequence[str | float] | None = None
    """Further spellings of a missing value."""
    repeated: Literal["first", "last"] | None = None
    """The row to keep where two share a date and disagree."""
    sheet: str | None = None
    """The sheet of a workbook."""
    header_row: int | None = None
    """The line of a file that holds the headers, counted from 1."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Calendar(Section):
    """Which dates to use, and at what frequency."""

    from_: datetime.date | str | None = None
    """Leave out rows before this date."""
    to: datetime.date | str | None = None
    """Leave out rows after this date."""
    resample: str | None = None
    """Keep each period's last value: `"D"`, `"W-MON"` to `"W-SUN"`, `"M"`, `"Q"` or `"Y"`."""
    compound: Sequence[str] | None = None
    """Columns of simple returns, which are compounded when resampled."""
    sum: Sequence[str] | None = None
    """Columns that are summed when resampled."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Backtest(Section):
    """How models are refitted and tested."""

    window: int | str | None = None
    """Train on the latest N complete pairs; by default, on all of them."""
    min_train: int | str | None = None
    """The pairs needed before the first forecast."""
    test: int | datetime.date | str | None = None
    """Score only the last N origins, or the outcomes from a date on."""
    holdout: int | datetime.date | str | None = None
    """Forecast from one origin: keep back the last N rows, or those from a date on."""
    refit_every: int | str | None = None
    """Refit at every k-th origin."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Score(Section):
    """How forecasts are scored."""

    benchmark: str | None = None
    """What to beat: a baseline kind, `"zero"`, or a model's name."""
    zero_tolerance: Sequence[float | str] | None = None
    """Also count hits among the forecasts further than each of these from zero."""
    interval: float | str | None = None
    """The share of outcomes that intervals should cover."""


@dataclass(frozen=True, repr=False)
class Strategy(Section):
    """How forecasts of returns are traded."""

    weight: str
    """The share of wealth to hold: a formula such as `"sign(forecast)"`."""
    _: KW_ONLY
    cost_bps: float | str | None = None
    """The cost of trading, in basis points of each change of position."""
    delay: int | str | None = None
    """The rows from a forecast until it is traded on."""
    annual_risk_free: str | float | None = None
    """What cash earns: a formula, as a decimal per year."""
    rows_per_year: float | str | None = None
    """What to annualise by, if not the clock's own rows."""


@dataclass(frozen=True, repr=False)
class Sweep(Section):
    """The parameter values that `Study.sweep` searches."""

    values: Mapping[str, Sequence[float | str] | Mapping[str, float]]
    """For each parameter, a list or `{"from": low, "to": high}`."""
    _: KW_ONLY
    design: Literal["grid", "sobol", "latin-hypercube"] | None = None
    """How the cells are chosen."""
    samples: int | None = None
    """How many cells a sampled design has."""
