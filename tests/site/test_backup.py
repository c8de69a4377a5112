import json
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest
from django.core.management import CommandError

from dsh_web.core.background import mark_alive
from tests.support import DATA, eventually
from tests.support.services import Postgres
from tests.system.release import KEY, fill, observe

RELEASES = sorted((DATA / "releases").glob("*"))


@pytest.fixture
def postgres():
    with Postgres() as server:
        yield server


def test_a_backup_made_while_serving_moves_sqlite_to_postgresql(model, postgres, new_app):
    first, second = new_app("first"), new_app("second")
    at, file = fill(first), first.folder / "backup.zip"
    first.run("backup", file)
    seen = observe(first, at)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with zipfile.ZipFile(file) as archive:
        assert not any(KEY.encode() in archive.read(name) for name in archive.namelist())
    assert "--yes" in first.run("backup", file, code=1).stderr
    assert "already running" in first.run("restore", file, "--yes", code=1).stderr
    second.env["DSH_WEB_DATABASE_URL"], second.token = postgres.url, first.token
    second.run("restore", file)
    assert observe(second.start("--no-browser"), at) == seen
    assert second.send("praise")["accepted"] == 1
    assert len(list(second.home.glob("inner-voice/*.md"))) == 1


def test_restore_replaces_data_only_when_told_to_and_never_with_a_damaged_file(app):
    file, damaged = app.folder / "backup.zip", app.folder / "damaged.zip"
    app.run("lives", "import", DATA / "personas" / "plain.md")
    app.run("backup", file)
    app.run("lives", "import", DATA / "personas" / "colon.md")
    damaged.write_bytes(file.read_bytes()[:2000] + b"x" * 50 + file.read_bytes()[2050:])
    assert "--yes" in app.run("restore", file, code=1).stderr
    assert "damaged" in app.run("restore", damaged, "--yes", code=1).stderr
    assert len(app.run("lives", "list").stdout.splitlines()) == 2
    app.run("restore", file, "--yes")
    assert len(app.run("lives", "list").stdout.splitlines()) == 1
    app.run("restore", next(app.data.glob("backups/before-restore-*")), "--yes")
    assert len(app.run("lives", "list").stdout.splitlines()) == 2


def test_a_token_alone_is_data_and_a_damaged_database_is_named(new_app):
    app = new_app()
    app.run("backup", file := app.folder / "backup.zip")
    app.run("token", "create", "mine")
    assert "--yes" in app.run("restore", file, code=1).stderr
    (app.data / "db.sqlite3").write_text("junk" * 2000)
    assert "is damaged. Move it away" in app.run("restore", file, "--yes", code=1).stderr
    (app.data / "db.sqlite3").unlink()
    app.run("restore", file)


def test_restore_waits_for_the_workers_of_other_machines(command, settings):
    settings.REDIS_URL = "unused"
    mark_alive("models")
    with pytest.raises(CommandError, match="Stop every process"):
        command("restore", "backup.zip", "--yes")


def contains(found, expected):
    """A later release may add keys."""
    if isinstance(expected, dict):
        return all(key in found and contains(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(contains, found, expected))
    return found == (pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("way", ["folder", "backup", "backup on PostgreSQL"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_what_a_release_stored_opens_whole(new_app, release, way, request):
    app, expected = new_app(), json.loads((release / "expected.json").read_bytes())
    if way == "backup on PostgreSQL":
        app.env["DSH_WEB_DATABASE_URL"] = request.getfixturevalue("postgres").url
    if way == "folder":
        shutil.copytree(release / "home", app.home)
    else:
        app.run("restore", release / "backup.zip")
    app.run("token", "revoke", "tests")
    app.start()
    assert contains(observe(app, expected["at"]), expected["seen"])
    eventually(lambda: [path.read_text() for path in app.home.glob("inner-voice/*")] == [expected["day_file"]])


def test_sqlite_is_copied_before_it_is_migrated_and_a_newer_one_is_refused(new_app):
    app = new_app()
    app.run("status")
    app.python(f"Endpoint.objects.create(name='x', url='http://127.0.0.1', key='{KEY}')")
    app.run("migrate", "chat", "zero")
    app.start().stop()
    [copy] = app.data.glob("backups/*")
    assert KEY.encode() not in copy.read_bytes()
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT name FROM core_endpoint").fetchall() == [("x",)]
    with closing(sqlite3.connect(app.data / "db.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('senses', '9999_later', '2030-01-01')"
        )
    assert "newer dsh-web" in app.run("serve", "--port", 0, code=1).stderr
