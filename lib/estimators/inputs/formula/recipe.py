"""From a formula and a table to y and X, and from new data to the same columns of X."""

import copy
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError
from formulaic.materializers.types import FactorValues
from numpy.typing import NDArray

from lib.errors import EstimationError, InputError
from lib.estimators.inputs import labels
from lib.estimators.inputs.columns import count_rows, is_table, numeric, row_labels
from lib.estimators.inputs.formula.evaluation import evaluate, find_names
from lib.estimators.inputs.formula.expansion import Expansion
from lib.estimators.inputs.formula.syntax import Expression, parse
from lib.estimators.inputs.formula.variables import read_like, read_variable, with_levels
from lib.estimators.inputs.lookup import column_names, pick_columns
from lib.estimators.inputs.outcome import zeros_and_ones
from lib.estimators.numerics.blocks import Array
from lib.estimators.numerics.limits import require_room

Data = dict[str, pd.Series]
Rows = NDArray[np.intp] | None


class Recipe:
    """A formula, with what it learns from the fitted rows: levels, means, knots.

    `read` checks the columns that the formula uses, `learn` builds y and X from the complete
    rows, and after that `encode` builds X for any new data.
    """

    def __init__(self, formula: str, table: Any, binary: bool) -> None:
        columns = tuple(str(name).strip() for name in column_names(table))
        parsed = parse(formula, columns)
        self._outcome, self._factors, self._spec = parsed.outcome, parsed.factors, parsed.terms
        self._binary = binary
        self._outside = {
            expression.text: find_names(expression, columns, count_rows(table, "The data"))
            for expression in [parsed.outcome, *parsed.factors]
            if expression.code
        }
        self._states: dict[str, dict] = {}
        self._levels: dict[str, pd.CategoricalDtype | None] = {}
        self._declared: set[str] = set()
        self._parts: dict[frozenset, Recipe] = {}
        self.outcome = parsed.outcome.text
        self.event: str | None = None

    def read(self, table: Any) -> Data:
        """Every column that the formula uses, as numbers or categories, with all of its rows."""
        roles = _roles([self._outcome, *self._factors])
        if not roles:
            raise InputError("The formula uses no column of the data.")
        data = pick_columns(table, roles)
        self._declared = {name for name, column in data.items() if column.dtype == "category"}
        for name, column in data.items():
            if self._outcome.code or name != self.outcome.strip():
                data[name] = read_variable(column, name, roles[name])
            else:
                data[name] = pd.Series(self._read_outcome(column), column.index, copy=False)
        return data

    def learn(self, data: Data, keep: Rows) -> tuple[Array, Array]:
        """y and X on the rows `keep` (None for all), sharing no memory with the data."""
        self.index = _take(next(iter(data.values())).index, keep)
        if self._outcome.code:
            y = self._read_outcome(self._value(self._outcome, data, keep, self.index))
        else:
            y = _take(data[self.outcome.strip()].to_numpy(), keep)
        X, self._spec = self._expand(data, keep, self.index)
        self.names = list(self._spec.column_names)
        if len(set(self.names)) < X.shape[1]:
            raise InputError("A column's name is also the name of another term. Rename it.")

        # A variable that is itself a column of X needs no second copy.
        alone = [term.factors[0].expr for term in self._spec.formula if len(term.factors) == 1]
        in_X = {text.strip(): text for text in alone if text in self.names}
        self._variables = {
            name: X[:, self.names.index(in_X[name])]
            if name in in_X
            else _numbers_as_floats(_take(data[name].array, keep).copy())
            for name in _roles(self._factors)
        }
        return y.copy(), X

    @property
    def variables(self) -> pd.DataFrame:
        """The columns that the right side uses, on the fitted rows."""
        return pd.DataFrame(self._variables, self.index, copy=False)

    def encode(self, new: Any) -> Array:
        """X for new data, with NaN in the rows where a variable is missing."""
        if isinstance(new, pd.Series):
            is_column = list(self._variables) == [new.name]
            new = new.to_frame() if is_column else new.to_frame().T
        if isinstance(new, list) and all(isinstance(row, dict) for row in new):
            new = pd.DataFrame(new)
        if not is_table(new):
            raise InputError(
                "The fit used a formula, so new data must be a data frame or a dict with the "
                f"columns {list(self._variables)}."
            )
        if self._not_by_row:
            raise InputError(
                f"The value of {self._not_by_row} in one row depends on the other rows, so it "
                "would mean something else in new data. Use center, scale or poly, which remember "
                "the fitted rows, or make the column beforehand."
            )
        data = {
            name: read_like(column, name, self._variables[name].dtype)
            for name, column in pick_columns(new, self._variables).items()
        }
        index = next(iter(data.values())).index if data else row_labels(new)
        if index is None:
            index = pd.RangeIndex(count_rows(new, "The new data"))
        missing = np.zeros(len(index), dtype=bool)
        for column in data.values():
            missing |= pd.isna(column.array)
        if len(index) and not missing.any():
            return self._expand(data, None, index)[0]
        X = np.full((len(index), len(self.names)), np.nan)
        if len(keep := np.flatnonzero(~missing)):
            X[keep] = self._expand(data, keep, index[keep])[0]
        return X

    def using(self, variables: Iterable[Any]) -> "Recipe":
        """The recipe for only those columns of X whose terms use one of these variables."""
        wanted = frozenset(variables)
        if wanted in self._parts:
            return self._parts[wanted]
        touched = {factor.text for factor in self._factors if wanted & _roles([factor]).keys()}
        terms = [t for t in self._spec.formula if touched & {factor.expr for factor in t.factors}]
        needed = {factor.expr for term in terms for factor in term.factors}
        part = self._parts[wanted] = copy.copy(self)
        part._parts = {}
        vars(part).pop("_not_by_row", None)
        part._spec = self._spec.subset(terms)
        part._factors = [factor for factor in self._factors if factor.text in needed]
        part._variables = {name: self._variables[name] for name in _roles(part._factors)}
        part.names = list(part._spec.column_names)
        return part

    @cached_property
    def _not_by_row(self) -> str | None:
        """A term such as I(x - x.mean()), found by evaluating its extreme rows by themselves."""
        data = {str(name): column for name, column in self.variables.items()}
        for factor in self._factors:
            if not factor.code:
                continue
            whole = _as_frame(self._value(factor, data, None, self.index))
            first = (
                pd.factorize(whole.iloc[:, 0])[0] if self._levels[factor.text] else whole.iloc[:, 0]
            )
            for row in {0, len(whole) - 1, int(np.argmin(first)), int(np.argmax(first))}:
                try:
                    alone = self._value(factor, data, np.array([row]), self.index[[row]])
                except InputError:
                    return factor.text
                if not _same(_as_frame(alone).to_numpy(), whole.iloc[[row]].to_numpy()):
                    return factor.text
        return None

    def _read_outcome(self, column: Any) -> Array:
        if isinstance(column, dict):
            raise InputError(f"The outcome {self.outcome} must be one column.")
        column = getattr(column, "__wrapped__", column)
        if not self._binary:
            return numeric(column, self.outcome)
        y, self.event = zeros_and_ones(column, self.outcome)
        return y

    def _expand(self, data: Data, keep: Rows, index: pd.Index) -> tuple[Array, Any]:
        values, rows = {}, {}
        for factor in self._factors:
            values[factor.text], rows[factor.text] = self._factor(factor, data, keep, index)
        try:
            return Expansion(None, values).expand(self._spec, len(index), rows)
        except EstimationError:
            raise
        except (FormulaicError, ValueError, TypeError) as error:
            raise InputError(f"Cannot build the formula's columns: {error}") from error

    def _factor(
        self, factor: Expression, data: Data, keep: Rows, index: pd.Index
    ) -> tuple[Any, Rows]:
        """A factor's numbers or levels, and which of them each row takes."""
        text = factor.text
        if factor.code:
            value = self._value(factor, data, keep, index)
        elif (value := data[text.strip()]).dtype == "category":
            value = value if keep is None else value.iloc[keep]
        else:
            return value.to_numpy(), keep
        if isinstance(value, dict):
            self._levels[text] = None
            return value, None

        metadata = getattr(value, "__formulaic_metadata__", None)
        column = getattr(value, "__wrapped__", value)
        known = self._levels.get(text)
        if factor.code and known is None and not (metadata and metadata.encoder):
            column = read_variable(column, text, ["term"])
            if column.dtype != "category":
                self._levels[text] = None
                return column.to_numpy(), None
        if known is not None:
            column = with_levels(column, text, known)
        else:
            column = pd.Series(labels.categorical(column, text))
            self._levels[text] = column.dtype  # type: ignore[assignment]
            if len(column.cat.categories) < 2:
                raise InputError(f"{text} is {column.iloc[0]!r} in every row used. Leave it out.")
        levels = pd.Series(column.cat.categories, dtype=column.dtype)
        require_room((max(len(index), len(levels)), len(levels)), f"The dummies for {text}")
        codes = column.array.codes.astype(np.intp)
        return levels if metadata is None else FactorValues(levels, metadata=metadata), codes

    def _value(self, expression: Expression, data: Data, keep: Rows, index: pd.Index) -> Any:
        names = dict(self._outside[expression.text])
        for alias, (name, role) in expression.uses.items():
            # A copy, since the caller's function may write to its argument.
            column = pd.Series(_numbers_as_floats(_take(data[name].array, keep)), copy=True)
            if role == "logical" and column.isin([0, 1]).all():
                column = column.astype(bool)
            elif column.dtype == "category" and role != "category" and name not in self._declared:
                column = column.astype(column.cat.categories.dtype)
            names[alias] = column
        return evaluate(expression, names, self._states.setdefault(expression.text, {}), index)


def _roles(expressions: Iterable[Expression]) -> dict[str, set[str]]:
    roles: dict[str, set[str]] = {}
    for expression in expressions:
        for name, role in expression.uses.values():
            roles.setdefault(name, set()).add(role)
    return roles


def _take(values: Any, keep: Rows) -> Any:
    return values if keep is None else values[keep]


def _numbers_as_floats(values: Any) -> Any:
    """Integers overflow when they are multiplied, and True + True is True."""
    return np.asarray(values, dtype=float) if values.dtype.kind in "biuf" else values


def _as_frame(value: Any) -> pd.DataFrame:
    return pd.DataFrame(getattr(value, "__wrapped__", value))


def _same(a: NDArray[Any], b: NDArray[Any]) -> bool:
    if a.dtype.kind == b.dtype.kind == "f":
        return a.shape == b.shape and np.allclose(a, b, rtol=1e-9, atol=1e-12 * np.abs(b).max())
    return np.array_equal(a, b)
