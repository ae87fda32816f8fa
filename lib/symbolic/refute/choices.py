"""The random choices of one trial, kept so that it can be run again with simpler ones."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
Key = tuple[Any, ...]  # what the choice belongs to, such as a letter, and then which choice it is

# The stretch of a palette from which each style draws. A palette starts 0, 1, -1.
_STYLES = {"plain": (1, 9), "small": (0, 3), "wide": (0, 1000), "far": (9, 1000), "zero": (0, 1)}
_MIXTURE = ("plain", "plain", "small", "small", "wide", "far", "zero", "tied", "positive")
_COMMON = (None, "small", None, "plain", None, "zero")  # by seed, the style of most letters


class Choices:
    """Each choice is a rank in a list of options that has the simplest first.

    Seed 0 takes the usual options and unremarkable numbers. Later seeds favour zeros and ties.
    """

    def __init__(self, seed: int, ranks: dict[Key, int] | None = None) -> None:
        self.seed, self.is_replay = seed, ranks is not None
        self.ranks = dict(ranks or {})
        self.used: dict[Key, int] = {}
        self.chooser = Random(seed)
        self.styles: dict[Any, str] = {}
        self.retried: set[Any] = set()

    def pick(self, key: Key, options: Sequence[T], usual: int = 0) -> T:
        if key not in self.ranks:
            is_usual = key[0] not in self.retried and (not self.seed or self.chooser.random() < 0.3)
            self.ranks[key] = usual if is_usual else self.chooser.randrange(len(options))
        self.used[key] = rank = min(self.ranks[key], len(options) - 1)
        return options[rank]

    def number(self, key: Key, palette: Sequence[T]) -> T:
        if key not in self.ranks:
            self.ranks[key] = self._rank(key[0], palette)
        return self.pick(key, palette)

    def _style(self, is_retried: bool) -> str:
        if self.seed < 3 and not is_retried:
            return "plain"
        mixed, common = self.chooser.choice(_MIXTURE), _COMMON[self.seed % len(_COMMON)]
        return common if common and not is_retried and self.chooser.random() < 0.7 else mixed

    def _rank(self, owner: Any, palette: Sequence[Any]) -> int:
        if owner not in self.styles:
            self.styles[owner] = self._style(owner in self.retried)
        match style := self.styles[owner]:
            case "tied":
                return min(1 + self.seed % 3, len(palette) - 1)
            case "positive":
                return self.chooser.choice([k for k, x in enumerate(palette[:16]) if x > 0] or [0])
        low, high = _STYLES[style]
        return self.chooser.randrange(low if low + 1 < len(palette) else 0, min(high, len(palette)))

    def forget(self, owner: Any) -> None:
        """Let everything about one letter be chosen again."""
        self.retried.add(owner)
        self.styles.pop(owner, None)
        self.ranks = {key: rank for key, rank in self.ranks.items() if key[0] is not owner}
        self.used = {key: rank for key, rank in self.used.items() if key[0] is not owner}
