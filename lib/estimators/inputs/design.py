"""The one input path: a formula and a table, or y and X, to checked float64 arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError
from lib.estimators.inputs import labels
from lib.estimators.inputs.columns import (
    align,
    count_rows,
    is_table,
    numeric,
    row_labels,
)
from lib.estimators.inputs.lookup import column_names, pick_columns
from lib.estimators.inputs.matrices import incomplete, matrix
from lib.estimators.inputs.outcome import require_binary, zeros_and_ones
from lib.estimators.numerics.blocks import Array, all_finite, row_blocks

if TYPE_CHECKING:
    from lib.estimators.inputs.formula.recipe import Recipe

# An X with more entries than this (8 MB) is used where it lies and not copied. The limit is lower
# for a stack (1 MB), whose copy would take as long as all of its fits.
_LARGEST_COPY, _LARGEST_STACKED_COPY = 2**20, 2**17


@dataclass(frozen=True, eq=False)
class Design:
    """The complete rows of a regression's data.

    Attributes
    ----------
    y, X
        Finite float64 arrays, (n,) and (n, p). Stacked, y is (reps, n) and X is (reps, n, p) or
        one shared (n, p).
    names
        The names of the columns of X, or None for a bare array.
    outcome, event
        The name of y and, if it is binary, the value that is coded 1.
    clusters
        Each row's cluster, numbered from 0 with none empty, or None.
    dropped
        How many rows were left out for a missing value.
    rows
        The labels of the kept rows, or None if they are 0 to n - 1. See `index`.
    recipe
        How a formula turns variables into columns, or None.
    fingerprint
        Set when X is the caller's own large array. See `require_unchanged`.
    """

    y: Array
    X: Array
    names: list[Any] | None = None
    outcome: str = "y"
    event: str | None = None
    clusters: NDArray[np.intp] | None = None
    dropped: int = 0
    rows: pd.Index | None = None
    recipe: "Recipe | None" = None
    fingerprint: Array | None = None

    @cached_property
    def index(self) -> pd.Index:
        """The labels of the kept rows, or their positions if they had no labels."""
        return pd.RangeIndex(self.y.shape[-1]) if self.rows is None else self.rows

    @property
    def variables(self) -> pd.DataFrame | None:
        """A formula's regressors before encoding, on the kept rows: floats or categoricals."""
        return None if self.recipe is None else self.recipe.variables

    def encode(self, new: Any) -> Array:
        """The rows of X for new data. A row with a missing value comes back as NaN."""
        if self.recipe is not None:
            return self.recipe.encode(new)
        p = self.X.shape[-1]
        if self.names is not None and isinstance(new, pd.Series) and p > 1:
            new = new.to_frame().T
        if self.names is not None and is_table(new):
            new = pick_columns(new, self.names)
        X, _ = matrix(new, "The new data")
        if X.shape == (p, 1) and np.ndim(new) == 1:
            X = X.T  # p numbers in a flat list are one row
        if X.ndim != 2 or X.shape[1] != p:
            raise InputError(
                f"The new data must have the {p} columns of X, any column of ones included, "
                f"but its shape is {X.shape}."
            )
        X = X.copy(order="K")
        X[incomplete(X, "The new data")] = np.nan
        return X

    def rows_to_predict(self, new: Any) -> tuple[Array, pd.Index | None]:
        """The rows of X for new data or, without any, the fitted rows, and their labels."""
        if new is None:
            if self.X.ndim > 2:
                raise InputError("Each replication has its own X, so give the rows to predict.")
            self.require_unchanged()
            # Standard errors are worked out later, when the caller may have edited their own X.
            return self.X if self.fingerprint is None else self.X.copy(order="K"), self.index
        X, rows = self.encode(new), row_labels(new)
        # A Series that stands for one row labels its columns.
        return X, rows if rows is not None and len(rows) == len(X) else None

    def require_unchanged(self) -> None:
        """Refuse to go back to a large X that the caller has edited since the fit."""
        if self.fingerprint is None:
            return
        if not np.allclose(_column_totals(self.X), self.fingerprint, rtol=1e-10, atol=0):
            raise InputError(
                "X was changed after the fit, and it is too large for the fit to have kept a "
                "copy. Fit again, or pass X.copy()."
            )


def build_design(y: Any, X: Any, *, cluster: Any = None, binary: bool = False) -> Design:
    """Check and align the data, and drop the rows in which anything used is missing.

    Parameters
    ----------
    y, X
        A formula and a table, or the outcome and the regressors.
    cluster
        A label for each row, or the name of a column of the table.
    binary
        Whether the outcome must be an event or its absence.

    Examples
    --------
    >>> design = build_design("y ~ x", {"y": [1, 2, 4], "x": [0, None, 3]})
    >>> design.names, design.X.tolist(), design.dropped
    (['Intercept', 'x'], [[1.0, 0.0], [1.0, 3.0]], 1)
    """
    if isinstance(y, str):
        return _from_formula(y, X, cluster, binary)
    if isinstance(cluster, str):
        raise InputError(
            f"cluster={cluster!r} names a column, which needs a formula. With y and X, pass the "
            f"labels themselves, as in cluster=frame[{cluster!r}]."
        )
    if _is_stacked(y, X):
        return _from_stack(y, X, cluster, binary)
    return _from_arrays(y, X, cluster, binary)


@np.errstate(all="ignore")
def _column_totals(X: Array) -> Array:
    """One pass that is finite only if X is, and that changes if X is edited or reordered."""
    total: Any = 0.0
    for rows, block in row_blocks(X):
        total += np.arange(rows.start + 1.0, rows.start + 1 + block.shape[-2]) @ block
    return total


