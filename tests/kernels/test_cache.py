"""The cache of kernels saves time, and can neither fail a call nor change its result.

These tests also notice when numba changes the private attributes that the cache replaces.
"""

import errno
import shutil
from pathlib import Path

import numba
import numpy as np
import pytest

from frame_metrics._kernels.jit import kernel
from tests.support.processes import ROOT, run


def doubled(value):
    return 2 * value


def call_anew(value=21):
    """A first call, as in a new process. Gives whether the kernel came from the cache."""
    fresh = kernel(doubled)
    assert fresh(value) == 2 * value
    return bool(fresh._load().stats.cache_hits)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_each_signature_is_compiled_once(folder):
    assert [call_anew(value) for value in (21, 0.25, 21, 0.25)] == [False, False, True, True]
    assert [path.suffix for path in files(folder)] == [".kernel"] * 2


def in_the_machine_code(content):
    """Still a valid pickle, which would be handed to the linker."""
    middle = len(content) // 8
    return content[:middle] + bytes(64 * [0xCC]) + content[middle + 64 :]


DAMAGE = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "garbage": lambda content: np.random.default_rng(0).bytes(len(content)),
    "overwritten inside": in_the_machine_code,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_replaced(folder, damage):
    call_anew()
    (path,) = files(folder)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [call_anew(), call_anew()] == [False, True]


def test_the_file_of_another_signature_is_not_used(folder):
    call_anew(21)
    (whole,) = files(folder)
    call_anew(0.25)
    (fraction,) = set(files(folder)) - {whole}
    shutil.copy(whole, fraction)
    assert not call_anew(0.25)


def test_a_file_that_can_be_neither_read_nor_replaced(folder):
    call_anew()
    (path,) = files(folder)
    path.unlink()
    path.mkdir()
    assert not call_anew()
    assert not files(folder)


def test_a_full_disk_leaves_no_part_behind(folder, monkeypatch):
    def write_until_full(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    assert not call_anew()
    assert not files(folder)


def test_a_cache_that_turns_unwritable(folder):
    compiled = kernel(doubled)
    assert compiled(21) == 42
    shutil.rmtree(folder)
    # A file in a directory's place stops root too, which permissions do not.
    folder.touch()
    assert compiled(0.25) == 0.5


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "frame_metrics"
    shutil.copytree(ROOT / "frame_metrics", copy, ignore=shutil.ignore_patterns("__pycache__"))
    return copy


@pytest.mark.process
def test_kernels_run_where_no_cache_can_be_written(package):
    blocked = package / "_kernels" / "__pycache__"
    blocked.touch()
    code = """
        fm.config(kernels="always")
        df = pl.DataFrame({"y": [0, 2], "p": [3, 7]})
        print(df.metrics.mae("y", "p"), "numba" in sys.modules, fm.__path__[0])
    """
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert run(code, cwd=package.parent, **homes) == [f"4.0 True {package}"]
    assert not list(package.parent.rglob("*.kernel"))


PROBE = """
from frame_metrics._kernels.machine import BLOCK
from frame_metrics._kernels.jit import kernel

@kernel
def probe(divisor):
    return BLOCK / divisor
"""


@pytest.mark.process
def test_a_change_to_a_shared_file_leaves_no_stale_kernel(package):
    (package / "_kernels" / "probe.py").write_text(PROBE)
    code = """
        from pathlib import Path

        sys.dont_write_bytecode = True

        def after_import(divisor):
            for name in [name for name in sys.modules if name.startswith("frame_metrics._kernels")]:
                del sys.modules[name]
            from frame_metrics._kernels.probe import probe

            try:
                print(probe(divisor), bool(probe._load().stats.cache_hits))
            except ZeroDivisionError:
                print("raised")

        def edit(name, old, new):
            path = Path("frame_metrics/_kernels", name)
            path.write_text(path.read_text().replace(old, new))

        edit("machine.py", "BLOCK = ", "BLOCK = 6 # ")
        after_import(2), after_import(2)
        edit("machine.py", "BLOCK = 6", "BLOCK = 8")
        after_import(2), after_import(0)
        edit("jit.py", '"error_model": "numpy"', '"error_model": "python"')
        after_import(0)
    """
    cache = package.parent / "cache"
    printed = run(code, cwd=package.parent, NUMBA_CACHE_DIR=str(cache))
    assert printed == ["3.0 False", "3.0 True", "4.0 False", "inf True", "raised"]
    assert len(files(cache)) == 1
