"""A private PostgreSQL and Redis on loopback.

`python -m tests.support.services COMMAND…` runs the command with TEST_DATABASE_URL set, and so the tests on PostgreSQL.
"""

import glob
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support import need
from tests.support.app import Process, free_port


class Service:
    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="dsh-web-service-")), free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def restart(self):
        self.stop()
        self.start()


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [need("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = Process(command, self.folder / "log", cwd=self.folder)
        self.process.wait_for("Ready to accept")

    def stop(self):
        self.process.stop(signal.SIGKILL)


class Postgres(Service):
    @property
    def url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        self.programs = Path(need("initdb", path=os.pathsep.join(glob.glob("/usr/lib/postgresql/*/bin")))).parent
        self.options = {"cwd": self.folder} | ({"user": "postgres"} if os.geteuid() == 0 else {})  # it refuses root
        if "user" in self.options:
            shutil.chown(self.folder, "postgres")
        command = [self.programs / "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(command, check=True, capture_output=True, **self.options)

    def start(self):
        command = [
            self.programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            "-N",
            "300",
        ]
        self.process = Process([*command, "-c", "fsync=off"], self.folder / "log", **self.options)
        self.process.wait_for("ready to accept")

    def stop(self):
        self.process.stop(signal.SIGQUIT)


def new_database(url, template="template0"):
    name = f"d{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template.rpartition('/')[2]}")
    return f"{url.rpartition('/')[0]}/{name}"


if __name__ == "__main__":
    with Postgres() as postgres:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": postgres.url}))
