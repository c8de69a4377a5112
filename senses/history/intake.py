"""Turning a message or a tool call into a stimulus. The text goes no further than here."""

from functools import lru_cache

from django.conf import settings

from senses.engine.stimuli import Kind
from senses.models import SenseSettings, Stimulus
from senses.perception import hearing, own_phrases
from senses.perception.calls import Digester, Intent, outcome_of
from senses.perception.hearing import Heard
from senses.perception.languages import PLAIN

_digester = lru_cache(maxsize=1)(Digester)


def digester() -> Digester:
    return _digester(settings.SECRET_KEY)


def heard_in(text: str, config: SenseSettings) -> Heard:
    """The user's own phrases win."""
    praise = own_phrases.own_phrases(config.praise)
    rebuke = own_phrases.own_phrases(config.rebuke)
    if (praise or rebuke) and (kind := own_phrases.find_cue(text, praise, rebuke)):
        return Heard(kind, 1.0, ("own_phrase",))
    return hearing.hear(text)


def note_heard(stimulus: Stimulus, heard: Heard) -> None:
    is_plain = heard.kind == PLAIN
    stimulus.detail = "" if is_plain else heard.kind
    stimulus.strength = 1.0 if is_plain else heard.strength
    stimulus.cues = " ".join(heard.because)


def note_call(stimulus: Stimulus, intent: Intent, output: str | None) -> None:
    """Its kind becomes what really happened: a piped check may have failed, and a search with no match has not."""
    call, failed = outcome_of(digester(), intent, output, failed=stimulus.kind == Kind.TOOL_FAILED)
    stimulus.kind = Kind.TOOL_FAILED if failed else Kind.TOOL_OK
    stimulus.call = {name: value for name, value in call._asdict().items() if value}
