"""What the estimators return. Start at ``estimates.py``: every result is an `Estimates`.

=========================================  ===================================================
``estimates.py``, ``uncertainty.py``,      Standard errors, intervals and the Wald test
``distributions.py``
``fit.py``                                 What a fitted model adds: rows, AIC, a summary
``regression.py``, ``effects.py``          What a regression adds: predictions, effects
``linear.py``, ``likelihood.py``,          The fits of `ols`, of `mle`, of `logit`, `probit`
``generalized.py``, ``strengths.py``       and `poisson`, and of `bradley_terry`
``restrictions.py``, ``delta.py``,         Reading ``"a = b"`` and ``"a / b"``
``expressions.py``
``table.py``, ``comparison.py``            Text, HTML and LaTeX
=========================================  ===================================================
"""
