"""Everything stored, as one zip file that either database can read back.

It holds `manifest.json`, a `tables/<model>.jsonl` for each model (the columns, then a row on each line), and the
managed identity files. The manifest names the migrations, so that a later release can load it as it was, then migrate.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateField, Model
from django.utils.translation import gettext as _

from dsh_web import __version__
from dsh_web.core.connection import TOKEN_NAME
from dsh_web.core.errors import Conflict, Problem
from dsh_web.core.files import keep_copy, replacing, write_atomically
from dsh_web.core.models import Endpoint, Token
from dsh_web.core.schema import bring_up_to_date
from lives.chat.models import Conversation
from lives.identity import managed_path
from lives.models import Life
from senses.engine.state import Kind
from senses.models import CustomTemperament, Mind, Stimulus
from voice import day_files
from voice.models import DayFile, Entry

FORMAT = "dsh-web backup"
#: Ways in, and signs of life, belong to the running installation. Embeddings are large, and are made again.
LEFT_OUT = {
    *("sessions.session", "core.signinlink", "core.passwordattempt", "core.heartbeat"),
    *("memory.vector", "memory.vectorindex"),
}
SECRET = ("core.endpoint", "key")


def has_data() -> bool:
    """Whether there is more than a first start leaves."""
    tables = [
        *(model.objects for model in (Entry, Life, Conversation, Endpoint, CustomTemperament)),
        Stimulus.objects.exclude(kind=Kind.TEMPERAMENT),
        Mind.objects.filter(fallback=False),
        Token.objects.exclude(name=TOKEN_NAME),
    ]
    return any(table.exists() for table in tables) or any(user.has_usable_password() for user in User.objects.all())


def back_up(path: Path) -> None:
    manifest = {
        "format": FORMAT,
        "version": __version__,
        "migrations": MigrationExecutor(connection).loader.graph.leaf_nodes(),
    }
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, _snapshot():
        archive.writestr("manifest.json", json.dumps(manifest))
        for model in apps.get_models(include_auto_created=True):
            if (label := model._meta.label_lower) not in LEFT_OUT:
                columns = [field.attname for field in model._meta.concrete_fields if (label, field.name) != SECRET]
                with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as table:
                    table.write(json.dumps(columns).encode() + b"\n")
                    for row in model._base_manager.order_by("pk").values_list(*columns).iterator():
                        table.write(json.dumps(row, default=str).encode() + b"\n")
        for life_id in Life.objects.values_list("id", flat=True):
            if managed_path(life_id).is_file():
                archive.writestr(f"identities/{life_id}.md", managed_path(life_id).read_bytes())


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's data, with no writer kept waiting. Our own `atomic` would take SQLite's write lock."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    """Checked from end to end, before anything is changed."""
    with ExitStack() as stack:
        with _blaming_the_file(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
            if _manifest(archive)["format"] != FORMAT or archive.testzip():
                raise ValueError
            migrations = _migrations(archive)
        if migrations - MigrationExecutor(connection).loader.graph.nodes.keys():
            raise Conflict(_("This backup was made by a newer dsh-web. Upgrade first."))
        yield archive


@contextmanager
def _blaming_the_file(path: object) -> Iterator[None]:
    """Only around reading it. An error anywhere else is ours."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, IntegrityError) as error:
        raise Problem(_("%(path)s is not a dsh-web backup, or it is damaged.") % {"path": path}) from error


def _unfinished_marker() -> Path:
    return settings.DATA_DIR / "restore-unfinished"


def unfinished_restore_warning() -> str:
    if not _unfinished_marker().exists():
        return ""
    return _("A restore was stopped before its end, so data may be missing. Run it again.")


def restore(archive: zipfile.ZipFile) -> None:
    executor = MigrationExecutor(connection)
    targets = sorted(_migrations(archive))
    later_apps = executor.loader.migrated_apps - {app for app, _name in targets}
    _unfinished_marker().touch()
    try:
        executor.migrate([*targets, *((app, None) for app in later_apps)])
        models = list(executor.loader.project_state(targets).apps.get_models(include_auto_created=True))
        with transaction.atomic(), connection.cursor() as cursor:
            for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
                cursor.execute(statement)
            for model in models:
                if model._meta.label_lower not in LEFT_OUT:
                    with _blaming_the_file(archive.filename):
                        _load_table(archive, model)
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
            with _blaming_the_file(archive.filename):
                connection.check_constraints()
            _restore_identities(archive)  # before the commit, so that no life is ever there without its file
    except Problem:  # nothing has changed
        _unfinished_marker().unlink()
        raise
    finally:
        bring_up_to_date()
    day_files.mark_stale(DayFile.objects.values_list("day", flat=True))
    day_files.write_stale()
    _unfinished_marker().unlink()


def _manifest(archive: zipfile.ZipFile) -> Any:
    return json.loads(archive.read("manifest.json"))


def _migrations(archive: zipfile.ZipFile) -> set[tuple[str, str]]:
    return {(app, name) for app, name in _manifest(archive)["migrations"]}


def _load_table(archive: zipfile.ZipFile, model: type[Model]) -> None:
    with archive.open(f"tables/{model._meta.label_lower}.jsonl") as table:
        columns = json.loads(next(table))
        times = {field.attname: field for field in model._meta.concrete_fields if isinstance(field, DateField)}
        while rows := [dict(zip(columns, json.loads(line), strict=True)) for line in islice(table, 2000)]:
            model._base_manager.bulk_create(
                model(**row | {name: field.to_python(row[name]) for name, field in times.items()}) for row in rows
            )


def _restore_identities(archive: zipfile.ZipFile) -> None:
    names = set(archive.namelist())
    for life_id in Life.objects.values_list("id", flat=True):
        if (name := f"identities/{life_id}.md") in names:
            Life._meta.pk.run_validators(life_id)  # it is about to be part of a path
            path = managed_path(life_id)
            content = archive.read(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_file() and path.read_bytes() != content:
                keep_copy(path)
            write_atomically(path, content)
