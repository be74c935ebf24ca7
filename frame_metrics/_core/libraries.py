"""Deal with a library, such as pandas, without being the one who pays for importing it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def is_instance(value: object, module: str, kind: str) -> bool:
    """Without importing the module: whoever holds such a value already has."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def when_imported(module: str, action: Callable[[ModuleType], None]) -> None:
    """Act on a module now if it is imported, and otherwise as soon as it is."""
    if sys.modules.get(module) is None:
        sys.meta_path.insert(0, _ImportWatch(module, action))
    else:
        action(import_module(module))


class _ImportWatch:
    """Lets the other finders find the module, and then runs its loader."""

    def __init__(self, module: str, action: Callable[[ModuleType], None]) -> None:
        self._module, self._action = module, action

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._module:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if spec := finder.find_spec(name, path, target):
                spec.loader = _LoaderThen(spec.loader, self._action)  # type: ignore[assignment]
                return spec
        return None


class _LoaderThen:
    def __init__(self, loader: Any, action: Callable[[ModuleType], None]) -> None:
        self._loader, self._action = loader, action

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        # The module is left with its real loader, as if it had not been watched.
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._action(module)
