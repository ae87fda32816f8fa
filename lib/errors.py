"""The ways in which an estimator refuses to answer."""


class EstimationError(ValueError):
    """Base of every refusal. The message names the cause and what to do about it."""


class InputError(EstimationError):
    """The data or an option cannot be used as given."""


class IdentificationError(EstimationError):
    """The data fit many parameter values equally well, as with collinear columns."""


class NoMaximumError(EstimationError):
    """The likelihood has no maximum to report, as with separation or an unbeaten player."""


class TooLargeError(EstimationError):
    """The result asked for would not fit in memory."""
