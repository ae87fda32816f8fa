"""The Bradley-Terry model.

``model`` has the likelihood, score and Hessian. ``inputs`` makes the ``games``, ``existence`` says
whether they have a maximum, ``information`` solves for Newton's step, and ``fit`` reports.
"""

from lib.estimators.paired.model import bradley_terry, hessian, log_likelihood, score

__all__ = ["bradley_terry", "hessian", "log_likelihood", "score"]
