"""The factors and terms of a formula, and the columns of X that they make."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms.contrasts import TreatmentContrasts

from lib.errors import InputError, require_room
from lib.estimators.data import labels
from lib.estimators.data.formula.evaluation import Evaluator, Scope
from lib.estimators.data.formula.expression import Expression
from lib.estimators.data.formula.functions import categories, holds, is_factor, is_truth
from lib.estimators.data.formula.variables import require_few_levels
from lib.estimators.data.frames import Rows
from lib.estimators.data.numbers import Array, numeric

_TRUTHS = pd.CategoricalDtype([False, True])


class Factor:
    """One factor of a term: numbers in a column for each of `fields`, or one of some `levels`."""

    def __init__(self, expression: Expression) -> None:
        self.text, self.uses = expression.text, expression.uses
        self.is_column, self.evaluator = expression.is_column, Evaluator(expression)
        self.fields: list[Any] = [None]
        self.levels: Any = None
        self.contrasts: Any = None
        self.is_truth = False

    def evaluate(self, scope: Scope) -> Any:
        """The value in every row, as a matrix of floats or a pandas Categorical."""
        if self.is_column and (variable := scope.data[self.uses[0]]).kind != "truths":
            return variable.values[:, None] if variable.kind == "numbers" else variable.values
        value = self.evaluator(scope)
        if isinstance(value, pd.DataFrame):
            self.fields = list(value.columns)
            return value.to_numpy()
        if is_truth(value):
            self.is_truth = True
            return labels.categorical(value.astype("Int8").to_numpy(int, na_value=-1), _TRUTHS)
        if value.dtype != "category" and holds(value) != "text":
            numbers = value.to_numpy() if value.dtype == float else numeric(value, self.text)
            return numbers[:, None]
        column = value if is_factor(value) else categories(value)
        if self.levels is None:  # this is the fit
            self.contrasts = column.attrs["contrasts"]
            if value.dtype != "category":
                require_few_levels(column.array.categories, scope.n, self.text)
        return column.array

    def learn(self, value: Any, keep: Rows) -> Any:
        """The numbers or the codes in the kept rows, whose categories become the `levels`."""
        if isinstance(value, np.ndarray):
            return value if isinstance(keep, slice) else value.take(keep, axis=0)
        codes, self.levels = value.codes[keep], value.categories
        if not self.is_truth:
            codes, self.levels = labels.without_unused(codes, self.levels)
        if (k := len(self.levels)) < 2:
            raise InputError(
                f"{self.text} is {self.levels.tolist()[0]!r} in every row used. Leave it out."
            )
        require_room((max(len(codes), k), k), f"The dummies for {self.text}")
        return codes

    def like_fitted(self, value: Any) -> Any:
        """The numbers in new rows, or their codes among the fitted levels."""
        return value if self.levels is None else labels.encode_as(value, self.text, self.levels)

    def coding(self, is_reduced: bool) -> dict[str, Any]:
        """Each column's name, with its position in the value or its entry for each level."""
        if self.levels is None:
            names = [self.text if f is None else f"{self.text}[{f}]" for f in self.fields]
            return {name: j for j, name in enumerate(names)}
        if self.is_truth and is_reduced:
            return {self.text: np.array([0.0, 1.0])}
        levels = self.levels.tolist()
        contrasts = self.contrasts if self.contrasts and is_reduced else TreatmentContrasts()
        try:
            coding = contrasts.get_coding_matrix(levels, is_reduced)
        except (ValueError, TypeError) as error:
            raise InputError(f"Cannot build the columns of {self.text}: {error}") from None
        pattern = contrasts.get_factor_format(levels, is_reduced)
        fields = contrasts.get_coding_column_names(levels, is_reduced)
        names = [pattern.format(name=self.text, field=field) for field in fields]
        return dict(zip(names, coding.to_numpy(float).T, strict=True))


@dataclass(frozen=True)
class Term:
    """A product of factors. Each of its columns in X takes one `Factor.coding` from each."""

    name: str
    factors: list[Factor]
    columns: list[int]
    codings: list[tuple[Any, ...]]


def lay_out(products: list[list[Factor]], n: int) -> tuple[list[Term], list[str]]:
    """The terms and the names of their columns, by R's rule for contrasts.

    A factor takes contrasts if the rest of its term is within an earlier term, and otherwise a
    dummy for every level. So does the first categorical factor if there is no intercept.
    """
    terms: list[Term] = []
    names: list[str] = []
    has_constant = [] in products
    for factors in products:
        name = ":".join(factor.text for factor in factors) or "Intercept"
        earlier, in_full = [set(term.factors) for term in terms], set()
        for factor in (factor for factor in factors if factor.levels is not None):
            rest = set(factors) - {factor}
            if not (has_constant and any(rest <= other for other in [set(), *earlier])):
                in_full.add(factor)
            has_constant = True
        codings = [factor.coding(is_reduced=factor not in in_full) for factor in factors]
        require_room((n, math.prod(map(len, codings))), f"The term {name}")
        # The first factor varies fastest.
        cells = [cell[::-1] for cell in itertools.product(*(c.items() for c in codings[::-1]))]
        if len(in_full) > 1 and set(factors) - in_full in earlier:
            cells.pop()  # the cells of g:h add up to the intercept: R has NA for the last
        columns = list(range(len(names), len(names) + len(cells)))
        names += [":".join(label for label, _ in cell) or name for cell in cells]
        entries = [tuple(entry for _, entry in cell) for cell in cells]
        terms.append(Term(name, factors, columns, entries))
    if len(set(names)) < len(names):
        raise InputError("A column's name is also the name of another term. Rename it.")
    return terms, names


def expand(terms: list[Term], values: Mapping[Factor, Any], n: int) -> Array:
    """The terms' columns, each written straight into X."""
    products = [(term, coding) for term in terms for coding in term.codings]
    X = np.empty((n, len(products)), order="F")
    for column, (term, coding) in zip(X.T, products, strict=True):
        parts = [
            values[factor][:, entry] if factor.levels is None else entry.take(values[factor])
            for factor, entry in zip(term.factors, coding, strict=True)
        ]
        column[:] = parts[0] if parts else 1
        try:
            with np.errstate(over="raise", invalid="ignore"):
                for part in parts[1:]:
                    column *= part
        except FloatingPointError:
            raise InputError(f"The product {term.name} overflows. Use larger units.") from None
    return X
