"""Taking the derivatives and expectations in a formula, so that only arithmetic is left."""

from __future__ import annotations

from lib.symbolic.prove.derivatives import differentiated
from lib.symbolic.prove.formulas import in_normal_form
from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Written
from lib.symbolic.syntax.walk import walk


def is_operator(x: Written) -> bool:
    is_averaged = isinstance(x, t.Moment) and x.law is not None
    return is_averaged or isinstance(x, t.Derivative | t.At | t.Applied)


def worked_out(formula: Written) -> Written:
    """The plain formula or, if it had an operator, its normal form, in which deltas cancel."""
    plain = opened(formula)
    return in_normal_form(differentiated(plain)) if any(map(is_operator, walk(plain))) else plain
