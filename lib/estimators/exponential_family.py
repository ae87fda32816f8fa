r"""The expected information of a log-density, where it can be known without integrating.

If :math:`\log f = \sum_k \eta_k(\theta) T_k(y) - A(\theta) + c(y)`, the score and the Hessian are
both linear in the statistics :math:`T_k(y)`. The score has mean zero, which gives their means,
and putting those into the Hessian gives its mean. Covariates may appear anywhere.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp

from lib.estimators.numerics.arrays import Array, times


@np.errstate(all="ignore")
def information_gap(
    log_density: Any, parameters: Sequence[Any], data: Mapping[Any, Array], theta: Array
) -> Array | None:
    """The expected information minus the observed, or None if the expected is not known."""
    n = max(np.size(column) for column in data.values())

    def by_row(expression: Any) -> Array:
        entries = sp.lambdify([*parameters, *data], sp.flatten(expression), ["scipy", "numpy"])
        values = [np.broadcast_to(entry, n) for entry in entries(*theta, *data.values())]
        return np.array(values, dtype=float).T.reshape(n, *expression.shape)

    expanded = sp.expand(sp.expand_log(log_density, force=True), power_exp=False, force=True)
    terms, gaps = sp.Add.make_args(expanded), {}
    # Nothing says which column is the outcome, so each is tried.
    for y in (symbol for symbol, column in data.items() if np.ptp(column) or len(data) == 1):
        if not (natural := _natural_parameters(terms, parameters, y)):
            continue
        slopes = sp.derive_by_array(natural, parameters)
        J, bends = by_row(slopes), by_row(sp.derive_by_array(slopes, parameters))
        scores = by_row(sp.derive_by_array(expanded, parameters))
        if (shift := _solve_rows(J, scores)) is not None and np.isfinite(bends).all():
            gaps[y] = np.einsum("nijk,nk->ij", bends, shift)

    # Between a count and its exposure, say, the outcome is the one with a c(y), such as log y!.
    outcomes = [y for y in gaps if any(c.free_symbols == {y} and c.diff(y, 2) for c in terms)]
    # A 0/1 column whose two chances do not add to 1 marks something else, such as censoring.
    for y in gaps:
        if not outcomes and np.isin(data[y], (0, 1)).all():
            chances = np.exp(by_row(sp.Array([log_density.subs(y, 0), log_density.subs(y, 1)])))
            if not np.allclose(chances.sum(axis=1), 1):
                return None
    chosen = [gaps[y] for y in outcomes or gaps]
    return chosen[0] if chosen and all(np.allclose(g, chosen[0], atol=0) for g in chosen) else None


def _natural_parameters(terms: Sequence[Any], parameters: Sequence[Any], y: Any) -> list[Any]:
    """The η that multiplies each statistic of y, or none if y and θ cannot be pulled apart."""
    if all(term.has(y) for term in terms if term.has(*parameters)):
        return []  # there is no A(θ), so y is a weight
    natural: dict[Any, Any] = defaultdict(int)
    for term in terms:
        if term.has(y) and term.has(*parameters):
            factor, statistic = sp.powdenest(term).as_independent(y, as_Add=False)
            if statistic.has(*parameters):
                return []
            natural[statistic] += factor
    return list(natural.values())


def _solve_rows(J: Array, scores: Array) -> Array | None:
    """Each row's T(y) − E[T(y)], from score = J (T − E[T]), if that has exactly one solution."""
    if not (np.isfinite(J).all() and np.isfinite(scores).all()):
        return None
    rows = np.abs(J).max(axis=(0, 2)) + 1e-300  # so that units play no part
    J, scores = J / rows[:, None], scores / rows
    columns = np.abs(J).max(axis=(0, 1)) + 1e-300
    J = J / columns
    shift = times(np.linalg.pinv(J), scores)
    solved = np.abs(times(J, shift) - scores).max() <= 1e-8 * np.abs(scores).max()
    return shift / columns if solved and np.linalg.matrix_rank(J).max() == J.shape[-1] else None
