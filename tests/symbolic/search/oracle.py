"""Random settings and formulas, each with its values worked out apart from the checker.

A term carries the checker's formula and a function from a world to NumPy values, with one leading
axis for the outcomes. A world meets its setting's hypotheses by construction.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

import lib.symbolic as s
from lib.symbolic.syntax.tree import written

n, p = s.dimensions("n p")
i = s.indices("i", n)


@dataclass(frozen=True)
class World:
    chances: np.ndarray
    values: dict  # by name: outcomes x rows x columns

    def mean(self, x, given):
        keys = [self.values[name].reshape(len(self.chances), -1) for name in given]
        keys = np.hstack([np.zeros((len(self.chances), 1)), *keys])
        weights = np.isclose(keys[:, None], keys).all(axis=-1) * self.chances
        x = np.broadcast_to(x, (len(self.chances), *x.shape[1:]))
        return np.einsum("ab,brc->arc", weights / weights.sum(axis=1, keepdims=True), x)


@dataclass(frozen=True)
class Term:
    formula: Any
    value: Any

    def __add__(self, other):
        return Term(self.formula + other.formula, lambda w: self.value(w) + other.value(w))

    def __sub__(self, other):
        return Term(self.formula - other.formula, lambda w: self.value(w) - other.value(w))

    def __mul__(self, other):
        join = np.multiply if self.formula.is_number or other.formula.is_number else np.matmul
        return Term(self.formula * other.formula, lambda w: join(self.value(w), other.value(w)))

    @property
    def T(self):
        return Term(self.formula.T, lambda w: self.value(w).swapaxes(1, 2))


def number(k):
    return Term(written(k), lambda w: np.full((1, 1, 1), k))


def letter(formula, name):
    return Term(formula, lambda w: w.values[name])


def E(x, *given):
    names = [each.formula.name for each in given]
    formula = s.E(x.formula, *(each.formula for each in given))
    return Term(formula, lambda w: w.mean(x.value(w), names))


def Cov(x, y, *given):
    meaning = E((x - E(x, *given)) * (y - E(y, *given)).T, *given)
    known = [each.formula for each in given]
    formula = s.Var(x.formula, *known) if x is y else s.Cov(x.formula, y.formula, *known)
    return Term(formula, meaning.value)


def inv(x):
    def value(w):
        if not (np.linalg.cond(found := x.value(w)) < 1e6).all() or np.abs(found).max() < 1e-9:
            raise np.linalg.LinAlgError
        return np.linalg.inv(found)

    return Term(s.inv(x.formula), value)


def total(x):
    """The sum of a column's entries."""
    return Term(s.total(s.entries(x.formula)[i], i), lambda w: x.value(w).sum(1, keepdims=True))


def tr(x):
    return Term(s.tr(x.formula), lambda w: np.trace(x.value(w), axis1=1, axis2=2)[:, None, None])


X, Z = (letter(s.matrix(name, n, p, "random"), name) for name in "XZ")
Y, e = (letter(s.vector(name, n, "random"), name) for name in "Ye")
v, b = letter(s.vector("v", n, "constant"), "v"), letter(s.vector("b", p, "constant"), "b")
u, z, y = (letter(s.scalar(name, kind="random"), name) for name in "uzy")
a, c = (letter(s.scalar(name, kind="constant"), name) for name in "ac")
sigma = letter(s.scalar("s", kind="constant", positive=True), "s")
size = Term(n, lambda w: np.full((1, 1, 1), w.values["v"].shape[1]))
I = Term(s.identity(n), lambda w: np.eye(w.values["v"].shape[1])[None])
zero = number(0)

HYPOTHESES = {
    "linear": (Y, X * b + e),
    "centred": (E(e), zero),
    "exogenous": (E(e, X), zero),
    "spherical": (Cov(e, e, X), sigma * sigma * I),
    "linked": (y, a + c * u),
    "mean": (E(u), a),
    "uncorrelated": (Cov(u, z), zero),
    "product": (a * c, zero),
}


def world(names, rng):
    """Three designs, each with eight outcomes, at which the named hypotheses hold."""
    rows, columns = (3, 2) if rng.random() < 0.7 else (4, 1)
    chances = rng.dirichlet(np.full(24, 4.0))
    shapes = dict.fromkeys("Ye", (rows, 1)) | dict.fromkeys("uzy", (1, 1)) | {"Z": (rows, columns)}
    values = {name: rng.normal(size=(24, *shape)) for name, shape in shapes.items()}
    values["X"] = rng.normal(size=(3, rows, columns)).repeat(8, axis=0)
    values["z"] = rng.choice([-1.0, 0.5, 2.0], size=(24, 1, 1))  # so that it hides something
    for name, length in [("v", rows), ("b", columns), ("a", 1), ("c", 1), ("s", 1)]:
        values[name] = rng.normal(size=(1, length, 1))
    values["s"] = np.abs(values["s"]) + 0.5
    made = World(chances, values)
    if "product" in names:
        values[rng.choice(["a", "c"])] *= 0
    if "spherical" in names:
        mean = E(e, X).value(made)
        root = np.linalg.cholesky(Cov(e, e, X).value(made))
        values["e"] = mean + values["s"] * np.linalg.solve(root, values["e"] - mean)
    for name, mean in [("centred", E(e)), ("exogenous", E(e, X))]:
        values["e"] = values["e"] - (name in names) * mean.value(made)
    if "uncorrelated" in names:
        values["u"] = values["u"] - (Cov(u, z) * inv(Cov(z, z)) * z).value(made)
    if "mean" in names:
        values["u"] = (u - E(u) + a).value(made)
    for name, follower in [("linear", "Y"), ("linked", "y")]:
        if name in names:
            values[follower] = HYPOTHESES[name][1].value(made)
    return made


