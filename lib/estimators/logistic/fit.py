"""A fitted logit: its covariance, and its estimates on the scale of probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.inference.clustered import adjusted_scores
from lib.estimators.inference.covariance import require_variation, robust_covariance, sandwich
from lib.estimators.inference.estimates import Estimates
from lib.estimators.inference.likelihood_fit import LikelihoodFit
from lib.estimators.inputs.design import Design
from lib.estimators.logistic import effects
from lib.estimators.logistic.likelihood import LogitLikelihood
from lib.estimators.numerics.blocks import Array, Rows, row_blocks
from lib.estimators.numerics.factor import Factor
from lib.estimators.numerics.log_odds import probability, slope
from lib.estimators.numerics.newton import Maximum


class LogitFit(LikelihoodFit):
    """The result of `logit`. The coefficients are on the scale of log odds."""

    def __init__(
        self, likelihood: LogitLikelihood, path: Maximum, bread: Array, design: Design, cov: str
    ) -> None:
        super().__init__(
            likelihood,
            path,
            bread,
            lambda: _robust(likelihood, path, bread, design, cov),
            design,
            cov,
            names=design.names,
            event=f"{design.outcome} = {design.event}",
            title=f"Logit: {design.outcome}",
        )

    def predict(self, new: Any = None) -> Estimates:
        r"""The probabilities :math:`\pi(x)` for new rows, or else for the rows that were fitted.

        Each interval is that of the log odds turned into probabilities, so it stays inside
        (0, 1). A row with a missing value gives NaN.

        Examples
        --------
        >>> from lib import logit
        >>> x, y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
        >>> fit = logit("y ~ x", {"x": x, "y": y})
        >>> fit.predict({"x": [1]}).table().round(3)
           coef     se  lower  upper
        0  0.75  0.217  0.238  0.966
        """
        X, names = self.design.rows_to_predict(new)
        log_odds = self.combine(X, names=names)
        title = f"Probability that {self.event}"
        return log_odds.through(probability, slope(log_odds.estimate), title=title)

    def first_difference(self, before: Mapping[Any, Any], after: Mapping[Any, Any]) -> Estimates:
        """The change in probability when some variables are set to `after` instead of `before`.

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
        if not (hasattr(before, "keys") and hasattr(after, "keys")) or (
            set(before.keys()) != set(after.keys()) or not len(before)
        ):
            raise InputError(
                "before and after must set the same variables, as in "
                "first_difference({'age': 30}, {'age': 60})."
            )
        self.design.require_unchanged()
        before, after = dict(before), dict(after)
        change = effects.average_probability(self.design, self.estimate, after)
        change -= effects.average_probability(self.design, self.estimate, before)
        changed = [f"{k}: {before[k]} to {v}" for k, v in after.items() if before[k] != v]
        return self._report({", ".join(changed) or "no change": change}, "First difference")

    def marginal_effects(self, variables: Any = None) -> Estimates:
        r"""Average marginal effects on the probability, with delta-method standard errors.

        For a numeric variable this is the mean over rows of :math:`\partial \pi_i / \partial x`,
        through every term of the formula that uses it. For a category it is the mean change from
        the base level to each other level, and for a variable that is 0 or 1 (or False or True)
        it is the mean change from 0 to 1.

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
        self.design.require_unchanged()
        found = effects.marginal_effects(self.design, self.estimate, variables)
        return self._report(found, "Average marginal effects")

    def _report(self, found: dict[Any, Array], title: str) -> Estimates:
        table = np.array(list(found.values()))
        title = f"{title}: probability that {self.event}"
        return self.combine(table[:, 1:], table[:, 0], names=list(found), title=title)


@dataclass(frozen=True)
class _Weighted:
    """A matrix with each row times a weight, made a few rows at a time to avoid a copy."""

    X: Rows
    weights: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return self.X.shape

    def __getitem__(self, key: Any) -> Array:
        return self.X[key] * self.weights[:, None][key]


def _robust(
    likelihood: LogitLikelihood, path: Maximum, bread: Array, design: Design, cov: str
) -> Array:
    B, sign = likelihood.basis, likelihood.sign
    log_odds = np.concatenate([block @ path.theta for _, block in row_blocks(B)])
    weights, resid = slope(log_odds), sign * probability(-sign * log_odds)
    if design.clusters is None or cov == "CR1":
        return robust_covariance(B, resid, bread, cov, design.clusters, weights)
    # At the MLE, logit is least squares of the Pearson residuals on the weighted rows.
    root_weights = np.sqrt(np.maximum(weights, np.finfo(float).tiny))
    root = np.linalg.cholesky(bread[::-1, ::-1])[::-1, ::-1]  # upper triangular
    lengths = np.sqrt(np.linalg.inv(bread).diagonal())
    factor = Factor(_Weighted(B, root_weights), None, lengths, root, bread)
    scores = adjusted_scores(factor, resid / root_weights, design.clusters)
    return require_variation(sandwich(block @ root.T for block in scores), B, resid, bread)
