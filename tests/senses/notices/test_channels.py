"""The real Apprise, against stand-ins on loopback."""

import io
import json
import logging
import zipfile

import pytest
from django.utils import timezone

from senses.notices import delivering
from senses.notices.channels import add_channel, channels
from senses.notices.models import Delivery, Notice
from senses.pages.notices import EXAMPLES
from tests.support import eventually
from tests.support.app import free_port
from tests.support.server import Scripted
from tests.support.work import red

SECRET = "s3cretkey42"


class Service(Scripted):
    def __init__(self):
        self.bodies = []
        self.status = 200
        self.hangs = False

    def handle(self, http, body):
        self.bodies.append(json.dumps(body, ensure_ascii=False))
        if self.hangs:
            self.closing.wait(5)
        http.answer({"code": 200}, self.status)

    @property
    def address(self):
        return self.origin.removeprefix("http://")


@pytest.fixture
def app_log():
    """What reaches the root logger. `caplog` also listens to loggers that do not propagate."""
    handler = logging.StreamHandler(io.StringIO())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


@pytest.fixture
def service():
    with Service() as running:
        yield running


@pytest.fixture
def notice(clock, mind):
    mind.timezone = "UTC"
    mind.save()
    text = "“@all <!channel> password=hunter22” has been open for 3 days."
    return Notice.objects.create(mind=mind, kind="loop", at=timezone.now(), text=text, why="Because.")


@pytest.mark.parametrize(
    "url", ["json://HOST/KEY", "ntfy://HOST/KEY?mode=private", "bark://HOST/KEY", "mmost://HOST/KEY"]
)
def test_a_notice_arrives_once_redacted_and_calls_nobody(service, notice, url):
    add_channel(url.replace("HOST", service.address).replace("KEY", SECRET))
    delivering.queue_deliveries(notice)
    for _twice in range(2):
        delivering.deliver(Delivery.objects.get().pk)
    [body] = service.bodies
    assert ("has been open" in body, "/senses/project/?at=" in body) == (True, True)
    assert [word for word in ("@all", "<!channel>", "hunter22") if word in body] == []


def test_a_failing_channel_is_tried_a_few_times_and_shown(clock, service, notice, user, app_log):
    service.status = 403
    user.post("/settings/notices/channels/", {"url": f"json://{service.address}/{SECRET}"})
    delivering.queue_deliveries(notice)
    for _minute in range(12):
        delivering.deliver(Delivery.objects.get().pk)
        clock.shift(60)
    page = user.get("/settings/notices/").text
    assert (len(service.bodies), Delivery.objects.get().state, "403" in page) == (4, "failed", True)
    assert SECRET not in page + app_log.getvalue() + str(list(Delivery.objects.values()))


def test_the_test_button_names_the_cause(service, user, monkeypatch):
    def result(url):
        monkeypatch.setenv("DSH_WEB_NOTIFY_URLS", url)
        return user.post(f"/settings/notices/channels/{channels()[0].key}/test/", follow=True).text

    assert "took the test" in result(f"json://{service.address}/a")
    assert "was refused" in result(f"json://127.0.0.1:{free_port()}/a")
    assert "not a URL that Apprise knows" in result("pigeon://roof")
    service.hangs = True
    assert "did not answer in time" in result(f"json://{service.address}/a?rto=0.2")


@pytest.mark.parametrize("example", [url for _name, url in EXAMPLES])
def test_each_example_is_a_form_that_apprise_takes(example):
    add_channel(
        example.replace("BOT_TOKEN", "123456789:abcdefg_hijklmnop")
        .replace("CHAT_ID", "12345")
        .replace("HOST", "localhost")
    )
    assert len(channels()) == 1


def test_the_running_app_tells_a_channel_and_claude_code_and_backs_up_no_url(app, service, tmp_path):
    hour = timezone.now().hour
    app.env |= {"DSH_WEB_SETTLE_SECONDS": "0.5", "TZ": f"Etc/GMT{hour - 12:+d}"}  # noon there
    app.python(f"from senses.notices.channels import add_channel; add_channel('json://{service.address}/{SECRET}')")
    app.start()
    for _run in range(7):
        app.send(session="one", **red())
    eventually(lambda: service.bodies)
    hook = json.dumps({"hook_event_name": "SessionStart", "session_id": "two"})
    outputs = [json.loads(app.run("hook", "claude-code", stdin=hook).stdout) for _twice in range(2)]
    assert (outputs[0]["systemMessage"].startswith("[dsh-web] pytest has failed"), outputs[1]) == (True, {})
    app.kill()
    app.start().run("backup", tmp_path / "all.zip")
    assert (app.get("/notices")["total"], len(service.bodies)) == (1, 1)
    with zipfile.ZipFile(tmp_path / "all.zip") as backup:
        assert not any(SECRET.encode() in backup.read(name) for name in backup.namelist())
