"""The value of a formula on data, in floating point."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp

from lib.symbolic.errors import NotationError, Undecided
from lib.symbolic.instances.worked import worked_out
from lib.symbolic.syntax.names import spelling
from lib.symbolic.syntax.tree import written
from lib.symbolic.syntax.walk import free_indices, letters


def evaluate(formula: Any, data: Mapping[Any, Any]) -> Any:
    """The value of a formula on data, in floating point, with its derivatives taken symbolically.

    Parameters
    ----------
    formula : formula
        A scalar, vector or matrix. Use `entrywise` to make one from a formula with free indices.
    data : mapping
        The numbers for each letter. Dimensions are read from their shapes.

    Returns
    -------
    float or ndarray
        A vector comes back with one axis.

    Examples
    --------
    >>> from lib.symbolic import dimensions, partial, vector
    >>> beta = vector("beta", dimensions("p"))
    >>> evaluate(partial(beta.T * beta, beta), {beta: [1, 2, 3]})
    array([2., 4., 6.])
    """
    # The checker itself runs without NumPy, which is slow to load in a browser.
    from lib.symbolic.instances.arrays import Arrays

    x = written(formula)
    # A plain SymPy table has no sizes of its own, and is known by its name.
    tables = {letter.name: letter for letter in letters(x) if letter.ranges}
    plain = {x: tables.get(spelling(x.name), x) for x in data if isinstance(x, sp.IndexedBase)}
    arrays = Arrays({plain.get(key, key): numbers for key, numbers in data.items()})
    try:
        if free := free_indices(x):
            raise Undecided(f"it has the free index {free[0]}; use `entrywise`")
        value = arrays.result(worked_out(x))
    except Undecided as obstacle:
        raise NotationError(f"The formula cannot be evaluated: {obstacle}.") from None
    kept = [length for length, size in zip(value.shape, x.shape, strict=False) if size != 1]
    return value.reshape(kept) if kept else value.item()
