import pytest

from lives.chat import replies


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
