from dsh_web.core.background import mark_alive
from dsh_web.core.templatetags.pages import from_home


def test_the_first_steps_are_ticked_off(user, api, command, request):
    assert user.get("/").context["done"] == {"workspace": True, "harness": False, "model": False, "life": False}
    command("connect", "dsh")
    request.getfixturevalue("model")
    api.add_life()
    assert "Getting started" not in user.get("/").text


def test_a_stalled_beat_and_a_missing_worker_show(clock, user):
    assert "Beat has stalled" in user.get("/").text
    assert user.get("/healthz").status_code == 503
    mark_alive("beat")
    assert "No worker" in user.get("/senses/").text
    for name in ("ticks", "models", "pulse", "settle"):
        mark_alive(name)
    assert (user.get("/banners/").text.strip(), user.get("/healthz").status_code) == ("", 200)


def test_a_folder_under_home_is_shown_as_a_shell_shows_it(home):
    assert from_home(str(home / "shop")) == "~/shop"
    assert from_home(f"{home}-other/shop") == f"{home}-other/shop"
