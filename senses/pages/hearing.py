"""Trying a sentence, and correcting what was heard in a message."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dsh_web.core import limits
from dsh_web.core.errors import Problem
from dsh_web.core.pages import Request, back
from senses.engine.stimuli import Kind
from senses.history.intake import heard_in
from senses.history.log import correct_heard
from senses.models import SenseSettings
from senses.wording.work import KINDS, cue_words
from senses.workspace.watching import Directory


class TrialForm(forms.Form):
    """With the phrases as they are typed, saved or not."""

    sentence = forms.CharField(required=False, max_length=limits.QUESTION_CHARS)
    praise = forms.CharField(required=False, max_length=10_000)
    rebuke = forms.CharField(required=False, max_length=10_000)


class CorrectionForm(forms.Form):
    kind = forms.ChoiceField(choices=KINDS.items())


@require_POST
def try_sentence(request: Request) -> HttpResponse:
    form = TrialForm(request.POST)
    context: dict[str, object] = {"trial": form}
    if form.is_valid() and form.cleaned_data["sentence"]:
        config = SenseSettings.load()
        for name in {"praise", "rebuke"} & request.POST.keys():
            setattr(config, name, form.cleaned_data[name])
        heard = heard_in(form.cleaned_data["sentence"], config)
        context |= {"heard": heard, "kind": KINDS[heard.kind], "cues": map(cue_words, heard.because)}
    return render(request, "senses/switches.html#heard", context)


@require_POST
def correct(request: Request, slug: str, pk: int) -> HttpResponse:
    message = get_object_or_404(Directory().named(slug).stimuli, pk=pk, kind=Kind.MESSAGE)
    form = CorrectionForm(request.POST)
    if not form.is_valid():
        raise Problem(_("Choose what the message was."))
    correct_heard(message, form.cleaned_data["kind"])
    messages.success(request, _("Corrected. The mind is as if it had heard that."))
    return back(request)
