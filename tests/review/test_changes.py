import pytest

from planning.review.evidence.changes import moved


@pytest.mark.parametrize(
    ("spend", "days", "days_before", "said"),
    [
        (2800, 28, 31, "level a day"),
        (3080, 28, 31, "+10% a day"),
        (3410, 31, 31, "+10%"),
        (3410, 30, None, "+10%"),  # the last review did not keep its days
    ],
)
def test_a_shorter_month_is_not_a_saving(spend, days, days_before, said):
    last = {"currency": "USD", "spend": 3100, **({"days": days_before} if days_before else {})}
    assert moved({"currency": "USD", "spend": spend, "days": days}, last, "spend") == said
