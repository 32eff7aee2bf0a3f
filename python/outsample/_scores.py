"""The summary's models as a table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ._columns import Column


def columns(models: Sequence[Mapping[str, Any]]) -> list[Column]:
    """A row for each model, and a column for each of its single values."""
    rows = [dict(_single_values(model)) for model in models]
    names = dict.fromkeys(["name", "r2_oos", *(name for row in rows for name in row)])
    first, *rest = (_column(name, [row.get(name) for row in rows]) for name in names)
    return [first._replace(levels=["model"]), *rest]


def _single_values(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _single_values(value, f"{prefix}{name}.")
        elif not isinstance(value, list):
            yield prefix + name, value


def _column(name: str, values: list[Any]) -> Column:
    if any(isinstance(value, str) for value in values):
        places = [-1 if value is None else at for at, value in enumerate(values)]
        return Column([name], "texts", np.array(places), [value or "" for value in values])
    if all(isinstance(value, int) for value in values):
        return Column([name], "integers", np.array(values))
    return Column([name], "numbers", np.array(values, np.float64))
