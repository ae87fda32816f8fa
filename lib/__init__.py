"""Least squares and maximum likelihood, written to be read beside the book."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lib.errors import (
    EstimationError,
    IdentificationError,
    InputError,
    NoMaximumError,
    TooLargeError,
)

if TYPE_CHECKING:
    from lib import datasets
    from lib.estimators.bradley_terry import bradley_terry
    from lib.estimators.fwl import fwl
    from lib.estimators.hypothesis import lr_test, score_test
    from lib.estimators.logit import logit
    from lib.estimators.mle import mle
    from lib.estimators.ols import ols
    from lib.estimators.poisson import poisson
    from lib.estimators.probit import probit
    from lib.estimators.projection import annihilator, projector
    from lib.estimators.results.comparison import compare
    from lib.verify.monte_carlo import simulate

__all__ = [
    "EstimationError",
    "IdentificationError",
    "InputError",
    "NoMaximumError",
    "TooLargeError",
    "annihilator",
    "bradley_terry",
    "compare",
    "datasets",
    "fwl",
    "logit",
    "lr_test",
    "mle",
    "ols",
    "poisson",
    "probit",
    "projector",
    "score_test",
    "simulate",
]

# Each is loaded on first use, so that lib.symbolic runs in a browser, without pandas or SciPy.
_SUBMODULES = ("datasets", "estimators", "plots", "verify")
_HOMES = {
    "bradley_terry": "lib.estimators.bradley_terry",
    "fwl": "lib.estimators.fwl",
    "lr_test": "lib.estimators.hypothesis",
    "score_test": "lib.estimators.hypothesis",
    "logit": "lib.estimators.logit",
    "mle": "lib.estimators.mle",
    "ols": "lib.estimators.ols",
    "poisson": "lib.estimators.poisson",
    "probit": "lib.estimators.probit",
    "annihilator": "lib.estimators.projection",
    "projector": "lib.estimators.projection",
    "compare": "lib.estimators.results.comparison",
    "simulate": "lib.verify.monte_carlo",
}


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"lib.{name}")
    if name in _HOMES:
        return globals().setdefault(name, getattr(import_module(_HOMES[name]), name))
    raise AttributeError(f"module 'lib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "plots"]
