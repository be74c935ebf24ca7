"""Tied scores give the mean over their orders, with every order written out."""

from itertools import permutations, product
from math import log2
from statistics import fmean

import polars as pl
import pytest

from tests.families.search import references
from tests.families.search.lists import HOSTS, NAMES, at_depths, each_query
from tests.support.agreement import assert_values

DEPTHS = (1, 2, 4, None)
# Each list as its ties, from the highest score down, and the grades that were not retrieved.
LISTS = [
    *(([grades], ()) for size in (1, 2, 3, 4) for grades in product((0, 1, 2), repeat=size)),
    *(([grades[:2], grades[2:]], (1,)) for grades in product((0, 1), repeat=5)),
    ([(0,), (0, 0, 3, 1, 0, 0)], ()),
    ([(0, 0), (2, 0, 0), (1,), (0, 3, 1)], (3, 0)),
    ([], (1, 2)),
]
FRAME = pl.DataFrame(
    [
        (query, grade, None if tie is left_out else -float(place))
        for query, (ties, left_out) in enumerate(LISTS)
        for place, tie in enumerate([*map(list, ties), left_out])
        for grade in tie
    ],
    ["q", "grade", "s"],
    orient="row",
).sample(fraction=1, shuffle=True, seed=0)


def of_one_order(order, left_out, k):
    def dcg(grades):
        return sum(grade / log2(1 + rank) for rank, grade in enumerate(grades[:k], 1))

    judged = sorted([*order, *left_out], reverse=True)
    relevant = sum(grade > 0 for grade in judged)
    ranks = [rank for rank, grade in enumerate(order[:k], 1) if grade > 0]
    return {
        "ndcg": dcg(order) / dcg(judged),
        "dcg": dcg(order),
        "mrr": 1 / ranks[0] if ranks else 0,
        "precision_at_k": len(ranks) / (k or len(order)) if ranks else 0,
        "recall_at_k": len(ranks) / relevant,
        "map_at_k": sum(hits / rank for hits, rank in enumerate(ranks, 1)) / relevant,
        "hit_rate": float(bool(ranks)),
    }


def over_all_orders(ties, left_out, k):
    if not any(map(any, [*ties, left_out])):
        return dict.fromkeys(NAMES, 0)
    orders = (sum(parts, ()) for parts in product(*map(permutations, ties)))
    values = [of_one_order(order, left_out, k) for order in orders]
    return {name: fmean(scores[name] for scores in values) for name in NAMES}


EXPECTED = {k: [over_all_orders(*query, k) for query in LISTS] for k in DEPTHS}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("depths", [(1,), (1, 2), (4,), DEPTHS], ids=str)
def test_every_order_of_small_ties(host, depths):
    table = each_query(host, FRAME, at_depths(*depths))
    for name, k in product(NAMES, depths):
        assert_values(table[f"{name}@{k}"], [scores[name] for scores in EXPECTED[k]], f"{name}@{k}")


@pytest.mark.parametrize("name", NAMES)
def test_the_references_count_orders_as_if_they_were_written_out(name):
    lists = FRAME.group_by("q").agg("grade", "s").sort("q").drop("q").rows()
    for k in DEPTHS:
        found = [getattr(references, name)(*query, k=k) for query in lists]
        assert_values(found, [scores[name] for scores in EXPECTED[k]], f"{name}@{k}")


@pytest.mark.parametrize("host", HOSTS)
def test_one_hit_in_a_long_tie_is_equally_likely_in_each_place(host):
    size = 20_000
    frame = pl.DataFrame({"q": 0, "grade": [1] + [0] * (size - 1), "s": 0.0})
    table = each_query(host, frame, at_depths(3, None))
    reciprocal = fmean(1 / rank for rank in range(1, size + 1))
    for name, value in {"mrr@None": reciprocal, "map_at_k@None": reciprocal}.items():
        assert_values(table[name], [value], name, floor=0)
    assert_values(table["hit_rate@3"], [3 / size], floor=0)
    assert table["hit_rate@None"].item() == table["recall_at_k@None"].item() == 1
