import pytest
from django.urls import reverse

from lives.chat.checking_in import AWAY, SILENCE, check_in
from lives.models import Life
from senses.models import Mind
from senses.notices.models import Notice, NoticeSettings

QUESTION = "How did the interview go?"


@pytest.fixture
def told(clock, model, alone):
    Life.objects.update(memory=True, checks_in=True)
    alone.say("My interview is tomorrow.")
    Mind.objects.update(timezone="UTC")
    model.requests.clear()
    return alone


def wait(clock, hours):
    for _hour in range(hours):
        clock.shift(3600)
        check_in()


def test_it_writes_once_from_memory_and_the_conversation_goes_on(clock, model, told):
    model.default = QUESTION
    wait(clock, 23)
    assert model.requests == []
    wait(clock, 5 * 24)
    [request] = model.requests
    assert "My interview is tomorrow." in request["messages"][-1]["content"]
    assert told.messages[-1]["text"] == QUESTION
    notice = Notice.objects.get()
    assert QUESTION not in notice.text
    assert notice.get_absolute_url() == reverse("chat", args=[told.id])

    told.say("Well!")
    sent = model.requests[-1]["messages"]
    assert [each["role"] for each in sent] == ["system", "user", "assistant", "user", "assistant", "user"]
    assert [each["content"] for each in sent[3:5]] == [AWAY, QUESTION]


def test_with_nothing_to_say_it_says_nothing_and_is_not_asked_again(clock, model, told):
    model.default = SILENCE
    before = told.messages
    wait(clock, 5 * 24)
    assert (len(model.requests), told.messages, Notice.objects.count()) == (1, before, 0)


@pytest.mark.parametrize("switch", ["checks_in", "memory", "enabled", "muted"])
def test_each_switch_keeps_it_quiet(clock, model, told, switch):
    if switch == "muted":
        NoticeSettings.load()
        NoticeSettings.objects.update(muted_kinds=["check_in"])
    else:
        Life.objects.update(**{switch: False})
    wait(clock, 5 * 24)
    assert (model.requests, Notice.objects.count()) == ([], 0)
