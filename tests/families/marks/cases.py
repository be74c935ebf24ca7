"""The cases of this family in the common tests."""

from tests.catalog.family import Family


def variants(definition):
    yield (None, "is_flagged"), {}


FAMILY = Family(
    columns=(None, "p"),
    remote_columns=(None, "p"),
    resampled_columns=(None, "p"),
    variants=variants,
    scales=("plain", "offset", "tiny"),
)
