"""Looking after the database's file, and telling when the database is away."""

import logging
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

from dsh_web.core.sqlite.base import reusing_connections

logger = logging.getLogger(__name__)

LEAST_FREE_BYTES = 2**20
#: Rewriting the file is worth it once this share of it is free.
WASTEFUL = 0.1


def is_outage(error: BaseException) -> bool:
    """Django leaves some of the driver's errors unwrapped, such as that of closing a cursor on a lost connection."""
    driver = connection.Database  # type: ignore[attr-defined]
    return isinstance(error, (OperationalError, InterfaceError, driver.OperationalError, driver.InterfaceError))


def disk_is_full() -> bool:
    return shutil.disk_usage(settings.DATA_DIR).free < LEAST_FREE_BYTES


@contextmanager
def held_open() -> Iterator[None]:
    """SQLite removes its side files when the last connection closes. Making them is slow, and needs free space."""
    if connection.vendor != "sqlite":
        yield
        return
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as holder, reusing_connections():
        holder.execute("SELECT 1 FROM sqlite_master").fetchall()
        yield


def read_without_side_files() -> None:
    """For a command on a full disk. If nothing else has the database open, it can do without shared memory."""
    if connection.vendor == "sqlite" and disk_is_full():
        try:
            connection.introspection.table_names()
        except OperationalError:
            connection.close()
            connection.settings_dict["OPTIONS"]["init_command"] = "PRAGMA locking_mode=EXCLUSIVE"


def give_space_back() -> None:
    """Deleted text also leaves the write-ahead log. PostgreSQL uses freed space again by itself."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    try:
        with connection.cursor() as cursor:
            [free] = cursor.execute("PRAGMA freelist_count").fetchone()
            [total] = cursor.execute("PRAGMA page_count").fetchone()
            if free > WASTEFUL * total:
                cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except OperationalError as error:
        logger.warning("The database could not be made smaller: %s", error)
