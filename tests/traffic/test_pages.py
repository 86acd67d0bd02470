import io

import numpy as np
import pytest

from telemetry.calc.signals import State
from telemetry.fleet.models import Pool, Workload
from telemetry.models import Upload
from telemetry.traffic.store import replace_readings
from tests.support.product import apply, summary
from tests.traffic.support import DAY, at, load, log, scrape, source, window

pytestmark = pytest.mark.usefixtures("chat")
FAST, SLOW = ([100, 0, 0, 0, 0, 0], 0.2), ([0, 0, 0, 90, 10, 0], 300)
ONE_DAY = {"from": at(0), "to": at(86400)}


def class_page(client, **query):
    response = client.get(Workload.named("chat").get_absolute_url(), query)
    sections = response.context["sections"]
    return response.text, sections, {block.title: block for section in sections for block in section.blocks}


def detail(api):
    return api().get("/api/v1/summary/chat/", ONE_DAY).json()


def test_first_and_last_buckets_are_shown_as_what_is_certain(signed_in):
    scrape([window(0, ttft=FAST, queue=FAST, e2e=([0, 0, 0, 0, 90, 10], 5000))])

    text, sections, blocks = class_page(signed_in("viewer"), **ONE_DAY)

    assert all(words in text for words in ("under 300 ms", "mean 2 ms", "above 60 s"))
    assert blocks["Time to first token, p95"].series[0].y == [0.3]
    assert not any("Only a range" in warning for warning in sections[0].warnings)


def test_a_class_that_missed_for_a_while_is_said_to_meet_its_targets_only_as_a_whole(signed_in):
    scrape([window(300 * n, ttft=SLOW if n in (20, 21) else FAST) for n in range(288)])  # 0.7% are late

    text, sections, _ = class_page(signed_in("viewer"), **ONE_DAY)

    assert sections[0].answer.startswith("chat met its targets over the range as a whole")
    assert "can meet them and yet miss them for a while" in text


def test_the_shape_of_a_log(api, signed_in):
    seconds = [*range(0, 3600, 10), *range(3600, 4 * 3600, 30)]
    load(log(seconds, e2e_s=20, input_tokens=np.resize([150, 150, 150, 3000], len(seconds))))

    found = detail(api)

    assert [found["load"][key] for key in ("mean_per_s", "peak_to_mean", "running_mean")] == pytest.approx([0.05, 2, 1])
    assert found["load"]["week_per_s"][0][:5] == [0.1, 1 / 30, 1 / 30, 1 / 30, None]
    assert [(b["up_to"], b["share"]) for b in found["input_lengths"]["bands"] if b["share"]] == [
        (200, 0.75),
        (5000, 0.25),
    ]
    assert {"Demand by hour and weekday", "Input length", "Output length"} <= class_page(signed_in())[2].keys()


def test_overloads_are_short_sustained_or_due_to_one_class(api, signed_in):
    apply("classes: [{name: agent, pool: chat}]")
    short, sustained, surge = range(3600, 4200), range(10800, 14400), range(21600, 23400)
    starts = range(0, 28800, 300)
    scrape([window(s, queue=SLOW if s in short or s in sustained or s in surge else FAST) for s in starts])
    scrape([window(s, 400 if s in surge else 50) for s in starts], "agent")

    found = [(o["kind"], o["class"], o["duration_s"], o["queue_mean_s"]) for o in detail(api)["overloads"]]

    assert found == [("short", None, 600, 3), ("sustained", None, 3600, 3), ("one class", "agent", 1800, 3)]
    assert "1 short, 1 sustained and 1 due to agent" in class_page(signed_in())[0]


def test_rejections_and_a_pools_backlog_are_overloads_too(api):
    scrape([window(0, 80, arrived=100, rejected=20), window(300), window(3600, 999, arrived=1000, rejected=1)])
    states = [State(DAY + s, 300, {"replicas": 2, "running": 30, "waiting": n}) for s, n in ((1800, 40), (2100, 1))]
    replace_readings(Pool.named("chat"), source(), DAY, DAY + 3600, states)

    found = detail(api)

    assert [(o["rejected"], o["waiting"], o["duration_s"]) for o in found["overloads"]] == [
        (20, None, 300),
        (None, 40, 300),
    ]
    assert (found["load"]["waiting_peak"], found["load"]["read_from"]) == (40, ["chat"])


