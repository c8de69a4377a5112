"""Nothing that a release offered is taken away, and nothing new is demanded."""

import json

import pytest

from tests.site.test_backup import RELEASES

PROSE = {"description", "summary", "title", "version", "operationId", "tags"}


def broken_promises(old, new, place=""):
    if isinstance(old, dict):
        if not isinstance(new, dict):
            return [place]
        demanded = set(new.get("required") or ()) - set(old.get("required") or ()) if "properties" in old else ()
        kept = [key for key in old if key not in PROSE or place.endswith("properties")]
        broken = [each for key in kept for each in broken_promises(old[key], new.get(key, ...), f"{place}/{key}")]
        return broken + [f"{place} now needs {key}" for key in demanded]
    if isinstance(old, list):
        return [f"{place}: {item}" for item in old if new is ... or all(broken_promises(item, each) for each in new)]
    return [] if old == new else [place]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_the_routes_and_tools_of_a_release_are_all_still_there(api, release):
    present = {"openapi": api.get("/openapi.json"), "tools": api.get("/tools")["tools"]}
    assert broken_promises(json.loads((release / "api.json").read_bytes()), present) == []


def test_the_comparison_notices_a_removal_and_allows_an_addition():
    old = {"properties": {"title": {"enum": ["a"]}}}
    assert not broken_promises(old, {"properties": {"title": {"enum": ["b", "a"]}, "new": {}}})
    for new in ({"properties": {}}, {"properties": {"title": {"enum": ["b"]}}}, old | {"required": ["title"]}):
        assert broken_promises(old, new)
