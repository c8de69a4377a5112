from pathlib import PurePath
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dsh_web.core.errors import Problem
from dsh_web.core.text import with_plain_newlines
from lives.cards.books import entries_in
from lives.cards.models import Card, LoreEntry
from lives.cards.patterns import invalid_keys
from lives.cards.pictures import shrink
from lives.importing.drafts import GREETING_CHARS


class AvatarForm(forms.Form):
    picture = forms.FileField(
        label=_("A PNG, JPEG, WebP or GIF picture"),
        widget=forms.FileInput(attrs={"accept": ".png,.jpg,.jpeg,.webp,.gif"}),
    )

    def clean_picture(self) -> bytes:
        try:
            return shrink(self.cleaned_data["picture"].read())
        except Problem as problem:
            raise forms.ValidationError(str(problem)) from None


class BookForm(forms.ModelForm[Card]):
    class Meta:
        model = Card
        fields = ["scan_depth", "token_budget", "recursive_scanning"]


class BookFileForm(forms.Form):
    book = forms.FileField(
        label=_("Add the entries of a file"),
        help_text=_("A lorebook from SillyTavern or in the V3 format, or another card."),
        widget=forms.FileInput(attrs={"accept": ".json,.png,.charx,.jpg,.jpeg"}),
    )

    def clean_book(self) -> list[LoreEntry]:
        upload = self.cleaned_data["book"]
        try:
            return entries_in(PurePath(upload.name), upload.read())
        except Problem as problem:
            raise forms.ValidationError(str(problem)) from None


class ExportForm(forms.Form):
    memories = forms.BooleanField(
        label=_("Include the memories that you can see"),
        help_text=_("They hold your conversations word for word, and anyone who gets the file can read them."),
        required=False,
    )


class EntryForm(forms.ModelForm[LoreEntry]):
    class Meta:
        model = LoreEntry
        fields = [
            "name",
            "keys",
            "secondary_keys",
            "secondary_logic",
            "content",
            "insertion_order",
            "priority",
            "enabled",
            "constant",
            "case_sensitive",
            "whole_words",
            "use_regex",
        ]
        widgets = {"keys": forms.Textarea({"rows": 3}), "secondary_keys": forms.Textarea({"rows": 3})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["secondary_logic"].required = False

    def clean_secondary_logic(self) -> int:
        return self.cleaned_data["secondary_logic"] or LoreEntry.Logic.ANY

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        for name in typed.keys() & {"keys", "secondary_keys", "content"}:
            typed[name] = with_plain_newlines(typed[name])
        if typed.get("content") == "":
            self.add_error("content", _("Write something first."))
        is_unreachable = typed.get("keys") == "" and not typed.get("constant")
        if is_unreachable and typed.get("enabled") and "@@activate" not in typed.get("content", ""):
            self.add_error("keys", _("Give it a key, or have it sent whatever is said."))
        for name in typed.keys() & {"keys", "secondary_keys"}:
            [invalid] = invalid_keys([LoreEntry(keys=typed[name], use_regex=typed["use_regex"])])
            if invalid and typed.get("enabled"):
                self.add_error(name, _("This pattern cannot be read: %(keys)s") % {"keys": ", ".join(invalid)})
        return typed


class GreetingForm(forms.Form):
    text = forms.CharField(label=_("Another greeting"), max_length=GREETING_CHARS, widget=forms.Textarea({"rows": 3}))

    def clean_text(self) -> str:
        return with_plain_newlines(self.cleaned_data["text"])
