"""Run code in a Python process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[2]
IMPORTS = "import sys, numpy as np, pandas as pd, polars as pl, frame_metrics as fm\n"
SECONDS = 180


def command(code):
    return [sys.executable, "-W", "error", "-c", IMPORTS + dedent(code)]


def run(code, cwd=ROOT, **environment):
    """The lines that the code prints. It must end well, in time, and with nothing on stderr."""
    done = subprocess.run(
        command(code),
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=SECONDS,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()
