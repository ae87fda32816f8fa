"""Logistic regression.

``model`` has `logit`, and ``likelihood`` its log-likelihood, score and Hessian. ``search`` finds
their maximum from the ``start``, and ``separation`` says when there is none. ``fit`` and
``effects`` report it on the scale of probabilities.
"""

from lib.estimators.logistic.likelihood import hessian, log_likelihood, score
from lib.estimators.logistic.model import logit

__all__ = ["hessian", "log_likelihood", "logit", "score"]
