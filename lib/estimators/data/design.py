"""The one input path: a formula and a table, or y and X, to checked float64 arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, suggestion
from lib.estimators.data import frames, labels
from lib.estimators.data.numbers import Array, incomplete, matrix, nonnegative, numeric


@dataclass(eq=False)
class Design:
    """The complete rows of a regression's data. It shares no memory with the caller's.

    Each column of X is a variable of its own. ``formula/design.py`` has the other kind of design.

    Attributes
    ----------
    y, X
        Finite float64 arrays, (n,) and (n, p). Stacked, y is (reps, n) and X is (reps, n, p) or
        one shared (n, p).
    names, precision
        The names of the columns of X (None for a bare array), and the relative rounding error
        that each came with.
    outcome, event
        The name of y and, if it is binary, the value that is coded 1.
    weights, clusters
        Each row's positive weight, and its cluster numbered from 0 with none empty, or None.
    index, dropped
        The labels or else the positions of the rows that were kept, and how many were not.
    groups
        The terms of a formula, each with the positions of its columns in X.
    """

    y: Array
    X: Array
    names: list[Any] | None
    precision: Array
    index: pd.Index
    dropped: int
    weights: Array | None
    clusters: labels.Codes | None
    outcome: str = "y"
    event: str | None = None
    groups: dict[str, list[int]] = field(default_factory=dict)

    @property
    def variables(self) -> dict[Any, Any]:
        """The regressors, before they are encoded."""
        return dict(zip(self.names or range(self.X.shape[-1]), self.X.T, strict=True))

    def columns_using(self, names: Iterable[Any]) -> list[int]:
        """The positions of the columns of X that depend on these variables."""
        known = list(self.variables)
        for name in names:
            if name not in known:
                raise InputError(f"The model has no variable {name!r}. {suggestion(name, known)}")
        return [known.index(name) for name in names]

    def columns_at(self, changes: Mapping[Any, Any]) -> Array:
        """The `columns_using` some variables, on the fitted rows with new values for them."""
        values = [numeric([value], str(name))[0] for name, value in changes.items()]
        return np.tile(values, (len(self.y), 1))

    def levels(self, name: Any) -> list[Any]:
        """The values of a discrete variable with the base first, or none for a continuous one."""
        self.columns_using([name])  # refuses an unknown name
        values = self.variables[name]
        if values.dtype != float:
            raise InputError(f"{name} is not a number or a category, so it has no marginal effect.")
        # A glance at the first rows settles most columns.
        is_dummy = all(((v == 0) | (v == 1) | np.isnan(v)).all() for v in (values[:100], values))
        return [0, 1] if is_dummy and np.nanmin(values) < np.nanmax(values) else []

    def rows_to_predict(self, new: Any) -> tuple[Array, pd.Index | None]:
        """The rows of X for new data or, without any, the fitted rows, and their labels."""
        if new is None:
            if self.X.ndim > 2:
                raise InputError("Each replication has its own X, so give the rows to predict.")
            return self.X, self.index
        X, rows = self.encode(new), frames.row_labels(new)
        # A Series that stands for one row labels its columns.
        return X, rows if rows is not None and len(rows) == len(X) else None

    def encode(self, new: Any) -> Array:
        """The rows of X for new data. A row with a missing value comes back as NaN."""
        if isinstance(new, pd.Series) and (self.groups or len(self.names or []) > 1):
            new = new.to_frame() if list(self.variables) == [new.name] else new.to_frame().T
        if isinstance(new, list) and new and all(isinstance(row, dict) for row in new):
            new = pd.DataFrame(new)
        if not frames.count_rows(new, "The new data"):
            raise InputError("The new data has no rows.")
        return self._encode(new)

    def _encode(self, new: Any) -> Array:
        if self.names is not None and frames.is_table(new):
            new = frames.pick_columns(new, self.names)
        X, p = matrix(new, "The new data")[0], self.X.shape[-1]
        if X.shape == (p, 1) and np.ndim(new) == 1:
            X = X.T  # p numbers in a flat list are one row
        if X.ndim != 2 or X.shape[1] != p:
            raise InputError(
                f"The new data must have the {p} columns of X, any column of ones included, "
                f"but its shape is {X.shape}."
            )
        X[incomplete(X, "The new data")] = np.nan
        return X


def build_design(
    y: Any,
    X: Any,
    *,
    cluster: Any = None,
    weights: Any = None,
    binary: bool = False,
    stacklevel: int = 2,
) -> Design:
    """Check and align the data, and drop the rows in which anything needed is missing.

    Parameters
    ----------
    y, X
        A formula and a table, or the outcome and the regressors.
    cluster, weights
        A value for each row, or the name of a column of the table. A row of weight 0 is dropped.
    binary
        Whether the outcome must be an event or its absence.
    stacklevel
        Whose variables and functions a formula sees: 1 is the function that calls this one, and
        2 the user who called that.

    Examples
    --------
    >>> design = build_design("y ~ x", {"y": [1, 2, 4], "x": [0, None, 3]})
    >>> design.names, design.X.tolist(), design.dropped
    (['Intercept', 'x'], [[1.0, 0.0], [1.0, 3.0]], 1)
    """
    if X is None or y is None:
        raise InputError("Give both y and X, or a formula and a data frame.")
    if isinstance(y, str):
        from formulaic.utils.context import capture_context  # formulaic is slow to import

        from lib.estimators.data.formula.design import FormulaDesign

        return FormulaDesign(y, X, cluster, weights, binary, capture_context(stacklevel) or {})
    extras = {"cluster": cluster, "weights": weights}
    for option, value in extras.items():
        if isinstance(value, str):
            raise InputError(
                f"{option}={value!r} names a column, which needs a formula. With y and X, pass "
                f"the values themselves, as in {option}=frame[{value!r}]."
            )
    return _from_stack(y, X, extras) if _is_stacked(y, X) else _from_arrays(y, X, extras, binary)


def read_table(table: Any, names: list[str], cluster: Any, weights: Any = None) -> tuple[Any, ...]:
    """The named columns of a table, and the cluster and weight of each of its rows."""
    if isinstance(cluster, list | tuple) and len(cluster) != frames.count_rows(table, "The data"):
        if len(cluster) == 1:
            cluster = cluster[0]
        elif cluster and all(np.ndim(c) or c in frames.column_names(table) for c in cluster):
            raise InputError(
                f"cluster names {len(cluster)} columns, but only one-way clustering is offered. "
                "Name one column: the coarser, if one is nested in the other."
            )
    given = {"the data": names[0], "cluster": cluster, "weights": weights}
    named = {key: name for key, name in given.items() if isinstance(name, str)}
    data = frames.pick_columns(table, dict.fromkeys([*names, *named.values()]))
    if not len(data[names[0]]):
        raise InputError("The data has no rows.")
    # The numbers that a Polars frame's rows were just given are no labels to match others by.
    is_labelled = frames.row_labels(table) is not None
    given |= {key: data[name] if is_labelled else data[name].array for key, name in named.items()}
    _, cluster, weights = frames.align(given).values()
    return data, cluster, weights


def _from_arrays(y: Any, X: Any, extras: dict[str, Any], binary: bool) -> Design:
    given = frames.align({"X": X, "y": y, **extras})
    X, y, cluster, weights = given.values()
    outcome = str(getattr(y, "name", None) or "y")
    y, event = labels.read_outcome(y, outcome, binary)
    X, names, precision = matrix(X, "X")
    if X.ndim != 2 or not X.size:
        found = f"the shape {X.shape}" if len(X) else "no rows"
        raise InputError(f"X must have n rows and at least one column, but it has {found}.")
    missing = {"y": np.isnan(y), "X": incomplete(X, "X")}
    keep, kept = select_rows(missing, frames.row_labels(given), cluster, weights)
    return Design(y[keep].copy(), X[keep], names, precision, outcome=outcome, event=event, **kept)


def _is_stacked(y: Any, X: Any) -> bool:
    """Whether y has a row for each replication, and is not one outcome written as a column."""
    if isinstance(y, list | tuple) and y:
        shape = (len(y), *frames.as_array(y[:1], "y").shape[1:])
    else:
        shape = y.shape if isinstance(y, np.ndarray) else ()
    return len(shape) > 1 and (shape[1] != 1 or getattr(X, "ndim", 2) == 3)


def _from_stack(y: Any, X: Any, extras: dict[str, Any]) -> Design:
    labelled = None if frames.row_labels(X) is None else X
    y, (X, names, precision) = matrix(y, "y")[0], matrix(X, "X")
    if y.ndim != 2 or X.shape[:-1] not in [y.shape, y.shape[1:]] or not (y.size and X.size):
        raise InputError(
            f"y has the shape {y.shape} and X has {X.shape}. One regression needs (n,) and "
            "(n, p). A stack needs (reps, n), and (reps, n, p) or one shared (n, p)."
        )
    if not (np.isfinite(y).all() and np.isfinite(X).all()):
        raise InputError(
            "A stacked y or X has a missing or infinite value. Every replication must keep the "
            "same rows, so remove it or fit that replication alone."
        )
    *_, cluster, weights = frames.align({"X": labelled, "each y": y[0], **extras}).values()
    _, kept = select_rows({"y": np.isnan(y[0])}, None, cluster, weights)
    if kept["dropped"]:
        raise InputError("A stacked fit cannot drop rows, but a cluster or a weight is missing.")
    return Design(y, X, names, precision, **kept)


def select_rows(
    missing: dict[str, frames.Mask], index: pd.Index | None, cluster: Any, weights: Any = None
) -> tuple[frames.Rows, dict[str, Any]]:
    """The rows in which nothing is missing, and the fields of a `Design` that describe them."""
    n = len(next(iter(missing.values())))
    if cluster is not None:
        codes, levels = labels.encode(cluster, "cluster")
        missing["the cluster label"] = codes < 0
    if weights is not None:
        weights = nonnegative(weights, "weights")
        missing["a positive weight"] = ~(weights > 0)

    keep: frames.Rows = slice(None)  # which copies nothing
    index = pd.RangeIndex(n) if index is None else index
    if gaps := {name: where for name, where in missing.items() if np.count_nonzero(where)}:
        keep = np.flatnonzero(~np.logical_or.reduce(list(gaps.values())))
        index = index[keep]
    if not len(index):
        counts = ", ".join(f"{name} in {where.sum():,}" for name, where in gaps.items())
        raise InputError(f"No complete rows are left of {n:,}. Missing: {counts}.")
    return keep, {
        "index": index,
        "dropped": n - len(index),
        "clusters": None if cluster is None else labels.without_unused(codes[keep], levels)[0],
        "weights": None if weights is None else weights[keep].copy(),
    }
