"""The picture of Chapters 1 to 3: three observations, and the plane that two columns span."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lib.book.figures import BLUE, GREY, SKY

# Where the page puts one step along the plane, one step into it and one step above it.
_VIEW = np.array([[1, 0.6, 0], [0, 0.5, 1]])
_CORNERS = np.array([[-0.9, -1, 0], [6.4, -1, 0], [6.4, 2.9, 0], [-0.9, 2.9, 0]])


class Scene:
    """Three-dimensional space, turned so that the column space of a 3 x 2 ``X`` is the floor."""

    def __init__(self, ax: Axes, X: ArrayLike) -> None:
        Q, R = np.linalg.qr(np.asarray(X, dtype=float))
        along, into = (Q * np.sign(np.diag(R))).T
        self._to_page = _VIEW @ np.array([along, into, np.cross(into, along)])
        self._ax = ax
        floor = _CORNERS @ _VIEW.T
        ax.fill(*floor.T, facecolor=SKY, alpha=0.2, edgecolor=BLUE)
        x, y = floor[1]
        ax.annotate(r"$\mathcal{S}(X)$", (x - 0.7, y + 0.17), color=BLUE, fontsize=13)
        ax.set(xlim=(-1.6, 8.3), ylim=(-1, 3.9), aspect="equal")
        ax.axis("off")

    def arrow(
        self,
        tip: ArrayLike,
        label: str,
        color: str,
        *,
        tail: ArrayLike = (0, 0, 0),
        offset: tuple[float, float] = (5, 0),
        at: float = 1,
        dashed: bool = False,
    ) -> None:
        """Draw a vector, with its label ``offset`` points from the fraction ``at`` of its way."""
        start, end = self._to_page @ tail, self._to_page @ tip
        if np.linalg.norm(end - start) > 1e-9:
            style = {"arrowstyle": "-|>", "color": color, "lw": 1.8, "shrinkA": 0, "shrinkB": 0}
            style["linestyle"] = "--" if dashed else "-"
            self._ax.annotate("", end, start, arrowprops=style, fontsize=13)
        place = start + at * (end - start)
        self._ax.annotate(
            label, place, offset, textcoords="offset points", color=color, fontsize=13, va="center"
        )

    def dashes(self, start: ArrayLike, end: ArrayLike, color: str = GREY) -> None:
        """Join two points with a dashed line."""
        self._ax.plot(*self._to_page @ np.column_stack([start, end]), "--", color=color, lw=1.2)

    def corner(self, at: ArrayLike, one: ArrayLike, other: ArrayLike) -> None:
        """Mark the right angle at a point between the directions to two others."""
        point = np.asarray(at, dtype=float)
        sides = [np.asarray(end) - point for end in (one, other)]
        if min(map(np.linalg.norm, sides)) > 0.3:
            u, v = (0.3 * side / np.linalg.norm(side) for side in sides)
            square = np.column_stack([point + u, point + u + v, point + v])
            self._ax.plot(*self._to_page @ square, color=GREY, lw=1)
