"""The estimators, from labelled inputs to tables.

To follow an estimator from its formula to its code, start at:

=====================  ====================================
``least_squares.py``   `ols`
``projection.py``      `projector` and `annihilator`
``fwl.py``             `fwl`
``likelihood/``        `mle`, in ``model.py``
``logistic/``          `logit`, in ``model.py``
``paired/``            `bradley_terry`, in ``model.py``
``nested.py``          `lr_test` and `score_test`
``nesting.py``         Their check that the fits are nested
=====================  ====================================

They share three packages, each of which imports only those above it:

=====================  ====================================
``numerics/``          Linear algebra and Newton's method
``inputs/``            Users' data to checked arrays
``inference/``         Covariances, tests and tables
=====================  ====================================
"""
