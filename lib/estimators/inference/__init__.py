"""From estimates to their uncertainty.

``estimates`` is what every result can do, and ``fit``, ``linear_fit`` and ``likelihood_fit`` extend
it for models. The sandwich is in ``covariance``, and CR2 in ``clustered``.
"""
