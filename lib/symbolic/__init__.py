"""Write algebra as on a blackboard, and have every step checked for all sizes.

>>> from lib.symbolic import check, define, dimensions, identity, inv, matrix
>>> n, p = dimensions("n p")
>>> X = matrix("X", n, p)
>>> P = define("P", X * inv(X.T * X) * X.T)
>>> check(P * P, P).status, check(P, identity(n)).status
('proved', 'refuted')
"""

from lib.symbolic.derivation import Derivation, StepError
from lib.symbolic.judge import check
from lib.symbolic.marking import Exercise, FindTheWrongStep, Mark
from lib.symbolic.moments import Cov, E, Var, gradient
from lib.symbolic.notation import (
    blocks,
    define,
    dimensions,
    equal,
    explicit,
    group,
    identity,
    inv,
    invertible,
    matrix,
    ones,
    positive_definite,
    scalar,
    scalars,
    symmetric,
    tr,
    underbrace,
    vector,
    zeros,
)
from lib.symbolic.shapes import ShapeError
from lib.symbolic.verdict import Counterexample, Verdict
from lib.symbolic.written import NotationError, Written

__all__ = [
    "Counterexample",
    "Cov",
    "Derivation",
    "E",
    "Exercise",
    "FindTheWrongStep",
    "Mark",
    "NotationError",
    "ShapeError",
    "StepError",
    "Var",
    "Verdict",
    "Written",
    "blocks",
    "check",
    "define",
    "dimensions",
    "equal",
    "explicit",
    "gradient",
    "group",
    "identity",
    "inv",
    "invertible",
    "matrix",
    "ones",
    "positive_definite",
    "scalar",
    "scalars",
    "symmetric",
    "tr",
    "underbrace",
    "vector",
    "zeros",
]
