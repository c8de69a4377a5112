"""Asking one life, or several at once."""

import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.errors import NotFound, Problem, TooLarge
from dsh_web.core.llm.client import complete
from dsh_web.core.llm.parts import ModelError, Prompt
from dsh_web.core.llm.targets import target_for
from dsh_web.core.llm.transport import Patience
from dsh_web.core.text import clip
from lives.models import Consultation, Life, LifeSettings
from lives.records import mind_of
from lives.search import by_fit, in_category
from senses.engine.state import Kind
from senses.log import new_stimulus, record

DEADLINE_SECONDS = 180


@dataclass(frozen=True)
class Outcome:
    consultation: Consultation
    problem: Problem | None = None


def check_question(question: str) -> None:
    if len(question) > limits.QUESTION_CHARS:
        raise TooLarge(_("A message is limited to %(limit)s characters.") % {"limit": f"{limits.QUESTION_CHARS:,}"})
    if not question.strip():
        raise Problem(_("Write something first."))


def consult(life: Life, question: str) -> Consultation:
    [outcome] = consult_each([life], question)
    if outcome.problem:
        raise outcome.problem
    return outcome.consultation


def consult_each(lives: Sequence[Life], question: str, give_up: Callable[[], bool] = lambda: False) -> list[Outcome]:
    """In parallel. One failure loses no other answer."""
    check_question(question)
    targets = {life.id: target_for("lives", life.model) for life in lives}
    language, batch = translation.get_language(), uuid.uuid4() if len(lives) > 1 else None

    def ask(life: Life) -> Outcome:
        consultation, started = Consultation(life=life, batch=batch, question=question), time.monotonic()
        with translation.override(language):
            try:
                messages = [{"role": "system", "content": life.read_identity()}, {"role": "user", "content": question}]
                reply = complete(targets[life.id], Prompt(messages), Patience(DEADLINE_SECONDS, give_up))
                if not reply.text.strip():
                    raise ModelError(_("The model's answer was empty."))
            except Problem as problem:
                consultation.error = str(problem)
                return Outcome(consultation, problem)
        consultation.answer, consultation.seconds = reply.text.strip(), time.monotonic() - started
        consultation.input_tokens, consultation.output_tokens = reply.usage.input_tokens, reply.usage.output_tokens
        return Outcome(consultation)

    with ThreadPoolExecutor(len(lives)) as pool:
        outcomes = list(pool.map(ask, lives))
    with transaction.atomic():
        for outcome in outcomes:
            outcome.consultation.save()
            record(mind_of(outcome.consultation.life), [new_stimulus(Kind.MESSAGE)])
    return outcomes


def choose_panel(category: str, question: str) -> tuple[list[Life], int]:
    """The enabled lives of a category that best fit the question, and how many others it has."""
    enabled = Life.objects.filter(enabled=True)
    ranked = [life for life, _score in by_fit(in_category(enabled, category), question)]
    if not ranked:
        groups = sorted({life.group for life in enabled.only("category", "custom_category")})[:30]
        message = _("No enabled digital life is in the category “%(category)s”. Those in use: %(known)s.")
        raise NotFound(message % {"category": clip(category, 100), "known": ", ".join(groups) or _("none")})
    panel = ranked[: LifeSettings.load().max_batch_size]
    return panel, len(ranked) - len(panel)
