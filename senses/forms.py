import os
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.utils.translation import gettext_lazy as _

from dsh_web.core.documents import decode
from dsh_web.core.errors import Problem
from dsh_web.core.forms import FillsFromFile
from dsh_web.core.text import with_plain_newlines
from senses.basics.catalogue import SENSES, Sense
from senses.engine.temperament import PRESETS, Temperament
from senses.models import CustomTemperament, Mind, SenseSettings, temperament_names
from senses.wording import temperament_files
from senses.workspace.watching import adopt_workspace


def time_zones() -> list[str]:
    return sorted(available_timezones())


class MindForm(forms.ModelForm[Mind]):
    temperament = forms.ChoiceField(
        label=_("Temperament"), choices=lambda: [(name, name) for name in temperament_names()]
    )

    class Meta:
        model = Mind
        fields = ["title", "temperament", "timezone", "paused"]
        widgets = {"timezone": forms.TextInput(attrs={"list": "time-zones"})}


class WatchForm(forms.Form):
    workspace = forms.CharField(
        label=_("Watch another folder"), max_length=800, help_text=_("Give the folder's full path.")
    )
    remote = forms.BooleanField(label=_("It is on another machine"), required=False)

    def store(self) -> bool:
        folder = os.path.expanduser(self.cleaned_data["workspace"].strip('"'))
        try:
            adopt_workspace(folder, remote=self.cleaned_data["remote"])
        except forms.ValidationError as error:
            self.add_error("workspace", error.messages[0])
        return not self.errors


class SenseSettingsForm(forms.ModelForm[SenseSettings]):
    active = forms.MultipleChoiceField(
        label=_("Senses that are on"), choices=Sense.choices, required=False, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = SenseSettings
        fields = ["active", "mood_in_note", "check_loops", "nudges", "praise", "rebuke", "keep_days"]
        widgets = {"praise": forms.Textarea(attrs={"rows": 4}), "rebuke": forms.Textarea(attrs={"rows": 4})}
        help_texts = {
            "praise": _("One on each line. A phrase counts only as a whole clause of a message."),
            "rebuke": _("* at either end stands for any words. ^ in front means only at the start of a message."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["active"] = [sense for sense in SENSES if sense not in self.instance.disabled]

    def clean_active(self) -> None:
        self.instance.disabled = [sense for sense in SENSES if sense not in self.cleaned_data["active"]]


class TemperamentForm(FillsFromFile, forms.ModelForm[CustomTemperament]):
    text = forms.CharField(
        label=_("Constants"),
        required=False,
        help_text=_("YAML. What you leave out is as in default."),
        widget=forms.Textarea(attrs={"rows": 30, "class": "code", "spellcheck": "false"}),
    )
    upload = forms.FileField(label=_("Or import a YAML file"), required=False)

    class Meta:
        model = CustomTemperament
        fields = ["name"]

    def __init__(self, *args: Any, start: Temperament | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.old = start or PRESETS["default"].changed(self.instance.constants)
        self.initial["text"] = temperament_files.text_of(self.old, self.instance.source)
        self.new: Temperament | None = None

    def clean(self) -> None:
        super().clean()
        text = self.cleaned_data.get("text", "")
        field = "text"
        try:
            if upload := self.cleaned_data.get("upload"):
                field = "upload"
                text = with_plain_newlines(decode(upload.read(temperament_files.LONGEST * 4 + 1)))
                if objection := self.fill_box("text", text, saved=self.initial["text"] if self.instance.pk else ""):
                    raise Problem(objection)
            self.new = temperament_files.from_yaml(text)
        except Problem as problem:
            self.add_error(field, str(problem))
        else:
            self.instance.constants = self.new.model_dump(mode="json")
            self.instance.source = with_plain_newlines(text)


class HistoryForm(forms.Form):
    """What a temperament is previewed over: a scenario's name, or `mind:SLUG`."""

    history = forms.CharField(required=False, max_length=100)

    def chosen(self) -> tuple[str, str]:
        history = self.cleaned_data["history"] if self.is_valid() else ""
        scenario, _colon, slug = history.partition(":")
        return scenario, slug


class MomentForm(forms.Form):
    """A time with no offset is in the current time zone."""

    at = forms.DateTimeField(required=False)

    def clean_at(self) -> Any:
        at = self.cleaned_data["at"]
        if at and not 1971 <= at.year < 9000:
            raise forms.ValidationError(_("That is not a time that can be shown."))
        return at


class StimuliField(forms.CharField):
    """Ids with commas between. Whatever cannot be an id is left out."""

    def clean(self, value: Any) -> list[int]:
        parts = super().clean(value).split(",")[:100]
        return [int(part) for part in parts if part.isdecimal() and len(part) < 19]


class RetractForm(forms.Form):
    retract = StimuliField(required=False)


class RestoreForm(forms.Form):
    restore = StimuliField(required=False)


class AddLoopForm(forms.Form):
    #: The loop itself refuses one that is empty or too long.
    title = forms.CharField(required=False)


class ResolveLoopForm(forms.Form):
    resolve = forms.CharField(required=False)


class ReopenLoopForm(forms.Form):
    reopen = forms.CharField(required=False)


class SeenFolderForm(forms.Form):
    folder = forms.CharField(required=False, strip=False)
