from senses.cues import find_cue
from senses.engine.state import Kind
from senses.log import new_stimulus, record
from senses.models import Mind, SenseSettings


def hear(mind: Mind, text: str) -> None:
    """Someone has written to this mind in the app. Its log keeps the fact and the cue, never the text."""
    config = SenseSettings.load()
    if not mind.paused:
        record(mind, [new_stimulus(Kind.MESSAGE, detail=find_cue(text, config.praise, config.rebuke))])