def world_of(example):
    """A counterexample as a world. Its letters that play no part are left out."""
    rows = example.outcomes or [(1, {})]
    values = {}
    for key in {*example.point, *rows[0][1]}:
        cells = [outcome.get(key, example.point.get(key)) for _, outcome in rows]
        cells = [x if isinstance(x, sp.MatrixBase) else sp.Matrix([x]) for x in cells]
        values[key.name] = np.array([x.tolist() for x in cells], dtype=float)
    values.setdefault("v", np.zeros((1, int(example.point.get(n, 1)), 1)))
    return World(np.array([chance for chance, _ in rows], dtype=float), values)


def holds(sign, left, right, at):
    """Whether a comparison holds at every outcome, or None if it is undefined."""
    try:
        x, other = left.value(at), right.value(at)
    except np.linalg.LinAlgError:
        return None
    gap, slack = x - other, 1e-9 * (1 + np.abs(x).max() + np.abs(other).max())
    if sign == "=":
        return bool(np.abs(gap).max() < slack)
    is_symmetric = all(np.allclose(side, side.swapaxes(1, 2)) for side in (x, other))
    return bool(is_symmetric and np.linalg.eigvalsh(gap).min() > -slack)


def scalar(rng, depth=1):
    if depth and rng.random() < 0.55:
        x, other = scalar(rng, depth - 1), scalar(rng, depth - 1)
        options = [
            x + other,
            x - other,
            x * other,
            number(2) * x,
            E(x),
            E(x, z),
            v.T * column(rng, 0),
        ]
        return rng.choice(options)
    return rng.choice([u, u, z, y, a, c])


def column(rng, depth=1):
    if depth and rng.random() < 0.5:
        x = column(rng, depth - 1)
        return rng.choice([x + column(rng, 0), scalar(rng, 0) * x, P * x, x - P * x, E(x, X)])
    return rng.choice([Y, e, e, v, X * b, Z * b])


G = inv(X.T * X)
P = X * G * X.T


def kin(rng):
    """Formulas that are equal, or that a student might take to be. The oracle says which are."""
    x, w, k = scalar(rng), scalar(rng), scalar(rng, 0)
    f, g, A = column(rng), column(rng, 0), rng.choice([X, Z]).T
    on = rng.choice([(), (), (z,), (X,), (X, z)])
    two, fit = number(2), G * X.T * Y
    spread, plain = Cov(x, x, *on), Cov(e, e, *on)
    families = [
        [
            E(x * w, *on),
            E(x, *on) * E(w, *on),
            x * E(w, *on),
            Cov(x, w, *on) + E(x, *on) * E(w, *on),
        ],
        [spread, E(x * x, *on) - E(x, *on) * E(x, *on), E(x * x, *on), Cov(x, x), zero],
        [Cov(t := k * x + w, t, *on), k * k * spread, k * spread, k * k * spread + Cov(w, w, *on)],
        [
            Cov(t := x - w, t),
            Cov(x, x) - Cov(w, w),
            Cov(x, x) + Cov(w, w) - two * Cov(x, w),
            Cov(x, x) + Cov(w, w),
        ],
        [E(E(x, *on)), E(x), E(E(x, z), *on), E(x, *on), E(E(x, z, X), z), E(x, z), x],
        [Cov(x, x), E(spread) + Cov(t := E(x, *on), t), E(spread), Cov(t, t)],
        [E(y), a + c * a, a + c * E(u), a, E(y, z), E(u * y) - E(u) * E(y), c * Cov(u, u)],
        [E(A * f, *on), A * E(f, *on), E(A) * E(f), E(A * E(f, X), *on), zero * b],
        [E(fit, *on), b, b + E(G * X.T * e, *on), b + G * X.T * E(e, *on), fit],
        [Cov(fit, fit, *on), sigma * sigma * G, G * X.T * plain * X * G, sigma * sigma * E(G)],
        [
            E(f.T * g, *on),
            tr(Cov(f, g, *on)) + E(f, *on).T * E(g, *on),
            tr(Cov(f, g, *on)),
            tr(E(g * f.T, *on)),
        ],
        [
            E(e.T * (I - P) * e, *on),
            sigma * sigma * (size - tr(P)),
            size * sigma * sigma,
            E(e.T * e, *on),
        ],
        [Cov(t := total(f), t, *on), tr(Cov(f, f, *on)), size * sigma * sigma, E(t * t, *on)],
        [f.T * f, f.T * P * f, f.T * P * f + (t := f - P * f).T * t, tr(f * f.T), zero],
        [
            (a + c) * (a + c),
            a * a + c * c,
            a * a * a * inv(a) + c * c,
            a * a,
            c * c * c * inv(c),
            c * c,
        ],
    ]
    return rng.sample(family := rng.choice(families), len(family))


def case(rng):
    """The names of some hypotheses, and the lines of a chain."""
    names = [name for name in HYPOTHESES if rng.random() < 0.45]
    lines = kin(rng)
    return names, lines[:3]