def _own(X: Array) -> tuple[Array, Array | None]:
    """Guard the fit against later edits to X: copy it or, if it is large, fingerprint it."""
    limit = _LARGEST_COPY if X.ndim == 2 else _LARGEST_STACKED_COPY
    return (X.copy(order="K"), None) if X.size <= limit else (X, _column_totals(X))


def _is_stacked(y: Any, X: Any) -> bool:
    """Whether y has a row for each replication, and is not one outcome written as a column."""
    if isinstance(y, np.ndarray):
        shape = y.shape
    elif isinstance(y, list | tuple) and y:
        shape = (len(y), *np.shape(y[0]))
    else:
        return False
    return len(shape) > 1 and (shape[1] != 1 or getattr(X, "ndim", 2) == 3)


def _from_arrays(y: Any, X: Any, cluster: Any, binary: bool) -> Design:
    if X is None or y is None:
        raise InputError("Give both y and X, or a formula and a data frame.")
    X, y, cluster = align({"X": X, "y": y, "cluster": cluster}).values()
    rows = next((r for part in (X, y, cluster) if (r := row_labels(part)) is not None), None)
    outcome = str(getattr(y, "name", None) or "y")
    y, event = zeros_and_ones(y, outcome) if binary else (numeric(y, outcome), None)
    X, names = matrix(X, "X")
    if X.ndim != 2 or not X.shape[1]:
        raise InputError(f"X must have n rows and at least one column, not the shape {X.shape}.")

    missing = {outcome: np.isnan(y)}
    X, fingerprint = _own(X)
    if not all_finite(X if fingerprint is None else fingerprint):
        missing["X"] = incomplete(X, "X", names, rows)
    keep, clusters = _complete_rows(missing, cluster)
    if keep is None:
        return Design(y.copy(), X, names, outcome, event, clusters, 0, rows, None, fingerprint)
    rows = pd.Index(keep) if rows is None else rows[keep]
    return Design(y[keep], X[keep], names, outcome, event, clusters, len(y) - len(keep), rows)


def _from_stack(y: Any, X: Any, cluster: Any, binary: bool) -> Design:
    labelled = None if row_labels(X) is None else X
    (y, _), (X, names) = matrix(y, "y"), matrix(X, "X")
    if y.ndim != 2 or X.shape[:-1] not in [y.shape, y.shape[1:]] or not (y.size and X.size):
        raise InputError(
            f"y has the shape {y.shape} and X has {X.shape}. One regression needs (n,) and "
            "(n, p). A stack needs (reps, n), and (reps, n, p) or one shared (n, p)."
        )
    X, fingerprint = _own(X)
    if not (all_finite(y) and all_finite(X if fingerprint is None else fingerprint)):
        raise InputError(
            "A stacked y or X has a missing or infinite value. Every replication must keep the "
            "same rows, so remove it or fit that replication alone."
        )
    if binary:
        require_binary(y, "y")
    cluster = align({"X": labelled, "each y": y[0], "cluster": cluster})["cluster"]
    keep, clusters = _complete_rows({"y": np.isnan(y[0])}, cluster)
    if keep is not None:
        raise InputError("A stacked fit cannot drop rows, but a cluster label is missing.")
    event = "1" if binary else None
    return Design(y.copy(), X, names, event=event, clusters=clusters, fingerprint=fingerprint)


def _from_formula(formula: str, table: Any, cluster: Any, binary: bool) -> Design:
    from lib.estimators.inputs.formula.recipe import Recipe  # formulaic is slow to import

    if not is_table(table):
        raise InputError(
            f"A formula needs a data frame or a dict of columns, not a {type(table).__name__}."
        )
    is_list = isinstance(cluster, list | tuple) and len(cluster) > 0
    if is_list and all(isinstance(name, str) and name in column_names(table) for name in cluster):
        if len(cluster) == 1:
            (cluster,) = cluster
        elif len(cluster) != count_rows(table, "The data"):
            raise InputError(
                f"cluster names {len(cluster)} columns, but only one-way clustering is offered. "
                "Name one column: the coarser, if one is nested in the other."
            )
    if isinstance(cluster, str):
        cluster = pick_columns(table, [cluster])[cluster]
    else:
        cluster = align({"the data": table, "cluster": cluster})["cluster"]
    recipe = Recipe(formula, table, binary)
    data = recipe.read(table)
    missing = {name: np.asarray(pd.isna(column.array)) for name, column in data.items()}
    keep, clusters = _complete_rows(missing, cluster)
    y, X = recipe.learn(data, keep)
    dropped = len(next(iter(data.values()))) - len(y)
    names, rows = recipe.names, recipe.index
    return Design(y, X, names, recipe.outcome, recipe.event, clusters, dropped, rows, recipe)


def _complete_rows(
    missing: dict[str, NDArray[np.bool_]], cluster: Any
) -> tuple[NDArray[np.intp] | None, NDArray[np.intp] | None]:
    """The positions of the rows to keep (None for all), and those rows' cluster codes."""
    clusters = None
    if cluster is not None:
        clusters, _ = labels.encode(cluster, "cluster")
        missing = {**missing, "the cluster label": clusters < 0}
    n = len(next(iter(missing.values())))
    if n == 0:
        raise InputError("The data has no rows.")
    gaps = {name: where for name, where in missing.items() if np.count_nonzero(where)}
    if not gaps:
        return None, clusters
    keep = np.flatnonzero(~np.logical_or.reduce(list(gaps.values())))
    if not len(keep):
        counts = ", ".join(f"{name} in {where.sum():,}" for name, where in gaps.items())
        raise InputError(f"No complete rows are left of {n:,}. Missing: {counts}.")
    return keep, None if clusters is None else labels.encode(clusters[keep], "cluster")[0]
