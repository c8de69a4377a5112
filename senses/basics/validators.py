from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from senses.basics.catalogue import SENSES


def validate_time_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise ValidationError(_("This is not a time zone. Use a name such as Asia/Shanghai.")) from None


def validate_senses(names: object) -> None:
    if not isinstance(names, list) or any(name not in SENSES for name in names):
        raise ValidationError(_("List senses from: %(names)s.") % {"names": ", ".join(SENSES)})
