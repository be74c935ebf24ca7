"""Keep private classes out of Python's errors for a wrong argument."""

from __future__ import annotations

from types import FunctionType


def name_methods_plainly(kind: type, prefix: str = "") -> None:
    """Python shows a function's qualified name, which starts with the class that defines it."""
    for name, member in vars(kind).items():
        is_public = not name.startswith("_") or name == "__call__"
        while is_public and isinstance(member, FunctionType):
            member.__qualname__ = prefix + name
            # Under a decorator, it is the inner function that refuses the argument.
            member = getattr(member, "__wrapped__", None)
