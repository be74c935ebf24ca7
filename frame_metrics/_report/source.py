"""The Python source of a call, so that a reader can repeat it."""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import polars as pl

from frame_metrics._analysis.intervals.bootstrap import Bootstrap
from frame_metrics._catalog.metric import Metric
from frame_metrics._core.columns import only_column
from frame_metrics._evaluation.inputs import ColumnsByLabel
from frame_metrics._evaluation.window import Window
from frame_metrics._tables.per import Per

T = TypeVar("T")

LINE_LENGTH = 88


class Source:
    """Writes arguments as source, and keeps the lines that must run before the calls."""

    def __init__(self) -> None:
        # Each value's source, by its id, since expressions and arrays cannot be compared. The value
        # is kept alive, so that no other can take its id.
        self._texts: dict[int, tuple[object, str]] = {}
        self._imports = ["import polars as pl", "import frame_metrics as fm"]
        self._lines = ["# df is the frame of this report."]
        self._n_unwritable = 0
        # The variable for each source that is too long to repeat under every exhibit.
        self._variables: dict[str, str] = {}

    @property
    def preamble(self) -> str:
        return "\n".join([*self._imports, "", *self._lines])

    def written(self, value: T, text: str) -> T:
        """Record the source of a value whose repr is no source, such as an expression."""
        self._texts[id(value)] = value, text
        return value

    def constant(self, value: object) -> pl.Expr:
        return self.written(pl.lit(value), f"pl.lit({self.of(value)})")

    def column(self, spec: object) -> pl.Expr:
        """An expression for a column, which may be given by its label."""
        if isinstance(spec, pl.Expr):
            return spec
        name = only_column(str(spec))
        return self.written(pl.col(name), f"pl.col({self.of(name)})")

    def call_on(self, value: Any, method: str, *args: object, **kwargs: object) -> Any:
        """Call a method of an expression or a Series, and record the source of the result."""
        text = f"{self.of(value)}.{method}({', '.join(self._arguments(args, kwargs))})"
        return self.written(getattr(value, method)(*args, **kwargs), text)

    def renamed(self, spec: object, name: str) -> object:
        return self.call_on(self.column(spec), "alias", name)

    def statement(self, start: str, args: Sequence[object], kwargs: Mapping[str, object]) -> str:
        """A call on one line if it fits, or else with its arguments on separate lines."""
        parts = self._arguments(args, kwargs)
        if len(line := f"{start}({', '.join(parts)})") <= LINE_LENGTH:
            return line
        if len(line := f"    {', '.join(parts)}") <= LINE_LENGTH:
            return f"{start}(\n{line}\n)"
        return "\n".join([f"{start}(", *(f"    {part}," for part in parts), ")"])

    def of(self, value: Any) -> str:
        if id(value) in self._texts:
            return self._texts[id(value)][1]
        match value:
            case np.generic():
                return self.of(value.item())
            case str():
                return json.dumps(value, ensure_ascii=False)
            case float() if not np.isfinite(value):
                return f'float("{value}")'
            case None | int() | float():
                return repr(value)
            case dt.date() | dt.time() | dt.timedelta():
                self._imports = list(dict.fromkeys(["import datetime, zoneinfo", *self._imports]))
                return repr(value)
            case type() if issubclass(value, pl.DataType):
                return f"pl.{value.__name__}"
            case list():
                return f"[{', '.join(map(self.of, value))}]"
            case tuple():
                return f"({', '.join(map(self.of, value))},)"
            case Mapping():
                pairs = (f"{self.of(key)}: {self.of(item)}" for key, item in value.items())
                return f"{{{', '.join(pairs)}}}"
        return self._made_by_the_library(value) or self._unwritable(value)

    def _made_by_the_library(self, value: object) -> str | None:
        match value:
            case ColumnsByLabel():
                return self._once(self._call(value._maker, dict(value._columns)))
            case Metric() if value._definition.is_declared:
                name = {} if value.name == value._definition.name else {"name": value.name}
                options = value._options | value._mappings
                return self._call("metric", value._definition.name, **name, **options)
            case Window():
                period = () if value.period == value.every else (value.period,)
                label = {} if value.label == "left" else {"label": value.label}
                return self._call("window", value.time, value.every, *period, **label)
            case Per():
                return self._call("per", value.keys, weight=value.weight, average=value.average)
            case Bootstrap():
                given, defaults = vars(value), vars(Bootstrap())
                changed = {k: v for k, v in given.items() if self.of(v) != self.of(defaults[k])}
                return self._call("Bootstrap", **changed)
        return None

    def _once(self, text: str) -> str:
        """A long source is written in the preamble, and the calls name its variable."""
        if len(text) > LINE_LENGTH and text not in self._variables:
            self._variables[text] = f"prediction_{len(self._variables) + 1}"
            self._lines.append(f"{self._variables[text]} = {text}")
        return self._variables.get(text, text)

    def _unwritable(self, value: object) -> str:
        """A Series, an expression or a custom metric gets a name, for the reader to fill in."""
        self._n_unwritable += 1
        name = f"given_{self._n_unwritable}"
        label = value if isinstance(value, pl.Expr) else getattr(value, "name", None)
        what = " ".join(f"{type(value).__name__} {'' if label is None else label}".split())
        self._lines.append(f"# {name} is the {what} that the report was given.")
        self.written(value, name)
        return name

    def _call(self, function: str, /, *args: object, **kwargs: object) -> str:
        return f"fm.{function}({', '.join(self._arguments(args, kwargs))})"

    def _arguments(self, args: Sequence[object], kwargs: Mapping[str, object]) -> list[str]:
        return [*map(self.of, args), *(f"{name}={self.of(arg)}" for name, arg in kwargs.items())]
