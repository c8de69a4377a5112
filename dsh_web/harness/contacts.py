"""What is known of each harness: when it was heard from, what could not be read, and where its sessions work."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.harness.models import Contact, Whereabouts
from dsh_web.harness.readers.base import Reader
from senses.models import Session

#: A fault is shown for so long after it was last seen.
SHOWN_FOR = timedelta(days=1)


@transaction.atomic
def remember(reader: Reader) -> None:
    """Call it once, when the reader has finished."""
    now = timezone.now()
    reader.remember_own_calls()
    places = [Whereabouts(key, harness=reader.name, cwd=cwd, at=now) for key, cwd in sorted(reader.folders.items())]
    Whereabouts.objects.bulk_create(places, update_conflicts=True, update_fields=["cwd", "at"], unique_fields=["key"])
    if reader.unreadable:
        Contact.objects.get_or_create(harness=reader.name, defaults={"at": now})
        Contact.objects.filter(harness=reader.name).update(
            unreadable=F("unreadable") + reader.unreadable, unreadable_at=now, last_unreadable=reader.last_unreadable
        )


def note_contact(harness: str, cwd: str | None) -> None:
    contact = Contact(harness, at=timezone.now(), cwd=cwd or "")
    fields = ["at", "cwd"] if cwd else ["at"]
    Contact.objects.bulk_create([contact], update_conflicts=True, update_fields=fields, unique_fields=["harness"])


def unreadable_warnings() -> list[str]:
    message = _(
        "Events from %(harness)s that could not be read: %(count)d. Its format may have changed. "
        "Settings → Connections has the details."
    )
    return [
        message % {"harness": Session.HARNESSES.get(contact.harness), "count": contact.unreadable}
        for contact in Contact.objects.filter(unreadable_at__gt=timezone.now() - SHOWN_FOR).order_by("harness")
    ]
