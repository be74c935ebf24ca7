"""Labels that differ only in case or spaces."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

# If the first rows have only a few labels, those are likely to be all that the column has.
FIRST_ROWS, FEW_LABELS = 200, 6
# All that `str.split` takes for a space, as the regular expressions of every engine read it.
_SPACES = (
    r"[\x{9}-\x{d}\x{1c}-\x{20}\x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}"
    r"\x{205f}\x{3000}]*"
)


def spelling(label: str) -> str:
    """What labels that differ only in case or spaces have in common."""
    return "".join(label.casefold().split())


@dataclass(frozen=True)
class OtherSpellings:
    """Any text that differs from a label only in case or spaces. `matches` takes it as a label."""

    label: str

    def among(self, labels: Iterable[str]) -> list[str]:
        wanted = spelling(self.label)
        return [text for text in labels if text != self.label and spelling(text) == wanted]

    def in_column(self, values: pl.Series) -> list[str]:
        # Comparing with a few labels is ten times as fast as finding the distinct ones.
        labels = set(values.head(FIRST_ROWS).to_list()) - {None}
        if len(values) > FIRST_ROWS:
            counts = (values.eq(label).sum() for label in labels)
            if len(labels) > FEW_LABELS or sum(counts) < len(values) - values.null_count():
                distinct = values.unique().cast(pl.String)
                labels = set(distinct.filter(distinct.str.contains(self.pattern)))
        return self.among(labels)

    def in_rows(self, values: pl.Series) -> pl.Series:
        if found := self.in_column(values):
            return values.cast(pl.String).is_in(found).fill_null(False)
        return pl.Series([False]).new_from_index(0, len(values))

    @property
    def initials(self) -> list[str]:
        """The letters with which a spelling can begin, unless it begins with a space."""
        return _cases(self.label.strip()[:1])

    @property
    def pattern(self) -> str:
        """A regular expression for every spelling, including the label itself."""
        letters = map(_in_any_case, "".join(self.label.split()))
        return _SPACES.join(["^", *letters, "$"])


def _cases(letter: str) -> list[str]:
    return list(dict.fromkeys([letter, letter.lower(), letter.upper(), letter.casefold()]))


def _in_any_case(letter: str) -> str:
    # Written as code points, since the engines differ in how they escape and how they ignore case.
    cases = ("".join(rf"\x{{{ord(part):x}}}" for part in case) for case in _cases(letter))
    return f"(?:{'|'.join(cases)})"
