import os
import re
import shlex
import subprocess

import pytest

from tests.support.installation import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.process
def test_the_first_plan_runs_as_written_and_says_what_the_page_says(installation, tmp_path):
    page = ROOT / "docs" / "first-plan.md"
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    script = "".join(blocks(page, "sh")).replace("./run", shlex.quote(os.fspath(ROOT / "run")))
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=installation.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert blocks(page, "text")[0] in done.stdout
    assert (tmp_path / "review.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
