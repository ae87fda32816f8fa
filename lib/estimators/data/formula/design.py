"""From a formula and a table to y and X, and from new data to the same columns of X."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, require_room
from lib.estimators.data import frames
from lib.estimators.data.design import Design, read_table, select_rows
from lib.estimators.data.formula.evaluation import Evaluator, Scope
from lib.estimators.data.formula.expression import Expression
from lib.estimators.data.formula.functions import is_factor
from lib.estimators.data.formula.syntax import parse
from lib.estimators.data.formula.terms import Factor, Term, expand, lay_out
from lib.estimators.data.formula.variables import Variable, read_all, read_like
from lib.estimators.data.frames import Mask, Rows, row_name
from lib.estimators.data.labels import read_outcome
from lib.estimators.data.numbers import EPSILON, Array
from lib.estimators.numerics.arrays import length


class FormulaDesign(Design):
    """The design of a formula, with what it learnt from the data: levels, means and knots."""

    def __init__(
        self, text: str, table: Any, cluster: Any, weights: Any, binary: bool, caller: Any
    ) -> None:
        if not frames.is_table(table):
            raise InputError(
                f"A formula needs a data frame or a dict of columns, not a {type(table).__name__}."
            )
        columns = tuple(str(name).strip() for name in frames.column_names(table))
        formula = parse(text, columns)
        table, cluster, weights = read_table(table, formula.uses, cluster, weights)
        outcome, index = formula.outcome, table[formula.uses[0]].index

        # As in R, the factors are worked out on all the rows, and only then are rows dropped.
        computed = [*formula.factors.values(), *([] if outcome.is_column else [outcome])]
        scope = Scope(read_all(table, computed), len(index), caller, columns)
        factors = {text: Factor(factor) for text, factor in formula.factors.items()}
        values, missing, undefined = _work_out(factors.values(), scope)
        if outcome.is_column:
            y, event = read_outcome(table[outcome.uses[0]], outcome.text, binary)
        else:
            y, event, undefined[outcome.text] = _compute_outcome(outcome, scope, index, binary)
        lacks_y = np.isnan(y) & ~undefined.get(outcome.text, np.False_)
        keep, kept = select_rows({outcome.text: lacks_y, **missing}, index, cluster, weights)
        _refuse_undefined(undefined, keep, index)
        for name in formula.removed:
            if count := np.count_nonzero(table[name].isna().to_numpy()[keep]):
                raise InputError(
                    f"The formula removes {name}, but R would still drop the {count:,} rows in "
                    f"which only it is missing. To keep them, pass data.drop(columns={name!r}) and "
                    "leave it out of the formula. Or drop those rows yourself."
                )

        y = y[keep].copy()
        values = {factor: factor.learn(value, keep) for factor, value in values.items()}
        self._terms, names = lay_out([[factors[f] for f in t] for t in formula.terms], len(y))
        if len(names) > 2 * len(values) + 1:  # otherwise X is about as large as the data
            require_room((len(y), len(names)), "The matrix X of this formula")
        X = expand(self._terms, values, len(y))
        precision = np.empty(len(names))
        super().__init__(y, X, names, precision, outcome=outcome.text, event=event, **kept)
        self._remember(scope.data, values, keep)
        self._magnify_rounding(factors.values())

    def _remember(self, data: Mapping[str, Variable], values: dict, keep: Rows) -> None:
        """Keep what predictions, effects and tests of whole terms will need."""
        in_X = {}
        for term in self._terms:
            numbers = [factor for factor in term.factors if factor.levels is None]
            rounding = [data[name].precision for factor in numbers for name in factor.uses]
            self.precision[term.columns] = max(rounding, default=EPSILON)
            if len(term.factors) == 1 and numbers and numbers[0].is_column:
                in_X[numbers[0].uses[0]] = self.X[:, term.columns[0]]  # it needs no second copy
            # A term also goes by its variables alone, so that x:g stands for C(g):x.
            uses = dict.fromkeys(name for factor in term.factors for name in factor.uses)
            for order in permutations(uses) if len(uses) <= 3 else [tuple(uses)]:
                self.groups.setdefault(":".join(order) or term.name, []).extend(term.columns)
        self.groups |= {term.name: term.columns for term in self._terms}
        self._data = {
            name: replace(v, values=in_X[name] if name in in_X else v.values[keep].copy())
            for name, v in data.items()
            if any(name in factor.uses for factor in values)
        }
        self._values = {f: value.copy() for f, value in values.items() if not f.evaluator.is_by_row}

    def _magnify_rounding(self, factors: Iterable[Factor]) -> None:
        """A term can be rounded more than its float32 variable, as log(x) is when x is near 1."""
        for name in {name for f in factors if not f.is_column for name in f.uses} & {*self._data}:
            if (variable := self._data[name]).precision > EPSILON:
                with suppress(InputError):  # the term depends on other rows, or ends at these
                    nudged = self.columns_at({name: variable.values * (1 - variable.precision)})
                    X = self.X[:, (columns := self.columns_using([name]))]
                    # The median ignores the few rows that are nudged over a step.
                    change = np.median(np.abs(nudged - X), axis=0) * len(X) ** 0.5
                    rounding = change / np.maximum(length(X.T), np.finfo(float).tiny)
                    self.precision[columns] = np.maximum(self.precision[columns], rounding)

    @property
    def variables(self) -> dict[str, Any]:
        return {name: variable.values for name, variable in self._data.items()}

    def columns_using(self, names: Iterable[str]) -> list[int]:
        super().columns_using(names)  # refuses an unknown name
        return [j for term in self._terms_using(names) for j in term.columns]

    def columns_at(self, changes: Mapping[str, Any]) -> Array:
        n, data = len(self.index), dict(self._data)
        for name, column in frames.pick_columns(changes, changes).items():
            new = read_like(column, name, data[name])
            data[name] = new if len(new.values) == n else replace(new, values=new.values.repeat(n))
        X = self._build(self._terms_using(changes), data, self.index)
        if (gaps := np.isnan(X[:, :1].sum(axis=1))).any():
            raise InputError(
                f"With {', '.join(changes)} changed, row {row_name(self.index, gaps)} needs a "
                "value that is missing there."
            )
        return X

    def levels(self, name: str) -> list[Any]:
        if not isinstance(values := self.variables.get(name), pd.Categorical):
            return super().levels(name)
        levels = values.remove_unused_categories().categories.tolist()
        for f in (factor for term in self._terms for factor in term.factors):
            if f.uses == [name] and f.levels is not None and set(f.levels) == set(levels):
                coding = np.array(list(f.coding(is_reduced=True).values()))
                return f.levels[np.argsort(coding.any(axis=0), kind="stable")].tolist()
        return levels

    def _encode(self, new: Any) -> Array:
        if not frames.is_table(new):
            raise InputError(
                "The fit used a formula, so new data must be a data frame or a dict with the "
                f"columns {list(self._data)}."
            )
        table = frames.pick_columns(new, self._data)
        index = frames.row_labels(table or new)
        index = pd.RangeIndex(frames.count_rows(new, "The new data")) if index is None else index
        data = {name: read_like(column, name, self._data[name]) for name, column in table.items()}
        return self._build(self._terms, data, index)

    def _terms_using(self, names: Iterable[str]) -> list[Term]:
        return [t for t in self._terms if any(name in f.uses for f in t.factors for name in names)]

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
