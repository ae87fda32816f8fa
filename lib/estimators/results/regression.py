"""What every regression offers: fitted values, predictions, effects and tests of whole terms."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError, listed
from lib.estimators.data.design import Design
from lib.estimators.numerics.arrays import Array, length, times
from lib.estimators.numerics.basis import Basis
from lib.estimators.results import effects
from lib.estimators.results.estimates import Estimates
from lib.estimators.results.fit import Fit, matching_rows


class RegressionFit(Fit):
    """A fit in which the mean of the outcome is a function of the linear predictor x'β."""

    design: Design
    curve: effects.Curve
    _basis: Basis  # of X, with its rows times `_root_weights`
    _gamma: Array
    _mean_of: str  # what is predicted, such as "probability that vote = 1"
    _root_weights: Any = 1.0

    def first_difference(self, before: Mapping[Any, Any], after: Mapping[Any, Any]) -> Estimates:
        """The change in the prediction when some variables are set to `after` and not `before`.

        Both give one value for each of the same variables (or columns of X). The other variables
        keep their observed values, and the change is averaged over the rows. For the change in
        one profile, give every variable a value.

        Examples
        --------
        >>> from lib import logit
        >>> x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
        >>> fit = logit("y ~ x", {"x": x, "y": y})
        >>> fit.first_difference({"x": 0}, {"x": 1}).coef.round(6).item()
        0.5
        """
        before, after = (dict(v) if hasattr(v, "keys") else {} for v in (before, after))
        if not before or before.keys() != after.keys():
            raise InputError(
                "before and after must set the same variables, as in "
                "first_difference({'age': 30}, {'age': 60})."
            )
        averages = self._averages("first_difference")
        change = averages.prediction(after) - averages.prediction(before)
        changed = [f"{k}: {before[k]} to {v}" for k, v in after.items() if before[k] != v]
        return self._report({", ".join(changed) or "no change": change}, "First difference")

    def marginal_effects(self, variables: Any = None) -> Estimates:
        """Average marginal effects on the prediction, with delta-method standard errors.

        For a numeric variable this is the slope of the prediction, through every term of the
        formula that uses it, averaged over the rows (with their weights, if any). For a category
        it is the mean change from the base level to each other level, and for a variable that is
        0 or 1 (or False or True) it is the mean change from 0 to 1.

        A fit to arrays treats each column as a variable of its own, so use a formula if some
        columns are squares, products or dummies of one category.

        Parameters
        ----------
        variables
            One name or a list of them. All by default.

        Examples
        --------
        >>> from lib import logit
        >>> x, y = [0, 0, 0, 0, 2, 2, 2, 2], [0, 0, 0, 1, 0, 1, 1, 1]
        >>> fit = logit("y ~ x", {"x": x, "y": y})
        >>> fit.marginal_effects().coef.round(4).to_dict()  # 3 log(3) / 16
        {'x': 0.206}
        """
        if hasattr(variables, "keys"):
            raise InputError(
                "marginal_effects takes names, and averages over the observed values. For the "
                "effect at chosen values, use first_difference({'age': 30}, {'age': 31})."
            )
        found = self._averages("marginal_effects").effects(variables)
        return self._report(found, "Average marginal effects")

    def average_predictions(self, variable: Any, values: Any) -> Estimates:
        """The mean prediction with `variable` set to each of `values` in every row.

        The other variables keep their observed values, as in `first_difference`.

        Examples
        --------
        >>> from lib import logit
        >>> x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
        >>> fit = logit("y ~ x", {"x": x, "y": y})
        >>> fit.average_predictions("x", [0, 1]).coef.round(6).to_dict()
        {0: 0.25, 1: 0.75}
        """
        averages, values = self._averages("average_predictions"), pd.Index(np.atleast_1d(values))
        table = np.array([averages.prediction({variable: value}) for value in values])
        # The interval is made on the scale of x'β, so that a probability's stays inside (0, 1).
        eta = self.curve.link(table[:, 0])
        slope = self.curve.slope(eta)
        G = table[:, 1:] / np.where(slope > 0, slope, np.inf)[:, None]
        linear = self.combine(G, eta, names=values.rename(variable))
        return linear.through(self.curve.mean, slope, title=f"Predicted {self._mean_of}")

    def require_nested(self, small: Any) -> None:
        rows, design = matching_rows(small.design, self.design), self.design
        if not np.array_equal(small.design.y[..., rows], design.y):
            raise InputError("The fits have different outcomes or rows. Fit both to the same ones.")
        roots = np.broadcast_to(small._root_weights, small.nobs)[rows]
        if not (roots == self._root_weights).all():
            raise InputError("The fits have different weights. Give both the same ones.")
        outside = ~self._spans(small.design.X[..., rows, :])
        if outside.any():
            j = int(np.nonzero(outside)[-1][0])
            name = repr(small.names[j]) if small.names else f"column {j}"
            raise InputError(
                f"The models are not nested: {name} of the small one is not a combination of "
                "the big one's columns."
            )

    def _linear_predictor(self, new: Any, title: str) -> Estimates:
        X, names = self.design.rows_to_predict(new)
        eta = times(self.uncertainty.in_basis(X), self._gamma)  # type: ignore[attr-defined]
        return self.combine(X, eta, names=names, title=title, tests_zero=False)

    def _averages(self, method: str) -> effects.Averages:
        self.require_single(method)
        return effects.Averages(self.design, self.curve, self.estimate)

    def _report(self, found: dict[Any, Array], title: str) -> Estimates:
        table, title = np.array(list(found.values())), f"{title}: {self._mean_of}"
        return self.combine(table[:, 1:], table[:, 0], names=list(found), title=title)

    def _groups(self) -> Mapping[str, list[int]]:
        return self.design.groups

    def _spans(self, Z: Array) -> Array:
        """Whether each column of Z is a combination of the columns of X."""
        B, Z = self._basis.B, Z * np.reshape(self._root_weights, (-1, 1))
        return length((Z - B @ (self._basis.bread @ (B.mT @ Z))).mT) <= 1e-9 * length(Z.mT)

    @cached_property
    def _fits_constant(self) -> Any:
        """Whether P1 = 1, as with an intercept or a full set of dummies."""
        return self._spans(np.ones((self.nobs, 1)))[..., 0]

    def cautions(self) -> list[str]:
        cautions = super().cautions()
        if self.stacked or self._basis.T is None:
            return cautions
        X, weights = self.design.X, self.design.weights
        if self._fits_constant:
            X = X - X[0]
            X -= np.average(X, axis=0, weights=weights)
        # A column's variance inflation factor is 1/(1 − R²), from its regression on the others.
        root_inflation = length(X.T * self._root_weights) * length(self._basis.T @ self._basis.root)
        near = self.labels[root_inflation > 100]
        if len(near) > 1:
            names = listed(name if self.names else f"column {name}" for name in near)
            cautions.append(f"Nearly collinear (variance inflation above 10,000): {names}.")
        return cautions

    def _by_row(self, values: Array) -> Any:
        return values if self.stacked else pd.Series(values, self.design.index, copy=False)
