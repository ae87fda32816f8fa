"""The drawn frames of a figure, and the HTML that shows them."""

import base64
import hashlib
import io
import json
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

if TYPE_CHECKING:  # every notebook imports this file, and nbformat is slow to import
    from nbformat import NotebookNode

# This environment variable says what a notebook is being run for. "still": to be stored or
# compared, so a slider draws one frame. "site": every frame, and each again for a phone.
# Unset, as in JupyterLab: every frame.
FIGURES = "OLS_MLE_FIGURES"
DOTS_PER_PIXEL = 1.6
RUN_FOR_SLIDER = " *Run the notebook to here, and this figure gets a slider.*"

# A handler in the tag works in JupyterLab too, which loads none of the site's scripts.
_MOVE = """
const [label, wide, narrow] = JSON.parse(this.dataset.frames)[this.value];
const picture = this.closest('.slider').querySelector('picture');
picture.firstElementChild.srcset = narrow || wide;
picture.lastElementChild.src = wide;
this.nextElementSibling.textContent = label;
this.setAttribute('aria-valuetext', label);
""".replace("\n", " ")


class Frame(NamedTuple):
    """One drawing as a PNG in base 64, and the same drawn for a phone if it was."""

    label: str
    wide: str
    narrow: str = ""


def figure_html(
    frames: list[Frame],
    start: int,
    alt: str,
    address: Callable[[str], str] = "data:image/png;base64,{}".format,
) -> str:
    """The frame at ``start``, with a slider if there are others. ``address`` locates a PNG."""
    label, wide, narrow = frames[start]
    picture = (
        f'<picture><source media="screen and (max-width: 540px)" {_size(narrow or wide)} '
        f'srcset="{address(narrow or wide)}">'
        f'<img src="{address(wide)}" alt="{escape(alt)}" {_size(wide)}></picture>'
    )
    if len(frames) == 1:
        return picture
    stops = [(f.label, address(f.wide), f.narrow and address(f.narrow)) for f in frames]
    return f"""<div class="slider">{picture}
<label style="display: flex; gap: 1em; align-items: center; max-width: 40em">
<input type="range" min="0" max="{len(frames) - 1}" value="{start}" style="flex: 1"
 autocomplete="off" aria-valuetext="{escape(label)}" data-frames="{escape(json.dumps(stops))}"
 oninput="{_MOVE}">
<span style="width: 45%">{escape(label)}</span>
</label>
</div>"""


def publish_figures(page: "NotebookNode", site: Path, docname: str) -> None:
    """Write a page's frames into the site as files, and have its outputs point to them."""

    def address(png: str) -> str:
        name = f"_images/{hashlib.sha256(png.encode()).hexdigest()[:20]}.png"
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(base64.b64decode(png))
        return "../" * docname.count("/") + name

    for output in (output for cell in page.cells for output in cell.get("outputs", [])):
        if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
            drawn = output.metadata.pop("frames", [("", output.data["image/png"])])
            frames, start = [Frame(*frame) for frame in drawn], output.metadata.get("start", 0)
            output.data = {"text/html": figure_html(frames, start, alt, address)}


def size_in_pixels(png: str) -> tuple[int, int]:
    """The width and height at which a frame is shown."""
    width, height = Image.open(io.BytesIO(base64.b64decode(png))).size
    return round(width / DOTS_PER_PIXEL), round(height / DOTS_PER_PIXEL)


def _size(png: str) -> str:
    """Attributes that keep the picture's room on the page before it has loaded."""
    return 'width="{}" height="{}"'.format(*size_in_pixels(png))
