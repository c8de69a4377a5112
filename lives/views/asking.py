"""A life's page and a category's page, where a question can be tried."""

from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_http_methods

from dsh_web.core.errors import Problem
from dsh_web.core.forms import cleaned
from dsh_web.core.pages import Request, page_or_part, pager
from lives.consultation import choose_panel, consult_each
from lives.forms import QuestionForm
from lives.models import Consultation, Life, LifeSettings
from lives.records import moment_of
from lives.search import get_enabled_life, in_category

LIVES_NAMED = 30


@require_http_methods(["GET", "POST"])
def life(request: Request, id: str) -> HttpResponse:
    context = _ask(request, life_id=id)
    found = get_object_or_404(Life, pk=id)
    page = Paginator(found.consultations.select_related("life"), 20).get_page(request.GET.get("page"))
    context |= {
        "life": found,
        "moment": moment_of(found),
        "rounds": [[consultation] for consultation in page],
        "running": any(consultation.is_running for consultation in page),
        **pager(page),
    }
    return page_or_part(request, "lives/life.html", "asking", context)


@require_http_methods(["GET", "POST"])
def category(request: Request) -> HttpResponse:
    name = request.GET.get("name", "")
    context = _ask(request, category=name)
    lives = in_category(Life.objects.all(), name)
    asked = Consultation.objects.filter(life__in=lives).select_related("life")
    page = Paginator(asked, 60).get_page(request.GET.get("page"))
    enabled = lives.filter(enabled=True)
    context |= {
        "category": name,
        "name": dict(Life.Category.choices).get(name, name),
        "lives": enabled[:LIVES_NAMED],
        "total": enabled.count(),
        "most_asked": LifeSettings.load().max_batch_size,
        "rounds": [list(answers)[::-1] for _batch, answers in groupby(page, lambda each: each.batch or each.pk)],
        "running": any(each.is_running for each in page),
        **pager(page),
    }
    return page_or_part(request, "lives/category.html", "asking", context)


def _ask(request: Request, *, life_id: str = "", category: str = "") -> dict[str, Any]:
    """A question that got no answer stays in its box."""
    if request.method != "POST":
        return {}
    question = cleaned(QuestionForm(request.POST))["question"]
    try:
        panel = [get_enabled_life(life_id)] if life_id else choose_panel(category, question)[0]
        answered = any(outcome.problem is None for outcome in consult_each(panel, question))
    except Problem as problem:
        return {"question": question, "problem": problem}
    return {} if answered else {"question": question}
