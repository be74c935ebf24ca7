"""Every family and every metric, by name."""

from frame_metrics._declaration.definition import DECLARED
from frame_metrics._declaration.family import family_named

# A line for each folder of `_families`, in the order of the listing and the reference.
FAMILIES = (
    family_named("regression"),
    family_named("labels"),
    family_named("scores"),
    family_named("clusters"),
    family_named("geometry"),
)

# Under their names and their aliases.
DEFINITIONS = {
    name: definition
    for family in FAMILIES
    for definition in DECLARED[family].values()
    for name in (definition.name, *definition.aliases)
}
