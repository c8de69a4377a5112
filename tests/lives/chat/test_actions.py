from django.core.files.uploadedfile import SimpleUploadedFile

from lives.chat import polling
from lives.chat.models import Conversation, Message
from lives.models import Life


def test_each_action_on_a_conversation_has_its_address(user, chat):
    reply = f"/chat/replies/{chat.say()['id']}"
    for rating in ("praise", "rebuke"):
        user.post(f"{reply}/{rating}/")
        assert Message.objects.last().rating == rating
    assert 'data-state="pending"' in user.post(f"{reply}/retry/").text
    assert 'aria-busy="false"' in user.post(f"{reply}/stop/").text
    user.post(f"/chat/{chat.id}/rename/", {"title": " Cash\nflow "})
    assert Conversation.objects.get().title == "Cash flow"
    user.post(f"/chat/{chat.id}/delete/")
    assert not Conversation.objects.exists()


def test_each_action_on_a_life_has_its_address(user, chat):
    life = "/settings/lives/@mentor"
    for action, enabled in (("disable", False), ("enable", True)):
        user.post(f"{life}/{action}/")
        assert Life.objects.get(pk="mentor").enabled == enabled
    page = user.post(f"{life}/fill/", {"upload": SimpleUploadedFile("new.md", b"From the file.")})
    assert page.context["form"]["persona"].value() == "From the file."
    assert f'hx-post="{life}/edit/"' in page.text
    user.post(f"{life}/duplicate/")
    user.post(f"{life}/delete/")
    assert [each.id for each in Life.objects.all()] == ["mentor-2", "poet"]


def test_the_pace_slows_with_more_replies_but_first_words_end_the_wait(user, chat, monkeypatch):
    def write(seconds):
        sleeps.append(seconds)
        Message.objects.filter(pk=reply.pk).update(text="First", revision=1)

    replies = [Message.objects.create(conversation_id=chat.id, role="assistant", state="streaming") for _ in range(5)]
    reply = replies[0]
    address = f"/chat/replies/{reply.pk}/?revision=0&wait"
    silent = user.get(address)
    assert (silent.status_code, silent["Poll-After-Ms"]) == (204, "0")
    sleeps = []
    monkeypatch.setattr(polling.time, "sleep", write)
    spoken = user.get(address)
    assert "First" in spoken.text
    assert (len(sleeps), spoken["Poll-After-Ms"]) == (1, "500")
