import os
from pathlib import PurePath
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from dsh_web.core.errors import Problem
from dsh_web.core.forms import FillsFromFile, StorableField
from dsh_web.core.tokens import digest
from lives import identity
from lives.cards import macros, omissions
from lives.importing import files
from lives.importing.drafts import suggest_id
from lives.models import Life, LifeSettings
from lives.providers import dsh
from lives.records import check_identity, save_life, tidy_persona


class TypedField(StorableField):
    """Text as it was typed, made safe to store. Whatever takes the text says whether it is too short or too long."""

    def __init__(self) -> None:
        super().__init__(required=False, strip=False)


class QuestionForm(forms.Form):
    question = TypedField()


class LifeForm(FillsFromFile, forms.ModelForm[Life]):
    """For the settings page and the admin. `store` saves it."""

    persona = forms.CharField(label=_("Persona"), required=False, widget=forms.Textarea(attrs={"rows": 10}))
    upload = forms.FileField(
        label=_("Or fill it from a file"),
        required=False,
        allow_empty_file=True,
        help_text=_("A browser gives no path, so the file's text is copied into the managed file."),
        widget=forms.FileInput(attrs={"accept": ".md,.markdown,.json,.png,.charx,.jpg,.jpeg"}),
    )
    #: A digest of the managed file's text when the form was opened.
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = Life
        fields = [
            *("name", "id", "description", "category", "custom_category", "tag_text"),
            *("agent", "model", "greeting", "folders", "moody", "memory", "checks_in", "enabled"),
        ]
        widgets = {"greeting": forms.Textarea(attrs={"rows": 2}), "folders": forms.Textarea(attrs={"rows": 2})}
        help_texts = {
            "checks_in": _("It needs memory, and costs one model call for each absence."),
            "id": _("What you type after @. It cannot change later."),
            "custom_category": _("Recommended with the category “custom”."),
            "tag_text": _("Separate them with commas."),
            "agent": _("A Markdown file on this host. If it is set, it is the sole identity, and is never changed."),
            "model": _("Leave it empty for the default."),
            "greeting": _("Opens a standalone conversation."),
            "folders": _("One full path on each line. It can read text files there, in standalone conversations only."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.on_disk = ""
        self.upload_problem = ""
        #: What the chosen file holds that this form cannot take.
        self.upload_note = ""
        if self.instance._state.adding:
            self.initial["memory"] = True
        else:
            self.fields["id"].disabled = True
            path = identity.managed_path(self.instance.id)
            self.fields["persona"].help_text = _("Kept in %(path)s. Editing that file changes it too.") % {"path": path}
            try:
                self.on_disk = identity.read_identity(path)
            except identity.IdentityError as error:
                if not self.instance.agent:
                    self.fields["persona"].help_text = str(error)
        self.initial.update(persona=self.on_disk, seen=digest(self.on_disk))
        if self.is_bound:
            self.typed = self.data = dict(self.data.items())
            if isinstance(upload := self.files.get("upload"), UploadedFile):
                self._fill_from(upload)
            if not self.typed.get("id") and self.typed.get("name"):
                self.typed["id"] = suggest_id(self.typed["name"])

    def _fill_from(self, upload: "UploadedFile[bytes]") -> None:
        """As if it had been typed, so that it survives an error in another field."""
        try:
            name = PurePath(str(upload.name))
            files.check_file(name, upload.size or 0)
            draft = files.read_persona(name, upload.read())
        except Problem as problem:
            self.upload_problem = str(problem)
            return
        self.upload_problem = self.fill_box("persona", draft.persona, saved=self.on_disk or self.instance.agent)
        self.typed = self.data = dict(self.data.items())
        if self.typed.get("persona") != draft.persona:
            return
        self.typed["agent"] = ""
        if draft.contents:
            draft.life.greeting = macros.expand(draft.life.greeting, draft.life.name, seed=draft.life.name)
            self.upload_note = omissions.of_filling(draft.contents)
        for field in ("name", "id", "description", "tag_text", "greeting"):
            self.typed[field] = self.typed.get(field) or getattr(draft.life, field)

    def clean_upload(self) -> None:
        if self.upload_problem:
            raise forms.ValidationError(self.upload_problem)

    def clean_agent(self) -> str:
        return str(self.cleaned_data["agent"]).strip('"')  # as Windows copies a path

    def clean_folders(self) -> str:
        folders = [line.strip().strip('"') for line in self.cleaned_data["folders"].splitlines() if line.strip()]
        for folder in set(folders) - set(self.instance.folders.splitlines()):
            if not (os.path.isabs(path := os.path.expanduser(folder)) and os.path.isdir(path)):
                raise forms.ValidationError(_("There is no folder at %(path)s."), params={"path": folder})
        return "\n".join(folders)

    def clean(self) -> None:
        super().clean()
        data = self.cleaned_data
        if not {"persona", "agent", "upload"} <= data.keys():
            return
        typed = tidy_persona(data["persona"])
        seen = data.get("seen") or digest(self.on_disk)
        if seen != digest(self.on_disk) and digest(typed) == seen:
            typed = self.on_disk  # only the file has changed, and it stays
        elif seen != digest(self.on_disk) and typed != self.on_disk and not data["agent"]:
            self.typed["seen"] = digest(self.on_disk)
            message = _("The file has changed on disk since you opened this form. Save again to replace this: %(text)s")
            raise forms.ValidationError({"persona": message % {"text": self.on_disk}})
        data["persona"] = typed
        check_identity(Life(id=data.get("id", "new"), agent=data["agent"]), typed)
        if data["agent"] and typed not in ("", self.on_disk):
            message = _("An Agent file is the sole identity, so this persona would not be used. Clear one of the two.")
            raise forms.ValidationError({"persona": message})

    def store(self) -> Life:
        return save_life(self.instance, self.cleaned_data["persona"])


class LifeSettingsForm(forms.ModelForm[LifeSettings]):
    class Meta:
        model = LifeSettings
        fields = ["provider", "max_batch_size"]

    def clean_provider(self) -> str:
        provider: str = self.cleaned_data["provider"]
        try:
            if provider == LifeSettings.Provider.DSH:
                dsh.check_installed()
        except Problem as problem:
            raise forms.ValidationError(str(problem)) from None
        return provider
