"""What the chapters use to show their results and enter them in the ledger."""

from lib.book.evidence import counterexample, record
from lib.book.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    say,
    show,
    slider,
    use_style,
)

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "counterexample",
    "record",
    "say",
    "show",
    "slider",
    "use_style",
]
