"""The manual's commands and examples are run, and its lists are checked against the code."""

import inspect
import os
import plistlib
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest
from django.core.management import get_commands, load_command_class

from dsh_web import __version__, cli
from dsh_web.core import limits, tools
from dsh_web.core.llm.profiles import PROFILES, Profile
from senses.wording.temperament_files import from_yaml
from tests.support import ROOT, need
from voice import layout

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def text(page):
    return (ROOT / "docs" / f"{page}.md").read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.S | re.M)


def run(app, script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [need("bash"), "-e", "-c", script.replace("http://127.0.0.1:3180", app.url)]
    done = subprocess.run(command, env=app.env | {"PATH": path}, cwd=app.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_api_examples(model, app):
    need("curl")
    output = run(app.start(), *blocks("api", "sh"))
    assert '"accepted": 1' in output
    assert '"answer":"Fine."' in output


def test_the_persona_example_is_imported_backed_up_and_restored(app):
    (app.folder / "personas").mkdir()
    (app.folder / "personas" / "mentor.md").write_text(*blocks("lives", "markdown"), "utf-8")
    output = run(app, "".join(blocks("lives", "sh")) + blocks("installing", "sh")[1])
    assert "startup-mentor\t创业导师\tbusiness" in output
    assert "Restored" in output
    assert (app.folder / "exported" / "startup-mentor.md").exists()


def test_connecting_and_moving_in(app):
    output = run(app, "".join(blocks("harnesses", "sh") + blocks("plugins", "sh")))
    assert output.count("is connected") == 4
    assert "enabled again" in output


def test_every_command_line_parses():
    lines = [
        line for page in PAGES for line in re.findall(r"(?:^|run |\$\()dsh-web ([a-z]+\b[^)\n]*)", _code(page), re.M)
    ]
    assert len(lines) > 20
    for line in lines:
        name, *arguments = shlex.split(line, comments=True)
        load_command_class(get_commands()[name], name).create_parser("dsh-web", name).parse_args(arguments)


def _code(page):
    return "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.S | re.M))


def test_the_other_examples():
    temperament = from_yaml(*blocks("senses", "yaml"))
    assert (temperament.sensitivity, temperament.values.valence.tau) == (1.5, 60)
    assert from_yaml("loops: {drag: 0}").loops.drag == 0
    assert len(layout.parse(*blocks("inner-voice", "text"))[0]) == 1
    assert plistlib.loads(blocks("installing", "xml")[0].encode())["KeepAlive"]


def run_python(source):
    names = {}
    exec(source, names)
    return names


def test_the_example_tool(monkeypatch):
    registered = []
    monkeypatch.setattr(tools, "register", registered.append)
    run_python(blocks("extending", "python")[0])
    assert registered[0].call({"text": "one two three"}, tools.Caller()) == {"words": 3}


def test_the_engine_example_needs_no_settings():
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    command = [sys.executable, "-c", blocks("extending", "python")[1]]
    output = subprocess.check_output(command, env=environment, cwd=ROOT, text=True)
    soon, later = map(float, output.split())
    assert soon < 0
    assert soon < later


def test_the_model_client_example(model):
    source = blocks("extending", "python")[2].replace("http://127.0.0.1:11434/v1", model.url)
    assert run_python(source)["reply"].text == "Fine."


def test_the_names_for_other_programs_exist():
    rows = re.findall(r"^\| `((?:senses|dsh_web)\.[\w.]+)` \| (.*)", text("extending"), re.M)
    assert rows
    for module, names in rows:
        for name in re.findall(r"`(\w+)`", names):
            assert hasattr(import_module(module), name), f"{module}.{name}"


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("senses.engine.playback:play", "state stimuli times"),
        ("senses.engine.state:State.begin", "temperament at"),
        ("senses.engine.stimuli:Stimulus", "at kind detail level"),
        ("senses.engine.moment:Moment", "state zone"),
        ("dsh_web.core.llm.client:complete", "target prompt patience retry"),
        ("dsh_web.core.llm.client:stream", "target prompt patience retry"),
        ("dsh_web.core.llm.client:list_models", "target"),
        ("dsh_web.core.llm.parts:Target", "url model profile_name key context_tokens"),
        ("dsh_web.core.llm.parts:Prompt", "messages tools thinking max_tokens"),
        ("dsh_web.core.llm.transport:Deadline", "seconds give_up"),
        ("dsh_web.core.tools:Tool", "name description arguments run read_only enabled about_a_mind"),
        ("dsh_web.core.tools:Tool.call", "self arguments caller"),
        ("dsh_web.core.tools:Caller", "cwd mind give_up life"),
        ("dsh_web.core.tools:register", "tool"),
        ("dsh_web.core.tools:find_tool", "name"),
        ("dsh_web.core.tools:enabled_tools", ""),
    ],
)
def test_a_signature_for_other_programs_gains_only_optional_parameters(name, parameters):
    promised = parameters.split()
    present = list(inspect.signature(resolve_name(name)).parameters.values())
    assert [each.name for each in present[: len(promised)]] == promised
    assert all(each.default is not each.empty for each in present[len(promised) :])


def test_every_preset_and_its_fields_are_named():
    assert [name for name in PROFILES if f"`{name}`" not in text("configuration")] == []
    assert [field.name for field in fields(Profile) if f"`{field.name}`" not in text("extending")] == []


def test_each_readme_links_every_page():
    for readme in ROOT.glob("README*.md"):
        content = readme.read_text("utf-8")
        assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in content] == []


def test_nothing_is_left_out(api):
    routes = [path.removeprefix("/api/v1") for path in api.get("/openapi.json")["paths"]]
    assert sorted(re.findall(r"^\| `(/\S+)` \|", text("api"), re.M)) == sorted(routes)
    assert all(f"`{tool['name']}`" in text("api") for tool in api.get("/tools")["tools"])
    assert all(f"`{name}`" in text("configuration") for name in re.findall(r"^  (\w+)", cli.USAGE, re.M))
    source = "".join(
        path.read_text("utf-8") for path in [*(ROOT / "dsh_web").rglob("*.py"), *(ROOT / "senses").rglob("*.py")]
    )
    assert set(re.findall(r"DSH_WEB_\w+", source)) == set(re.findall(r"DSH_WEB_\w+", text("configuration")))
    for name in filter(str.isupper, dir(limits)):
        value = getattr(limits, name)
        stated = f"{value // 2**20} MB" if name.endswith("BYTES") else f"{value:,}"
        assert re.search(rf" {stated}[ ,]", text("api").partition("## Limits")[2]), name
    assert f"## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        content = (page.parent / (target or page.name)).read_bytes()
        headings = re.findall(rb"^#+ (.*)", content, re.M)
        assert not anchor or anchor.encode() in [each.lower().replace(b" ", b"-") for each in headings], anchor
