"""Figures, sliders and computed prose that look the same in the site, JupyterLab and the PDF."""

import base64
import io
import os
from collections.abc import Callable, Sequence
from inspect import cleandoc
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import Markdown, display
from matplotlib.figure import Figure
from PIL import Image

from lib.book.frames import (
    DOTS_PER_PIXEL,
    FIGURES,
    RUN_FOR_SLIDER,
    Frame,
    figure_html,
    size_in_pixels,
)

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#666666"

_PIXELS_PER_INCH = 100
_PHONE_INCHES = 4.7  # on a screen 390 pixels wide, text of 10.5 points is then 11 pixels high


def use_style() -> None:
    """Give every later Matplotlib figure the book's look."""
    plt.style.use(
        {
            "axes.prop_cycle": plt.cycler(color=[BLUE, RED, GREEN, ORANGE, PURPLE, SKY]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": "medium",
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",  # not transparent, so it is legible on a dark page
            "figure.figsize": (6.4, 3.6),
            "font.size": 10.5,
            "legend.frameon": False,
            "mathtext.fontset": "cm",
        }
    )


def say(text: str) -> None:
    """Show Markdown as a paragraph of the chapter, so that its numbers can come from the code."""
    display(Markdown(cleandoc(text)))


def show(figure: Figure, *, caption: str, alt: str) -> None:
    """Show a figure with its caption, and a description for readers who cannot see it."""
    _display([_frame(figure, "")], 0, caption, alt)


def slider(
    draw: Callable[[Any], Figure],
    values: Sequence[Any],
    *,
    label: str,
    start: Any,
    caption: str,
    alt: str,
) -> None:
    """Show ``draw(value)`` under a slider that runs through ``values`` and needs no server.

    ``label`` is a format string such as ``"n = {}"``. The frame for ``start`` is the one that is
    printed, and the only one that is stored.
    """
    if start not in values:
        raise ValueError(f"The slider starts at {start!r}, which is not one of its values.")
    drawn = [start] if os.environ.get(FIGURES) == "still" else list(values)
    frames = [_frame(draw(value), label.format(value)) for value in drawn]
    if len(drawn) < len(values):
        caption += f" ({frames[0].label}.){RUN_FOR_SLIDER}"
    _display(frames, drawn.index(start), caption, alt)


def _frame(figure: Figure, label: str) -> Frame:
    wide, narrow = _png(figure), ""
    if os.environ.get(FIGURES) == "site" and figure.get_figwidth() > 1.1 * _PHONE_INCHES:
        _fit_to_phone(figure)
        narrow = _png(figure, bbox_inches="tight")
    plt.close(figure)
    return Frame(label, wide, narrow)


def _fit_to_phone(figure: Figure) -> None:
    """Narrow the figure but not its text, and put a row of panels one above another."""
    width, height = figure.get_size_inches()
    panels = [(ax, spec) for ax in figure.axes if (spec := ax.get_subplotspec())]
    rows, columns = panels[0][1].get_topmost_subplotspec().get_geometry()[:2] if panels else (1, 1)
    if rows > 1 or columns == 1:
        height *= (_PHONE_INCHES / width) ** 0.3
        for ax in figure.axes:
            if (legend := ax.get_legend()) and not ax.get_title():  # it would cover the curves
                legend.set_loc("lower center")
                legend.set_bbox_to_anchor((0.5, 1))
                height += legend.get_window_extent().height / figure.dpi
        figure.set_size_inches(_PHONE_INCHES, height)
        return
    stack = figure.add_gridspec(columns, 1, hspace=0.08)
    for ax, spec in panels:
        ax.set_subplotspec(stack[spec.get_topmost_subplotspec().colspan[0]])
        if len(ax.get_shared_y_axes().get_siblings(ax)) > 1:
            ax.tick_params(labelleft=True)
    figure.set_size_inches(0.9 * _PHONE_INCHES, 0.85 * height * columns)


def _display(frames: list[Frame], start: int, caption: str, alt: str) -> None:
    caption = " ".join(caption.split())
    bundle = {"image/png": frames[start].wide, "text/plain": alt}
    width, _ = size_in_pixels(frames[start].wide)
    metadata: dict[str, Any] = {"image/png": {"alt": alt, "width": width}}
    if os.environ.get(FIGURES) == "site":
        metadata |= {"frames": frames, "start": start}
    elif len(frames) > 1:
        bundle["text/html"] = figure_html(frames, start, alt)
    display(bundle, raw=True, metadata=metadata)
    display(Markdown(f"**Figure.** {caption}"), metadata={"caption": caption})


def _png(figure: Figure, **options: Any) -> str:
    """Encode the figure with a palette, which makes the file a third of the size."""
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="tiff", dpi=DOTS_PER_PIXEL * _PIXELS_PER_INCH, **options)
    Image.open(full).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(small, "png")
    return base64.b64encode(small.getvalue()).decode()
