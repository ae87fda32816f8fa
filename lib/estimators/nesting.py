"""Whether one fit is a restriction of another, to the same data."""

from typing import Any

import numpy as np
import pandas as pd

from lib.errors import InputError
from lib.estimators.inputs.columns import align
from lib.estimators.inputs.design import Design
from lib.estimators.likelihood.sample import SampleLikelihood
from lib.estimators.numerics.blocks import length
from lib.estimators.numerics.factor import factorize
from lib.estimators.paired.fit import BradleyTerryFit

_OUTSIDE_SPAN = 1e-8  # the share of a column's length that rounding cannot explain


def count_restrictions(small: Any, big: Any) -> tuple[int, str]:
    """The number of restrictions and their description, once the fits are known to be nested."""
    if type(small) is not type(big):
        raise InputError("The two fits come from different estimators, so they are not nested.")
    if small.nobs != big.nobs:
        raise InputError(
            f"The fits use different rows: {small.nobs:,} and {big.nobs:,}. Drop the rows with a "
            "missing value in any variable of the big model, and fit both again."
        )
    q = len(big.labels) - len(small.labels)
    if q <= 0:
        raise InputError(
            f"The first fit has {len(small.labels)} estimates and the second {len(big.labels)}. "
            "The first must be nested in the second, with fewer."
        )
    if isinstance(big, BradleyTerryFit):
        _require_same_games(small, big)
    elif isinstance(getattr(big, "likelihood", None), SampleLikelihood):
        _require_same_sample(small.design, big.design)
    else:
        _require_nested_columns(small.design, big.design)
    return q, f"the smaller model holds ({q} {'restriction' if q == 1 else 'restrictions'})"


def _require_same_games(small: BradleyTerryFit, big: BradleyTerryFit) -> None:
    order = big.players.get_indexer(small.players)
    if len(small.players) == len(big.players) and order.min() >= 0:
        first, second = (fit.games.graph(fit.games.wins).tocoo().tocsr() for fit in (small, big))
        if abs(first - second[order][:, order]).max() <= 1e-12 * first.max():
            return
    raise InputError("The fits use different games or results. Fit both to the same rows.")


def _in_order_of(small: Design, big: Design) -> Any:
    """The small fit's row for each row of the big one."""
    if small.rows is None and big.rows is None:
        return slice(None)
    positions = pd.Series(np.arange(len(small.index)), small.index)
    try:
        return align({"big": big.index.to_series(), "small": positions})["small"].to_numpy()
    except InputError:
        if small.dropped == big.dropped == 0 and (small.rows is None or big.rows is None):
            return slice(None)
        raise InputError("The fits use different rows. Fit both to the same ones.") from None


def _require_same_sample(small: Design, big: Design) -> None:
    for column in small.X[_in_order_of(small, big)].T:
        is_known_number = column.min() == column.max()
        if not (is_known_number or (column == big.X.T).all(axis=1).any()):
            raise InputError(
                "The small fit uses data that the big one does not: different rows, a different "
                "outcome, or a covariate of its own. They are not nested."
            )


def _require_nested_columns(small: Design, big: Design) -> None:
    rows = _in_order_of(small, big)
    if not np.array_equal(small.y[..., rows], big.y):
        raise InputError("The fits have different outcomes or rows. Fit both to the same ones.")
    small.require_unchanged()
    big.require_unchanged()
    X, Q = small.X[..., rows, :], factorize(big.X).orthonormal()
    outside = length((X - Q @ (Q.mT @ X)).mT) > _OUTSIDE_SPAN * length(X.mT)
    if outside.any():
        j = int(np.nonzero(outside)[-1][0])
        raise InputError(
            f"The models are not nested: {repr(small.names[j]) if small.names else f'column {j}'} "
            "of the small one is not a combination of the big one's columns."
        )
