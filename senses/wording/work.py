"""Verdicts, checks and episodes in words."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from dsh_web.core.text import clip_bytes, one_line
from senses.engine.stuck import Episode, Rule

NUDGE_BYTES = 300
LABEL_BYTES = 48

KINDS = {
    "rebuke": gettext_lazy("a rebuke"),
    "setback": gettext_lazy("a setback"),
    "trouble": gettext_lazy("a report of trouble"),
    "confirmed": gettext_lazy("a confirmation"),
    "praise": gettext_lazy("praise"),
    "plain": gettext_lazy("a plain message"),
}
#: By the name of a cue.
CUES = {
    "insult": gettext_lazy("you insulted it"),
    "swearing": gettext_lazy("you swore"),
    "scorn": gettext_lazy("you were fed up with the work"),
    "disbelief": gettext_lazy("you typed a row of question marks"),
    "why_did_you": gettext_lazy("you asked why it had done that"),
    "told_you": gettext_lazy("you had to tell it again"),
    "you_broke_it": gettext_lazy("you said it broke something"),
    "wrong": gettext_lazy("you said it was wrong"),
    "still_broken": gettext_lazy("you said it was still broken"),
    "again": gettext_lazy("you said it went wrong again"),
    "same_error": gettext_lazy("you said the error was the same"),
    "no_change": gettext_lazy("you said it had not helped"),
    "but": gettext_lazy("you said it was only partly right"),
    "worse": gettext_lazy("you said it got worse"),
    "correction": gettext_lazy("you corrected it"),
    "no": gettext_lazy("you said no"),
    "you_did": gettext_lazy("you pointed out a slip"),
    "undo": gettext_lazy("you asked it to undo its work"),
    "not_working": gettext_lazy("you said something does not work"),
    "error_reported": gettext_lazy("you reported an error"),
    "symptom": gettext_lazy("you described a symptom"),
    "pasted_error": gettext_lazy("you pasted an error"),
    "error_gone": gettext_lazy("you said the error was gone"),
    "no_errors": gettext_lazy("you said there were no errors"),
    "works": gettext_lazy("you said it works"),
    "passing": gettext_lazy("you said it passes"),
    "looks_right": gettext_lazy("you said it looks right"),
    "thanks": gettext_lazy("you thanked it"),
    "compliment": gettext_lazy("you praised the work"),
    "sounds_dissatisfied": gettext_lazy("you sounded dissatisfied"),
    "sounds_satisfied": gettext_lazy("you sounded satisfied"),
    "sounds_wrong": gettext_lazy("it sounded as if something was wrong"),
    "own_phrase": gettext_lazy("you used one of your own phrases"),
    "corrected": gettext_lazy("you corrected what was heard"),
}


def span(minutes: float) -> str:
    if minutes < 1:
        return _("less than a minute")
    if minutes < 90:
        return ngettext("%d minute", "%d minutes", int(minutes)) % minutes
    if minutes < 48 * 60:
        return ngettext("%d hour", "%d hours", round(minutes / 60)) % round(minutes / 60)
    return ngettext("%d day", "%d days", round(minutes / 1440)) % round(minutes / 1440)


def cue_words(name: str) -> str:
    """A cue that a new language brings has only its name."""
    return str(CUES.get(name, name.replace("_", " ")))


def episode_fact(episode: Episode) -> str:
    details = {
        "label": clip_bytes(one_line(episode.label), LABEL_BYTES),
        "count": episode.count,
        "span": span((episode.last - episode.since) / 60),
    }
    if episode.rule == Rule.RED:
        return _("%(label)s has failed the same way %(count)d times in %(span)s") % details
    if episode.rule == Rule.EDIT:
        return _("%(count)d edits of %(label)s have failed in a row") % details
    if episode.rule == Rule.SETBACKS:
        return _("%(count)d messages in a row have said that it is not right") % details
    return _("The same call has given the same output %(count)d times in %(span)s") % details


def nudge_text(episode: Episode, life: str = "", size: int = NUDGE_BYTES) -> str:
    """`life` is the id of the one that fits best."""
    advice = {
        Rule.RED: _("Step back: reread the failure and check your assumption before the next edit."),
        Rule.EDIT: _("Step back: read the file as it is now."),
        Rule.SETBACKS: _("Step back: find the cause before another fix."),
        Rule.REPEAT: _("Step back: asking again will not change it."),
    }[episode.rule]
    text = _("[dsh-web] %(fact)s. %(advice)s") % {"fact": episode_fact(episode), "advice": advice}
    with_life = _("%(nudge)s consult_digital_life can ask %(id)s.") % {"nudge": text, "id": life}
    return with_life if life and len(with_life.encode()) <= size else clip_bytes(text, size)
