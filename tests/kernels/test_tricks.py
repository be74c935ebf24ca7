"""Each private trick of numba's or llvmlite's still has its effect on the compiled code.

They change only the speed, so no other test would notice one that has stopped working.
`python -m benchmarks --section tricks` measures what each is worth.
"""

from unittest.mock import patch

import numpy as np
import pytest

from frame_metrics._kernels import jit
from frame_metrics._kernels.hints import prefetch


def compiled_code(make_kernel, function):
    """The LLVM code of a function of one array. numba keeps none for a kernel from the cache."""
    kernel = make_kernel(function)
    with patch.object(jit, "keep_on_disk"):
        kernel(np.zeros(4))
    dispatcher = kernel._load()
    return dispatcher.inspect_llvm(dispatcher.signatures[0])


def first_of_a_slice(values):
    return values[1:][0]


@pytest.mark.parametrize(("make", "counts"), [(jit.kernel, True), (jit.lean_kernel(), False)])
def test_a_lean_kernel_counts_no_references(make, counts):
    assert ("call void @NRT_decref" in compiled_code(make, first_of_a_slice)) is counts


def test_a_prefetch_reaches_the_compiler():
    def ahead(values):
        prefetch(values, 1000)

    assert "call void @llvm.prefetch" in compiled_code(jit.kernel, ahead)
