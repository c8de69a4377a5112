"""The real DeepSeek Harness with its outside services off, and a scripted model that speaks its protocol."""

import json
import uuid

from deepseek_harness import DeepSeekHarness

from tests.support.server import Scripted

OUTSIDE = [
    *("session-telemetry-otel", "session-log-deepseek", "plugin-package-inventory-deepseek", "web-search-deepseek"),
    *("web-deepseek-api", "web-fetch-http", "tool-web", "llm-deepseek-account", "session-title-llm"),
]


class MessagesModel(Scripted):
    """Each step of `script` is a list of blocks: `("thinking", text)`, `("text", text)` or `(tool, arguments)`."""

    def __init__(self):
        self.script, self.requests = [], []

    def handle(self, http, body):
        self.requests.append(body)
        blocks = self.script.pop(0) if self.script else [("text", "Done.")]
        usage = {"input_tokens": 11, "output_tokens": 7}

        def send(name, **fields):
            http.event({"type": name, **fields}, name)

        http.begin()
        opening = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": body.get("model")}
        send("message_start", message=opening | {"content": [], "usage": usage})
        for index, (kind, value) in enumerate(blocks):
            if isinstance(value, str):
                block, change = {"type": kind, kind: ""}, {"type": f"{kind}_delta", kind: value}
            else:
                block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:8]}", "name": kind, "input": {}}
                change = {"type": "input_json_delta", "partial_json": json.dumps(value)}
            send("content_block_start", index=index, content_block=block)
            send("content_block_delta", index=index, delta=change)
            send("content_block_stop", index=index)
        reason = "end_turn" if isinstance(blocks[-1][1], str) else "tool_use"
        send("message_delta", delta={"stop_reason": reason}, usage=usage)
        send("message_stop")

    @property
    def seen(self):
        """The conversation of the last request, as text."""
        return json.dumps(self.requests[-1]["messages"], ensure_ascii=False)

    @property
    def tools(self):
        return {tool["name"] for tool in self.requests[-1].get("tools", [])}


def real_harness(app, model, *rows):
    patch = app.folder / "offline.patch.yml"
    patch.write_text(json.dumps([*({"id": name, "disabled": True} for name in OUTSIDE), *rows]))
    return DeepSeekHarness(
        dsh_home=str(app.home),
        cwd=str(app.workspace),
        base_url=model.origin,
        api_key="scripted",
        patches=(str(patch),),
        env={"DSH_TELEMETRY_DISABLED": "1"},
    )
