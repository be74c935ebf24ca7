"""Model evaluation where the data already is.

Importing this package gives pandas and polars frames a `.metrics` accessor. Each metric is also a
polars expression, such as `fm.mae("y", "y_hat")`. `fm.list_metrics()` names them all.

The examples in the help assume `import polars as pl` and `import frame_metrics as fm`.
"""

import typing as _typing

from frame_metrics._registration import register as _register

__version__ = "0.1.0"

if _typing.TYPE_CHECKING:
    from frame_metrics._accessor.expressions import *  # noqa: F403
    from frame_metrics._public import *  # noqa: F403
else:
    # The library loads as it is used, so that the import costs next to nothing.

    def __getattr__(name: str) -> object:
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from frame_metrics._public import load

        return globals().setdefault(name, load(name))

    def __dir__() -> list[str]:
        for name in __getattr__("__all__"):
            __getattr__(name)
        return list(globals())


_register()
