"""Keep the caller's names and labels from being read as code in a chart's specification.

A specification passes through HTML, Vega's expressions, JavaScript's objects and XML, and none of
them escapes all that it should. Equal texts are changed alike, so data still matches its scales.
"""

from __future__ import annotations

import re
from typing import Any

# Invisible, and enough to make a text mean nothing to a program.
_WORD_JOINER = "\u2060"

# Altair writes a chart into a <script> unescaped, so a label could end it and run as code.
_SCRIPT_ENDS = re.compile("<(?=/script|!--)", re.IGNORECASE)

# Vega looks labels up in plain objects, which all have these properties. Its parser also takes the
# string "if" for a function, and it lets no object have a "then".
_RESERVED = re.compile(
    "constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|toLocaleString|toString|valueOf"
    "|__proto__|__(define|lookup)[GS]etter__|if|then"
)

# XML cannot hold these characters, so neither could SVG or PNG. Unicode has signs for most of them.
_SIGNS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
_SIGNS |= dict.fromkeys([0xFFFE, 0xFFFF], ord("\N{REPLACEMENT CHARACTER}"))

# Vega-Lite pastes a field's title into a string in an expression, and escapes only its quotes.
_ESCAPES = str.maketrans(
    {"\\": r"\\", "\n": r"\n", "\r": r"\r", "\u2028": r"\u2028", "\u2029": r"\u2029"}
)


def with_inert_text(spec: Any) -> Any:
    """A copy of a Vega-Lite specification, or of a part of one."""
    if isinstance(spec, str):
        return inert(spec)
    if isinstance(spec, list):
        return [with_inert_text(item) for item in spec]
    if not isinstance(spec, dict):
        return spec
    copy = {key: with_inert_text(item) for key, item in spec.items()}
    for channel, fields in copy.get("encoding", {}).items():
        for field in fields if isinstance(fields, list) else [fields]:
            _escape_title(channel, field)
    return copy


def inert(text: str) -> str:
    """Text that reads the same, and that no program takes for anything else."""
    if _RESERVED.fullmatch(text):
        return text + _WORD_JOINER
    return _SCRIPT_ENDS.sub("<" + _WORD_JOINER, text).translate(_SIGNS)


def _escape_title(channel: str, field: dict[str, Any]) -> None:
    title = field.get("title") or ""
    if title == title.translate(_ESCAPES):
        return
    field["title"] = title.translate(_ESCAPES)
    if channel != "tooltip":
        # An axis or a legend would show the escapes, so it gets the title without them.
        guide = "axis" if channel in ("x", "y") else "legend"
        field[guide] = {**field.get(guide, {}), "title": title}
