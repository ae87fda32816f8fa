"""Logistic regression.

``model`` has the likelihood, score and Hessian, ``search`` finds their maximum, and ``separation``
says when there is none. ``fit`` and ``effects`` report it on the scale of probabilities.
"""

from lib.estimators.logistic.model import hessian, log_likelihood, logit, score

__all__ = ["hessian", "log_likelihood", "logit", "score"]
