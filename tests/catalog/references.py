"""Every metric by its naive definition, in exact or 60-digit arithmetic.

A reference takes two plain lists, without gaps or weights, and gives None for no answer.
Nothing here imports the library.
"""

import decimal

from tests.families.clusters import references as clusters
from tests.families.geometry import references as geometry
from tests.families.labels import references as labels
from tests.families.regression import references as regression
from tests.families.scores import references as scores

FAMILIES = {
    "regression": regression,
    "labels": labels,
    "scores": scores,
    "clusters": clusters,
    "geometry": geometry,
}


def reference(family, name, first, second, **options):
    with decimal.localcontext(prec=60):
        value = getattr(FAMILIES[family], name)(first, second, **options)
    return None if value is None else float(value)
