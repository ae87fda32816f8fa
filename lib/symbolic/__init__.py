"""Write algebra as on a blackboard, and have every step checked for all sizes.

>>> from lib.symbolic import check, define, dimensions, identity, inv, matrix
>>> n, p = dimensions("n p")
>>> X = matrix("X", n, p)
>>> P = define("P", X * inv(X.T * X) * X.T)
>>> check(P * P, P).status, check(P, identity(n)).status
('proved', 'refuted')
"""

from lib.symbolic.calculus.distributions import distributed
from lib.symbolic.calculus.instances import evaluate, written_out
from lib.symbolic.calculus.letters import (
    define_indexed,
    entries,
    entrywise,
    indexed,
    indices,
    probability,
)
from lib.symbolic.calculus.notation import (
    at,
    delta,
    density,
    exp,
    factorial,
    integral,
    log,
    normal_cdf,
    normal_pdf,
    partial,
    product,
    regularity,
    sqrt,
    total,
)
from lib.symbolic.derivation import Derivation, StepError
from lib.symbolic.feedback import Mark
from lib.symbolic.habits import NotationError
from lib.symbolic.judge import check
from lib.symbolic.marking import Exercise, FindTheWrongStep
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
from lib.symbolic.protocol import Counterexample
from lib.symbolic.shapes import ShapeError
from lib.symbolic.verdict import Verdict
from lib.symbolic.written import Written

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
    "at",
    "blocks",
    "check",
    "define",
    "define_indexed",
    "delta",
    "density",
    "dimensions",
    "distributed",
    "entries",
    "entrywise",
    "equal",
    "evaluate",
    "exp",
    "explicit",
    "factorial",
    "gradient",
    "group",
    "identity",
    "indexed",
    "indices",
    "integral",
    "inv",
    "invertible",
    "log",
    "matrix",
    "normal_cdf",
    "normal_pdf",
    "ones",
    "partial",
    "positive_definite",
    "probability",
    "product",
    "regularity",
    "scalar",
    "scalars",
    "sqrt",
    "symmetric",
    "total",
    "tr",
    "underbrace",
    "vector",
    "written_out",
    "zeros",
]
