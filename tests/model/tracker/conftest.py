import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    """As in the product. The matrices are small, and BLAS's idle threads would spin."""
    with threadpool_limits(1):
        yield
