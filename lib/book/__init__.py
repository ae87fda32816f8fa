"""What the chapters use to show their results and enter them in the ledger."""

from lib.book.evidence import counterexample, prove, record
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
from lib.book.listings import show_source
from lib.book.solutions import model_answer

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "counterexample",
    "model_answer",
    "prove",
    "record",
    "say",
    "show",
    "show_source",
    "slider",
    "use_style",
]
