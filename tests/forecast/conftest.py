import pytest

from tests.support.product import GPU_POINTS, apply, loadline


@pytest.fixture
def fleet(db, write):
    apply()
    loadline("import", write(GPU_POINTS), "--profile", "gpu")
