"""What `df.metrics.report` returns."""

from __future__ import annotations

import html
import os
import textwrap
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from frame_metrics._report.content import Content, Finding

_UNTRUSTED = "The charts and tables show once this notebook is trusted, or the cell is run again."


class Report:
    """The findings about some models, with their evidence. `df.metrics.report(...)` makes one.

    A notebook shows it as a page, and `print` gives its findings. `save` writes the page to a file,
    `findings` holds the sentences, and `tables` holds the numbers behind them.
    """

    def __init__(self, content: Content, /) -> None:
        self._content = content

    @property
    def findings(self) -> list[str]:
        """The sentences with which the report opens: first the faults, and then the notes."""
        return [finding.sentence for finding in self._content.findings]

    @property
    def tables(self) -> dict[str, Any]:
        """The report's tables by name, each as the frame that its call returns.

        `"findings"` has a row for each sentence: [level, kind, model, where, sentence].
        """
        return {"findings": self._content.findings_table} | {
            exhibit.name: exhibit.table
            for section in self._content.sections
            for exhibit in section.exhibits
            if exhibit.table is not None
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report as one HTML file, which opens offline. This needs the `plot` extra."""
        Path(path).write_bytes(self._page.encode("utf-8", "xmlcharrefreplace"))

    def __repr__(self) -> str:
        content = self._content
        faults = _paragraphs("Faults:", "! ", content.faults) or [_wrapped(content.all_clear)]
        notes = _paragraphs("Notes:", "- ", content.notes)
        return "\n".join([content.title, *faults, *map(_wrapped, content.caveats), *notes])

    def _repr_html_(self) -> str:
        # Double quotes stay as they are, since the charts' data is full of them.
        page = html.escape(self._page, quote=False).replace("'", "&#39;")
        # The iframe keeps the page's styles and scripts apart from the notebook's. An untrusted
        # notebook drops it, and then the text after it is no longer hidden.
        return (
            "<style>iframe + .frame-metrics-findings { display: none }</style>"
            f'<iframe title="{html.escape(self._content.title)}" sandbox="allow-scripts" '
            'style="width: 100%; height: 720px; border: 1px solid #d9dee3; border-radius: 6px" '
            f"srcdoc='{page}'></iframe>"
            f'<div class="frame-metrics-findings"><pre>{html.escape(repr(self))}</pre>'
            f"<p><em>{_UNTRUSTED}</em></p></div>"
        )

    @cached_property
    def _page(self) -> str:
        from frame_metrics._report.page.document import render

        return render(self._content)


def _paragraphs(heading: str, bullet: str, findings: Sequence[Finding]) -> list[str]:
    return [heading, *(_wrapped(bullet + one.sentence) for one in findings)] if findings else []


def _wrapped(text: str) -> str:
    return textwrap.fill(
        text, 88, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
