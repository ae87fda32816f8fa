"""The book's numbered results in text, against which a student's citations are checked."""

import json

from lib.book.outline import Outline
from lib.book.register import Claim, register


def results_by_box(outline: Outline) -> str:
    """JSON with the worksheets that each box states, if they are all that it states."""
    claims: dict[str, list[Claim]] = {}
    for claim in (entry for entry in register().values() if isinstance(entry, Claim)):
        if (place := outline.place_of(claim)) and place.box:
            claims.setdefault(place.box, []).append(claim)
    results = {
        box: [text.strip() for claim in stated for text in claim.theorem]
        for box, stated in claims.items()
        if all(claim.theorem for claim in stated)
    }
    return json.dumps(results, indent=1, ensure_ascii=False) + "\n"
