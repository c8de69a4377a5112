"""The routes for conversations. Those made here are in the owner's list."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from dsh_web.core.api import Page, answers
from dsh_web.core.errors import NotFound, Problem
from dsh_web.core.text import one_line
from dsh_web.core.tokens import owner
from lives.chat import conversations, tables, transcripts
from lives.chat.models import Conversation, Message
from lives.search import get_enabled_life
from senses.workspace.watching import Directory

router = Router(tags=["chat"])


class NewConversation(BaseModel):
    life: str | None = Field(None, description="With a life, the conversation is standalone")
    mind: str | None = Field(None, max_length=80)
    lives: list[str] | None = Field(None, description="With two to six lives, the conversation is a round table")


class Title(BaseModel):
    title: str = Field(max_length=200)


class NewMessage(BaseModel):
    text: str
    key: str = Field("", max_length=100, description="The same key and text twice in a row make one message")


class Heading(BaseModel):
    id: int
    title: str
    life: str | None
    lives: list[str] = Field([], description="Those at a round table")


class Headings(BaseModel):
    total: int
    conversations: list[Heading]


class MessageOut(BaseModel):
    id: int
    role: str
    text: str
    state: str
    consulted: list[str]
    answers: list[dict[str, Any]] = Field(description="What each consulted life said, or its `error`")
    error: str | None
    life: str | None = Field(None, description="The life that wrote it")
    move: str | None = Field(None, description="`round` or `summary`, if it asked a round table for that")


class ConversationOut(Heading):
    messages: list[MessageOut]


class Sent(BaseModel):
    messages: list[MessageOut]


class ConversationQuery(Page):
    q: str = Field("", max_length=200)


def find(conversation_id: str) -> Conversation:
    if conversation_id.isdecimal() and (found := Conversation.objects.filter(pk=conversation_id[:30]).first()):
        return found
    raise NotFound(_("There is no such conversation."))


def heading(conversation: Conversation) -> dict[str, Any]:
    seats = conversation.seats.all() if conversation.is_table else []
    return {
        "id": conversation.pk,
        "title": str(conversation),
        "life": conversation.life_id,
        "lives": [seat.life_id for seat in seats if seat.life_id],
    }


def describe_message(message: Message) -> dict[str, Any]:
    return {
        "id": message.pk,
        "role": message.role,
        "text": message.whole_text,
        "state": message.state,
        "consulted": list(dict.fromkeys(answer["id"] for answer in message.answers)),
        "answers": message.answers,
        "error": message.error or None,
        "life": message.author.pk if message.author else None,
        "move": message.move or None,
    }


def describe(conversation: Conversation) -> dict[str, Any]:
    messages = conversation.messages.select_related("seat__life")
    return heading(conversation) | {"messages": [describe_message(each) for each in messages]}


@router.get("/conversations", response=answers(Headings))
def list_conversations(request: HttpRequest, query: Query[ConversationQuery]) -> Any:
    found = transcripts.containing(Conversation.objects.all(), query.q)
    return {"total": found.count(), "conversations": [heading(each) for each in found[query.window]]}


@router.post("/conversations", response=answers(ConversationOut, 201))
def create_conversation(request: HttpRequest, body: NewConversation) -> Any:
    if body.lives is not None:
        if body.life or body.mind:
            raise Problem(_("A round table takes “lives” alone, without “life” or “mind”."))
        return Status(201, describe(tables.start(owner(), body.lives)))
    life = get_enabled_life(body.life) if body.life else None
    return Status(201, describe(conversations.start(owner(), life, Directory().owner(body.mind, None))))


@router.get("/conversations/{id}", response=answers(ConversationOut))
def read_conversation(request: HttpRequest, id: str) -> Any:
    return describe(find(id))


@router.patch("/conversations/{id}", response=answers(Heading))
def rename_conversation(request: HttpRequest, id: str, body: Title) -> Any:
    Conversation.objects.filter(pk=find(id).pk).update(title=one_line(body.title))
    return heading(find(id))


@router.delete("/conversations/{id}", response=answers(Heading))
def delete_conversation(request: HttpRequest, id: str) -> Any:
    conversation = find(id)
    described = heading(conversation)
    conversation.delete()
    return described


@router.post("/conversations/{id}/messages", response=answers(Sent, 202))
def send_message(request: HttpRequest, id: str, body: NewMessage) -> Any:
    """The reply is written in the background."""
    sent = conversations.send(find(id), body.text, body.key)
    return Status(202, {"messages": [describe_message(each) for each in sent]})


@router.post("/conversations/{id}/stop", response=answers(ConversationOut))
def stop_reply(request: HttpRequest, id: str) -> Any:
    for reply in find(id).messages.filter(state__in=Message.UNFINISHED):
        conversations.stop(reply)
    return describe(find(id))


@router.post("/conversations/{id}/retry", response=answers(ConversationOut, 202))
def retry_reply(request: HttpRequest, id: str, life: str = "") -> Any:
    """At a round table: the last reply of `life`, or else those of the last turn that did not finish, or else all."""
    conversation = find(id)
    last = tables.replies_to_retry(conversation, life) if conversation.is_table else conversation.messages.reverse()[:1]
    for reply in last:
        conversations.retry(reply)
    return Status(202, describe(find(id)))


@router.post("/conversations/{id}/round", response=answers(Sent, 202))
def another_round(request: HttpRequest, id: str) -> Any:
    """Each life at a round table reads the others and replies."""
    sent = conversations.go_on(find(id), Message.Move.ROUND)
    return Status(202, {"messages": [describe_message(each) for each in sent]})


@router.post("/conversations/{id}/summary", response=answers(Sent, 202))
def sum_up(request: HttpRequest, id: str) -> Any:
    """Where the lives at a round table agree and differ."""
    sent = conversations.go_on(find(id), Message.Move.SUMMARY)
    return Status(202, {"messages": [describe_message(each) for each in sent]})
