"""A scripted chat-completions API, as strict as the real ones."""

import json
import threading
import uuid
from dataclasses import dataclass, field

from tests.support.server import Scripted

OPENAI_FIELDS = {"model", "messages", "stream", "stream_options", "tools", "reasoning_effort", "max_completion_tokens"}


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


@dataclass
class Say:
    """`text` may be a list of pieces, among which a number is a pause in seconds and an Event is waited for."""

    text: str | list = ""
    reasoning: str = ""
    calls: list = field(default_factory=list)
    finish: str = ""

    def play(self, model, http):
        http.begin()
        http.event(delta(role="assistant", content=None, reasoning_content=self.reasoning or None))
        for piece in [self.text] if isinstance(self.text, str) else self.text:
            if isinstance(piece, str):
                http.event(delta(content=piece))
            elif isinstance(piece, threading.Event):
                while not piece.wait(0.05) and not model.closing.is_set():
                    http.wfile.write(b": keep-alive\n\n")
            else:
                model.closing.wait(piece)
        for index, (name, arguments) in enumerate(self.calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            first = {
                "index": index,
                "id": f"call_{uuid.uuid4().hex[:8]}",
                "function": {"name": name, "arguments": text[:3]},
            }
            http.event(delta(tool_calls=[first]))
            http.event(delta(tool_calls=[{"index": index, "id": "", "function": {"name": "", "arguments": text[3:]}}]))
        http.event(delta(self.finish or ("tool_calls" if self.calls else "stop")))
        http.event({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}})
        http.event("[DONE]")


@dataclass
class Refuse:
    status: int
    message: str = "no"

    def play(self, model, http):
        http.begin(self.status, "application/octet-stream")
        http.wfile.write(json.dumps({"error": {"message": self.message}}).encode())


class Raw:
    """Exactly these events, or bytes."""

    def __init__(self, *events, kind="text/event-stream"):
        self.events, self.kind = events, kind

    def play(self, model, http):
        http.begin(kind=self.kind)
        for event in self.events:
            http.wfile.write(event) if isinstance(event, bytes) else http.event(event)


def hang():
    return Say([threading.Event()])


class Model(Scripted):
    """Plays `script` in order, then `default`. A step may be a string, or a function of the request."""

    def __init__(self):
        self.script, self.default = [], "Fine."
        self.requests, self.bodies, self.keys = [], [], []
        self.dialect = "deepseek"
        self.embedded, self.embedder = [], None

    @property
    def url(self):
        return f"{self.origin}/v1"

    @property
    def env(self):
        return {"DSH_WEB_MODEL_URL": self.url, "DSH_WEB_MODEL": "small", "DSH_WEB_MODEL_PROFILE": "deepseek"}

    def handle(self, http, body):
        self.keys.append(http.headers.get("Authorization"))
        if http.path == "/v1/models":
            return http.answer({"data": [{"id": "small"}, {"id": "large"}]})
        if http.path == "/v1/embeddings" and self.embedder:
            return self.embed(http, body["input"])
        if http.path != "/v1/chat/completions":
            return Refuse(404).play(self, http)
        self.requests.append(body)
        self.bodies.append(http.raw)
        step = self.objection(body) or (self.script.pop(0) if self.script else self.default)
        step = step(body) if callable(step) else step
        return (Say(step) if isinstance(step, str) else step).play(self, http)

    def embed(self, http, texts):
        """`embedder` gives a text's vector, or a step to play instead. The order of an answer is not promised."""
        self.embedded += texts
        vectors = [self.embedder(text) for text in texts]
        for step in (each for each in vectors if not isinstance(each, list)):
            return step.play(self, http)
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return http.answer({"data": data[::-1], "usage": {"prompt_tokens": len(texts)}})

    def objection(self, body):
        if self.dialect == "openai" and (unknown := body.keys() - OPENAI_FIELDS):
            return Refuse(400, f"Unrecognized request argument supplied: {unknown}")
        thinking = self.dialect == "deepseek" and body.get("thinking") != {"type": "disabled"}
        if self.dialect == "deepseek" and body["model"] == "deepseek-chat":
            return Refuse(400, "Model Not Exist")
        if thinking and body.get("max_tokens", 10_000) < 1000:
            return Say(reasoning="Let me think", finish="length")
        owed = []
        for message in body["messages"]:
            if not isinstance(message.get("content"), str):
                return Refuse(400, "content must be a string")
            if message["role"] == "tool":
                if not owed or owed.pop(0) != message["tool_call_id"]:
                    return Refuse(400, "a tool message must answer a tool call")
                continue
            if owed:
                return Refuse(400, "tool calls must be followed by their results")
            if message["role"] == "assistant" and thinking and "tools" in body and "reasoning_content" not in message:
                return Refuse(400, "The reasoning_content in the thinking mode must be passed back to the API.")
            for call in message.get("tool_calls", []):
                owed.append(call["id"])
                try:
                    json.loads(call["function"]["arguments"])
                except ValueError:
                    return Refuse(500, "Failed to parse tool call arguments as JSON")
        return Refuse(400, "tool calls must be followed by their results") if owed else None
