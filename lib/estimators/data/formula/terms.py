"""The factors and terms of a formula, and the columns of X that they make."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms.contrasts import TreatmentContrasts
from numpy.typing import NDArray

from lib.errors import InputError, require_room
from lib.estimators.data import labels
from lib.estimators.data.formula.evaluation import Evaluator
from lib.estimators.data.formula.functions import Categories, categories, is_truth
from lib.estimators.data.formula.syntax import Expression
from lib.estimators.data.formula.variables import Variable, read
from lib.estimators.data.numbers import Array, numeric

Data = Mapping[str, Variable]
Rows = NDArray[np.intp] | slice

_TRUTHS = pd.Index([False, True])


class Factor:
    """One factor of a term: numbers in one or more columns, or categories.

    Its value in some rows is a float array with a column for each of `fields`, or integer codes
    into `levels`.
    """

    def __init__(self, expression: Expression) -> None:
        self.text, self.evaluator = expression.text, Evaluator(expression)
        self.uses = list(dict.fromkeys(name for name, _ in expression.columns.values()))
        self.is_variable = isinstance(expression.tree, ast.Name)
        self.fields: list[Any] = [None]
        self.levels: Any = None
        self.contrasts: Any = None
        self.is_truth = False

    def evaluate(self, data: Data, n: int, caller: Any = None, names: Any = ()) -> Any:
        """The value in every row, as floats or `Categories`."""
        if self.is_variable and data[self.uses[0]].kind == "numbers":
            return data[self.uses[0]].values[:, None]
        value = self.evaluator(data, n, caller or {}, names)
        if isinstance(value, Categories):
            return value
        if isinstance(value, pd.DataFrame):
            self.fields = list(value.columns)
            return value.to_numpy()
        if is_truth(value):
            self.is_truth = True
            return Categories(value.astype("Int8").to_numpy(np.intp, na_value=-1), _TRUTHS)
        if value.dtype.kind == "f":
            return value.to_numpy(float, na_value=np.nan)[:, None]
        if value.dtype != "category" and self.levels is None:
            value = read(value, self.text, ["term"], False).as_series("term")
        return numeric(value, self.text)[:, None] if value.dtype == float else categories(value)

    def learn(self, value: Any, keep: Rows) -> Any:
        """The value in the kept rows. The levels that occur there are the factor's levels."""
        if not isinstance(value, Categories):
            return value if isinstance(keep, slice) else value.take(keep, axis=0)
        codes, self.levels = value.codes[keep], value.levels
        self.contrasts = value.contrasts or TreatmentContrasts()
        if not self.is_truth:
            codes, self.levels = labels.without_unused(codes, self.levels)
        k = len(self.levels)
        if k < 2:
            raise InputError(
                f"{self.text} is {self.levels.tolist()[0]!r} in every row used. Leave it out."
            )
        require_room((max(len(codes), k), k), f"The dummies for {self.text}")
        return codes

    def like_fitted(self, value: Any) -> Any:
        """The value in new rows, with categories coded by the fitted levels."""
        if not isinstance(value, Categories):
            return value
        column = pd.Categorical.from_codes(value.codes, value.levels)
        return labels.encode_as(column, self.text, self.levels)

    def coding(self, is_reduced: bool) -> dict[str, Any]:
        """Each column's name, with its position in the value or its entry for each level."""
        if self.levels is None:
            names = [self.text if f is None else f"{self.text}[{f}]" for f in self.fields]
            return {name: j for j, name in enumerate(names)}
        if self.is_truth and is_reduced:
            return {self.text: np.array([0.0, 1.0])}
        levels, contrasts = (
            self.levels.tolist(),
            self.contrasts if is_reduced else TreatmentContrasts(),
        )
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


def expand(terms: list[Term], values: Mapping[str, Any], n: int) -> Array:
    """The terms' columns, each written straight into X."""
    products = [(term, coding) for term in terms for coding in term.codings]
    X = np.empty((n, len(products)), order="F")
    for column, (term, coding) in zip(X.T, products, strict=True):
        parts = [
            values[f.text][:, entry] if f.levels is None else entry.take(values[f.text])
            for f, entry in zip(term.factors, coding, strict=True)
        ]
        column[:] = parts[0] if parts else 1
        try:
            with np.errstate(over="raise", invalid="ignore"):
                for part in parts[1:]:
                    column *= part
        except FloatingPointError:
            raise InputError(f"The product {term.name} overflows. Use larger units.") from None
    return X
