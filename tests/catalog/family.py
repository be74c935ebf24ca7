"""What a family tells the common tests, as FAMILY in `tests/families/<name>/cases.py`.

The metrics themselves come from the catalog. One that reads the family's usual columns, and has
no new option, needs nothing but a function of its name in the family's `references.py`.

A reference is the naive definition, in exact or 60-digit arithmetic. It takes two plain lists,
without gaps or weights, gives None for no answer, and imports nothing of the library.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

# Columns of `tests.catalog.data` that several families or tests read.
CLASS_COLUMNS = {"a": "of_a", "b": "of_b", "c": "of_c", "d": "of_d"}
CLASS_SCORES = ("kind", CLASS_COLUMNS)
QUANTILES = ("y", {0.1: "lowest", 0.25: "low", 0.5: "p", 0.75: "high", 0.9: "highest"})
POSITIVE = ("y_above_0", "p_above_0")


def no_variants(definition):
    return []


@dataclass(frozen=True, kw_only=True)
class Family:
    # The first two arguments, among the columns of `tests.catalog.data`. In a family without a
    # truth, the first is None, and the references take only one list.
    columns: tuple
    # The same among those of `tests.engines.remote.agreement`.
    remote_columns: tuple
    # The same among those of `tests.support.resampling`, or None if no metric has an interval.
    resampled_columns: tuple | None
    # By metric: other columns than the usual ones, and options that it cannot do without.
    columns_by_metric: dict = field(default_factory=dict)
    needs: dict = field(default_factory=dict)
    # By option: values that each make one more case of every metric with that option.
    option_values: dict = field(default_factory=dict)
    # From a metric's definition, the columns and options of any further cases.
    variants: Callable = no_variants
    # The metrics or single cases that count rows or pairs, so that the unit of the weights matters.
    counting: frozenset = frozenset()
    # The metrics that Spark and DuckDB refuse, or that `remote_columns` do not suit.
    not_remote: frozenset = frozenset()
    # From a case and the common rows, rows on which its metric can tell a good model from a bad
    # one, and weights from none.
    telling_rows: Callable = lambda case, rows: rows
    # By metric: scikit-learn's function, where it has one.
    twins: dict = field(default_factory=dict)
    # Whether a group is scored as one list. The accessor then needs `per=`, and a weight belongs to
    # a list and not to a row. The family's own tests must cover weights and totals.
    scores_lists: bool = False
    # Whether a gap in the first two arguments has a meaning. The references then get it, as None.
    reads_gaps: bool = False
    # From a case, whether its metric reads its first argument, so that a gap there costs a row.
    reads_first: Callable = lambda case: case.first is not None
    # The scales of `tests.catalog.test_properties` at which the family's inputs differ.
    scales: tuple = ("plain",)
