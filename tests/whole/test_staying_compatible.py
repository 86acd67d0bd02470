"""What a release offered and stored still works. Files in releases/ are only ever added: see docs/architecture.md."""

import gzip
import json
from pathlib import Path

import pytest
import yaml
from drf_spectacular.generators import SchemaGenerator

from tests.support.installation import ROOT

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
WORDING = {"warnings", "description", "title", "summary", "operationId", "tags", "default"}


def lost(old, new, path=""):
    """What `old` has and `new` lacks. Lists are sets, whose parameters are known by their names."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - (set() if path.endswith("/properties") else WORDING):
            yield from lost(old[key], new[key], f"{path}/{key}") if key in new else [f"{path}/{key}"]
    elif isinstance(old, list) and isinstance(new, list):
        yield from (f"{path}/{item}" for item in old if all(any(lost(item, other, path)) for other in new))
    elif new != (pytest.approx(old, rel=1e-9) if isinstance(old, float) else old):  # last digits vary by machine
        yield path


@pytest.fixture(scope="module")
def schema():
    return json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))


def load_yaml(text):
    return yaml.load(text, yaml.CSafeLoader)


def test_a_removal_is_noticed_and_an_addition_is_not():
    old = {"parameters": [{"name": "from"}], "properties": {"title": {"type": "string"}}}
    assert (
        list(
            lost(
                old,
                {
                    "parameters": [{"name": "to"}, {"name": "from"}],
                    "properties": {"title": {"type": "string"}, "b": {}},
                },
            )
        )
        == []
    )
    assert len(list(lost(old, {"parameters": [{"name": "start"}], "properties": {}}))) == 2


@pytest.mark.xdist_group("schema")
def test_the_documented_schema_is_the_served_one(schema):
    documented = load_yaml((ROOT / "docs" / "openapi.yaml").read_text())
    assert [*lost(documented, schema), *lost(schema, documented)] == []


@pytest.mark.xdist_group("schema")
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_the_api_keeps_what_a_release_had(release, schema):
    assert list(lost(load_yaml(gzip.decompress((release / "openapi.yaml.gz").read_bytes())), schema)) == []


@pytest.mark.process
@pytest.mark.postgres
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_what_a_release_stored_opens_whole(release, installation, write):
    installation.json("restore", write(gzip.decompress((release / "loadline.sqlite3.gz").read_bytes()), "backup"))
    for command, answer in json.loads(gzip.decompress((release / "answers.json.gz").read_bytes())).items():
        assert list(lost(answer, installation.json(*command.split()))) == [], command
