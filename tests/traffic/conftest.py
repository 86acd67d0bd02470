import pytest

from tests.support.product import apply


@pytest.fixture
def chat(db):
    """The set-up, whose class has the targets `ttft p95 <= 1s` and `errors <= 1%`."""
    apply()
