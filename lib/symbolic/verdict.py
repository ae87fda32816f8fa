"""What the checker answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from lib.symbolic.syntax import tree as t

if TYPE_CHECKING:
    from lib.symbolic.refute import Counterexample

Status = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Verdict:
    """Whether a claim holds. It is true only when the claim was proved."""

    status: Status
    claim: t.Statement
    hypotheses: tuple[t.Statement, ...] = ()
    reason: str = ""
    needs: tuple[t.Statement, ...] = ()
    fixed: tuple[t.Letter, ...] = ()
    rules: tuple[str, ...] = ()
    because: tuple[str, ...] = ()
    finite: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    general: bool = True

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def lhs(self) -> Any:
        """The left side of a relation, as it was typed."""
        return getattr(self.claim, "lhs", None)

    @property
    def rhs(self) -> Any:
        """The right side of a relation."""
        return getattr(self.claim, "rhs", None)
