"""The estimators, from labelled inputs to tables.

To follow an estimator from its formula to its code, start at:

==============================  ==============================================================
``least_squares.py``            `ols`, which is solved in ``numerics/refine.py``
``projection.py``               `projector` and `annihilator`
``fwl.py``                      `fwl`
``likelihood/model.py``         `mle`, with its score and Hessian in ``sample.py``
``logistic/model.py``           `logit`, with its score and Hessian in ``likelihood.py``
``paired/model.py``             `bradley_terry`, likewise
``nested.py``                   `lr_test` and `score_test`, which ``nesting.py`` guards
==============================  ==============================================================

They share three packages, each of which imports only those above it:

=====================  ====================================
``numerics/``          Linear algebra and Newton's method
``inputs/``            Users' data to checked arrays
``inference/``         Covariances, tests and tables
=====================  ====================================
"""
