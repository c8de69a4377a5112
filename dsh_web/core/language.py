from contextlib import AbstractContextManager

from django.utils import translation

from dsh_web.core.models import Preferences


def saved_language() -> AbstractContextManager[None]:
    """For text that has no browser to follow."""
    return translation.override(Preferences.load().language)
