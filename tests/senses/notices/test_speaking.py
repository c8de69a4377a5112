import random
import uuid
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from senses.history.settling import settle_mind
from senses.models import Mind
from senses.notices.channels import add_channel
from senses.notices.models import Delivery, Notice, NoticeSettings
from senses.notices.speaking import speak, would_have_said
from tests.support.work import DONE, GREEN, Session, edit, red, say

HOUR = 3600


@pytest.fixture
def session(clock, api, mind):
    Mind.objects.update(timezone="UTC")
    return Session(api, clock)


def wait(clock, seconds, step=60):
    for _tick in range(seconds // step):
        clock.shift(step)
        speak()


def kinds():
    return [notice.kind for notice in Notice.objects.reverse()]


def test_a_stuck_session_gives_exactly_one_which_says_when_it_has_ended(clock, api, session):
    session.do(say("fix the total"), *[red()] * 6)
    speak()
    assert kinds() == []
    for step in [*[red()] * 4, DONE]:
        session.do(step)
        speak()
    text = "pytest has failed the same way 7 times in 6 minutes in project."
    assert [notice["text"] for notice in api.get("/notices")["notices"]] == [text]
    wait(clock, HOUR)
    assert [notice.text for notice in Notice.objects.all()] == [f"{text} That has since ended."]


@pytest.mark.parametrize(("then", "expected"), [([], ["left_red"]), ([say("wait")], []), ([GREEN], [])])
def test_a_check_left_red_with_nobody_there(clock, session, then, expected):
    session.do(say("fix it"), red(), DONE, *then)
    wait(clock, 8 * 60)
    assert kinds() == []
    wait(clock, HOUR)
    assert kinds() == expected


def test_late_events_muting_and_a_pause_cause_none(clock, api, session, mind):
    at = timezone.now() - timedelta(minutes=11)
    late = [
        step | {"id": f"e{n}", "session": "late", "at": at.isoformat()} for n, step in enumerate([*[red()] * 7, DONE])
    ]
    api.post("/events", events=late)
    speak()
    session.do(*[red()] * 7)
    config = NoticeSettings.load()
    NoticeSettings.objects.update(muted_kinds=["stuck"])
    speak()
    NoticeSettings.objects.update(muted_kinds=[])
    config.muted_minds.add(mind)
    speak()
    config.muted_minds.clear()
    Mind.objects.update(paused=True)
    speak()
    assert kinds() == []
    Mind.objects.update(paused=False)
    speak()
    assert [notice.session for notice in Notice.objects.all()] == ["one"]


def test_unread_notices_double_the_wait_and_the_budget_ends_it(clock, api, session):
    def failures_until_told(name):
        before = Notice.objects.count()
        for count in range(1, 13):
            Session(api, clock, name).do(red())
            speak(gentle=False)
            if Notice.objects.count() > before:
                return count
        return None

    NoticeSettings(urgent_budget=3).save()
    assert [failures_until_told(name) for name in "abcd"] == [7, 7, 10, None]


def test_at_night_it_is_only_in_the_inbox(clock, session, user):
    add_channel("json://127.0.0.1:9/hook")
    clock.move_to("2026-11-11T02:00:00+00:00", tick=False)
    session.do(*[red()] * 7)
    speak()
    assert (kinds(), Delivery.objects.count()) == (["stuck"], 0)
    assert ">1<" in user.get("/notices/badge/").text
    assert "/senses/project/?at=2026-11-11T02" in user.get("/notices/").text
    assert Notice.objects.get().read


def test_after_a_weekend_of_sleep_there_is_no_burst(clock, api, session):
    for title in "abc":
        api.tool("sense_unresolved_weight", add=title)
    session.do(say("fix it"), *[red()] * 7, DONE)
    clock.shift(72 * HOUR)
    wait(clock, HOUR, step=300)
    assert kinds() == ["loop"]


def test_a_month_of_ordinary_work(clock, api, session, mind):
    """Five days a week. Most red checks are mended, two are left, and one loop stays open for four days."""
    add_channel("json://127.0.0.1:9/hook")
    chance = random.Random(1)
    for day in range(30):
        for hour in range(24):
            clock.move_to(datetime(2026, 11, 16, hour, 0, tzinfo=UTC) + timedelta(days=day), tick=False)
            if day % 7 < 5 and hour in (10, 14, 17):
                steps = [say("add a footer"), *[red(), edit()] * chance.randrange(3), GREEN, DONE]
                steps = [say("try this"), red(), DONE] if (day, hour) in ((3, 17), (17, 14)) else steps
                api.post("/events", events=[step | {"id": uuid.uuid4().hex, "session": str(day)} for step in steps])
                settle_mind(mind)
            if (day, hour) in ((7, 10), (11, 10)):
                api.tool("sense_unresolved_weight", **{"add" if day == 7 else "resolve": "The flaky test"})
            wait(clock, 15 * 60, step=15 * 60)
        Notice.objects.update(read=True)
    assert Counter(kinds()) == {"left_red": 2, "loop": 1, "check_in": 4}
    assert all(7 <= delivery.notice.at.hour < 23 for delivery in Delivery.objects.all())
    assert [notice.kind for notice in would_have_said(mind, NoticeSettings.load())] == ["check_in"]


def test_the_preview_follows_the_form_and_stores_nothing(clock, session, user):
    session.do(*[red()] * 8)
    clock.shift(HOUR)
    choices = {"urgent_budget": 6, "gentle_budget": 2, "gentle_hours": 2, "kinds": ["stuck"]}
    assert "pytest has failed the same way" in user.post("/settings/notices/preview/", choices).text
    assert "said nothing" in user.post("/settings/notices/preview/", choices | {"kinds": []}).text
    assert kinds() == []
