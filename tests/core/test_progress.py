"""Long work shows a bar where someone can see it, and stops on Ctrl-C."""

import io
import os
import pty
import select
import signal
import subprocess
import sys
from types import SimpleNamespace

import polars as pl
import pytest

import frame_metrics as fm
from frame_metrics._core import progress
from tests.support.calls import CALLS, ROWS
from tests.support.processes import ROOT, SECONDS, command


@pytest.mark.parametrize(
    "call",
    [
        'df.metrics.silhouette(xs, "k")',
        'df.lazy().metrics.silhouette(xs, "k").collect()',
        'df.group_by(pl.col("k") < 5).agg(fm.silhouette(xs, "k"))',
    ],
)
@pytest.mark.process
def test_long_work_shows_a_bar_in_a_terminal_and_stops_on_ctrl_c(call):
    """Left alone, the call would take far longer than the process is given."""
    code = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        df = pl.DataFrame(np.random.default_rng(0).random((500_000, 32)))
        xs, df = df.columns, df.with_columns(k=pl.int_range(pl.len()) % 3)
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped", df.head(2).metrics.mae("k", pl.lit(0)))
    """
    screen, terminal = pty.openpty()
    settings = {"POLARS_MAX_THREADS": "2", "TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    process = subprocess.Popen(
        command(code), cwd=ROOT, env=os.environ | settings, stdout=subprocess.PIPE, stderr=terminal
    )
    try:
        shown = b""
        while b"%|" not in shown and b"Error" not in shown:
            assert select.select([screen], [], [], SECONDS)[0], shown
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[0] == b"stopped 0.5\n", shown
    finally:
        process.kill()
        process.communicate()
        os.close(screen)
        os.close(terminal)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "is_on", "patience", "is_shown"),
    [
        (Terminal, True, -1, True),
        (Terminal, False, -1, False),
        (Terminal, True, 1e9, False),
        (io.StringIO, True, -1, False),
    ],
    ids=["long", "turned off", "short", "a log file"],
)
def test_when_the_bar_shows(monkeypatch, stream, is_on, patience, is_shown):
    expected = CALLS["cross_validate"](pl.DataFrame(ROWS).metrics)
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", patience)
    monkeypatch.setattr("sys.stderr", screen := stream())
    with fm.config(progress=is_on):
        assert CALLS["cross_validate"](pl.DataFrame(ROWS).metrics).equals(expected)
    assert ("cross-validation" in screen.getvalue()) == is_shown
    assert is_shown or not screen.getvalue()


@pytest.mark.parametrize("shell", [None, SimpleNamespace()], ids=["no shell", "no kernel"])
def test_an_imported_ipykernel_is_no_notebook(monkeypatch, shell):
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr("sys.stderr", screen := io.StringIO())
    assert list(progress.track(range(3), 3, "work")) == [0, 1, 2]
    assert not screen.getvalue()


@pytest.mark.parametrize("stream", [None, SimpleNamespace(write=len)], ids=["none", "a logger"])
def test_long_work_needs_no_real_stderr(monkeypatch, stream):
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr("sys.stderr", stream)
    assert list(progress.track(range(3), 3, "work")) == [0, 1, 2]
