import re
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.db.models import Q
from django.forms.renderers import DjangoTemplates
from django.template import loader
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from dsh_web.core.llm.profiles import PROFILES
from dsh_web.core.models import Endpoint, ModelChoice, PasswordAttempt, Preferences, Token
from dsh_web.core.text import storable, with_plain_newlines
from dsh_web.core.tokens import digest

GUESSES = 5
GUESSES_FORGOTTEN = timedelta(minutes=5)


class FormRenderer(DjangoTemplates):
    """Lays out `{{ form }}` and `{{ field.as_field_group }}` with our templates. The widgets keep Django's own."""

    form_template_name = "core/fields.html"
    field_template_name = "core/field.html"

    def get_template(self, template_name: str) -> Any:
        if template_name in (self.form_template_name, self.field_template_name):
            return loader.get_template(template_name)
        return super().get_template(template_name)


class StorableField(forms.CharField):
    """Replaces the characters that a database cannot hold."""

    def to_python(self, value: Any) -> str:
        return storable(super().to_python(value) or "")


def cleaned(form: forms.Form) -> dict[str, Any]:
    """For a form that is not shown again. Its errors become a message on the page that it was sent from."""
    if not form.is_valid():
        raise forms.ValidationError(form.errors.as_data())
    return form.cleaned_data


class SignInForm(AuthenticationForm):
    """Slows guessing, for an account and from an address. A sign-in link works all the while."""

    def clean(self) -> dict[str, Any]:
        account = digest(self.cleaned_data.get("username", "").casefold())
        address = self.request.META.get("REMOTE_ADDR", "")[:100] if self.request else ""
        now = timezone.now()
        PasswordAttempt.objects.exclude(at__range=(now - GUESSES_FORGOTTEN, now + GUESSES_FORGOTTEN)).delete()
        # Counted before the password is checked, or guesses made at once would all get through.
        attempt = PasswordAttempt.objects.create(account=account, address=address)
        if PasswordAttempt.objects.filter(Q(account=account) | Q(address=address)).count() > GUESSES:
            attempt.delete()
            raise forms.ValidationError(_("Too many wrong passwords. Wait five minutes, or use a sign-in link."))
        cleaned = super().clean()
        if self.user_cache:
            PasswordAttempt.objects.filter(account=account).delete()
        return cleaned


class KeyField(forms.CharField):
    """A saved key is never shown again. One that was just typed stays in its box if the form is refused."""

    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"}, render_value=True)

    def __init__(self) -> None:
        super().__init__(label=_("API key"), max_length=1000, required=False)

    def validate(self, value: str) -> None:
        if not re.fullmatch("[!-~]*", value):
            raise forms.ValidationError(_("A key has no spaces or special characters. Paste it again."))


class EndpointForm(forms.ModelForm[Endpoint]):
    key = KeyField()

    class Meta:
        model = Endpoint
        fields = ["name", "profile", "url", "key", "model", "context_tokens"]
        widgets = {"model": forms.TextInput(attrs={"list": "model-names"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["key"] = ""
        if self.instance.key:
            self.fields["key"].help_text = _("A key is saved. Leave this empty to keep it; a new URL drops it.")

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"].rstrip("/").removesuffix("/chat/completions")
        try:
            address = urlsplit(url)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable or re.search(r"[\s@?#]", url):
            raise forms.ValidationError(_("Give a base URL, such as http://127.0.0.1:11434/v1, with no key in it."))
        return url

    def clean_key(self) -> str:
        """A saved key stays only with the address that it was entered for."""
        same = self.cleaned_data.get("url") == self.instance.url
        return str(self.cleaned_data["key"] or (self.instance.key if same else ""))

    @staticmethod
    def preset(name: str) -> dict[str, str]:
        name = name if name in PROFILES else "generic"
        profile = PROFILES[name]
        return {"name": profile.title, "profile": name, "url": profile.url, "model": profile.model}


class ModelChoiceForm(forms.ModelForm[ModelChoice]):
    endpoint = forms.ModelChoiceField(
        Endpoint.objects.all(), label=_("Endpoint"), required=False, empty_label=_("The default")
    )

    class Meta:
        model = ModelChoice
        fields = ["endpoint", "model"]
        widgets = {"model": forms.TextInput(attrs={"placeholder": _("The endpoint's own")})}


class EmbeddingChoiceForm(ModelChoiceForm):
    model = forms.CharField(
        label=_("Embedding model"),
        max_length=200,
        required=False,
        help_text=_(
            "Optional. With one, such as bge-m3, lives find memories by meaning too. "
            "Every memory, and each message to a life that remembers, is then sent to it."
        ),
    )

    def clean_model(self) -> str:
        model: str = self.cleaned_data["model"]
        if self.cleaned_data.get("endpoint") and not model:
            raise forms.ValidationError(_("Name an embedding model at that endpoint, or choose the default endpoint."))
        return model


class FillsFromFile(forms.BaseForm):
    """A form whose text box can be filled from a chosen file, to be looked over before it is saved."""

    def fill_box(self, box: str, text: str, *, saved: str) -> str:
        """Returns why the form must not be saved yet, if it must not. `saved` is the text that Save would replace."""
        typed = with_plain_newlines(self.data.get(box, "")).strip()
        only_filling = "fill" in self.data
        if not only_filling and typed not in ("", str(self.initial.get(box, "")).strip(), text.strip()):
            return gettext("You have both typed a text and chosen a file. Save without the file, or empty the box.")
        self.data = dict(self.data.items()) | {box: text}
        if not only_filling and saved and saved.strip() != text.strip():
            return gettext("The file's text is now in the box. Look it over, then save again to replace the old one.")
        return ""


class PreferencesForm(forms.ModelForm[Preferences]):
    class Meta:
        model = Preferences
        fields = ["language"]


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name", "scope"]


class RevokeForm(forms.Form):
    revoke = StorableField(strip=False)
