import pytest

pytestmark = pytest.mark.browser


def test_a_pool_runs_out_within_its_lead_time(demo):
    plan = demo.installation.json("plan")
    assert any(pool["order_by"] and pool["order_by"] < plan["as_of"] for pool in plan["pools"])
    assert not (demo.installation.home / "loadline.sqlite3").exists()  # the user's own database


def test_every_page_of_the_menu_leads_with_an_answer_and_says_that_it_is_synthetic(demo, page):
    demo.sign_in(page)
    for url in page.eval_on_selector_all("#menu > a", "links => links.map(link => link.href)"):
        assert page.goto(url).status == 200
        assert "synthetic" in page.inner_text(".demo")
        page.locator(".answer, .questions, .form").first.wait_for()  # some wait for a job
