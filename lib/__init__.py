"""Least squares and maximum likelihood, written to be read beside the book."""

from typing import TYPE_CHECKING, Any

from lib import datasets
from lib.errors import (
    EstimationError,
    IdentificationError,
    InputError,
    NoMaximumError,
    TooLargeError,
)
from lib.estimators.fwl import fwl
from lib.estimators.least_squares import ols
from lib.estimators.paired import bradley_terry
from lib.estimators.projection import annihilator, projector
from lib.verify.monte_carlo import simulate

if TYPE_CHECKING:
    from lib.estimators.likelihood import mle

__all__ = [
    "EstimationError",
    "IdentificationError",
    "InputError",
    "NoMaximumError",
    "TooLargeError",
    "annihilator",
    "bradley_terry",
    "datasets",
    "fwl",
    "mle",
    "ols",
    "projector",
    "simulate",
]


def __getattr__(name: str) -> Any:
    # mle needs SymPy, which is slow to import, so it is loaded on first use.
    if name == "mle":
        from lib.estimators.likelihood import mle

        return mle
    raise AttributeError(f"module 'lib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
