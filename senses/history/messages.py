from senses.engine.stimuli import Kind
from senses.history.intake import heard_in, note_heard
from senses.history.log import new_stimulus, record
from senses.models import Mind, SenseSettings


def hear(mind: Mind, text: str, *, session: str = "", about_its_work: bool = True) -> None:
    """Someone has written to this mind in the app. Its log keeps what was heard, never the text.

    An agent that tells a life "it still fails" is not speaking of that life's work.
    """
    if mind.paused:
        return
    stimulus = new_stimulus(Kind.MESSAGE, session=session)
    heard = heard_in(text, SenseSettings.load())
    if about_its_work or heard.kind in (Kind.PRAISE, Kind.REBUKE):
        note_heard(stimulus, heard)
    record(mind, [stimulus], harness="chat")
