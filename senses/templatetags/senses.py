from typing import Any

from django import template

from senses.engine.moment import Moment
from senses.phrases import listing, say
from senses.sentences import body_tell, face_tell, span

register = template.Library()


@register.filter
def mood(moment: Moment) -> str:
    return say("label", moment.words["label"])


@register.filter
def age_at(since: Any, moment: Moment) -> str:
    return span((moment.state.at - since.timestamp()) / 60)


@register.inclusion_tag("senses/portrait.html")
def portrait(moment: Moment, size: str = "large") -> dict[str, str]:
    """`size` is large, medium or small. The small one is the head alone."""
    return moment.words | {"size": size, "description": listing([face_tell(moment), body_tell(moment)])}
