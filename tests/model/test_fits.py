import pytest

from planning.performance.fits import model_of
from telemetry.fleet.models import Profile
from tests.support.product import GPU_POINTS, apply, loadline

POINTS = """input_tokens,output_tokens,concurrency,ttft_mean_ms,tpot_mean_ms
1000,200,1,50,10
1000,200,8,80,11.5
1000,200,32,150,17
"""
pytestmark = pytest.mark.django_db


def gpu():
    return Profile.objects.get(name="gpu")


def test_a_fit_is_kept_until_the_limits_change(write, django_assert_max_num_queries):
    apply()
    loadline("import", write(POINTS), "--profile", "gpu")
    fitted = model_of(gpu())
    with django_assert_max_num_queries(9):  # a process fetches a shared result's value once
        assert model_of(gpu()) == fitted
    with django_assert_max_num_queries(8):
        assert model_of(gpu()) == fitted
    Profile.objects.update(max_batch=48)
    assert model_of(gpu()).limits.max_batch == 48 != fitted.limits.max_batch


def test_points_that_do_not_show_the_token_pace_give_no_model(write):
    apply()
    assert model_of(gpu()) is None
    loadline("import", write(GPU_POINTS), "--profile", "gpu")
    assert model_of(gpu()) is None
