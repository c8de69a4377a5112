import pytest

from lives.chat import replies
from lives.chat.models import Message

CAST = ["mentor", "poet", "critic"]


class Chat:
    def __init__(self, api, **body):
        self.api = api
        self.id = api.post("/conversations", 201, **body)["id"]
        self.path = f"/conversations/{self.id}"

    @property
    def messages(self):
        return self.api.get(self.path)["messages"]

    def say(self, text="Hello"):
        """Send it, let a worker write the reply, and return that."""
        replies.write_reply(self.api.post(f"{self.path}/messages", 202, text=text)["messages"][1]["id"])
        return self.messages[-1]


@pytest.fixture
def chat(model, api):
    api.add_life("mentor")
    api.add_life("poet", category="culture")
    return Chat(api)


@pytest.fixture
def alone(chat, api):
    return Chat(api, life="mentor")


class Table(Chat):
    def write(self):
        for reply in Message.objects.filter(state="pending"):
            replies.write_reply(reply.pk)

    def turn(self, route="messages", **body):
        sent = self.api.post(f"{self.path}/{route}", 202, **body)["messages"]
        self.write()
        return self.messages[1 - len(sent) :]


@pytest.fixture
def table(model, api):
    for life in [*CAST, "absent"]:
        api.add_life(life)
    model.default = lambda _request: f"Answer {len(model.requests)}."
    return Table(api, lives=CAST)
