from collections.abc import Collection
from typing import Any

from django import forms
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dsh_web.core.forms import KeyField, StorableField
from dsh_web.core.language import saved_language
from dsh_web.core.llm.targets import choose_model, target_or_none
from dsh_web.core.models import Purpose
from senses.models import Mind
from senses.workspace.watching import Directory
from voice.day_files import mark_stale
from voice.diary import wake_rewriters
from voice.lines import built_in_prompt
from voice.models import Source, VoiceSettings


class SampleForm(forms.Form):
    sample = StorableField(required=False)


class VoiceSettingsForm(forms.ModelForm[VoiceSettings]):
    sources = forms.MultipleChoiceField(
        label=_("Rewrite reasoning from"),
        choices=Source.choices[:-1],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    model = forms.CharField(label=_("Model"), max_length=200, required=False)
    key = KeyField()

    class Meta:
        model = VoiceSettings
        fields = [
            *("enabled", "min_chars", "max_chars", "label", "keep_days", "shown_in_harness"),
            *("rewrite", "sources", "line_chars", "sent_chars", "daily_cap", "prompt"),
        ]
        widgets = {"prompt": forms.Textarea(attrs={"rows": 6})}
        help_texts = {"prompt": _("{limit} and {latin_limit} stand for the two lengths of a line.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        with saved_language():
            self.built_in = built_in_prompt()
        self.target = target_or_none(Purpose.VOICE)
        self.initial["prompt"] = self.instance.prompt or self.built_in
        self.initial["model"] = self.target.model if self.target else "deepseek-flash"
        where = {"url": self.target.url if self.target else "DeepSeek"}
        self.fields["key"].help_text = _("For %(url)s. Leave it empty to change nothing.") % where

    def clean_prompt(self) -> str:
        prompt: str = self.cleaned_data["prompt"].replace("\r\n", "\n")
        return "" if prompt == self.built_in else prompt

    @transaction.atomic
    def save(self, commit: bool = True) -> VoiceSettings:
        if {"model", "key"} & set(self.changed_data):
            choose_model(Purpose.VOICE, self.cleaned_data["model"], self.cleaned_data["key"])
        mark_stale([timezone.localdate()])
        wake_rewriters()
        return super().save(commit)


class DiaryFilter(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    day = forms.DateField(required=False, input_formats=["%Y-%m-%d"])
    mind = forms.SlugField(required=False, allow_unicode=True)
    hide_silent = forms.BooleanField(required=False)
    page = forms.IntegerField(required=False, min_value=1, max_value=10**6)

    def clean_mind(self) -> Mind | None:
        slug = self.cleaned_data["mind"]
        return Directory().named(slug) if slug else None

    def chosen(self, *, optional: Collection[str] = ()) -> dict[str, Any]:
        """A filter that cannot be read is refused. Leaving it out would export or delete too much."""
        self.is_valid()
        if wrong := {name: errors for name, errors in self.errors.as_data().items() if name not in optional}:
            raise forms.ValidationError(wrong)
        return self.cleaned_data
