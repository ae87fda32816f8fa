"""Maximum likelihood for any smooth log-density written in SymPy."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np

from lib.errors import InputError
from lib.estimators.blocks import Array
from lib.estimators.columns import align, is_table, numeric, row_labels
from lib.estimators.covariance import choose_covariance, robust_covariance
from lib.estimators.design import Design, build_design
from lib.estimators.interior import interior_maximum
from lib.estimators.likelihood_fit import LikelihoodFit
from lib.estimators.lookup import column_names, pick_columns, suggestion
from lib.estimators.sample import SampleLikelihood

_COVARIANCES = ("classical", "HC0", "HC1", "CR1")
_PROMISES = {
    "positive": lambda values: values > 0,
    "negative": lambda values: values < 0,
    "nonnegative": lambda values: values >= 0,
    "nonpositive": lambda values: values <= 0,
    "integer": lambda values: values == np.round(values),
}


def mle(
    log_density: Any,
    start: Mapping[Any, Any],
    data: Any,
    *,
    cov: str | None = None,
    cluster: Any = None,
) -> LikelihoodFit:
    r"""Maximise :math:`\ell(\theta) = \sum_i \log f(y_i \mid x_i; \theta)` by Newton's method.

    SymPy supplies the exact score and Hessian. The result is a local maximum: if the
    likelihood may have several, as a mixture's does, compare ``loglik`` from several starts.

    Parameters
    ----------
    log_density
        The log-density of one row, as a SymPy expression that is twice differentiable in the
        parameters. It may be written naively, as in ``log(exp(a) / (1 + exp(a)))``. A parameter
        declared ``positive=True`` stays positive, and one whose sign makes no difference keeps
        the sign of its start.
    start
        A starting value for each parameter, by symbol or by name.
    data
        A column, or one known number, for each other symbol. A data frame is matched by name.
        Rows with a missing value are dropped.
    cov
        ``"classical"`` (the default) is the inverse of the observed information :math:`-H`.
        ``"HC0"`` is the sandwich :math:`H^{-1} (\sum_i s_i s_i^\top) H^{-1}`, which holds even
        if the density is wrong, and ``"HC1"`` multiplies it by :math:`n / (n - p)`.
    cluster
        A label for each row, or the name of a column of `data`. The covariance is then
        ``"CR1"``, with the same convention as `logit`.

    Raises
    ------
    NoMaximumError
        If the likelihood rises without end or up to a boundary, or the search ends at a saddle.
    IdentificationError
        If the likelihood is flat in some direction.

    Examples
    --------
    The Poisson mean is the sample mean, with variance :math:`\bar y / n`:

    >>> import sympy as sp
    >>> y, rate = sp.symbols("y rate")
    >>> fit = mle(y * sp.log(rate) - rate - sp.log(sp.factorial(y)), {rate: 1}, {y: [2, 3, 5, 6]})
    >>> fit.coef.round(6).to_dict(), fit.se.round(6).to_dict()
    ({'rate': 4.0}, {'rate': 1.0})
    """
    from lib.estimators.density import differentiate, variables  # SymPy is slow to import

    cov = choose_covariance(cov, cluster is not None, _COVARIANCES)
    symbols = variables(log_density)
    initial = _read_start(start, symbols)
    design, columns = _read_data(data, [s for s in symbols if s not in initial], initial, cluster)
    names, theta = list(initial), np.array(list(initial.values()))
    for name, values in [*initial.items(), *zip(columns, design.X.T, strict=True)]:
        _require_as_declared(symbols[name], values)

    density = differentiate(log_density, tuple(names), tuple(columns))
    declared = [_sign(symbols[name]) for name in names]
    signs = np.where(density.even, np.sign(theta), np.where(density.positive, 1, declared))
    likelihood = SampleLikelihood(density, design.X, names, signs)
    gamma = np.linalg.solve(likelihood.transform, theta)
    path, bread = interior_maximum(likelihood, gamma)

    def covariance() -> Array:
        if cov == "classical":
            return bread
        with np.errstate(all="ignore"):  # a Piecewise evaluates the branches that it discards
            _, scores = likelihood.by_row(path.theta)
        return robust_covariance(scores, np.ones(len(scores)), bread, cov, design.clusters)

    return LikelihoodFit(
        likelihood, path, covariance, design, cov, names=names, title="Maximum likelihood"
    )


def _by_name(values: Mapping[Any, Any], what: str) -> dict[str, Any]:
    named = {str(key).strip(): value for key, value in values.items()}
    if len(named) < len(values):
        raise InputError(f"Two entries of {what} have the same name. Keep one of them.")
    return named


def _read_start(start: Any, symbols: dict[str, Any]) -> dict[str, float]:
    if not hasattr(start, "items") or not len(start):
        raise InputError("start must give each parameter a value, as in {mu: 0, sigma: 1}.")
    initial = {}
    for name, value in _by_name(start, "start").items():
        if name not in symbols:
            raise InputError(
                f"The parameter {name} is not in the log-density, so it is not identified. "
                + suggestion(name, symbols)
            )
        if symbols[name].is_integer:
            raise InputError(f"The parameter {name} is declared an integer. It must be continuous.")
        try:
            initial[name] = float(value)
        except (TypeError, ValueError):
            initial[name] = np.nan
        if not isfinite(initial[name]):
            raise InputError(f"The start of {name} must be one finite number, not {value!r:.60}.")
    return initial


def _read_data(
    data: Any, needed: list[str], parameters: dict[str, float], cluster: Any
) -> tuple[Design, list[str]]:
    """The complete rows, with a column of X for each symbol that is not a parameter."""
    if not is_table(data):
        raise InputError("data must be a data frame or a dict of columns, as in {y: values}.")
    if isinstance(data, Mapping):
        data = _by_name(data, "data")
    available = [str(name).strip() for name in column_names(data)]
    if missing := [name for name in needed if name not in available]:
        raise InputError(
            f"The log-density has no value for {', '.join(missing)}. Put each parameter in "
            f"start, and everything else in data. {suggestion(missing[0], available)}"
        )
    grouping = cluster if isinstance(cluster, str) else None
    if grouping is not None:
        cluster = pick_columns(data, [grouping])[grouping]
    if not isinstance(data, Mapping):
        data = {name: data[key] for name, key in zip(available, column_names(data), strict=True)}
    elif unused := [name for name in available if name not in [*needed, grouping]]:
        role = "also in start" if unused[0] in parameters else "not in the log-density"
        raise InputError(f"{unused[0]} is in data, but it is {role}. Remove it or use it.")

    known = {name: data[name] for name in needed if not hasattr(data[name], "__len__")}
    columns = {name: data[name] for name in needed if name not in known}
    if not columns:
        raise InputError("The log-density must use at least one column of data.")
    *aligned, cluster = align({**columns, "the cluster labels": cluster}).values()
    X = {name: numeric(column, name) for name, column in zip(columns, aligned, strict=True)}
    n = len(aligned[0])
    X |= {name: np.full(n, numeric([value], name)[0]) for name, value in known.items()}
    # No column is singled out as the outcome, so the first stands in for it.
    first = next((c for c in aligned if row_labels(c) is not None), aligned[0])
    return build_design(first, np.column_stack(list(X.values())), cluster=cluster), list(X)


def _sign(symbol: Any) -> int:
    return 1 if symbol.is_nonnegative else -1 if symbol.is_nonpositive else 0


def _require_as_declared(symbol: Any, values: Any) -> None:
    """SymPy has already simplified on the strength of a symbol's assumptions, so they must hold."""
    for promise, holds in _PROMISES.items():
        if getattr(symbol, f"is_{promise}") and not np.all(kept := holds(values)):
            raise InputError(
                f"{symbol} is declared {promise}, but is given the value "
                f"{np.ravel(values)[np.argmin(kept)]:g}. Change the value or the declaration."
            )
