"""Every metric: its formula, direction, range and description. Importing a family registers it."""

from importlib import import_module

from frame_metrics._catalog.definition import DEFINITIONS

# Take it from here, not from `definition`: a thread then waits until every family is in it.
__all__ = ["DEFINITIONS"]

# In the order of the listing and the reference.
for _family in [
    "regression",
    "deviance",
    "labels",
    "rankings",
    "probabilities",
    "clusters",
    "geometry",
]:
    import_module(f"{__name__}.{_family}")
