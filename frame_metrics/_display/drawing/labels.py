"""Long names as labels that fit their room, and that still tell the names apart.

Vega would cut a label at its end, which is where names tend to differ. Here a name is wrapped, and
if that is not enough, it loses the words that say least.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from unicodedata import east_asian_width

# Where a label's line ends. A caller's line feed is no such place, and stays in the text.
BREAK = "\N{ZERO WIDTH SPACE}"
ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"
# The letters of a name within a label that has numbers too. Three lines hold both.
_NAME_LETTERS = 64
_WORD_END = re.compile(
    r"(?<=[\s_/])(?![\s_/-])"  # After spaces, underscores and slashes,
    r"(?![^()]{0,16}\))"  # but not within a short remark such as "(4 clusters)",
    r"|(?<=[-.])(?=[^\W\d])"  # after a dash or a dot, but not within a number or a date,
    r"|(?<=[a-z])(?=[A-Z][a-z])"  # and before a capital of CamelCase.
)
# A longer word, such as a hash or a sentence in Chinese, is parted every few letters.
_LONGEST_WORD, _FEW_LETTERS = 20, re.compile(".{1,4}", re.DOTALL)
# A label ends with at least so many of its name's last letters, if they have room.
_ENDING = 6


def labels_of(names: Iterable[str], letters: int, lines: int = 1) -> dict[str, str]:
    """A distinct label for each name, in so many `lines` of so many `letters`.

    A label takes more lines only if it could not be told from another without them.
    """
    texts = _with_telling_spaces(dict.fromkeys(names))
    words = {name: _words(text) for name, text in texts.items()}
    long = [name for name in texts if not _fits(words[name], letters, lines)]
    shared = _shared_words([words[name] for name in long])
    kept = words | {
        name: _telling(words[name], words.values(), shared, letters, lines) for name in long
    }
    uses = Counter("".join(label) for label in kept.values())
    return {
        name: BREAK.join(_wrapped(label if uses["".join(label)] == 1 else words[name], letters))
        for name, label in kept.items()
    }


def abridged(names: Iterable[str]) -> dict[str, str]:
    """For names that go into a longer label, whose other words must not be the ones to give way."""
    labels = labels_of(names, _NAME_LETTERS)
    return {name: label.replace(BREAK, "") for name, label in labels.items()}


def differ_in_few_words(names: Iterable[str], letters: int) -> bool:
    """Whether one line has ample room for the words in which the long names differ."""
    long = [_words(name) for name in names if _width(name) > letters]
    shared = _shared_words(long)
    telling = ("".join(word for word in words if word not in shared) for words in long)
    return all(_width(text) <= letters / 2 for text in telling)


def count_lines(labels: Iterable[str]) -> int:
    """Those of the tallest label."""
    return 1 + max((label.count(BREAK) for label in labels), default=0)


def _with_telling_spaces(names: Collection[str]) -> dict[str, str]:
    """A picture drops outer and repeated spaces, so they get a sign where nothing else differs."""
    looks = {name: " ".join(name.split()) for name in names}
    uses = Counter(looks.values())
    return {
        name: re.sub(r"\s", "\N{OPEN BOX}", name) if uses[look] > 1 and name != look else name
        for name, look in looks.items()
    }


def _words(text: str) -> list[str]:
    """Each has the separators that follow it, so together they are the text."""
    words: list[str] = []
    for word in _WORD_END.split(text):
        words += _FEW_LETTERS.findall(word) if _width(word) > _LONGEST_WORD else [word]
    return words


def _shared_words(names: Sequence[Sequence[str]]) -> set[str]:
    return set(names[0]).intersection(*names[1:]) if names[1:] else set()


def _telling(
    words: list[str], every_name: Iterable[list[str]], shared: set[str], letters: int, lines: int
) -> list[str]:
    """The words at which a name forks from the others, and as many more as there is room for."""
    places = range(len(words))
    forks = {_fork(words, other) for other in every_name if other != words}
    kept = set(forks)
    rare = [place for place in places if words[place] not in shared]
    # The word before a fork is often its noun, as in "Warehouse 07".
    nouns = [fork - 1 for fork in sorted(forks) if fork]
    ending = takewhile(lambda place: len("".join(words[place + 1 :])) < _ENDING, reversed(places))
    for wanted in (places[:1], ending, rare, nouns, places):
        for place in wanted:
            if not _fits(_with_ellipses(words, kept | {place}), letters, lines):
                break
            kept.add(place)
    return _with_ellipses(words, kept)


def _fork(words: Sequence[str], other: Sequence[str]) -> int:
    """The place of the first word that the other name lacks there, or else of the last word."""
    differ = (place for place, word in enumerate(words) if word not in other[place : place + 1])
    return next(differ, len(words) - 1)


def _with_ellipses(words: Sequence[str], kept: Collection[int]) -> list[str]:
    pieces = [] if 0 in kept else [ELLIPSIS]
    for place in sorted(kept):
        word = words[place]
        if place + 1 < len(words) and place + 1 not in kept:
            word = word.rstrip(" _/-.,") + ELLIPSIS + " " * word.endswith(" ")
        pieces.append(word)
    return pieces


def _fits(words: Sequence[str], letters: int, lines: int) -> bool:
    return len(words) <= letters * lines and len(_wrapped(words, letters)) <= lines


def _wrapped(words: Iterable[str], letters: int) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and _width(lines[-1] + word.rstrip()) > letters:
            lines.append("")
        lines[-1] += word
    return lines


def _width(text: str) -> float:
    """In small Latin letters."""
    return sum(
        2 if east_asian_width(letter) in "WF" else 1.2 if letter.isupper() else 1 for letter in text
    )
