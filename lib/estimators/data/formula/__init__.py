"""Formulas, read as R reads them. formulaic parses them, and supplies splines and contrasts.

``design.py`` takes ``y ~ log(x) * g`` through these steps:

=====================================  =======================================================
``syntax.py``                          The terms are 1, ``log(x)``, ``g`` and ``log(x):g``.
``expression.py``                      The factor ``log(x)`` uses the column x.
``variables.py``                       x holds numbers, and g holds labels.
``evaluation.py``, ``functions.py``    ``log(x)`` is worked out in every row.
``terms.py``                           g becomes dummies, and the products are written into X.
=====================================  =======================================================
"""
