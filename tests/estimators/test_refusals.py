"""Slips in calling an estimator, each of which must be named."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import sparse

import lib

RNG = np.random.default_rng(0)
X = np.column_stack([np.ones(12), RNG.normal(size=(12, 2))])
Y = RNG.normal(size=12)
DATA = pd.DataFrame(
    {"y": Y, "x": X[:, 1], "z": X[:, 2], "won": [0, 1, 1] * 4, "g": list("abc") * 4}
)
DATA["day"] = pd.date_range("2024-01-01", periods=12, freq="45D")
FIT, LOGIT = lib.ols("y ~ x + z", DATA), lib.logit("won ~ x + z", DATA)
a, b, x, y = sp.symbols("a b x y")
SQUARE = -((y - a) ** 2)

REFUSALS = {
    "Give both y and X": lambda: lib.ols(Y, None),
    "must be a list": lambda: lib.ols(Y, 3),
    "is sparse": lambda: lib.ols(Y, sparse.csr_array(X)),
    "must be one column, but it has 2": lambda: lib.ols(DATA[["y", "x"]], X),
    "has no columns": lambda: lib.ols(DATA.y, DATA[[]]),
    "needs a formula": lambda: lib.ols(Y, X, cluster="g"),
    "too close to the limits": lambda: lib.ols(Y, X * [1, 1e-300, 1]),
    r"\(3 more\)": lambda: lib.ols(np.arange(28), np.c_[np.ones(28), np.tile(np.eye(14), (2, 1))]),
    "cannot drop rows": lambda: lib.ols([Y, Y], X, cluster=[None, *range(11)]),
    "its own X": lambda: lib.ols([Y, Y], np.stack([X, X])).predict(),
    "at least one column": lambda: lib.fwl(Y, X[:, :0], X),
    "a vector or a matrix": lambda: lib.projector(np.stack([X, X])),
    "needs a data frame": lambda: lib.ols("y ~ x", X),
    "no column 'firm'": lambda: lib.ols("y ~ x", DATA, cluster="firm"),
    "Two columns are named 'x'": lambda: lib.ols("y ~ x", DATA.rename(columns={"z": "x"})),
    "one column to the left": lambda: lib.ols("1 ~ x", DATA),
    "uses no column": lambda: lib.ols("I(2) ~ 1", DATA),
    "must be one column": lambda: lib.ols("poly(y, 2) ~ x", DATA),
    "one value for each": lambda: lib.ols("y ~ I(x.mean())", DATA),
    "overflows": lambda: lib.ols("y ~ I(1e200 * x):I(1e200 * z)", DATA),
    "name of another term": lambda: lib.ols("y ~ Intercept", DATA.assign(Intercept=DATA.x)),
    "Cannot build": lambda: lib.ols("y ~ C(g, Treatment('d'))", DATA),
    "dates or durations": lambda: lib.ols("y ~ span", DATA.assign(span=DATA.day - DATA.day[0])),
    "measurements": lambda: lib.ols(
        "y ~ w", {"y": range(90), "w": [f"{i % 30} {'kg' if i % 2 else 'lb'}" for i in range(90)]}
    ),
    "must be a data frame or a dict with": lambda: FIT.predict(X),
    "has no rows": lambda: FIT.predict(DATA[:0]),
    "one finite number for each": lambda: FIT.wald(["x", "z"], [1, 2, 3]),
    "too little information": lambda: lib.ols(Y, X, cluster=[0] * 6 + [1] * 4 + [2, 3]).wald(
        np.eye(3)
    ),
    "must be set to one value": lambda: LOGIT.first_difference({"x": [0, 1]}, {"x": 1}),
    "No variable varies": lambda: lib.logit("won ~ 1", DATA).marginal_effects(),
    "not a number or a category": lambda: lib.logit(
        "won ~ I(day.dt.month)", DATA
    ).marginal_effects(),
    "fits perfectly": lambda: lib.lr_test(lib.ols(X[:, 1], X[:, :1]), lib.ols(X[:, 1], X)),
    "compares fitted models": lambda: lib.lr_test(LOGIT.coef, LOGIT),
    "needs a logit or mle": lambda: lib.score_test({"x": 0}, FIT),
    "Fix at least one": lambda: lib.score_test({}, LOGIT),
    "is not the big one with": lambda: lib.score_test(lib.logit("won ~ I(x + z)", DATA), LOGIT),
    "not positive definite": lambda: lib.score_test(
        {a: 50}, lib.mle(-sp.log(1 + (y - a) ** 2), {a: 0}, {y: Y})
    ),
    "more rows than parameters": lambda: lib.mle(SQUARE, {a: 0}, {y: [1]}, cov="HC1"),
    "adds up the rows itself": lambda: lib.mle(sp.Sum(SQUARE, (b, 1, 3)), {a: 0}, {y: Y}),
    "not real": lambda: lib.mle(SQUARE + sp.log(-1), {a: 0}, {y: Y}),
    "declared an integer": lambda: lib.mle(-(y * sp.Symbol("k", integer=True)), {"k": 0}, {y: Y}),
    "data must be": lambda: lib.mle(SQUARE, {a: 0}, Y),
    "at least one column of data": lambda: lib.mle(SQUARE, {a: 0}, {y: 1}),
    "the same name": lambda: lib.mle(SQUARE, {a: 0, "a": 1}, {y: Y}),
    "What multiplies b": lambda: lib.mle(
        -((y - a - b * sp.log(x)) ** 2), {a: 0, b: 0}, {y: Y, x: np.arange(12) - 0.5}
    ),
    "x is 0 in row 0": lambda: lib.mle(
        -((y - a - b * sp.log(x)) ** 2), {a: 0, b: 0}, {y: Y, x: np.arange(12)}
    ),
    "matrix is empty": lambda: lib.bradley_terry(pd.DataFrame()),
    "and 2 more": lambda: lib.bradley_terry([*range(7), 0], [*range(1, 7), 0, 7]),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_the_cause_is_named(cause):
    with pytest.raises(lib.EstimationError, match=cause):
        REFUSALS[cause]()
