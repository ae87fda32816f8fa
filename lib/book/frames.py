"""The drawn frames of a figure, and the HTML that shows them."""

import json
from html import escape
from typing import NamedTuple

# This environment variable says what a notebook is being run for. "still": to be stored or
# compared, so a slider draws one frame. "site": every frame, and each again for a phone.
# Unset, as in JupyterLab: every frame.
FIGURES = "OLS_MLE_FIGURES"

# A handler in the tag works in JupyterLab too, which loads none of the site's scripts.
_MOVE = """
const [label, , wide, narrow] = JSON.parse(this.dataset.frames)[this.value];
const picture = this.closest('.slider').querySelector('picture');
picture.firstElementChild.srcset = narrow || wide;
picture.lastElementChild.src = wide;
this.nextElementSibling.textContent = label;
this.setAttribute('aria-valuetext', label);
""".replace("\n", " ")


class Frame(NamedTuple):
    """One drawing: its width in pixels, its address, and that of a narrower one if it has one."""

    label: str
    width: int
    wide: str
    narrow: str


def figure_html(frames: list[Frame], start: int, alt: str) -> str:
    """The frame at ``start``, with a slider if there are others."""
    label, width, wide, narrow = frames[start]
    picture = (
        f'<picture><source media="screen and (max-width: 540px)" srcset="{narrow or wide}">'
        f'<img src="{wide}" alt="{escape(alt)}" width="{width}"></picture>'
    )
    if len(frames) == 1:
        return picture
    return f"""<div class="slider">{picture}
<label style="display: flex; gap: 1em; align-items: center; max-width: {width}px">
<input type="range" min="0" max="{len(frames) - 1}" value="{start}" style="flex: 1"
 autocomplete="off" aria-valuetext="{escape(label)}" data-frames="{escape(json.dumps(frames))}"
 oninput="{_MOVE}">
<span style="width: 45%">{escape(label)}</span>
</label>
</div>"""
