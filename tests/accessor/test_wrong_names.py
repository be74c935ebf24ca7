"""A wrong name of a metric or of a keyword gets an error that points the right way."""

import inspect
import re

import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._catalog import DEFINITIONS
from tests.catalog.cases import METRICS

ACCESSOR = pl.DataFrame().metrics
SPACES = {"fm": fm, "metrics": ACCESSOR, "plot": ACCESSOR.plot, "expr": pl.col("y").metrics}
# Other metrics of the field, each a letter or two away from one of ours.
OTHERS = [
    *("qini", "auuc", "aurc", "pauc", "mare", "mdape", "maape", "smdape", "rmspe", "nrmse", "rrse"),
    *("wmae", "wrmsse", "crpss", "idcg", "gmap", "parity", "r_precision", "h_measure", "mar_at_k"),
    *("t_statistic", "median_squared_error", "median_absolute_percentage_error"),
]


def messages(name):
    with pytest.raises(fm.MetricsError) as error:
        fm.metric(name)
    yield str(error.value)
    for space in ("fm", "metrics", "expr"):
        with pytest.raises(AttributeError) as error:
            getattr(SPACES[space], name)
        yield str(error.value)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("mea", "mae"),
        ("RMSE", "rmse"),
        ("recal", "recall"),
        ("roc_acu", "roc_auc"),
        ("logloss", "log_loss"),
        ("silouete", "silhouette"),
        ("acuracy_score", "accuracy"),
        ("mean_absolute_eror", "mae"),
        ("bias", "me"),
        ("auc", "roc_auc"),
        ("map", "map_at_k"),
        ("AUROC", "roc_auc"),
        ("f1_macro", 'f1" with average="macro'),
        ("roc_auc_ovo", 'roc_auc" with multi_class="ovo'),
    ],
)
def test_a_typo_or_a_synonym_leads_to_the_metric(given, meant):
    for message in messages(given):
        assert re.search(rf'(mean "{meant}"\?|called {meant}\.)$', message)


@pytest.mark.parametrize("name", ["ndgc_at_5", "bleu", "rouge", "mad", "f2", "wer", *OTHERS])
def test_any_other_name_leads_to_the_list(name):
    for message in messages(name):
        assert message.endswith("fm.list_metrics() names all the metrics.")


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("psi", "drift"),
        ("PSI", "drift"),
        ("population_stability_index", "drift"),
        ("lift", "gains_table"),
        ("lift_score", "gains_table"),
    ],
)
def test_a_column_of_a_table_leads_to_that_table(name, method):
    for message in messages(name):
        assert message.endswith(f"of df.metrics.{method}(...).")


def test_a_typo_in_another_method():
    with pytest.raises(AttributeError, match='Did you mean "evaluate"'):
        ACCESSOR.evalaute("y", "p", ["mae"])


def test_a_synonym_stands_for_one_metric():
    names = [*DEFINITIONS, *(other for definition in METRICS for other in definition.elsewhere)]
    assert len({name.replace("_", "") for name in names}) == len(names)


@pytest.mark.parametrize("space", SPACES)
def test_a_wrong_keyword_shows_no_private_class(space):
    for name, member in inspect.getmembers(SPACES[space], callable):
        if name.startswith("_") or (inspect.isclass(member) and issubclass(member, Exception)):
            continue
        with pytest.raises(TypeError, match=rf"^(plot\.)?{name}(\.__init__)?\(\) "):
            member(no_such_keyword=1)
