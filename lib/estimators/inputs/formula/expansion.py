"""Expand evaluated factors into the columns of X, by formulaic's rules for dummies and products."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from formulaic.materializers import PandasMaterializer
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.numerics.blocks import Array
from lib.estimators.numerics.limits import require_room

Positions = NDArray[np.intp] | None  # None stands for all, in order


class Expansion(PandasMaterializer):
    """A formulaic materializer that writes each column once, straight into X.

    The stock one copies the data three times. Here `context` holds every factor's values, already
    evaluated and checked, and `rows` says which of them each row of X takes. So the dummies of a
    category are worked out for its levels alone, and dropping rows needs no copy.
    """

    INTERFACE_EXPLICIT_OVERRIDES = False

    def expand(self, spec: Any, n: int, rows: dict[str, Positions]) -> tuple[Array, Any]:
        """X, and the spec that gives the same columns for new data."""
        self._n, self._rows = n, rows
        matrix: Any = self.get_model_matrix(spec, output="numpy", na_action="ignore")
        return matrix.__wrapped__, matrix.model_spec

    def _lookup(self, name: str) -> tuple[Any, set[Any]]:
        return self.context[name], set()

    def _evaluate(self, expr: str, metadata: Any, spec: Any) -> tuple[Any, set[Any]]:
        return self.context[expr], set()

    def _encode_constant(
        self, value: Any, metadata: Any, encoder_state: Any, spec: Any, drop_rows: Any
    ) -> Any:
        return np.float64(value)

    def _encode_evaled_factor(
        self, factor: Any, spec: Any, drop_rows: Any, reduced_rank: bool = False
    ) -> dict[str, Any]:
        """Each of a factor's columns, with the positions to take from it."""
        columns = super()._encode_evaled_factor(factor, spec, drop_rows, reduced_rank)
        return {name: (values, self._rows[factor.expr]) for name, values in columns.items()}

    def _get_columns_for_term(
        self, factors: list[dict[str, Any]], spec: Any, scale: float = 1
    ) -> dict[str, Any]:
        """Each column as the list of what to multiply. The first factor varies fastest, as in R."""
        columns = {}
        for backwards in itertools.product(*(factor.items() for factor in reversed(factors))):
            names, parts = zip(*reversed(backwards), strict=True)
            columns[":".join(names)] = list(parts)
        return columns

    def _combine_columns(self, cols: Sequence[tuple[str, Any]], spec: Any, drop_rows: Any) -> Any:
        if len(cols) > 2 * len(self.context) + 1:  # otherwise X is about as large as the data
            require_room((self._n, len(cols)), "The matrix X of this formula")
        X = np.empty((self._n, len(cols)), order="F")
        for column, (name, parts) in zip(X.T, cols, strict=True):
            first, *others = parts if isinstance(parts, list) else [(parts, None)]
            column[:] = _take(*first)
            with np.errstate(over="ignore"):
                for part in others:
                    column *= _take(*part)
            if others and not np.isfinite(column).all():
                raise InputError(f"The product {name} overflows. Measure it in larger units.")
        return X


def _take(values: Any, positions: Positions) -> Array:
    values = np.asarray(getattr(values, "__wrapped__", values))
    return values if positions is None else values[positions]
