"""Predictions and marginal effects, averaged over the rows of a regression.

Each is held as one array, its value followed by its gradient with respect to β, so that they can
be subtracted and the delta method can give their standard errors.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.data.design import Design
from lib.estimators.numerics.arrays import Array
from lib.estimators.numerics.differences import derivative


class Curve(NamedTuple):
    """The mean μ as a function of η = x'β, its first two derivatives, and its inverse."""

    mean: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    bend: Callable[[Array], Array]
    link: Callable[[Array], Array]


LINE = Curve(np.positive, np.ones_like, np.zeros_like, np.positive)


class Averages:
    """Averages over the rows of one fit."""

    def __init__(self, design: Design, curve: Curve, beta: Array) -> None:
        self.design, self.curve, self.beta = design, curve, beta
        weights = np.ones(len(design.X)) if design.weights is None else design.weights
        self.shares = weights / weights.sum()

    def prediction(self, values: Mapping[Any, Any]) -> Array:
        """The mean of μᵢ with these values set in every row."""
        for name, value in values.items():
            if np.ndim(value) or pd.isna(value):
                raise InputError(f"{name} must be set to one value, not {value!r:.60}.")
        X, columns = self.design.X, self.design.columns_using(values)
        changed, others = self.design.columns_at(dict(values)), self.beta.copy()
        others[columns] = 0
        eta = X @ others + changed @ self.beta[columns]
        slopes = self.curve.slope(eta) * self.shares
        gradient = slopes @ X
        gradient[columns] = slopes @ changed
        return np.append(self.shares @ self.curve.mean(eta), gradient)

    def effects(self, chosen: Any) -> dict[Any, Array]:
        """The average marginal effect of each chosen variable."""
        known = self.design.variables
        found = {}
        names: Any = known if chosen is None else [chosen] if np.isscalar(chosen) else chosen
        for name in names:
            columns = self.design.columns_using([name])
            values = known[name]
            if _is_constant(values):
                continue
            if levels := self.design.levels(name):
                base, *others = (self.prediction({name: level}) for level in levels)
                is_dummy = list(levels) == [0, 1] and not isinstance(values, pd.Categorical)
                for level, other in zip(levels[1:], others, strict=True):
                    found[name if is_dummy else f"{name}[T.{level}]"] = other - base
            else:
                found[name] = self._slope(name, columns, values)
        if not found:
            raise InputError("No variable varies, so there is no marginal effect to report.")
        return found

    def _slope(self, name: Any, columns: list[int], x: Array) -> Array:
        """The mean of μ'ᵢ dᵢ'β, where dᵢ is the derivative of the row xᵢ in this variable.

        Its gradient is the mean of μ'ᵢ dᵢ + μ''ᵢ (dᵢ'β) xᵢ.
        """
        design = self.design
        slopes, bends, mean_bend = self._derivatives
        if not design.names or [design.names[j] for j in columns] == [name]:  # d is 1 in one column
            (j,) = columns
            gradient = self.beta[j] * mean_bend
            gradient[j] += slopes.sum()
            return np.append(self.beta[j] * slopes.sum(), gradient)
        D = self._row_derivatives(name, x)
        rates = D @ self.beta[columns]
        gradient = (bends * rates) @ design.X
        gradient[columns] += slopes @ D
        return np.append(slopes @ rates, gradient)

    @cached_property
    def _derivatives(self) -> tuple[Array, Array, Array]:
        eta = self.design.X @ self.beta
        bends = self.curve.bend(eta) * self.shares
        return self.curve.slope(eta) * self.shares, bends, bends @ self.design.X

    def _row_derivatives(self, name: Any, x: Array) -> Array:
        def columns(values: Array) -> Array:
            return self.design.columns_at({name: values})

        if np.isnan(x).any():
            raise InputError(
                f"{name} is missing in some of the rows used, so it has no average marginal "
                "effect. List the other variables in marginal_effects([...])."
            )
        responds = (columns(np.roll(x, 1)) != columns(x)).any(axis=0)
        step = 1e-4 * (np.minimum(x.std(), x) if x.min() > 0 else x.std())  # log(x) stays defined
        # A spline, or log(x + 1) in large units, is undefined just outside the observed range.
        for limits in [(-np.inf, np.inf), (x.min(), x.max())]:
            with suppress(InputError):
                D, error = derivative(columns, x, step, *limits)
                # A fine staircase, such as round(income), has a slope only from a distance.
                error += np.abs(D - derivative(columns, x, step / 1000, *limits)[0])
                size = np.abs(D).sum(axis=0)
                if not ((responds & (size == 0)) | (error.sum(axis=0) > 0.01 * size)).any():
                    return D
                break
        raise InputError(
            f"A term of the formula has a jump in {name}, or no derivative at some of its values, "
            "so it has no marginal effect. Use first_difference for it, and list the other "
            "variables in marginal_effects([...])."
        )


def _is_constant(values: Any) -> bool:
    # A glance at the first rows settles most columns.
    return all((part == values[0]).all() for part in (values[:100], values))
