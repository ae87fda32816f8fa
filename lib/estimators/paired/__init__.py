"""The Bradley-Terry model.

``model`` has `bradley_terry`, and ``likelihood`` its log-likelihood, score and Hessian. ``inputs``
and ``matrix`` make the ``games``, ``existence`` says whether they have a maximum, ``information``
solves for Newton's step, and ``fit`` reports.
"""

from lib.estimators.paired.likelihood import hessian, log_likelihood, score
from lib.estimators.paired.model import bradley_terry

__all__ = ["bradley_terry", "hessian", "log_likelihood", "score"]
