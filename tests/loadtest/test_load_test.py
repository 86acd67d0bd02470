import io
import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pandas as pd
import pytest

from capacity.errors import InputError, LoadlineError
from planning.loadtest.calc import search
from telemetry.fleet.models import Profile
from telemetry.models import StoredPoint, Upload
from tests.loadtest.stand_in import SETUP, true_rate
from tests.support.product import apply, loadline
from tests.support.servers import free_port

pytestmark = pytest.mark.usefixtures("fleet")
QUICK = ("--steps", 1, "--rate", 2, "--minutes", 1)


def load_test(server, *flags):
    return loadline("load-test", "chat", "--url", server.url, "--yes", *flags)


def prompts_of(schedule):
    return [line["payload"]["messages"][0]["content"] for line in schedule["trace"]]


def test_it_finds_the_true_rate_from_no_prediction_and_again_from_its_own(server, generator):
    result = load_test(server, "--minutes", 12)

    assert result["last_stable_rate"] == pytest.approx(true_rate(), rel=0.15)
    assert result["replica_rate"] == pytest.approx(true_rate(), rel=0.12)
    assert result["failure_mode"] == "ttft"
    assert len(result["points"]) == StoredPoint.objects.count() <= 6
    assert Upload.objects.get().pk == result["import_id"]
    assert server.skipped_s <= 12 * 60 + 30

    load_test(server, "--steps", 1, "--minutes", 1, "--no-import")
    trace = server.schedules[-1]["trace"]
    assert (len(trace) - 1) / trace[-1]["timestamp"] * 1000 == pytest.approx(result["replica_rate"], rel=0.1)
    assert Upload.objects.count() == 1
    assert not set(prompts_of(server.schedules[0])) & set(prompts_of(server.schedules[-1]))


def test_a_step_that_a_later_one_replaces_is_still_reported(server, generator, monkeypatch):
    monkeypatch.setattr(search, "next_rate", lambda *_: 2.02)
    points = load_test(server, "--steps", 2, "--rate", 2, "--minutes", 3)["points"]
    assert [point["offered_rate"] for point in points] == [pytest.approx(2, rel=0.02)] * StoredPoint.objects.count()
    assert len(points) == 2


