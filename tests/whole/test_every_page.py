"""Every kind of page, found by following links, on a copy of the demo in which every name is full of markup."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from axe_playwright_python.sync_playwright import Axe
from openpyxl import load_workbook
from pypdf import PdfReader

from tests.support.crawl import crawl
from tests.support.installation import Installation
from tests.support.servers import wait_for

MARKUP = '=1+1<img src=x onerror=alert(1)>"} or #read("/x") '
NOT_WORTH_CHECKING = "tbody tr:nth-child(n+4), .plot > *"  # more rows of a kind, and the inside of an image
PAGES_IN_DARK = 25  # the menu's and the next few: all pages share the same colours
RENAMED = ("hardware", "offers", "profiles", "pools", "classes")


@pytest.fixture(scope="module")
def site(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked-up")
    copy = Installation(folder)
    demo.installation.wait_for_jobs()
    demo.installation.json("backup", folder / "loadline.sqlite3")
    setup = copy.json("export")
    renames = {key: [{"name": MARKUP + e["name"], "renamed_from": e["name"]} for e in setup[key]] for key in RENAMED}
    (folder / "renames.json").write_text(json.dumps(renames))
    copy.json("apply", folder / "renames.json")
    with copy.serving() as site:
        site.session = requests.Session()
        site.session.get(site.link)
        site.month = site.session.get(f"{site.url}/api/v1/reviews/").json()["results"][0]["month"]
        redraft = {"json": {"month": site.month}, "headers": {"X-CSRFToken": site.session.cookies["csrftoken"]}}
        site.session.post(f"{site.url}/api/v1/reviews/", **redraft).raise_for_status()
        copy.wait_for_jobs()
        yield site


@pytest.fixture(scope="module")
def pages(site):
    def settled(address):
        """A page whose result a job is refreshing asks again by itself."""
        answer = site.session.get(site.url + address)
        return 'hx-trigger="every' not in answer.text and [answer]

    return dict(crawl(lambda address: wait_for(lambda: settled(address), address)[0]))


def of_type(pages, word):
    return {address: answer for address, answer in pages.items() if word in answer.headers["Content-Type"]}


def test_no_link_is_broken(pages):
    assert len(pages) > 60
    assert {address: answer.status_code for address, answer in pages.items() if not answer.ok} == {}


def test_names_stay_text_in_pages_and_downloads(site, pages):
    assert [address for address, answer in of_type(pages, "html").items() if "<img src=x" in answer.text] == []
    tables = [csv.reader(io.StringIO(answer.text)) for answer in of_type(pages, "csv").values()]
    named = [cell for rows in tables for row in rows for cell in row if MARKUP in cell]
    assert named and not any(cell.startswith("=") for cell in named)

    books = [load_workbook(io.BytesIO(answer.content)) for answer in of_type(pages, "spreadsheet").values()]
    cells = [cell for book in books for sheet in book for row in sheet.rows for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith(MARKUP)} == {"s"}

    report = PdfReader(io.BytesIO(site.session.get(f"{site.url}/reviews/{site.month}/report.pdf").content))
    assert '#read("/x")' in report.pages[0].extract_text()


@pytest.mark.browser
def test_each_page_is_accessible_in_light_and_dark_and_fits_a_phone(site, pages, page):
    def serious(**options):
        found = page.evaluate("async o => (await axe.run({resultTypes: ['violations'], ...o})).violations", options)
        return [(v["id"], v["nodes"][0]["html"][:120]) for v in found if v["impact"] in ("serious", "critical")]

    site.sign_in(page)
    page.add_init_script(Axe().axe_script)
    faults = {}
    for number, address in enumerate(of_type(pages, "html")):
        page.set_viewport_size({"width": 1360, "height": 900})
        page.goto(site.url + address)
        page.wait_for_function("() => !document.querySelector('.loading, [data-chart]:not([data-drawn])')")
        page.evaluate("alike => document.querySelectorAll(alike).forEach(each => each.remove())", NOT_WORTH_CHECKING)
        found = serious()
        if number < PAGES_IN_DARK:
            page.evaluate("document.documentElement.dataset.theme = 'dark'")
            found += serious(runOnly=["color-contrast"])
        page.set_viewport_size({"width": 390, "height": 800})
        found += ["too wide"] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
        found += ["markup ran"] * page.locator("img[src=x]").count()
        faults |= {address: found} if found else {}
    assert faults == {}


def test_schemathesis_finds_no_500(site, tmp_path):
    """As an admin, so that writes are reached too. It comes last, since it changes the copy."""
    session, csrf = site.session.cookies["loadline"], site.session.cookies["csrftoken"]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/v1/schema/?format=json"]
    command += [f"--header=Cookie: loadline={session}; csrftoken={csrf}", f"--header=X-CSRFToken: {csrf}"]
    command += ["--checks=not_a_server_error", "--phases=fuzzing", "--max-examples=8", "--seed=1", "--no-color"]
    command += ["--suppress-health-check=all", "--exclude-path-regex=discovery|sync"]  # those would call a source
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]
