"""The real program, in its own process and home."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import uuid

import httpx

from tests.support import eventually, need
from tests.support.forking import Forked, run_forked

PROGRAM = (sys.executable, "-m", "dsh_web")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Process:
    def __init__(self, command, log, **options):
        self.log = log
        with log.open("w") as file:
            self.popen = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options)

    @property
    def output(self):
        return self.log.read_text("utf-8")

    def wait_for(self, pattern):
        def look():
            alive = self.popen.poll() is None
            found = re.search(pattern, self.output)
            assert found or alive, self.output
            return found

        return eventually(look)

    def stop(self, how=signal.SIGINT):
        self.popen.send_signal(how)
        try:
            return self.popen.wait(30)
        finally:
            self.popen.kill()


class ForkedProcess(Process):
    def __init__(self, arguments, log, env, cwd):
        self.log = log
        log.write_text("")
        self.popen = Forked(arguments, [os.devnull, log, log], env, cwd)


class App:
    def __init__(self, folder, program=PROGRAM, may_fork=False):
        self.folder, self.program, self.processes = folder, program, []
        self.may_fork = may_fork
        self.home, self.workspace = folder / "dsh", folder / "project"
        self.data = self.home / "dsh-web"
        self.workspace.mkdir(parents=True, exist_ok=True)
        self.env = os.environ | {"DSH_HOME": str(self.home), "PYTHONUTF8": "1"}
        self.port, self.token = free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=f"{self.url}/api/v1", timeout=120, trust_env=False)

    @property
    def forks(self):
        return self.may_fork and self.program == PROGRAM

    def run(self, *arguments, code=0, stdin=""):
        words = [str(argument) for argument in arguments]
        where = {"env": self.env, "cwd": self.folder}
        if self.forks:
            done = run_forked(words, stdin, **where)
        else:
            done = subprocess.run([*self.program, *words], input=stdin, capture_output=True, text=True, **where)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def spawn(self, *arguments):
        words = [str(argument) for argument in arguments]
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        where = {"env": self.env, "cwd": self.folder}
        process = ForkedProcess(words, log, **where) if self.forks else Process([*self.program, *words], log, **where)
        self.processes.append(process)
        return process

    def without_root_rights(self):
        """Root reads and writes everything, until it gives that up."""
        if os.geteuid() == 0:
            self.program = (need("setpriv"), "--bounding-set=-dac_override,-dac_read_search", *self.program)
        return self

    def start(self, *arguments):
        arguments = arguments or ("--workspace", self.workspace)
        self.server = self.spawn("serve", "--no-browser", "--port", self.port, *arguments)
        self.link = self.server.wait_for(r"http\S+/sign-in/\S+(?=\n)")[0]
        self.token = self.token or self.run("token", "create", "tests").stdout.strip()
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        return self

    def stop(self):
        return self.server.stop()

    def kill(self):
        self.server.stop(signal.SIGKILL)

    def close(self):
        self.http.close()
        for process in self.processes:
            process.stop(signal.SIGKILL)

    @property
    def connection(self):
        return json.loads((self.data / "connection.json").read_text())

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def post(self, path, **body):
        response = self.http.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def send(self, kind, **fields):
        return self.post("/events", events=[{"id": uuid.uuid4().hex, "kind": kind} | fields])

    def reading(self, sense, mind="default"):
        return self.get(f"/minds/{mind}/senses")[sense]["reading"]

    def python(self, code):
        """Run this against the app's own database, and return what it prints."""
        return self.run("shell", "--verbosity", "0", "--command", code).stdout.strip()
