"""The metrics agree with trec_eval and scikit-learn, and differ only where the manual says so."""

import polars as pl
import pytest
import pytrec_eval
from sklearn import metrics as sk

import frame_metrics as fm
from tests.families.search.lists import HOSTS, at_depths, each_query, random_lists, with_gaps
from tests.support.agreement import assert_values

IN_TREC_EVAL = {
    "ndcg@None": "ndcg",
    "mrr@None": "recip_rank",
    "precision_at_k@None": "set_P",
    "recall_at_k@None": "set_recall",
    "map_at_k@None": "map",
    **{
        f"{ours}@{k}": f"{theirs}_{k}"
        for k in (1, 5, 100)
        for ours, theirs in {
            "ndcg": "ndcg_cut",
            "precision_at_k": "P",
            "recall_at_k": "recall",
            "map_at_k": "map_cut",
            "hit_rate": "success",
        }.items()
    },
}


def trec_eval(frame, measures):
    """Each query's measures, from the judgements and the results that a full join would give."""

    def by_item(column):
        rows = frame.with_row_index("item").drop_nulls(column).partition_by("q", as_dict=True)
        return {
            str(query): dict(zip(map(str, items["item"]), items[column], strict=True))
            for (query,), items in rows.items()
        }

    found = pytrec_eval.RelevanceEvaluator(by_item("grade"), set(measures)).evaluate(by_item("s"))
    return [found[query] for query in sorted(found, key=int)]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("depths", [(1, 5), (100, None)], ids=str)
def test_trec_eval(host, depths):
    # Spam has negative grades, and every fourth query has nothing relevant.
    grade = pl.when(pl.col("q") % 4 > 0).then("grade").otherwise(0)
    frame = random_lists().with_columns(grade=grade - (pl.int_range(pl.len()) % 5 == 0))
    frame = with_gaps(frame, "grade", "s")
    table, expected = (
        each_query(host, frame, at_depths(*depths)),
        trec_eval(frame, IN_TREC_EVAL.values()),
    )
    compared = IN_TREC_EVAL.keys() & set(table.columns)
    assert len(compared) == 10
    for name in compared:
        assert_values(table[name], [query[IN_TREC_EVAL[name]] for query in expected], name)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("k", [3, None])
@pytest.mark.parametrize("gain", ["linear", "exponential"])
def test_scikit_learn_also_on_ties(host, k, gain):
    frame = random_lists().with_columns(pl.col("s").round(0), pl.col("grade") * 0.7)
    table = each_query(host, frame, [fm.metric(name, k=k, gain=gain) for name in ("ndcg", "dcg")])
    gains = frame if gain == "linear" else frame.with_columns(grade=2 ** pl.col("grade") - 1)
    lists = gains.group_by("q").agg("grade", "s").sort("q").drop("q").rows()
    for name, twin in {"ndcg": sk.ndcg_score, "dcg": sk.dcg_score}.items():
        assert_values(table[name], [twin([grades], [scores], k=k) for grades, scores in lists])


def test_a_weight_is_scikit_learns_weight_of_a_query():
    frame = random_lists().with_columns(q=pl.int_range(pl.len()) // 20)
    frame = frame.with_columns(w=0.5 + pl.col("q") % 4)
    grades, scores, weights = (
        frame[name].to_numpy().reshape(-1, 20) for name in ("grade", "s", "w")
    )
    expected = sk.ndcg_score(grades, scores, k=5, sample_weight=weights[:, 0])
    assert_values([frame.metrics.ndcg("grade", "s", k=5, per="q", weight="w")], [expected])


def test_map_of_whole_lists_without_ties_is_average_precision():
    frame = random_lists()
    lists = frame.group_by("q").agg(pl.col("grade") > 0, "s").sort("q").drop("q").rows()
    expected = [sk.average_precision_score(*query) for query in lists]
    assert_values(each_query("polars", frame, ["map_at_k"])["map_at_k"], expected)


def test_all_give_zero_to_a_query_with_nothing_relevant():
    frame = pl.DataFrame({"q": [0, 0, 1, 1], "grade": [1, 0, 0, 0], "s": [2.0, 1.0, 2.0, 1.0]})
    assert [query["ndcg"] for query in trec_eval(frame, ["ndcg"])] == [1, 0]
    assert sk.ndcg_score([[1, 0], [0, 0]], [[2, 1], [2, 1]]) == 0.5
    assert each_query("polars", frame, ["ndcg"])["ndcg"].to_list() == [1, 0]
    assert frame.metrics.ndcg("grade", "s", per="q") == 0.5


def test_trec_eval_breaks_ties_by_the_names_of_the_items():
    frame = pl.DataFrame({"q": [0, 0, 1, 1], "grade": [1, 0, 0, 1], "s": 1.0})
    assert [query["recip_rank"] for query in trec_eval(frame, ["recip_rank"])] == [0.5, 1]
    assert each_query("polars", frame, ["mrr"])["mrr"].to_list() == [0.75, 0.75]


def test_trec_eval_leaves_out_a_query_without_results():
    frame = pl.DataFrame({"q": [0, 1], "grade": 1, "s": [1.0, None]})
    assert [query["map"] for query in trec_eval(frame, ["map"])] == [1]
    assert each_query("polars", frame, ["map_at_k"])["map_at_k"].to_list() == [1, 0]
