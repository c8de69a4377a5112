"""Asking a model."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from django.utils.translation import gettext as _

from dsh_web.core.llm.decoder import Decoder
from dsh_web.core.llm.parts import BRIEF_WITH_THINKING, OPAQUE, Cause, Event, Finish, ModelError, Prompt, Reply, Target
from dsh_web.core.llm.transport import Deadline, exchange
from dsh_web.core.text import parse_json

BACKOFF_SECONDS = (0.5, 2.0)
LONGEST_WAIT = 20
STANDARD_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}
NO_TOOLS = re.compile(r"support.{0,20}tool|tool.{0,40}(support|requires)", re.IGNORECASE)


def stream(target: Target, prompt: Prompt, patience: Deadline, *, retry: bool = True) -> Iterator[Event]:
    """The reply's events. A failure is tried again only while nothing has been yielded."""
    body = request_body(target, prompt)
    pauses = list(BACKOFF_SECONDS if retry else ())
    while True:
        begun = False
        try:
            with exchange(target, "/chat/completions", body, patience) as answer:
                decoder = Decoder(streamed="json" not in answer.content_type)
                for chunk in answer.chunks:
                    for event in decoder.feed(chunk):
                        begun = True
                        yield event
                    if decoder.done:
                        break
                *events, finish = decoder.close()
                yield from events
                yield replace(cast(Finish, finish), without_tools=bool(prompt.tools) and "tools" not in body)
                return
        except ModelError as error:
            if begun:
                raise
            error.refused = True
            if (plainer := _plainer(body, target, error)) != body:
                body = plainer
            elif error.cause is Cause.TRANSIENT and pauses and error.wait <= LONGEST_WAIT:
                patience.sleep(max(pauses.pop(0), error.wait))
            else:
                raise


def complete(target: Target, prompt: Prompt, patience: Deadline, *, retry: bool = True) -> Reply:
    reply = Reply()
    for event in stream(target, prompt, patience, retry=retry):
        reply.add(event)
    return reply


def list_models(target: Target) -> list[str]:
    with exchange(target, "/models", None, Deadline(10)) as answer:
        data = b"".join(answer.chunks)
    try:
        return sorted(str(model["id"]) for model in parse_json(data)["data"] or [])
    except (ValueError, LookupError, TypeError):
        raise ModelError(_("The endpoint's answer is not a list of models. Check its URL.")) from None


def request_body(target: Target, prompt: Prompt) -> dict[str, Any]:
    profile = target.profile
    model = target.model
    if model in profile.retired:
        model = profile.retired[model]
        prompt = replace(prompt, thinking=False)
    body: dict[str, Any] = {"model": model, "stream": True, "stream_options": {"include_usage": True}}
    if not prompt.thinking:
        body |= profile.thinking_off
    if prompt.max_tokens:
        body[profile.length_field] = prompt.max_tokens
    if prompt.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in prompt.tools]
    # Last, so that a request begins with the bytes of the one before it.
    body["messages"] = [_message(message, profile.wants_reasoning_back) for message in prompt.messages]
    return body


def _message(message: dict[str, Any], with_reasoning: bool) -> dict[str, Any]:
    sent = {key: value for key, value in message.items() if key not in ("reasoning_content", OPAQUE)}
    if with_reasoning and message["role"] == "assistant":
        sent["reasoning_content"] = message.get("reasoning_content", "")
    return {**sent, **message.get(OPAQUE, {})}


def _plainer(body: dict[str, Any], target: Target, error: ModelError) -> dict[str, Any]:
    """The request without what the endpoint says it cannot do, or the same request."""
    said = str(error).partition(f"(HTTP {error.http_status})")[2].lower()
    if error.http_status not in (400, 404, 422):
        return body
    if "tool" in said and "reasoning_effort" in said and body.get("reasoning_effort") != "none":
        return body | {"reasoning_effort": "none"}  # it has tools, but not together with reasoning
    if "reasoning_content" in said and not target.profile.thinking_off.keys() <= body.keys():
        return body | target.profile.thinking_off
    returned = {key for message in body["messages"] for key in message} - STANDARD_FIELDS
    if unwanted := {key for key in returned if key.lower() in said}:
        return body | {"messages": [_without(message, unwanted) for message in body["messages"]]}
    optional = {"reasoning_effort", "reasoning", "stream_options", *target.profile.thinking_off}
    refused = {name for name in optional if name in said}
    if NO_TOOLS.search(said):
        refused.add("tools")
    plainer = _without(body, refused)
    cap = target.profile.length_field
    if cap in body and refused & body.keys() & target.profile.thinking_off.keys():
        plainer[cap] = max(body[cap], BRIEF_WITH_THINKING)
    return plainer


def _without(fields: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in names}
