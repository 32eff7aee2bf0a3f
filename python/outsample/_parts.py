"""The estimators, transformers and splitters inside an estimator, and what they have learnt."""

import inspect
import sys
from collections.abc import Iterator, Sized
from typing import Any

import numpy as np

_METHODS = ("fit", "predict", "transform", "get_n_splits")


def parts(estimator: Any) -> Iterator[tuple[Any, bool]]:
    """Each part of a clone, itself first, and whether it was built afresh rather than copied."""
    seen: dict[int, Any] = {}

    def visit(value: Any, may_be_fresh: bool) -> Iterator[tuple[Any, bool]]:
        if id(value) in seen or isinstance(value, type) or inspect.ismodule(value):
            return
        seen[id(value)] = value
        inner: Any = ()
        if isinstance(value, dict | list | tuple):
            inner = value.values() if isinstance(value, dict) else value
        elif inspect.ismethod(value):
            inner, may_be_fresh = [value.__self__], False
        elif any(hasattr(type(value), name) for name in _METHODS):
            may_be_fresh = may_be_fresh and _is_rebuilt(value)
            yield value, may_be_fresh
            inner = _attributes(value).values()
        for it in inner:
            yield from visit(it, may_be_fresh)

    # Without scikit-learn, every clone is a copy.
    return visit(estimator, "sklearn.base" in sys.modules)


def sign_of_fit(part: Any) -> str | None:
    """What shows that a copied part was fitted before, as far as can be told."""
    if any(kind.__name__ == "FrozenEstimator" for kind in type(part).__mro__):
        return "it is frozen"
    settings = list(inspect.signature(type(part).__init__).parameters)[1:]
    blank = _blank(part, settings)
    for name, value in _attributes(part).items():
        if name in settings or name.startswith("__") or _is_empty(value):
            continue
        is_new_array = hasattr(value, "shape") and _is_empty(_attributes(blank).get(name))
        if name.endswith("_") or is_new_array:
            return f"it holds `{name}`"
    # A transformer that learns nothing says that it is fitted, as does a pipeline that ends in one.
    if hasattr(part, "predict") and getattr(part, "__sklearn_is_fitted__", bool)():
        return "it says so"
    return None


def _is_rebuilt(part: Any) -> bool:
    """Whether scikit-learn's `clone` makes it anew from its parameters."""
    cloner = getattr(type(part), "__sklearn_clone__", None)
    is_usual = cloner is None or cloner.__qualname__.startswith("BaseEstimator.")
    return is_usual and hasattr(part, "get_params")


def _attributes(part: Any) -> dict[str, Any]:
    return getattr(part, "__dict__", {})


def _blank(part: Any, settings: list[str]) -> Any:
    """A new part with the same settings or, if they are not kept under their names, the part."""
    names = [] if type(part).__init__ is object.__init__ else settings
    try:
        return type(part)(**{name: getattr(part, name) for name in names})
    except (AttributeError, TypeError, ValueError):
        return part


def _is_empty(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic | int | float):
        return not np.count_nonzero(value)
    return value is None or (isinstance(value, Sized) and not hasattr(value, "shape") and not value)
