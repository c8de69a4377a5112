import gc
import os
import shutil
import sys
from datetime import UTC, datetime

import hypothesis
import pytest
from django.core.management import call_command
from django.utils import translation

from dsh_web.core import tokens
from dsh_web.core.llm import client as model_client
from senses.workspace.watching import choose_default
from tests.support.api import Api
from tests.support.app import App
from tests.support.model import Model
from tests.support.services import new_database

POSTGRES = os.environ.get("TEST_DATABASE_URL")

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """On PostgreSQL, only the tests that use it are run again. A `new_app` chooses its own database."""
    if POSTGRES:
        uses = {"db", "transactional_db", "migrated"}
        items[:] = [item for item in items if uses & set(item.fixturenames)]


def pytest_collection_finish():
    """What is imported by now lives to the end, so the garbage collector need not walk it again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, settings, monkeypatch):
    """Each test has a home folder of its own, which is also where it starts."""
    folder = tmp_path / "home"
    settings.DSH_HOME = folder / ".dsh"
    settings.DATA_DIR = settings.DSH_HOME / "dsh-web"
    settings.DATA_DIR.mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("DSH_HOME", str(settings.DSH_HOME))
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE", raising=False)
    monkeypatch.chdir(folder)
    yield folder
    translation.deactivate()


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    return folder


@pytest.fixture
def clock(time_machine):
    """Stands at noon until it is shifted. Ask for it before `mind`."""
    time_machine.move_to(datetime(2026, 11, 10, 12, tzinfo=UTC), tick=False)
    return time_machine


@pytest.fixture
def mind(db, workspace):
    return choose_default([str(workspace)])


@pytest.fixture
def api(mind):
    return Api(tokens.create_token("tests"))


@pytest.fixture
def user(client, mind):
    """A browser that is signed in."""
    client.force_login(tokens.owner())
    return client


@pytest.fixture
def command(db, capsys):
    def run(*arguments):
        capsys.readouterr()
        call_command(*map(str, arguments))
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def model(monkeypatch):
    """A scripted model, set as the environment's endpoint. Ask for it before `app`."""
    with Model() as scripted:
        for name, value in scripted.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(model_client, "BACKOFF_SECONDS", (0, 0))
        yield scripted


@pytest.fixture
def may_fork():
    """Whether the program may be started from a process that has its libraries imported."""
    return sys.platform == "linux"


@pytest.fixture
def new_app(tmp_path, may_fork):
    """Makes the real program a home that it has never run in."""
    made = []

    def make(name="fresh", **options):
        made.append(App(tmp_path / name, may_fork=may_fork, **options))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    first = App(tmp_path_factory.mktemp("migrated"))
    first.env["HOME"] = str(first.folder)
    if POSTGRES:
        first.env["DSH_WEB_DATABASE_URL"] = new_database(POSTGRES)
    first.token = first.run("token", "create", "tests").stdout.strip()
    first.close()
    return first


@pytest.fixture
def app(tmp_path, migrated, may_fork):
    """The real program, not yet started."""
    made = App(tmp_path / "app", may_fork=may_fork)
    shutil.copytree(migrated.data, made.data)
    made.token = migrated.token
    if POSTGRES:
        made.env["DSH_WEB_DATABASE_URL"] = new_database(POSTGRES, migrated.env["DSH_WEB_DATABASE_URL"])
    yield made
    made.close()