def test_a_change_of_release_is_marked_once_on_the_charts(signed_in):
    scrape([window(s, ttft=SLOW) for s in range(0, 1200, 300)])
    releases = ["vllm 0.11", "vllm 0.11, vllm 0.12", "vllm 0.12", "vllm 0.12"]
    states = [State(DAY + 300 * n, 300, {"running": 1}, {"release": text}) for n, text in enumerate(releases)]
    replace_readings(Workload.named("chat"), source(), DAY, DAY + 1200, states)

    blocks = class_page(signed_in(), **ONE_DAY)[2]

    assert [(rule.label, rule.x) for rule in blocks["Demand"].rules] == [("vllm 0.12", "2026-03-02T00:05")]


@pytest.mark.parametrize("query", [{}, {"days": 1}, {"days": 365}, {"from": "1971-01-01", "to": "2199-12-31"}])
def test_pages_show_any_range_and_say_that_old_data_is_stale(signed_in, query):
    load("date,value\n" + "".join(f"2026-02-{day:02},500\n" for day in range(1, 29)), log([0, 50], ttft_s=0.1))

    assert "Demand" in class_page(signed_in(), **query)[2]
    assert "The newest data is stale for chat" in signed_in().get("/classes/", query).text


def test_an_empty_class_names_the_next_step(signed_in):
    assert "Import a file" in class_page(signed_in())[0]


def upload(text, **fields):
    file = io.BytesIO(text.encode())
    file.name = "<b>log.csv"
    return {"file": file, "class": "chat", **fields}


def test_an_upload_is_previewed_imported_and_undone(signed_in):
    editor = signed_in("editor")

    shown = editor.post("/imports/preview/", upload(log(range(3), ttft_s=1))).text
    assert (
        "&lt;b&gt;log.csv: request table, with 3 requests, read as time, input_tokens, output_tokens and ttft_s"
        in shown
    )
    assert "day-first or month-first" in editor.post("/imports/preview/", upload("date,value\n01/02/2026,1\n")).text
    assert not Upload.objects.exists()

    editor.post("/imports/", upload(log(range(3))))
    address = f"/imports/{Upload.objects.get().pk}/"
    assert "Undo this import" in editor.get(address).text
    assert signed_in("viewer").post(f"{address}undo/").status_code == 403
    editor.post(f"{address}undo/")
    assert summary(at(0), at(300))["arrived"] is None


def send(client, rows, key="k1"):
    body = {"class": "chat", "requests": rows}
    return client.post("/api/v1/requests/", body, "application/json", headers={"Idempotency-Key": key})


def test_a_batch_that_is_sent_again_gets_its_first_answer(api):
    client, row = api("ingest"), {"timestamp": at(1), "input_tokens": 5, "output_tokens": 2, "prompt": "hello"}

    first, again, other = send(client, [row, row]), send(client, [row, row]), send(client, [row])

    assert (first.status_code, again.status_code, other.status_code) == (201, 201, 409)
    assert first.json() == again.json()
    assert first.json()["added"] == summary(at(0), at(300))["arrived"] == 2
    assert send(api("read"), [row], "k2").status_code == 403


def test_a_refused_batch_names_its_row_and_leaves_its_key_free(api):
    client, row = api("ingest"), {"timestamp": at(1), "input_tokens": 5, "output_tokens": 2}

    refused = send(client, [row, row | {"output_tokens": [1]}])

    assert (refused.status_code, "line 2: column output_tokens" in refused.json()["detail"]) == (400, True)
    assert send(client, [row]).status_code == 201


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[" * 5000,
        "[]",
        '{"requests": []}',
        '{"requests": [1]}',
        '{"requests": [{}]}',
        '{"requests": [{}], "class": 1}',
    ],
    ids=lambda body: body[:30],
)
def test_a_body_that_is_no_batch_is_refused(api, body):
    assert api("ingest").post("/api/v1/requests/", body, "application/json").status_code == 400


def test_files_go_through_the_api_too(api, signed_in):
    assert api("ingest").post("/api/v1/imports/preview/", upload(log(range(3)))).json()["rows"] == 3
    import_id = api("ingest").post("/api/v1/imports/", upload(log(range(3)))).json()["files"][0]["id"]

    assert api("ingest").delete(f"/api/v1/imports/{import_id}/").status_code == 403
    assert signed_in("editor").delete(f"/api/v1/imports/{import_id}/").status_code == 200
    assert api().get("/api/v1/imports/").json()["results"] == []
