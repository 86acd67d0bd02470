import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from capacity.records.audit import Stamp
from planning.plan.calc.decisions import PlanDecision
from planning.plan.plan import current_plan
from planning.plan.present_decisions import decisions_answer
from planning.review import actions, meeting, triggers
from planning.review.evidence.cases import capacity_answer
from planning.review.models import Action, Decision, Topic, TriggerRule
from telemetry.fleet.models import Workload
from tests.review.company import drafted
from tests.support.product import apply

PAGE = "/reviews/2026-03/"


def add_action(people, **fields):
    chat = {"metric": "ttft_p95", "workload": Workload.named("chat"), "goal": 1}
    return actions.create_action(
        Stamp(), title="Tune", owner=people["engineer"], due_on=date(2026, 3, 9), **chat | fields
    )


def test_a_viewer_reads_the_meeting_and_is_offered_no_form(march, signed_in):
    drafted()
    page = signed_in("viewer").get(PAGE).text
    assert "Risk margin" in page
    assert "<form" not in page[page.index("<main") :]


def test_refused_terms_come_back_as_typed(march, signed_in):
    decision = drafted().decisions.last()
    typed = {"status": "accepted", "version": 0, "goal": "fast", "note": "Because", "title": "Mine"}
    page = signed_in("approver").post(f"{PAGE}decisions/{decision.pk}/", typed).text
    assert [text in page for text in ("is not a number such as", 'value="Because"', 'value="Mine"')] == [True] * 3
    assert Decision.objects.get(pk=decision.pk).status == "open"


def test_nobody_signs_evidence_that_they_have_not_seen(db, clock, signed_in):
    seen = drafted().drafted_at.isoformat()
    clock("2026-04-02 10:00")
    drafted()
    page = signed_in("editor").post(f"{PAGE}sections/service/", {"signed": "yes", "evidence": seen}).text
    assert ("Reload it before you sign" in page, Topic.objects.exclude(signed_at=None).count()) == (True, 0)


def test_saving_an_actions_form_untouched_changes_nothing(march, people, signed_in):
    action, client = add_action(people, goal=0.123456789, detail="Two\nlines"), signed_in("editor")
    path = f"/actions/{action.pk}/edit/"
    shown = {name: value or "" for name, value in client.get(path).context["form"].initial.items()}
    assert client.post(path, shown | {"detail": "Two\r\nlines"}).status_code == 302
    assert Action.objects.get().version == 0


def test_a_rule_is_added_changed_and_removed_on_its_page(march, people, signed_in):
    client = signed_in("editor")
    rule = {"name": "KV", "owner": "engineer", "metric": "kv_use", "pool": "chat", "side": "above", "threshold": "90%"}
    client.post("/reviews/triggers/rules/add/", rule)
    path = f"/reviews/triggers/rules/{TriggerRule.objects.get().pk}/"
    client.post(path, rule | {"threshold": "80%", "window_days": 3})
    assert "chat: KV cache in use is above 80% over 3 days" in client.get("/reviews/triggers/").text
    client.post(f"{path}remove/")
    assert "Removed the rule" in client.get("/reviews/trail/").text


@pytest.mark.parametrize("path", [PAGE, "/actions/", "/api/v1/actions/"])
def test_a_pages_queries_do_not_grow_with_its_rows(march, people, signed_in, path):
    def queries():
        with CaptureQueriesContext(connection) as seen:
            assert client.get(path).status_code == 200
        return len(seen)

    def grow():
        add_action(people, review=review)
        meeting.add_note(review.topics.first(), Stamp(people["service"]), "A note")

    review, client = drafted(), signed_in("approver")
    triggers.check(Stamp()), grow(), queries()
    before = queries()
    grow(), grow()
    assert queries() == before


def test_a_filter_that_is_wrong_stays_in_its_form(db, signed_in):
    page = signed_in("viewer").get("/reviews/trail/?month=soon").text
    assert ('value="soon"' in page, 'class="field-error"' in page) == (True, True)


def test_a_draft_says_where_todays_plan_has_moved_on(march, signed_in):
    def said(replicas):
        apply(f"pools: [{{name: chat, replicas: {replicas}}}]")
        current_plan(date(2026, 4, 2))
        return re.findall(r"Today's plan [^<]*", unescape(client.get(PAGE).text))

    client = signed_in("viewer")
    assert drafted().decisions.first().proposal.title.startswith("Rent 1 machine")
    assert said(24) == []
    assert said(16) == ["Today's plan advises instead: Rent 2 machines of rented for chat."]
    gone, new = said(80)
    assert gone == "Today's plan no longer advises this."
    assert new.startswith("Today's plan also advises: Release ")


def test_a_saving_by_a_change_to_the_set_up_is_counted_and_does_not_say_when_capacity_runs_out(march):
    plan = current_plan()
    moving = PlanDecision("wait", None, 0, ["chat"], None, Decimal(0), None, Decimal(400), "Put it in chat", "Cheaper.")
    release = replace(moving, kind="release", by=plan.as_of, saving=Decimal(600), title="Release 1 machine")
    plan = replace(plan, decisions=[release, moving])

    assert decisions_answer(plan)[0] == "Release 1 machine now. The 2 decisions save $1,000 a month."
    assert "Put it in chat" not in capacity_answer(plan)[0]
