"""A formula, kept as it was written. Its typesetting and its meaning are functions of this tree.

Nodes are immutable, and equal nodes are one object, so compare them with ``is``. A node checks its
shapes when it is made. A 1 x 1 matrix serves as a scalar, and the number 0 as a zero of any shape.
"""

# ruff: noqa: F403
from lib.symbolic.syntax.tree.base import *
from lib.symbolic.syntax.tree.formulas import *
from lib.symbolic.syntax.tree.shapes import *
from lib.symbolic.syntax.tree.statements import *
