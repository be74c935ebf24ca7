"""Keep the page small enough to send by mail, whatever it is given."""

from __future__ import annotations

from frame_metrics._report.page.figures import Absence, Figures

MOST_BYTES = 5_000_000
# For the markup around a figure, or for the note in its place.
_FRAME_BYTES = 500


def size(text: str) -> int:
    return len(text.encode("utf-8", "xmlcharrefreplace"))


def within(room: int, figures: Figures) -> Figures:
    """The figures, with a note in place of each of the heaviest until the rest fit the room."""
    kept = dict(figures)
    room -= _FRAME_BYTES * len(figures)
    sizes = {key: size(item.source) for key, item in kept.items() if not isinstance(item, Absence)}
    # Of equal figures the earlier are kept, since a report opens with what matters most.
    for key in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[key]
        if room < 0:
            _, kind = key
            kept[key] = Absence(
                f"No {kind}: it would take this file past {MOST_BYTES // 10**6} MB. "
                "The call below gives it."
            )
    return kept
