"""The tools for finding and consulting lives. They stay the same whichever lives exist, for the prompt cache's sake."""

import logging
from typing import Any

from django.utils.translation import gettext as _
from pydantic import Field

from dsh_web.core.errors import NotFound, Problem
from dsh_web.core.text import clip
from dsh_web.core.tools import Arguments, Caller, Tool, register
from lives.consultation import choose_panel, consult, consult_each
from lives.memory.audiences import Asker
from lives.models import Consultation, Life
from lives.search import by_fit, get_enabled_life, in_category
from senses.workspace.watching import Directory

logger = logging.getLogger(__name__)

LISTED = 20
QUESTION = "Self-contained: the life sees nothing else"


class Listing(Arguments):
    query: str | None = Field(None, max_length=1000, description="Words to look for")
    category: str | None = Field(None, max_length=100)


class OneQuestion(Arguments):
    id: str = Field(description="The life's id")
    question: str = Field(description=QUESTION)


class CategoryQuestion(Arguments):
    category: str = Field(max_length=100, description="business, science, culture, or a custom category")
    question: str = Field(description=QUESTION)


def describe_answer(consultation: Consultation) -> dict[str, Any]:
    life = consultation.life
    return {"id": life.id, "name": life.name, "tags": life.tags, "answer": consultation.answer}


def list_lives(arguments: Listing, caller: Caller) -> dict[str, Any]:
    lives = Life.objects.filter(enabled=True)
    if arguments.category:
        lives = in_category(lives, arguments.category)
    if arguments.query:
        found = [life for life, score in by_fit(lives, arguments.query) if score]
        total = len(found)
        best = found[:LISTED]
    else:
        total = lives.count()
        best = list(lives[:LISTED])
    described = [
        {
            "id": life.id,
            "name": life.name,
            "description": clip(life.description, 300),
            "category": life.group,
            "tags": life.tags,
        }
        for life in best
    ]
    return {"total": total, "lives": described}


def _asker(caller: Caller) -> Asker:
    """A folder that is not watched is no workspace, or all such projects would share their questions."""
    try:
        mind = Directory().owner(caller.mind, caller.cwd)
    except NotFound:
        logger.info("A consultation came from the unknown mind %r", caller.mind)
        mind = None
    return Asker(mind.pk if mind else None, caller.conversation)


def consult_one(arguments: OneQuestion, caller: Caller) -> dict[str, Any]:
    if arguments.id == caller.life:
        raise Problem(_("That is you. Answer directly."))
    life = get_enabled_life(arguments.id)
    return describe_answer(consult(life, arguments.question, caller.give_up, _asker(caller)))


def consult_category(arguments: CategoryQuestion, caller: Caller) -> dict[str, Any]:
    panel, not_asked = choose_panel(arguments.category, arguments.question, caller.life)
    outcomes = consult_each(panel, arguments.question, caller.give_up, _asker(caller))
    consultations = [outcome.consultation for outcome in outcomes]
    return {
        "category": arguments.category,
        "question": arguments.question,
        "answers": [describe_answer(each) for each in consultations if not each.error],
        "failed": [{"id": each.life_id, "error": each.error} for each in consultations if each.error],
        "not_asked": not_asked,
    }


register(
    Tool("list_digital_lives", "Find the user's digital lives: personas that you can consult.", Listing, list_lives)
)
register(
    Tool(
        "consult_digital_life",
        "Ask one digital life for its view. Use when the user @-mentions it or its expertise would help.",
        OneQuestion,
        consult_one,
    )
)
register(
    Tool(
        "consult_digital_life_category",
        "Ask several digital lives of one category at once. Use to compare views.",
        CategoryQuestion,
        consult_category,
    )
)