def test_it_sends_the_classes_own_lengths_prefix_and_bursts(server, generator, write):
    rng, count = np.random.default_rng(1), 1500
    times_s = rng.exponential(5, count // 5).cumsum().repeat(5) + rng.uniform(0, 0.05, count)
    inputs = rng.choice([100, 500], count)
    log = {"timestamp": pd.Timestamp.now("UTC").floor("D") - pd.Timedelta(days=1) + pd.to_timedelta(times_s, "s")}
    log |= {"input_tokens": inputs, "output_tokens": inputs // 10, "cached_tokens": inputs * 6 // 10}
    loadline("import", write(pd.DataFrame(log).to_csv(index=False)), "--class", "chat")

    (point,) = load_test(server, "--steps", 1, "--rate", 1, "--minutes", 5, "--no-import")["points"]

    (schedule,) = server.schedules
    gaps = np.diff([line["timestamp"] for line in schedule["trace"]])
    assert gaps.std() / gaps.mean() > 2  # 1 for random arrivals, and 3 in the log
    assert point["mean_input_tokens"] == pytest.approx(inputs.mean(), rel=0.04)
    assert point["input_tokens_std"] == pytest.approx(200, rel=0.1)
    one, other = [prompt.split() for prompt in prompts_of(schedule) if len(prompt.split()) > 400][:2]
    assert np.argmin(np.equal(one, other)) / len(one) == pytest.approx(0.6, abs=0.03)
    assert point["cache_hit_share"] == pytest.approx(0.6)


def test_the_generator_gets_the_one_key_and_contacts_nothing_else(server, generator, monkeypatch, tmp_path, capsys):
    server.key = "sk-the-endpoints-key"
    monkeypatch.setenv("LOADLINE_SECRET_STAGING", server.key)
    monkeypatch.setenv("LOADLINE_SECRET_PROMETHEUS", "another")

    result = load_test(server, *QUICK, "--key-env", "LOADLINE_SECRET_STAGING", "--output", tmp_path / "results.jsonl")

    settings, environment = server.schedules[0]["settings"], server.schedules[0]["environment"]
    assert result["points"][0]["failed"] == 0
    assert settings["serverMetrics"] == settings["gpuTelemetry"] == {"enabled": False}
    assert environment["HF_HUB_OFFLINE"] == "1"
    assert [name for name in environment if name.startswith("LOADLINE")] == ["LOADLINE_SECRET_STAGING"]
    assert server.key not in json.dumps(result) + capsys.readouterr().err + (tmp_path / "results.jsonl").read_text()


@pytest.mark.parametrize("answer", ["", "\n", "no\n"])
def test_it_sends_nothing_until_it_is_told_to(server, generator, monkeypatch, answer):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    with pytest.raises(InputError, match="Nothing was sent"):
        loadline("load-test", "chat", "--url", server.url)
    assert server.asked == []


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"key": "other"}, r"refused the key \(HTTP 401\)\. It came from LOADLINE_SECRET_ENDPOINT"),
        ({"status": 503}, r"is down or not ready \(HTTP 503\).*not for Bearer \[the key]"),
        ({"status": 307}, "redirects"),
        ({"status": 404}, "was not found"),
        ({"streaming": "whole"}, "does not stream"),
        ({"streaming": "buffered"}, "does not stream.*buffering"),
        ({"models": ["one", "two"]}, "serves one and two.*--model"),
        ({"context_tokens": 220}, "HTTP 400, 'too long'.*Load is not the cause"),
        ({"url": None}, "is down or cannot be reached"),
    ],
)
def test_an_endpoint_that_cannot_be_tested_says_why_and_stores_nothing(server, generator, monkeypatch, fault, message):
    monkeypatch.setenv("LOADLINE_SECRET_ENDPOINT", "sk-wrong")
    vars(server).update(fault)
    server.url = server.url or f"http://127.0.0.1:{free_port()}"
    with pytest.raises(LoadlineError, match=message):
        load_test(server, *QUICK)
    assert not Upload.objects.exists()


def test_an_endpoint_without_token_counts_or_ignore_eos_is_still_tested(server, generator):
    server.counts_tokens = server.knows_ignore_eos = False
    result = load_test(server, *QUICK, "--no-import")
    assert result["points"][0]["mean_output_tokens"] == pytest.approx(30, rel=0.03)
    assert "ignore_eos" not in server.schedules[0]["trace"][0]["payload"]
    assert any("counted no tokens" in warning for warning in result["warnings"])


def test_a_server_that_goes_down_ends_the_test_and_its_outage_is_no_load_point(server, generator):
    server.before_step = lambda number: setattr(server, "status", 200 if number == 1 else 502)
    result = load_test(server, "--rate", 2, "--minutes", 5)
    assert (result["stopped"], result["last_stable_rate"], len(server.schedules)) == ("failing", 2, 2)
    assert "has not recovered" in result["reason"]
    assert StoredPoint.objects.count() == 1


def test_a_step_that_a_busy_neighbour_spoilt_is_run_again(server, generator):
    server.before_step = lambda number: setattr(server, "slowness", 2.4 if number == 1 else 1)
    result = load_test(server, "--rate", 4, "--minutes", 8, "--no-import")
    assert result["last_stable_rate"] >= 4


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_finished_steps_and_ends_the_generator(server, generator, sent):
    def interrupt(number):
        if number == 2:
            os.kill(os.getpid(), sent)
            time.sleep(2)

    server.before_step = interrupt
    result = load_test(server, "--rate", 2, "--minutes", 5)

    assert (result["stopped"], StoredPoint.objects.count()) == ("interrupted", 1)
    with pytest.raises(ProcessLookupError):
        os.kill(server.schedules[1]["pid"], 0)


