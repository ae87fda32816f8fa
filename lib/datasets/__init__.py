"""The book's data sets. ``CREDIT.md``, beside the files, gives their sources and columns."""

from pathlib import Path

import pandas as pd

from lib.errors import InputError

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    """The names that `load` accepts."""
    return sorted(path.stem for path in _FOLDER.glob("*.csv"))


def load(name: str) -> pd.DataFrame:
    """Read one of the book's data sets into a new data frame.

    Examples
    --------
    >>> import lib
    >>> lib.datasets.load("engel").shape
    (235, 2)
    """
    if name not in names():
        raise InputError(f"There is no data set {name!r}. Choose from: {', '.join(names())}.")
    return pd.read_csv(_FOLDER / f"{name}.csv")
