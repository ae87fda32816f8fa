"""Arithmetic on plain arrays.

``factor`` judges the rank of X, ``refine`` solves least squares and ``newton`` climbs a likelihood.
``blocks``, ``definite``, ``extended`` and ``log_odds`` do the arithmetic, and ``limits`` guards
the memory.
"""
