"""Every family and every metric, by name. A family is loaded when it is first needed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

from frame_metrics._catalog.index import FOLDER_OF
from frame_metrics._core.forks import refuse_unsafe_fork
from frame_metrics._declaration.definition import DECLARED, Definition
from frame_metrics._declaration.family import Family, family_named

# Each folder of `_families`, in the order of the listing and the reference.
FOLDERS = ("regression", "forecasts", "labels", "scores", "search", "marks", "clusters", "geometry")


def families() -> Iterator[Family]:
    return map(family_named, FOLDERS)


@cache
def _definitions_in(folder: str) -> dict[str, Definition]:
    refuse_unsafe_fork(needs_polars=False)
    declared = DECLARED[family_named(folder)].values()
    return {name: metric for metric in declared for name in (metric.name, *metric.aliases)}


class _Definitions(Mapping[str, Definition]):
    """Under their names and their aliases."""

    def __getitem__(self, name: str) -> Definition:
        # The index is written from this mapping, which must therefore also work without it.
        for folder in filter(None, (FOLDER_OF.get(name), *FOLDERS)):
            if name in (definitions := _definitions_in(folder)):
                return definitions[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for folder in FOLDERS for name in _definitions_in(folder))

    def __len__(self) -> int:
        return sum(1 for _ in self)


DEFINITIONS = _Definitions()
