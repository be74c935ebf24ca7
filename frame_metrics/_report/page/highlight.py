"""Colour for the calls that a page shows."""

from __future__ import annotations

import re
from collections.abc import Iterator

_TOKENS = re.compile(
    r"""
    (?P<string> "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' )
    | (?P<comment> \#[^\n]* )
    | (?P<called> \b\w+(?=\() )
    | (?P<plain> \w+ | [^\w"'\#]+ | . )
    """,
    re.VERBOSE,
)


def tokens(source: str) -> Iterator[tuple[str | None, str]]:
    """Python source as pairs of a token's kind and its text."""
    return ((token.lastgroup, token[0]) for token in _TOKENS.finditer(source))
