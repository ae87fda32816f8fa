"""Users' data to checked arrays. Start at ``design.py``, which every regression calls.

=====================================  =======================================================
``design.py``, ``formula/``            y and X of a regression
``sample.py``                          The density, start and data of `mle`
``games.py``, ``wins_matrix.py``       The games of `bradley_terry`
``numbers.py``, ``labels.py``          One column, as floats or as integer codes
``frames.py``                          Any library's columns and tables, with their rows matched
=====================================  =======================================================
"""
