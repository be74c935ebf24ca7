"""Model evaluation where the data already is.

Importing this package gives pandas and polars frames a `.metrics` accessor. Each metric is also a
polars expression, such as `fm.mae("y", "y_hat")`. `fm.list_metrics()` names them all.
"""

import typing as _typing

from frame_metrics._registration import register as _register

__version__ = "0.1.0"

if _typing.TYPE_CHECKING:
    from frame_metrics._accessor.expressions import *  # noqa: F403
    from frame_metrics._public import *  # noqa: F403
else:
    # The library loads on first use, so that the import costs next to nothing.

    def _load() -> dict[str, object]:
        from frame_metrics import _public

        globals().update({name: getattr(_public, name) for name in ["__all__", *_public.__all__]})
        return globals()

    def __getattr__(name: str) -> object:
        if (name == "__all__" or not name.startswith("_")) and name in (names := _load()):
            return names[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(_load())


_register()
