"""Trying values: a witness that the hypotheses can hold, and a counterexample if there is one."""

from lib.symbolic.refute.evidence import Counterexample, Evidence

__all__ = ["Counterexample", "Evidence"]
