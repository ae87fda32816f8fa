"""The value and the Jacobian that the delta method needs."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, listed, suggestion
from lib.estimators.numerics.arrays import Array
from lib.estimators.numerics.differences import derivative
from lib.estimators.results.expressions import as_name, tokenize

_FUNCTIONS = {"exp": np.exp, "log": np.log, "sqrt": np.sqrt}


class _Coefficients(pd.Series):
    """Estimates that a SymPy symbol picks out as its name does."""

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(as_name(key))


@np.errstate(all="ignore")
def linearize(function: Any, coef: pd.Series, se: Array) -> tuple[Array, Array, pd.Index]:
    """The value of a function of the estimates, its Jacobian, and the names of its entries."""
    if isinstance(text := as_name(function), str):
        function = _read_function(text, coef.index)
    if not callable(function):
        raise InputError("delta needs a function of the estimates, as in lambda b: b['x'] / 2.")

    def call(beta: Array) -> Any:
        result = function(_Coefficients(beta, coef.index, copy=True))
        return pd.Series(result) if isinstance(result, Mapping) else result

    def along(j: int, point: Array) -> Array:
        moved = beta.copy()
        moved[j] = point[0]
        try:
            return np.asarray(call(moved), dtype=float).reshape(1, -1)
        except (ValueError, ArithmeticError):  # math.log raises where np.log returns NaN
            return np.full((1, len(value)), np.nan)

    beta = coef.to_numpy()
    try:
        result = call(beta)
    except KeyError as error:
        name = error.args[0]
        raise InputError(f"There is no estimate {name!r}. {suggestion(name, coef.index)}") from None
    value = np.asarray(result, dtype=float).ravel()
    if not np.isfinite(value).all():
        raise InputError(f"The function must be finite at the estimates, but it gave {result!r}.")

    G, doubt = np.zeros((len(value), len(beta))), np.zeros(len(value))
    for j in np.flatnonzero(se > 0).tolist():
        g, x = partial(along, j), beta[[j]]
        step = 1e-3 * np.maximum(se[j], np.abs(x))
        if (g(x + step) == value).all() and (g(x - step) == value).all():
            continue  # the function does not use this estimate
        G[:, j] = derivative(g, x, step)[0][0]
        # At a corner or a jump, the slope from one side is not the central one.
        doubt += np.abs(derivative(g, x, step, highest=beta[j])[0][0] - G[:, j]) * se[j]
    if not (doubt <= 1e-4 * (np.abs(G) @ np.nan_to_num(se)) + 1e-9 * np.abs(value) + 1e-20).all():
        raise InputError(
            "The function has no derivative at the estimates, so the delta method does not apply."
        )
    if isinstance(result, pd.Series):
        return value, G, result.index
    return value, G, pd.Index(["g"]) if np.ndim(result) == 0 else pd.RangeIndex(len(value))


def _read_function(text: str, labels: pd.Index) -> Callable[[pd.Series], Any]:
    """The function that "a / log(b)" spells."""
    pieces = (token if j is None else f"_b[{j}]" for token, j in tokenize(text, labels))
    code = "".join(pieces).replace("^", "**")

    def function(coef: pd.Series) -> Any:
        try:
            return eval(code, {"_b": coef.to_numpy(), **_FUNCTIONS})
        except NameError as error:
            raise KeyError(error.name) from None
        except (SyntaxError, TypeError):
            raise InputError(f"Cannot read {text!r} as arithmetic in {listed(labels)}.") from None

    return function
