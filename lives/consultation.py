"""Asking one life, or several at once."""

import logging
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.errors import NotFound, Problem, TooLarge
from dsh_web.core.language import saved_language
from dsh_web.core.llm.parts import ModelError, Target, Usage
from dsh_web.core.llm.targets import count_usage, target_for
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.models import Purpose
from dsh_web.core.text import clip
from lives.cards.lore import lore_for
from lives.memory.audiences import NOWHERE, Asker
from lives.memory.keeping import keep_consultations
from lives.memory.recall import recall_for_consultation
from lives.models import CONSULTATION_SECONDS, Consultation, Life, LifeSettings
from lives.providers import dsh, spawn
from lives.records import mind_of
from lives.search import by_fit, in_category
from senses.history.messages import hear
from senses.models import SenseSettings
from senses.wording.note import give_note

logger = logging.getLogger(__name__)

DEADLINE_SECONDS = CONSULTATION_SECONDS
PROVIDERS = {"spawn": spawn.ask, "dsh": dsh.ask}


@dataclass
class Outcome:
    consultation: Consultation
    problem: Problem | None = None


def check_question(question: str) -> None:
    if len(question) > limits.QUESTION_CHARS:
        raise TooLarge(_("A message is limited to %(limit)s characters.") % {"limit": f"{limits.QUESTION_CHARS:,}"})
    if not question.strip():
        raise Problem(_("Write something first."))


def mood_note(life: Life) -> str:
    with saved_language():
        return give_note(mind_of(life), SenseSettings.load()) if life.moody else ""


def with_note(text: str, note: str) -> str:
    """Last, so that all before it can be cached, and in the same message, as some models need strict turns."""
    return f"{text}\n\n{note}" if note else text


def join_notes(*notes: str) -> str:
    return "\n".join(filter(None, notes))


def consult(
    life: Life, question: str, give_up: Callable[[], bool] = lambda: False, asker: Asker = NOWHERE
) -> Consultation:
    [outcome] = consult_each([life], question, give_up, asker)
    if outcome.problem:
        raise outcome.problem
    return outcome.consultation


def consult_each(
    lives: Sequence[Life], question: str, give_up: Callable[[], bool] = lambda: False, asker: Asker = NOWHERE
) -> list[Outcome]:
    """In parallel. One failure loses no other answer. Only this thread uses the database or calls `give_up`."""
    check_question(question)
    provider = LifeSettings.load().provider
    if provider == LifeSettings.Provider.DSH:
        dsh.check_installed()
    targets = {model: target_for(Purpose.LIVES, model) for model in {life.model for life in lives}}
    language = translation.get_language()
    batch = uuid.uuid4() if len(lives) > 1 else None
    stop = Event()
    outcomes = [Outcome(Consultation(life=life, batch=batch, question=question, finished=False)) for life in lives]

    def ask(outcome: Outcome, target: Target, note: str) -> None:
        asked = outcome.consultation
        started = time.monotonic()
        try:
            with translation.override(language):
                deadline = Deadline(DEADLINE_SECONDS, stop.is_set)
                reply = PROVIDERS[provider](target, asked.life.read_identity(), with_note(question, note), deadline)
                asked.input_tokens = reply.usage.input_tokens
                asked.output_tokens = reply.usage.output_tokens
                asked.answer = reply.text.strip()
                if not asked.answer:
                    raise ModelError(_("The model's answer was empty."))
                if reply.cut_off:
                    asked.answer += "\n\n[" + _("The model's reply was cut off.") + "]"
        except Problem as problem:
            asked.error = str(problem)
            outcome.problem = problem
        asked.seconds = time.monotonic() - started

    notes = [_note_for(life, question, asker) for life in lives]
    with ThreadPoolExecutor(min(len(lives), 32)) as pool:
        try:
            asking = [
                pool.submit(ask, outcome, targets[life.model], note)
                for outcome, life, note in zip(outcomes, lives, notes, strict=True)
            ]
            for outcome in outcomes:  # while the model thinks
                _begin(outcome.consultation)
            while wait(asking, 0.1).not_done and not give_up():
                pass
        finally:
            stop.set()
    for each in asking:
        each.result()
    _keep([outcome.consultation for outcome in outcomes], asker)
    return outcomes


def _note_for(life: Life, question: str, asker: Asker) -> str:
    recalled = recall_for_consultation(life, asker, question)
    return join_notes(mood_note(life), lore_for(life, [question]), recalled.note)


def _begin(consultation: Consultation) -> None:
    """It is stored at once, so that a page that is opened meanwhile shows it."""
    try:
        with transaction.atomic():
            hear(mind_of(consultation.life), consultation.question, about_its_work=False)
            consultation.save()
    except NotFound:
        logger.info("A consultation was not kept: the life %s has been deleted", consultation.life_id)


@transaction.atomic
def _keep(consultations: list[Consultation], asker: Asker) -> None:
    for each in consultations:
        each.finished = True
        results = ("answer", "error", "seconds", "input_tokens", "output_tokens", "finished")
        Consultation.objects.filter(pk=each.pk).update(**{name: getattr(each, name) for name in results})
    keep_consultations(consultations, asker)
    usage = Usage(sum(each.input_tokens for each in consultations), sum(each.output_tokens for each in consultations))
    count_usage(Purpose.LIVES, usage, len(consultations))


def choose_panel(category: str, question: str, without: str | None = None) -> tuple[list[Life], int]:
    """The enabled lives of a category that best fit the question, and how many others it has."""
    check_question(question)
    enabled = Life.objects.filter(enabled=True).exclude(pk=without or "")
    ranked = [life for life, _score in by_fit(in_category(enabled, category), question)]
    if not ranked:
        groups = sorted({life.group for life in enabled.only("category", "custom_category")})[:30]
        message = _("No enabled digital life is in the category “%(category)s”. Those in use: %(known)s.")
        raise NotFound(message % {"category": clip(category, 100), "known": ", ".join(groups) or _("none")})
    panel = ranked[: LifeSettings.load().max_batch_size]
    return panel, len(ranked) - len(panel)