def test_an_interruption_while_the_generator_starts_ends_it(server, generator, monkeypatch):
    started, start = [], subprocess.Popen

    def start_and_interrupt(*arguments, **options):
        started.append(start(*arguments, **options))
        signal.raise_signal(signal.SIGTERM)
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", start_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        load_test(server, "--rate", 2, "--minutes", 5)
    assert [process.returncode for process in started] == [-signal.SIGKILL]


def test_printed_commands_run_elsewhere_and_their_results_come_back(server, generator, tmp_path, monkeypatch):
    monkeypatch.setenv("LOADLINE_SECRET_ENDPOINT", "sk-never-written")
    folder, flags = tmp_path / "to run", ("--print", "--rate", 3.5, "--replicas", 2, "--steps", 3, "--minutes", 3)
    printed = loadline("load-test", "chat", "--url", server.url, *flags, "--output", folder)
    assert server.asked == []
    assert not any("sk-never" in path.read_text() for path in folder.rglob("*") if path.is_file())
    with pytest.raises(InputError, match="already there"):
        loadline("load-test", "chat", "--url", server.url, *flags, "--output", folder)

    subprocess.run(["sh", folder / "run.sh"], check=True)
    imported = loadline("import", folder, "--profile", "gpu")

    assert [file["added"] for file in imported["files"]] == [3]
    assert [warning for warning in imported["warnings"] if "passed over" in warning] == []
    assert [point.offered_rate for point in StoredPoint.of(Profile.named("gpu"))] == [2.5, 3.5, 4.9]
    lines = (folder / printed["results"]).read_text().splitlines()
    (tmp_path / "cut.jsonl").write_text("\n".join(lines[:100]))
    with pytest.raises(InputError, match="no step in it was finished"):
        loadline("import", tmp_path / "cut.jsonl", "--profile", "gpu")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--url", "ftp://127.0.0.1"), "must be an address"),
        (("--url", "http://127.0.0.1:1/{{x}}"), "must be an address"),
        (("--url", "http://me:password@127.0.0.1:1"), "no password"),
        (("--key-env", "HOME"), "starts with LOADLINE_SECRET_"),
        (("--key-env", "LOADLINE_SECRET_UNSET"), "is not set"),
        (("--minutes", "nan"), "--minutes must be from"),
        (("--output", "/no/such/folder/results"), "folder that exists"),
        (("--print",), "Nothing predicts"),
    ],
)
def test_wrong_options_are_refused_before_anything_is_sent(server, flags, message):
    with pytest.raises(InputError, match=message):
        load_test(server, *flags)
    assert server.asked == []


def test_without_the_generator_it_says_how_to_install_it(server, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(LoadlineError, match="uv tool install aiperf"):
        load_test(server)


def test_a_profiles_page_shows_the_command(signed_in):
    apply(SETUP.replace("name: chat\n", "name: chat; ls\n"))
    page = signed_in("viewer").get(f"/curves/{Profile.named('gpu').pk}/capacity-test/").text
    assert "loadline load-test &#x27;chat; ls&#x27; --url http://HOST:8000/v1 --profile gpu" in page


@pytest.mark.skipif(not shutil.which("aiperf"), reason="AIPerf is not on the path")
def test_the_real_generator_sends_the_schedule_and_nothing_else(server, monkeypatch):
    server.key = "12345"
    monkeypatch.setenv("LOADLINE_SECRET_ENDPOINT", server.key)
    (point,) = load_test(server, "--steps", 1, "--rate", 2, "--minutes", 0.1)["points"]
    assert (point["completed"], point["failed"]) == (20, 0)
    assert (point["mean_input_tokens"], point["mean_output_tokens"]) == pytest.approx((200, 30), rel=0.03)
    assert server.asked == ["/v1/models", *["/v1/chat/completions"] * 22]
