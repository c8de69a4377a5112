from django.utils.translation import gettext as _


def red_words(label: str) -> str:
    """Also the title of the loop that a red check opens."""
    return _("%(check)s is red") % {"check": label}
