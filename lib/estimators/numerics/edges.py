"""Rows in which a log-density is defined only as a limit: a dose of 0, or an open interval.

At x = 0, x**k is 0 for every positive k, but its derivative x**k * log(x) is 0 times infinity.
So the limit is taken first, in symbols, and those rows get the simpler density that is left.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from lib.errors import InputError
from lib.estimators.data.sample import INFINITY, Sample
from lib.estimators.numerics.arrays import Array

_EDGES = {0.0: sp.S.Zero, INFINITY: sp.oo, -INFINITY: -sp.oo}
_INFINITE = (sp.oo, -sp.oo)
_KIND = sp.Dummy("kind")


def with_edges(sample: Sample) -> tuple[sp.Expr, dict[sp.Expr, Array]]:
    """The same likelihood, as a log-density and data with which no limit need be taken."""
    f, data = sample.log_density, dict(sample.data)
    singular = _singular_at_zero(f, tuple(data))
    on_edge = {x: (np.abs(v) == INFINITY) | (x in singular and v == 0) for x, v in data.items()}
    on_edge = {x: rows for x, rows in on_edge.items() if rows.any()}
    if not on_edge:
        return f, data

    kinds = np.zeros(len(sample.design.y), dtype=int)  # rows of one kind are on the same edges
    for x, rows in on_edge.items():
        key = 4 * kinds + rows * (2 + np.sign(data[x]))
        _, examples, kinds = np.unique(key, return_index=True, return_inverse=True)
    pieces = []
    for kind, row in enumerate(examples):
        edge = {x: _EDGES[data[x][row]] for x, rows in on_edge.items() if rows[row]}
        if not edge:
            continue
        limit = _Limit(edge, sample.start, {x: values[row] for x, values in data.items()})
        value = limit.of(f)
        if value in _INFINITE or value.has(sp.nan, sp.zoo, sp.I, sp.AccumBounds):
            where = " and ".join(f"{x} is {'infinite' if v else 0}" for x, v in edge.items())
            raise InputError(
                f"{where} in row {sample.design.index.tolist()[row]!r}, and there the log-density "
                "is not finite at the start. Correct or drop such rows, or change the start."
            )
        pieces.append((value, sp.And(sp.Eq(_KIND, kind), *limit.conditions)))
        pieces.append((sp.nan, sp.Eq(_KIND, kind)))
    for x, rows in on_edge.items():  # these entries are no longer read, but must be harmless
        data[x] = np.where(rows, 1.0 if rows.all() else data[x][~rows][0], data[x])
    return sp.Piecewise(*pieces, (f, True), evaluate=False), data | {_KIND: kinds.astype(float)}


@lru_cache(maxsize=64)
def _singular_at_zero(f: sp.Expr, columns: tuple[sp.Expr, ...]) -> set[sp.Expr]:
    """The columns whose zeros would be put into a logarithm, a root or a denominator."""
    risky = [
        p for p in f.atoms(sp.log, sp.Pow) if not (p.is_Pow and p.exp.is_Integer and p.exp > 0)
    ]
    inside = {part.args[0] for part in risky}
    return {x for x in columns for g in inside if g.has(x) and g.xreplace({x: sp.S.Zero}) == 0}


class _Limit:
    """Substitutes 0 or infinity for some columns.

    The sign of whatever multiplies an infinity is taken from the start and one row. The result
    holds under the `conditions` that those signs stay as they are.
    """

    def __init__(
        self, edge: dict[Any, Any], start: dict[Any, float], row: dict[Any, float]
    ) -> None:
        self.edge, self.parameters = edge, list(start)
        self.point = {symbol: sp.Float(value) for symbol, value in (start | row).items()}
        self.conditions: list[Any] = []

    def of(self, f: Any) -> Any:
        if f in self.edge or not f.has(*self.edge):
            return self.edge.get(f, f)
        if isinstance(f, sp.Piecewise):
            pieces = []
            for piece, condition in f.args:
                if (condition := condition.xreplace(self.edge)) != sp.false:
                    pieces.append((self.of(piece), condition))
                if condition == sp.true:
                    break
            return sp.Piecewise(*pieces) if pieces else sp.nan
        parts = [self.of(part) for part in f.args]
        infinite = [part for part in parts if part in _INFINITE]
        if isinstance(f, sp.log) and parts[0] == 0:
            return -sp.oo
        if f.is_Pow and parts[0] in (0, sp.oo):
            return sp.exp(self._product([parts[1], sp.oo if parts[0] else -sp.oo], True))
        if f.is_Mul and infinite:
            growing = [g for g, part in zip(f.args, parts, strict=True) if part in _INFINITE]
            return self._product(parts, all(isinstance(g, sp.log) for g in growing))
        return sp.Add(*infinite) if f.is_Add and infinite else f.func(*parts)

    def _product(self, factors: list[Any], is_logarithm: bool) -> Any:
        infinite, finite = sp.sift(factors, lambda part: part in _INFINITE, binary=True)
        rest = sp.Mul(*finite)
        value = rest.xreplace(self.point)
        if value.is_zero and not rest.has(*self.parameters):
            self.conditions.append(sp.Eq(rest, 0))
            return sp.S.Zero if is_logarithm else sp.nan  # 0 log 0 = 0, as in every likelihood
        if not value.is_real:
            return sp.nan
        sign = -1 if value.is_negative else 1
        self.conditions.append(sign * rest > 0)
        return sp.Mul(sign, *infinite)
