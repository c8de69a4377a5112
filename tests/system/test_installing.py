"""A wheel, and `uv tool install` from a git URL, each doing the main job outside the checkout.

Installing fetches packages, which a test must not do. `.ci/run` installs both, and names them in INSTALLED_PROGRAMS.
"""

import os

import httpx
import pytest

from tests.support import eventually
from tests.support.harness import MessagesModel, real_harness


@pytest.mark.parametrize("program", os.environ.get("INSTALLED_PROGRAMS", "").split())
def test_an_installed_program_does_the_main_job(new_app, program):
    app = new_app(program=(program,)).start()
    assert "site-packages" in app.python("import senses; print(senses.__file__)")
    app.run("connect", "dsh")
    with httpx.Client(
        base_url=app.url, headers={"Accept-Language": "zh-CN"}, follow_redirects=True, timeout=120
    ) as browser:
        assert "感官" in browser.get(app.link).text
        for name in ("site.css", "chat/composer.js", "admin/css/base.css", "django_htmx/htmx-2.min.js"):
            assert browser.get(f"/static/{name}").status_code == 200
    with MessagesModel() as agent, real_harness(app, agent) as harness:
        agent.script = [[("sense_all", {})]]
        harness.run("Perfect!")
        assert "bright" in agent.seen
    eventually(lambda: app.reading("need_tension")["dialogue_turns"] == 1)
