"""Bringing the database up to this release."""

import os
import sqlite3
from contextlib import closing

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from dsh_web import __version__
from dsh_web.core.errors import Conflict
from dsh_web.core.models import Endpoint


def bring_up_to_date() -> None:
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        graph = executor.loader.graph
        if applied.keys() - graph.nodes.keys():
            raise Conflict(f"The database was made by a newer dsh-web than this one ({__version__}). Upgrade it again.")
        if executor.migration_plan(graph.leaf_nodes()):
            if applied and connection.vendor == "sqlite":
                _copy_sqlite()
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _copy_sqlite() -> None:
    """As it is before the upgrade, less the model keys."""
    path = settings.DATA_DIR / "backups" / f"before-{__version__}-{timezone.now():%Y%m%dT%H%M%S}.sqlite3"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    partial = path.with_name("partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    with closing(sqlite3.connect(partial, isolation_level=None)) as copy:
        connection.connection.backup(copy)
        if Endpoint._meta.db_table in connection.introspection.table_names():
            copy.execute(f"UPDATE {Endpoint._meta.db_table} SET key = ''")
        copy.execute("VACUUM")  # or the keys would linger in free pages
    os.replace(partial, path)
