"""Two web processes, two workers and a beat, on real PostgreSQL and Redis."""

import signal
import threading
import time

import pytest

from tests.support import eventually
from tests.support.model import Say
from tests.support.services import Postgres, Redis
from tests.support.work import GREEN, red, say
from tests.system.load import Load


class Cluster:
    def __init__(self, new_app, postgres, redis):
        self.postgres, self.redis = postgres, redis
        self.one, self.two = new_app(), new_app()
        for app in (self.one, self.two):
            app.env |= {"DSH_WEB_DATABASE_URL": postgres.url, "DSH_WEB_REDIS_URL": redis.url}
            app.env |= {"DSH_WEB_PULSE_SECONDS": "1", "DSH_WEB_SETTLE_SECONDS": "1"}
        self.two.processes, self.two.token = self.one.processes, self.one.start().token
        self.two.start()
        self.workers, self.beat = [self.run("worker"), self.run("worker")], self.run("beat")

    def run(self, command):
        process = self.one.spawn(command)
        process.wait_for("is running")
        return process


@pytest.fixture
def cluster(model, new_app):
    with Postgres() as postgres, Redis() as redis:
        yield Cluster(new_app, postgres, redis)


def test_a_reply_is_followed_through_the_other_process_and_a_second_beat_doubles_nothing(model, cluster):
    model.script = [Say(["So far", go := threading.Event(), ", and the rest."])]
    path = f"/conversations/{cluster.one.post('/conversations')['id']}"
    cluster.one.post(f"{path}/messages", text="Hi")
    eventually(lambda: cluster.two.get(path)["messages"][1]["text"] == "So far")
    go.set()
    eventually(lambda: cluster.two.get(path)["messages"][1]["state"] == "done")

    cluster.run("beat")
    began = time.monotonic()
    for name in "abc":
        (cluster.one.workspace / name).touch()
    eventually(lambda: cluster.two.reading("workspace_pulse")["samples"] >= 8)
    reading = cluster.one.reading("workspace_pulse")
    assert reading["activity_level"] == 3 / 20
    assert reading["samples"] <= (time.monotonic() - began) / 0.8 + 2
    assert [process.stop(signal.SIGTERM) for process in (*cluster.workers, cluster.beat)] == [0, 0, 0]


def test_kills_and_restarts_lose_and_double_nothing(model, cluster):
    model.default = Say(["Fi", 0.1, "ne."])
    with Load(cluster.one, cluster.two) as load:
        for kill in range(20):
            load.goes_on()
            if kill % 4 < 2:
                cluster.workers[kill % 2].stop(signal.SIGKILL)
                cluster.workers[kill % 2] = cluster.run("worker")
            else:
                (app := (cluster.one, cluster.two)[kill % 2]).kill()
                app.start()
        for service in (cluster.redis, cluster.postgres):
            service.stop()
            time.sleep(3)
            service.start()
            load.goes_on()
    load.check()


def test_without_redis_there_is_no_separate_worker(app):
    assert "DSH_WEB_REDIS_URL" in app.run("worker", code=1).stderr


def test_two_workers_and_a_kill_make_one_notice_for_a_stuck_session(cluster):
    cluster.run("beat")
    for step in [say("Fix the total"), *[red()] * 8]:
        cluster.one.send(session="one", **step)
    cluster.workers[0].stop(signal.SIGKILL)
    cluster.run("worker")
    eventually(lambda: cluster.two.get("/notices")["notices"])
    cluster.workers[1].stop(signal.SIGKILL)
    cluster.run("worker")
    cluster.two.send(session="one", **GREEN)
    eventually(lambda: "has since ended" in cluster.one.get("/notices")["notices"][-1]["text"])
    assert [notice["kind"] for notice in cluster.one.get("/notices")["notices"]] == ["stuck"]
