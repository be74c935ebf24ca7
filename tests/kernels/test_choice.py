"""Kernels are loaded once they would have repaid their price, or as `fm.config` says."""

import io
import sys

import numpy as np
import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._kernels import cache, choice
from frame_metrics._kernels.choice import READ_SECONDS, START_SECONDS, KernelJob, Ledger
from frame_metrics._kernels.jit import WAIT_MESSAGE, kernel
from tests.support.processes import run

JOBS = [KernelJob("cheap", 0.5), KernelJob("dear", 6.0)]


@pytest.fixture
def compiled(monkeypatch):
    """A new process, and the names of the jobs in its cache."""
    names = set()
    monkeypatch.setattr(choice, "ledger", Ledger())
    monkeypatch.setattr(cache, "was_compiled", names.__contains__)
    monkeypatch.setattr(cache, "note_compiled", names.add)
    return names


@pytest.mark.parametrize("is_cached", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_no_run_of_calls_takes_over_twice_the_better_of_always_and_never(compiled, seed, is_cached):
    random = np.random.default_rng(seed)
    savings = random.lognormal(random.uniform(-7, 1), random.uniform(0, 2), 300)
    compiled.update(job.name for job in JOBS if is_cached)
    price = {job: READ_SECONDS if is_cached else job.compile_seconds for job in JOBS}

    def cost_of(jobs):
        return START_SECONDS * bool(jobs) + sum(price[job] for job in jobs)

    lost, never, called, bought = 0.0, 0.0, set(), set()
    for saving, job in zip(savings, random.choice(JOBS, 300), strict=True):
        called.add(job)
        never += saving
        if job.repays(saving):
            bought.add(job)
        else:
            lost += saving
        assert lost + cost_of(bought) <= 2 * min(never, cost_of(called)) + 1e-9


def test_one_call_that_repays_the_compiler_gets_it_and_all_later_calls_too(compiled):
    cheap, dear = JOBS
    assert dear.repays(100)
    assert dear.repays(1e-6)
    assert not cheap.repays(1e-6)
    assert compiled == {"dear"}


def test_a_filled_cache_lowers_the_price(compiled):
    compiled.add("dear")
    assert JOBS[1].repays(START_SECONDS + 0.1)


def test_the_setting_overrides_the_cost(compiled):
    with fm.config(kernels="never"):
        assert not JOBS[0].repays(1e9)
    assert not JOBS[0].repays(1e-9)
    with fm.config(kernels="always"):
        assert JOBS[0].repays(1e-9)
    with fm.config(kernels="never"):
        assert not JOBS[0].repays(1e9)


def test_an_unknown_setting_is_refused():
    with pytest.raises(fm.MetricsError, match=r"kernels.*auto.*always.*never"):
        fm.config(kernels="sometimes")


@pytest.mark.process
def test_a_first_call_on_millions_of_rows_waits_for_no_compiler(tmp_path):
    code = """
        random = np.random.default_rng(0)
        df = pl.DataFrame({"s": random.random(2_000_000), "g": np.arange(2_000_000) % 99})
        df.metrics.roc_auc(pl.col("s") > 0.5, "s", by="g")
        df.metrics.regression_report("s", "g", by=pl.col("g").cast(pl.String))
        df.head(5_000).metrics.silhouette(["s"], "g")
        print("numba" in sys.modules)
    """
    assert run(code, NUMBA_CACHE_DIR=str(tmp_path)) == ["False"]


@pytest.mark.process
def test_a_later_process_knows_what_was_compiled(tmp_path):
    code = """
        from frame_metrics._kernels.cache import was_compiled

        print(was_compiled("worst ratios"))
        fm.config(kernels="always")
        points = pl.DataFrame({"x": [0, 2, 4, 6], "cluster": [0, 0, 1, 1]})
        print(points.metrics.davies_bouldin(["x"], "cluster"))
    """
    assert run(code, NUMBA_CACHE_DIR=str(tmp_path)) == ["False", "0.5"]
    assert run(code, NUMBA_CACHE_DIR=str(tmp_path)) == ["True", "0.5"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("progress", [True, False])
def test_a_compile_is_named_as_the_wait_and_a_compiled_kernel_is_not(monkeypatch, progress):
    # Without a file it has no cache, and so is compiled in every run.
    namespace = {"__name__": "frame_metrics.probe"}
    exec("def doubled(value): return 2 * value", namespace)
    doubled = kernel(namespace["doubled"])
    with fm.config(progress=progress):
        for is_first in (True, False):
            monkeypatch.setattr(sys, "stderr", screen := Terminal())
            assert doubled(2) == 4
            assert (WAIT_MESSAGE in screen.getvalue()) == (progress and is_first)


def test_many_models_share_one_compiled_function():
    from frame_metrics._kernels import machine

    random = np.random.default_rng(0)
    df = pl.DataFrame(random.random((200, 41)))
    truth, *models = df.columns
    with fm.config(kernels="always"):
        found = df.metrics.mae(truth, models)["mae"]
    np.testing.assert_allclose(
        found, np.abs(df[models].to_numpy().T - df[truth].to_numpy()).mean(1)
    )
    assert len(machine.run._load().signatures) == 1


def test_without_numba_auto_goes_on_and_always_names_the_cause(compiled, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert not JOBS[0].repays(1e9)
    with fm.config(kernels="always"), pytest.raises(fm.MetricsError, match=r"needs numba.*halted"):
        JOBS[0].repays(1e9)


@pytest.mark.process
@pytest.mark.parametrize("failure", ["ImportError", "OSError"])
def test_long_work_is_done_beside_a_numba_that_cannot_be_imported(tmp_path, failure):
    (tmp_path / "numba.py").write_text(f"raise {failure}('this machine will not do')")
    code = """
        from frame_metrics._kernels import choice

        # Any work at all would now repay the kernels.
        choice.Ledger._is_repaid = lambda ledger, job: True
        row = np.arange(400_000)
        df = pl.DataFrame({"y": row % 2, "s": row % 2 + 0.25, "g": row // 2 % 50})
        print(df.metrics.mae("y", "s", by="g")["mae"].unique().item())
        print(df.metrics.roc_auc("y", "s", by="g", weight="s")["roc_auc"].unique().item())
        print(df.head(4_000).metrics.silhouette(["s"], "y"))
        print(sorted(choice.ledger.loaded), len(choice.ledger.lost) >= 3)
    """
    assert run(code, PYTHONPATH=str(tmp_path)) == ["0.25", "1.0", "1.0", "[] True"]
