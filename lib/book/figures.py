"""Figures, sliders and computed prose that look the same in the site, JupyterLab and the PDF."""

import base64
import html
import io
import json
from collections.abc import Callable, Sequence
from inspect import cleandoc
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import Markdown, display
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#666666"

_DOTS_PER_INCH = 160
_PIXELS_PER_INCH = 100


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
    _display(_png(figure), _width(figure), caption, alt)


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

    ``label`` is a format string such as ``"n = {}"``. The frame for ``start`` is the one printed.
    """
    frames = []
    for value in values:
        figure = draw(value)
        frames.append(_png(figure))
    position = list(values).index(start)
    sources = [f"data:image/png;base64,{frame}" for frame in frames]
    labels = [label.format(value) for value in values]
    widget = f"""<div class="slider">
<img src="{sources[position]}" alt="{html.escape(alt)}" width="{_width(figure)}">
<label style="display: flex; gap: 1em; align-items: center; max-width: {_width(figure)}px">
<input type="range" min="0" max="{len(frames) - 1}" value="{position}" style="flex: 1"
 autocomplete="off" aria-valuetext="{html.escape(labels[position])}"
 data-frames="{html.escape(json.dumps(sources))}" data-labels="{html.escape(json.dumps(labels))}"
 oninput="const label = JSON.parse(this.dataset.labels)[this.value];
  this.closest('.slider').querySelector('img').src = JSON.parse(this.dataset.frames)[this.value];
  this.nextElementSibling.textContent = label; this.setAttribute('aria-valuetext', label)">
<span style="width: 45%">{html.escape(labels[position])}</span>
</label>
</div>"""
    _display(frames[position], _width(figure), caption, alt, {"text/html": widget})


def _display(
    png: str, width: int, caption: str, alt: str, richer: dict[str, str] | None = None
) -> None:
    caption = " ".join(caption.split())
    bundle = {"image/png": png, "text/plain": alt, **(richer or {})}
    display(bundle, raw=True, metadata={"image/png": {"alt": alt, "width": width}})
    display(Markdown(f"**Figure.** {caption}"), metadata={"caption": caption})


def _width(figure: Figure) -> int:
    return round(figure.get_figwidth() * _PIXELS_PER_INCH)


def _png(figure: Figure) -> str:
    """Close the figure and encode it with a palette, which makes the file a third of the size."""
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="tiff", dpi=_DOTS_PER_INCH)
    plt.close(figure)
    Image.open(full).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(small, "png")
    return base64.b64encode(small.getvalue()).decode()
