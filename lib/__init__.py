"""Least squares and maximum likelihood, written to be read beside the book."""

from importlib import import_module
from types import ModuleType

from lib import datasets
from lib.errors import (
    EstimationError,
    IdentificationError,
    InputError,
    NoMaximumError,
    TooLargeError,
)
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


def __getattr__(name: str) -> ModuleType:
    # Matplotlib is slow to import, so lib.plots is loaded on first use.
    if name == "plots":
        return import_module("lib.plots")
    raise AttributeError(f"module 'lib' has no attribute {name!r}")
