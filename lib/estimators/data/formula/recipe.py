"""From a formula and a table to X, and from new data to the same columns of X."""

import ast
import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lib.errors import InputError, require_room
from lib.estimators.data.formula.functions import Categories
from lib.estimators.data.formula.syntax import parse
from lib.estimators.data.formula.terms import Data, Factor, Rows, Term, expand
from lib.estimators.data.formula.variables import Variable, read, read_like
from lib.estimators.data.frames import (
    column_names,
    count_rows,
    is_table,
    pick_columns,
    row_labels,
    row_name,
)
from lib.estimators.data.numbers import EPSILON, Array

Mask = NDArray[np.bool_]

_SMOOTH = {"I", "bs", "center", "exp", "log", "np.exp", "np.log", "poly", "scale", "sqrt"}


class Recipe:
    """A formula, with what it learns from the data: levels, means, knots.

    As in R, `evaluate` works the factors out on all the rows, and only then are incomplete rows
    dropped. `learn` builds X from the others, and after that `encode` builds it for new data.
    """

    def __init__(self, formula: str, table: Any) -> None:
        self.formula = formula
        self._names = tuple(str(name).strip() for name in column_names(table))
        parsed = parse(formula, self._names)
        self.outcome, self._terms = parsed.outcome, parsed.terms
        self._factors = {text: Factor(factor) for text, factor in parsed.factors.items()}
        self._roles: dict[str, set[str]] = {}
        self._has_steps: set[str] = set()
        for expression in [*parsed.factors.values(), parsed.outcome]:
            if expression is parsed.outcome and isinstance(expression.tree, ast.Name):
                continue
            for name, role in expression.columns.values():
                self._roles.setdefault(name, set()).add(role)
                if not _is_smooth(expression.tree):
                    self._has_steps.add(name)
        self._removed = parsed.removed
        self.uses = [
            *parsed.removed,
            *self._roles,
            *(name for name, _ in self.outcome.columns.values()),
        ]

    def evaluate(self, table: Mapping[str, pd.Series], caller: Any) -> tuple[Any, dict[str, Mask]]:
        """The outcome in all rows, and the rows in which each factor is missing."""
        self.index = next(iter(table.values())).index
        if not (n := len(self.index)):
            raise InputError("The data has no rows.")
        self._data = data = {
            name: read(table[name], name, roles, name in self._has_steps)
            for name, roles in self._roles.items()
        }
        self._values = {
            t: f.evaluate(data, n, caller, self._names) for t, f in self._factors.items()
        }
        self._gaps_in_removed = {name: table[name].isna().to_numpy() for name in self._removed}
        missing, self._undefined = {}, {}
        for text, factor in self._factors.items():
            missing[text], self._undefined[text] = _gaps(factor, self._values[text], data)
        if isinstance(self.outcome.tree, ast.Name):
            return table[self.uses[-1]], missing

        factor = Factor(self.outcome)
        y = factor.evaluator(data, n, caller, self._names)
        if isinstance(y, Categories):
            y = pd.Series(pd.Categorical.from_codes(y.codes, y.levels))
        if y.ndim > 1:
            raise InputError(f"The outcome {factor.text} must be one column.")
        finite = y.to_numpy() if y.dtype == float else np.where(y.isna(), np.nan, 0)
        _, undefined = _gaps(factor, finite[:, None], data)
        self._undefined[factor.text] = undefined
        # `learn` refuses an undefined outcome, unless its row is dropped for another reason.
        if undefined.any():
            y = y.mask(undefined, 0 if y.dtype == float else y.dropna().iloc[0])
        return y.set_axis(self.index), missing

    def learn(self, keep: Rows) -> Array:
        """X on the rows `keep`, sharing no memory with the data."""
        self.index = self.index[keep]
        for text, undefined in self._undefined.items():
            _refuse_undefined(text, undefined[keep], self.index)
        for name, gaps in self._gaps_in_removed.items():
            if count := np.count_nonzero(gaps[keep]):
                raise InputError(
                    f"The formula removes {name}, but R would still drop the {count:,} rows in "
                    f"which only it is missing. To keep them, pass data.drop(columns={name!r}) and "
                    "leave it out of the formula. Or drop those rows yourself."
                )
        values = {text: f.learn(self._values[text], keep) for text, f in self._factors.items()}
        self._lay_out()
        if len(self.names) > 2 * len(values) + 1:  # otherwise X is about as large as the data
            require_room((len(self.index), len(self.names)), "The matrix X of this formula")
        X = expand(self.terms, values, len(self.index))

        self.precision = np.full(X.shape[1], EPSILON)
        for term in self.terms:
            used = [self._data[name] for f in term.factors if f.levels is None for name in f.uses]
            self.precision[term.columns] = max((v.precision for v in used), default=EPSILON)
        # A variable that is itself a column of X needs no second copy.
        in_X = {
            t.factors[0].uses[0]: X[:, t.columns[0]]
            for t in self.terms
            if len(t.factors) == 1 and t.factors[0].is_variable and t.factors[0].levels is None
        }
        self._data = {
            name: replace(v, values=in_X[name] if name in in_X else v.values[keep].copy())
            for name, v in self._data.items()
            if any(name in factor.uses for factor in self._factors.values())
        }
        self._values = {
            t: values[t].copy() for t, f in self._factors.items() if not f.evaluator.is_by_row
        }
        del self._undefined, self._gaps_in_removed
        return X

    def _lay_out(self) -> None:
        """Name the columns, and choose between contrasts and a dummy for every level by R's rule.

        A factor takes contrasts if the rest of its term is within an earlier term. With no
        intercept, the first categorical factor has a dummy for every level.
        """
        self.terms: list[Term] = []
        self.names: list[str] = []
        has_constant = () in self._terms
        for t, texts in enumerate(self._terms):
            factors, earlier = [self._factors[text] for text in texts], self._terms[:t]
            codings, in_full = [], []
            for factor in factors:
                rest = set(texts) - {factor.text}
                is_reduced = not rest or any(rest <= set(other) for other in earlier)
                if factor.levels is not None and not has_constant:
                    is_reduced, has_constant = False, True
                codings.append(factor.coding(is_reduced))
                in_full += [factor.text] if factor.levels is not None and not is_reduced else []
            require_room(
                (len(self.index), math.prod(map(len, codings))), "The term " + ":".join(texts)
            )
            # The first factor varies fastest.
            products = [p[::-1] for p in itertools.product(*(c.items() for c in codings[::-1]))]
            if len(in_full) > 1 and set(texts) - set(in_full) in map(set, earlier):
                products.pop()  # the cells of g:h add up to the intercept: R has NA for the last
            columns = list(range(len(self.names), len(self.names) + len(products)))
            self.names += [":".join(name for name, _ in p) or "Intercept" for p in products]
            entries = [tuple(entry for _, entry in product) for product in products]
            self.terms.append(Term(":".join(texts) or "Intercept", factors, columns, entries))
        if len(set(self.names)) < len(self.names):
            raise InputError("A column's name is also the name of another term. Rename it.")

    @property
    def variables(self) -> dict[str, Any]:
        """The columns that the right side uses, on the fitted rows."""
        return {name: variable.values for name, variable in self._data.items()}

    def terms_using(self, names: Iterable[str]) -> list[Term]:
        """The terms that depend on any of these variables."""
        return [t for t in self.terms if any(name in f.uses for f in t.factors for name in names)]

    def levels(self, name: str) -> list[Any]:
        """The fitted levels of a categorical variable, with the one that has no dummy first."""
        variable = self._data[name]
        if variable.kind not in ("text", "categories"):
            return []
        levels = variable.values.remove_unused_categories().categories.tolist()
        for factor in self._factors.values():
            if (
                factor.uses == [name]
                and factor.levels is not None
                and set(factor.levels) == set(levels)
            ):
                coding = np.array(list(factor.coding(is_reduced=True).values()))
                return factor.levels[np.argsort(coding.any(axis=0), kind="stable")].tolist()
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
        if index is None:
            index = pd.RangeIndex(count_rows(new, "The new data"))
        if not len(index):
            return np.empty((0, len(self.names)))
        return self._rebuild(self.terms, self._read_new(table), index)

    def columns_at(self, changes: Mapping[str, Any]) -> Array:
        """The columns of the `terms_using` some variables, with new values for those."""
        n, data = len(self.index), dict(self._data)
        for name, value in changes.items():
            (new,) = self._read_new(pick_columns({name: value}, [name])).values()
            data[name] = new if len(new.values) == n else replace(new, values=new.values.repeat(n))
        X = self._rebuild(self.terms_using(changes), data, self.index)
        if (gaps := np.isnan(X[:, :1].sum(axis=1))).any():
            raise InputError(
                f"With {', '.join(changes)} changed, row {row_name(self.index, gaps)} needs a "
                "value that is missing there."
            )
        return X

    def _read_new(self, table: Mapping[str, pd.Series]) -> dict[str, Variable]:
        return {k: read_like(v, k, self._data[k], k in self._has_steps) for k, v in table.items()}

    def _rebuild(self, terms: list[Term], data: Data, index: pd.Index) -> Array:
        values, undefined, missing = {}, {}, np.zeros(len(index), dtype=bool)
        for factor in dict.fromkeys(factor for term in terms for factor in term.factors):
            if not factor.evaluator.is_by_row:
                self._require_by_row(factor, data, len(index))
            value = factor.evaluate(data, len(index))
            gaps, undefined[factor.text] = _gaps(factor, value, data)
            values[factor.text], missing = factor.like_fitted(value), missing | gaps
        for text, where in undefined.items():
            _refuse_undefined(text, where & ~missing, index)
        X = expand(terms, values, len(index))
        X[missing] = np.nan
        return X

    def _require_by_row(self, factor: Factor, data: Data, m: int) -> None:
        """Refuse a factor whose fitted or new values change when the rows are put together."""
        both = {}
        for name in factor.uses:
            parts = [pd.Series(source[name].values) for source in (self._data, data)]
            both[name] = replace(data[name], values=pd.concat(parts).array)
        fitted = self._values[factor.text]
        try:
            together = factor.like_fitted(factor.evaluate(both, len(fitted) + m))
            apart = np.concatenate([fitted, factor.like_fitted(factor.evaluate(data, m))])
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


def _is_smooth(tree: ast.expr) -> bool:
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare | ast.FloorDiv | ast.Mod):
            return False
        if isinstance(node, ast.Call) and ast.unparse(node.func) not in _SMOOTH:
            return False
    return True


def _gaps(factor: Factor, value: Any, data: Data) -> tuple[Mask, Mask]:
    """Where a factor is missing because a variable is, and where it is otherwise not finite."""
    bad = value.codes < 0 if isinstance(value, Categories) else ~np.isfinite(value).all(axis=1)
    if not bad.any():
        return bad, bad
    explained = np.any([pd.isna(data[name].values) for name in factor.uses], axis=0)
    return bad & explained, bad & ~explained


def _refuse_undefined(text: str, where: Mask, index: pd.Index) -> None:
    if where.any():
        raise InputError(
            f"{text} is infinite or undefined in {where.sum():,} of {len(index):,} rows, first "
            f"in row {row_name(index, where)}, although nothing there is missing. Change the "
            "term, or remove those rows yourself."
        )
