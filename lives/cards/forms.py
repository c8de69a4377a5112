from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dsh_web.core.errors import Problem
from dsh_web.core.text import with_plain_newlines
from lives.cards.greetings import GREETING_CHARS
from lives.cards.models import Card, LoreEntry
from lives.cards.pictures import shrink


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


class EntryForm(forms.ModelForm[LoreEntry]):
    class Meta:
        model = LoreEntry
        fields = [
            "name",
            "keys",
            "secondary_keys",
            "content",
            "insertion_order",
            "priority",
            "enabled",
            "constant",
            "case_sensitive",
            "use_regex",
        ]
        widgets = {"keys": forms.Textarea({"rows": 3}), "secondary_keys": forms.Textarea({"rows": 3})}

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        for name in typed.keys() & {"keys", "secondary_keys", "content"}:
            typed[name] = with_plain_newlines(typed[name])
        if typed.get("content") == "":
            self.add_error("content", _("Write something first."))
        is_unreachable = typed.get("keys") == "" and not typed.get("constant")
        if is_unreachable and typed.get("enabled") and "@@activate" not in typed.get("content", ""):
            self.add_error("keys", _("Give it a key, or have it sent whatever is said."))
        return typed


class GreetingForm(forms.Form):
    text = forms.CharField(label=_("Another greeting"), max_length=GREETING_CHARS, widget=forms.Textarea({"rows": 3}))

    def clean_text(self) -> str:
        return with_plain_newlines(self.cleaned_data["text"])
