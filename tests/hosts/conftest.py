import pytest

from tests.support.hosts import forced_kernels


@pytest.fixture(params=["small", "kernels"])
def _either_path(request):
    if request.param == "small":
        yield
    else:
        with forced_kernels():
            yield
