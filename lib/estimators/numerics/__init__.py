"""Arithmetic on plain arrays.

``factor`` judges the rank of X, ``refine`` solves least squares and ``newton`` climbs a likelihood.
``blocks`` and ``extended`` do their sums, and ``limits`` refuses what would not fit in memory.
"""
