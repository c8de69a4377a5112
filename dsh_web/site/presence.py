"""The little that a harness shows of a mind: its portrait, a sentence, and one session's diary lines."""

from bisect import bisect_left
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from ninja import Router
from pydantic import BaseModel, Field

from dsh_web.core.api import agent_scope, answers
from dsh_web.core.connection import browser_url
from dsh_web.core.text import clip, one_line
from lives.search import suggestions
from senses.basics.catalogue import Sense
from senses.basics.checks import red_words
from senses.engine.stimuli import TURN_ENDS
from senses.history.snapshot import Snapshot, look
from senses.models import Mind
from senses.notices.speaking import fresh_notices
from senses.templatetags.senses import portrait
from senses.wording import causes
from senses.wording.vocabulary import say
from senses.wording.work import episode_fact
from senses.workspace.watching import Directory
from voice.models import Entry, VoiceSettings

router = Router(auth=agent_scope, tags=["agent"])

FACES = {"bright": "=^▽^=", "calm": "=^‿^=", "neutral": "=•ω•=", "tense": "=>_<=", "low": "=._.="}


class Place(BaseModel):
    cwd: str | None = Field(None, max_length=4096)
    session: str | None = Field(None, max_length=255)
    language: str | None = Field(None, max_length=20, description="`en` or `zh-hans`. Else the saved one")


class Toast(BaseModel):
    key: str
    text: str


class Presence(BaseModel):
    url: str = Field(description="Where a browser finds the app")
    path: str = Field(description="The page to open: that mind's, or the settings if the folder is not watched")
    sentence: str
    feeling: str = ""
    mood: str = ""
    portrait: str = Field("", description="SVG")
    red: list[str] = []
    stuck: str = ""
    notice: Toast | None = Field(default_factory=lambda: _toast(), description="The newest, while it is fresh")
    lines: dict[str, str] = Field({}, description="That session's last rewritten line in each turn, by its number")


class StatusLine(BaseModel):
    text: str


class Typed(BaseModel):
    query: str = Field("", max_length=200)


class Suggestion(BaseModel):
    id: str
    name: str
    description: str


class Suggestions(BaseModel):
    lives: list[Suggestion]


@router.post("/presence", response=answers(Presence))
def presence(request: HttpRequest, body: Place) -> Any:
    if body.language in dict(settings.LANGUAGES):
        translation.activate(str(body.language))
    directory = Directory()
    mind = directory.owner(None, body.cwd)
    if mind is None or mind.paused:
        sentence = _not_followed(mind)
        return Presence(url=browser_url(), path=reverse("senses-settings"), sentence=sentence, feeling=sentence)
    snapshot = look(mind, disabled=directory.config.disabled)
    mood = _mood(snapshot)
    return Presence(
        url=browser_url(),
        path=reverse("senses", args=[mind.slug]),
        sentence=causes.summary(snapshot, causes.reasons(snapshot, hours=2)["valence"]),
        feeling=mood and say("label", mood),
        mood=mood,
        portrait=render_to_string("senses/portrait.html", portrait(snapshot.moment, "small", snapshot.disabled)),
        red=[red_words(label) for label in snapshot.moment.red_checks],
        stuck=_stuck(snapshot),
        lines=_lines_by_turn(mind, body.session) if body.session else {},
    )


@router.post("/presence/line", response=answers(StatusLine))
def status_line(request: HttpRequest, body: Place) -> Any:
    """A small face, the mood and any red check, for a terminal."""
    directory = Directory()
    mind = directory.owner(None, body.cwd)
    if mind is None or mind.paused:
        return {"text": _not_followed(mind)}
    snapshot = look(mind, disabled=directory.config.disabled)
    mood = _mood(snapshot)
    face = f"{FACES[mood]} {say('label', mood)}" if mood else FACES["neutral"]
    return {"text": one_line(" · ".join([face, *map(red_words, snapshot.moment.red_checks)]))}


@router.post("/presence/lives", response=answers(Suggestions))
def lives_for_a_picker(request: HttpRequest, body: Typed) -> Any:
    """By id, name, pinyin, tags or description."""
    found = suggestions(body.query)
    return {"lives": [Suggestion(id=life.id, name=life.name, description=clip(life.description, 80)) for life in found]}


def _toast() -> Toast | None:
    notice = fresh_notices().first()
    return Toast(key=notice.at.isoformat(), text=notice.text) if notice else None


def _not_followed(mind: Mind | None) -> str:
    return _("This workspace is paused.") if mind else _("dsh-web does not watch this folder.")


def _mood(snapshot: Snapshot) -> str:
    return "" if Sense.AFFECT_CORE in snapshot.disabled else snapshot.moment.words["label"]


def _stuck(snapshot: Snapshot) -> str:
    if not snapshot.episodes:
        return ""
    return _("Stuck: %(fact)s") % {"fact": episode_fact(snapshot.episodes[0])}


def _lines_by_turn(mind: Mind, session: str) -> dict[str, str]:
    """A turn's number is the end of its event's id."""
    config = VoiceSettings.load()
    if not config.shown_in_harness:
        return {}
    ends = mind.stimuli.filter(session=session, agent="", kind__in=TURN_ENDS).order_by("at")
    turns = list(ends.values_list("at", "event_id"))
    began = mind.sessions.filter(key=session).values_list("started_at", flat=True).first()
    if not turns or began is None:
        return {}
    entries = Entry.objects.filter(mind=mind, at__range=(began, turns[-1][0]), session=session).exclude(line="")
    lines = {}
    for at, line in entries.order_by("at").values_list("at", "line"):
        _end, event_id = turns[bisect_left(turns, (at, ""))]
        lines[event_id.rpartition(":")[2]] = f"{config.label}：{line}"
    return lines
