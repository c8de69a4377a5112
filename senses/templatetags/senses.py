from django import template

from senses.engine.moment import Moment
from senses.phrases import say

register = template.Library()


@register.filter
def mood(moment: Moment) -> str:
    return say("label", moment.words["label"])
