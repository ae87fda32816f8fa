"""The estimators. Each model is one file that opens with its formula, which the fit then calls.

==========================================  ====================================================
``ols.py``, ``projection.py``, ``fwl.py``   Least squares, P and M, and partialling out
``covariance.py``, ``cr2.py``               The sandwich: bread, meat, bread
``logit.py``, ``probit.py``,                A log-likelihood, score and Hessian each. ``glm.py``
``poisson.py``                              hands them to Newton's method.
``bradley_terry.py``, ``mle.py``            The same, for games and for any density
``newton.py``                               Newton's method
``hypothesis.py``                           The likelihood-ratio and score tests. Rao's test takes
                                            its information from ``exponential_family.py``.
==========================================  ====================================================

The rest lies below them, and imports no model:

==============  ===============================================================
``data/``       Frames, labels, formulas and games, turned into checked arrays
``guards/``     Whether an estimate exists and is unique
``numerics/``   What keeps the digits, and what saves the time
``results/``    Fits, predictions, effects, Wald tests and tables
==============  ===============================================================
"""
