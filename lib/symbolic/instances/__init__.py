"""A general formula at one size, or on one data set."""

from lib.symbolic.instances.on_data import evaluate
from lib.symbolic.instances.term_by_term import written_out

__all__ = ["evaluate", "written_out"]
