from django import forms

from dsh_web.core.text import clip, one_line
from lives.forms import TypedField


class MessageForm(forms.Form):
    text = TypedField()
    #: Chosen by the page, so that a message sent twice is stored once.
    key = TypedField()

    def clean_text(self) -> str:
        return str(self.cleaned_data["text"]).replace("\r\n", "\n")

    def clean_key(self) -> str:
        return str(self.cleaned_data["key"])[:100]


class StandaloneForm(forms.Form):
    life = TypedField()


class TitleForm(forms.Form):
    title = TypedField()

    def clean_title(self) -> str:
        return clip(one_line(self.cleaned_data["title"]), 200)
