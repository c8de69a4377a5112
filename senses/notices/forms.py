from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dsh_web.core.forms import StorableField
from senses.models import Mind
from senses.notices.models import Notice, NoticeSettings


class PreviewForm(forms.Form):
    mind = StorableField(required=False)


class NoticeSettingsForm(forms.ModelForm[NoticeSettings]):
    kinds = forms.MultipleChoiceField(
        label=_("Tell me when"), choices=Notice.Kind.choices, required=False, widget=forms.CheckboxSelectMultiple
    )
    muted_minds = forms.ModelMultipleChoiceField(
        Mind.objects.listed().filter(role=Mind.Role.AGENT),
        label=_("Muted workspaces"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        model = NoticeSettings
        fields = ["kinds", "urgent_budget", "gentle_budget", "gentle_hours", "muted_minds"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["kinds"] = [kind for kind in Notice.Kind.values if kind not in self.instance.muted_kinds]

    def clean_kinds(self) -> None:
        self.instance.muted_kinds = [kind for kind in Notice.Kind.values if kind not in self.cleaned_data["kinds"]]


class ChannelForm(forms.Form):
    url = forms.CharField(
        label=_("Channel URL"),
        max_length=2000,
        help_text=_("It is kept as a secret: never shown again, and not in backups."),
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
    )
