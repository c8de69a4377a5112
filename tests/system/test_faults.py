import random
import shlex
import subprocess
import time
from datetime import timedelta

import psutil
import pytest
from django.utils import timezone

from dsh_web.core.claims import held
from lives.chat.models import Conversation, Message
from senses import tasks
from senses.history.minds import save_mind
from senses.history.snapshot import look
from tests.benchmarks.measuring import signed_in
from tests.conftest import POSTGRES
from tests.support import eventually, need
from tests.support.model import Say, hang
from tests.system.load import Load


@pytest.fixture
def busy(model, app):
    model.default = Say(["Fi", 0.1, "ne."])
    app.env |= {"DSH_WEB_PULSE_SECONDS": "0.5", "DSH_WEB_SETTLE_SECONDS": "0.5"}
    return app


def test_twenty_kills_lose_and_double_nothing(busy):
    pauses = random.Random(1)
    with Load(busy.start()) as load:
        for _kill in range(20):
            load.goes_on()
            time.sleep(pauses.random() / 3)
            busy.kill()
            busy.start()
    load.check()


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE") or bool(POSTGRES), reason="needs Linux's prlimit, and SQLite")
def test_a_full_disk_is_refused_and_then_outlived(busy):
    server = psutil.Process(busy.start().server.popen.pid)
    with Load(busy) as load:
        load.goes_on()
        server.rlimit(psutil.RLIMIT_FSIZE, (100, psutil.RLIM_INFINITY))  # every write past a file's 100th byte fails
        eventually(lambda: load.statuses[503] > 60)
        server.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        load.goes_on()
    load.check()


def test_a_read_only_workspace_and_a_hung_model(model, busy):
    busy.workspace.chmod(0o555)
    model.default = stuck = hang()
    with Load(busy.without_root_rights().start()) as load:
        eventually(lambda: "cannot be written" in busy.run("status").stderr)
        load.goes_on()
        assert "Ticks: on time" in busy.run("status").stdout
        stuck.text += ["Fine."]
        stuck.text[0].set()
        busy.workspace.chmod(0o755)
        eventually(lambda: "cannot be written" not in busy.run("status").stderr)
    load.check()


def test_the_clock_set_back(clock, api, mind, workspace):
    api.tool("sense_unresolved_weight", add="before")
    api.send("message")
    mind.temperament = "steady"
    save_mind(mind)
    tasks.sample_pulse()
    tasks.settle()
    clock.shift(-3600)
    api.tool("sense_unresolved_weight", resolve="before")
    api.send("message")
    mind.temperament = "classic"
    save_mind(mind)
    for _hour in range(3):
        tasks.sample_pulse()
        tasks.settle()
        clock.shift(3600)
    loops = api.reading("unresolved_weight")
    assert (loops["count"], loops["resolved_count"], api.reading("need_tension")["dialogue_turns"]) == (0, 1, 2)
    assert look(mind).moment.state.temperament.sensitivity == 0


def test_the_clock_set_forward_by_a_year(clock, api):
    api.send("praise")
    api.tool("sense_unresolved_weight", add="old")
    clock.shift(365 * 86_400)
    tasks.sample_pulse()
    tasks.settle()
    assert (api.reading("affect_core")["valence"], api.reading("unresolved_weight")["total_weight"]) == (
        pytest.approx(-0.13),
        1,
    )


def test_across_a_daylight_saving_change(clock, api):
    clock.move_to("2026-11-01T05:30:00+00:00", tick=False)
    api.post("/minds", slug="ny", timezone="America/New_York")
    api.send("message", mind="ny")
    clock.shift(3600)
    reading = api.reading("time_sense", "ny")
    assert (reading["local_time"], reading["elapsed_since_last_interaction"]) == ("01:30", 60)


@pytest.mark.parametrize(("seconds", "is_held"), [(0, True), (-60, False), (3600, False)])
def test_a_claim_lapses_whichever_way_the_clock_has_moved(clock, api, seconds, is_held):
    conversation = Conversation.objects.get(pk=api.post("/conversations")["id"])
    conversation.messages.create(claimed_at=timezone.now() + timedelta(seconds=seconds))
    assert Message.objects.filter(held()).exists() == is_held


@pytest.mark.skipif(bool(POSTGRES), reason="the disk is SQLite's")
def test_on_a_disk_that_is_really_full_pages_open_and_a_backup_is_made(app, tmp_path):
    app.start().stop()
    script = f"""
        cp -r {app.data} {tmp_path}/small/dsh-web
        export DSH_HOME={tmp_path}/small
        {shlex.join(app.program)} serve --no-browser --port {app.port} & server=$!
        read line; cat /dev/zero >$DSH_HOME/filler 2>/dev/null; echo filled
        read line; kill $server; wait; cat /dev/zero >>$DSH_HOME/filler 2>/dev/null
        {shlex.join(app.program)} backup {tmp_path}/rescued.zip
    """
    (tmp_path / "small").mkdir()
    sandbox = [
        need("bwrap"),
        "--die-with-parent",
        "--dev-bind",
        "/",
        "/",
        "--size",
        "8000000",
        "--tmpfs",
        tmp_path / "small",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*sandbox, "sh", "-c", script], env=app.env, **pipes) as shell:
        app.link = next(line for line in shell.stdout if "/sign-in/" in line).split()[-1]
        with signed_in(app) as browser:
            print(file=shell.stdin, flush=True)
            next(line for line in shell.stdout if "filled" in line)
            health = browser.get("/healthz")
            diary = browser.get("/settings/voice/")
        output = shell.communicate("\n")[0]
    assert (health.status_code, "disk" in health.json()["failing"]) == (503, True)
    assert (diary.status_code, "The disk is full" in diary.text) == (200, True)
    assert ("Backed up" in output, (tmp_path / "rescued.zip").exists()) == (True, True)
