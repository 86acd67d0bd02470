from datetime import UTC, datetime

import pytest
import time_machine


@pytest.fixture
def december(db):
    """It is 1 December 2026. The data in these tests is November's: 720 hours."""
    with time_machine.travel(datetime(2026, 12, 1, 12, tzinfo=UTC)):
        yield
