"""From a formula and a table to y and X, and from new data to the same columns of X."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, require_room
from lib.estimators.data.formula.evaluation import Evaluator, Scope
from lib.estimators.data.formula.expression import Expression
from lib.estimators.data.formula.functions import is_factor
from lib.estimators.data.formula.syntax import Formula
from lib.estimators.data.formula.terms import Factor, Term, expand, lay_out
from lib.estimators.data.formula.variables import Variable, read_all, read_like
from lib.estimators.data.frames import (
    Mask,
    Rows,
    count_rows,
    is_table,
    pick_columns,
    row_labels,
    row_name,
)
from lib.estimators.data.labels import read_outcome
from lib.estimators.data.numbers import EPSILON, Array


class Recipe:
    """A formula, with what it learns from the data: levels, means, knots.

    As in R, the factors are worked out on all the rows, and only then are the incomplete rows
    dropped. `learn` builds X from the others, and after that `encode` builds it for new data.

    Attributes
    ----------
    y, event, missing
        Until `learn`: the outcome in all the rows, and the rows in which it or a factor is missing.
    """

    def __init__(
        self, formula: Formula, table: Mapping[str, Any], caller: Any, binary: bool
    ) -> None:
        self.formula, outcome = formula, formula.outcome
        self.index = next(iter(table.values())).index
        computed = [*formula.factors.values(), *([] if outcome.is_column else [outcome])]
        self._data = read_all(table, computed)
        scope = Scope(self._data, len(self.index), caller, formula.columns)
        self._factors = {text: Factor(factor) for text, factor in formula.factors.items()}
        self._values, missing, self._undefined = _work_out(self._factors.values(), scope)
        self._in_removed = {name: table[name].isna().to_numpy() for name in formula.removed}
        if outcome.is_column:
            self.y, self.event = read_outcome(table[outcome.uses[0]], outcome.text, binary)
            self.missing = {outcome.text: np.isnan(self.y), **missing}
        else:
            self.y, self.event, undefined = _compute_outcome(outcome, scope, self.index, binary)
            self.missing = {outcome.text: np.isnan(self.y) & ~undefined, **missing}
            self._undefined[outcome.text] = undefined

    def learn(self, keep: Rows) -> tuple[Array, Array]:
        """y and X on the rows `keep`, sharing no memory with the data."""
        _refuse_undefined(self._undefined, keep, self.index)
        self.index = self.index[keep]
        for name, gaps in self._in_removed.items():
            if count := np.count_nonzero(gaps[keep]):
                raise InputError(
                    f"The formula removes {name}, but R would still drop the {count:,} rows in "
                    f"which only it is missing. To keep them, pass data.drop(columns={name!r}) and "
                    "leave it out of the formula. Or drop those rows yourself."
                )
        y, n = self.y[keep].copy(), len(self.index)
        values = {factor: factor.learn(value, keep) for factor, value in self._values.items()}
        products = [[self._factors[text] for text in term] for term in self.formula.terms]
        self.terms, self.names = lay_out(products, n)
        if len(self.names) > 2 * len(values) + 1:  # otherwise X is about as large as the data
            require_room((n, len(self.names)), "The matrix X of this formula")
        X = expand(self.terms, values, n)

        self.precision, in_X = np.empty(len(self.names)), {}
        for term in self.terms:
            numbers = [factor for factor in term.factors if factor.levels is None]
            rounding = [self._data[name].precision for factor in numbers for name in factor.uses]
            self.precision[term.columns] = max(rounding, default=EPSILON)
            if len(term.factors) == 1 and numbers and numbers[0].is_column:
                in_X[numbers[0].uses[0]] = X[:, term.columns[0]]  # it needs no second copy
        self._data = {
            name: replace(v, values=in_X[name] if name in in_X else v.values[keep].copy())
            for name, v in self._data.items()
            if any(name in factor.uses for factor in values)
        }
        self._values = {f: value.copy() for f, value in values.items() if not f.evaluator.is_by_row}
        del self.y, self.missing, self._undefined, self._in_removed
        return y, X

    @property
    def variables(self) -> dict[str, Any]:
        """The columns that the right side uses, on the fitted rows."""
        return {name: variable.values for name, variable in self._data.items()}

    def terms_using(self, names: Iterable[str]) -> list[Term]:
        """The terms that depend on any of these variables."""
        return [t for t in self.terms if any(name in f.uses for f in t.factors for name in names)]

    def levels(self, name: str) -> list[Any]:
        """The fitted levels of a categorical variable, with the one that has no dummy first."""
        levels = self._data[name].values.remove_unused_categories().categories.tolist()
        for f in self._factors.values():
            if f.uses == [name] and f.levels is not None and set(f.levels) == set(levels):
                coding = np.array(list(f.coding(is_reduced=True).values()))
                return f.levels[np.argsort(coding.any(axis=0), kind="stable")].tolist()
        return levels

    def encode(self, new: Any) -> Array:
        """X for new data, with NaN in the rows where a factor is missing."""
        if not is_table(new):
            raise InputError(
                "The fit used a formula, so new data must be a data frame or a dict with the "
                f"columns {list(self._data)}."
            )
        table = pick_columns(new, self._data)
        index = row_labels(table or new)
        index = pd.RangeIndex(count_rows(new, "The new data")) if index is None else index
        return self._build(self.terms, self._read_new(table), index)

    def columns_at(self, changes: Mapping[str, Any]) -> Array:
        """The columns of the `terms_using` some variables, with new values for those."""
        n, data = len(self.index), dict(self._data)
        for name, new in self._read_new(pick_columns(changes, changes)).items():
            data[name] = new if len(new.values) == n else replace(new, values=new.values.repeat(n))
        X = self._build(self.terms_using(changes), data, self.index)
        if (gaps := np.isnan(X[:, :1].sum(axis=1))).any():
            raise InputError(
                f"With {', '.join(changes)} changed, row {row_name(self.index, gaps)} needs a "
                "value that is missing there."
            )
        return X

    def _read_new(self, table: Mapping[str, pd.Series]) -> dict[str, Variable]:
        return {name: read_like(column, name, self._data[name]) for name, column in table.items()}

    def _build(self, terms: list[Term], data: dict[str, Variable], index: pd.Index) -> Array:
        factors = dict.fromkeys(factor for term in terms for factor in term.factors)
        scope = Scope(data, len(index))
        for factor in filter(self._values.__contains__, factors):
            self._require_by_row(factor, scope)
        values, missing, undefined = _work_out(factors, scope)
        gaps = np.any([np.zeros(scope.n, bool), *missing.values()], axis=0)
        _refuse_undefined(undefined, ~gaps, index)
        X = expand(terms, {f: f.like_fitted(value) for f, value in values.items()}, scope.n)
        X[gaps] = np.nan
        return X

    def _require_by_row(self, factor: Factor, new: Scope) -> None:
        """Refuse a factor whose fitted or new values change when the rows are put together."""
        fitted, both = self._values[factor], {}
        for name in factor.uses:
            parts = [pd.Series(data[name].values) for data in (self._data, new.data)]
            both[name] = replace(new.data[name], values=pd.concat(parts).array)
        try:
            together = factor.like_fitted(factor.evaluate(Scope(both, len(fitted) + new.n)))
            apart = np.concatenate([fitted, factor.like_fitted(factor.evaluate(new))])
            noise = 1e-12 * np.abs(fitted).max()
            if np.allclose(together, apart, rtol=1e-10, atol=noise, equal_nan=True):
                return
            cause = ""
        except InputError as error:
            cause = f" ({error})"
        raise InputError(
            f"{factor.text} depends on the other rows, or on something that has changed since the "
            f"fit, so it would mean something else in new data{cause}. Use center, scale or poly, "
            "which remember the fitted rows, or make the column beforehand."
        )


def _work_out(factors: Iterable[Factor], scope: Scope) -> tuple[Any, dict[str, Mask], Any]:
    """The value of each factor and, by its text, where it is missing and where undefined."""
    values, missing, undefined = {}, {}, {}
    for factor in factors:
        values[factor] = value = factor.evaluate(scope)
        bad = ~np.isfinite(value).all(axis=1) if value.ndim == 2 else value.isna()
        missing[factor.text], undefined[factor.text] = _why_no_value(bad, factor.uses, scope)
    return values, missing, undefined


def _why_no_value(bad: Mask, uses: list[str], scope: Scope) -> tuple[Mask, Mask]:
    """Split the rows that have no finite value into those that lack a variable, and the rest."""
    if not bad.any():
        return bad, bad
    lacking = np.any([pd.isna(scope.data[name].values) for name in uses], axis=0)
    return bad & lacking, bad & ~lacking


def _compute_outcome(outcome: Expression, scope: Scope, index: pd.Index, binary: bool) -> Any:
    """An outcome such as ``log(y)`` as numbers, its event, and where it is undefined."""
    value = Evaluator(outcome)(scope)
    if value.ndim > 1:
        raise InputError(f"The outcome {outcome.text} must be one column.")
    bad = ~np.isfinite(value.to_numpy()) if value.dtype == float else value.isna().to_numpy()
    _, undefined = _why_no_value(bad, outcome.uses, scope)
    value = value.mask(undefined) if undefined.any() else value
    y, event = read_outcome(value.set_axis(index), outcome.text, binary)
    # relevel(factor(voted), 'yes') asks R for the chance of 'no'.
    if binary and is_factor(value) and (value.cat.codes[y == 1] != 1).any():
        raise InputError(
            f"The second level of {outcome.text}, which R would model, is not {event}. Say which "
            f"is the event, as in I({outcome.uses[0]} == ...)."
        )
    return y, event, undefined


def _refuse_undefined(undefined: Mapping[str, Mask], keep: Rows | Mask, index: pd.Index) -> None:
    for text, where in undefined.items():
        if (kept := where[keep]).any():
            raise InputError(
                f"{text} is infinite or undefined in {kept.sum():,} of {len(kept):,} rows, first "
                f"in row {row_name(index[keep], kept)}, although nothing there is missing. "
                "Change the term, or remove those rows yourself."
            )
