"""The `records` of the dsh-digital-life plugin's settings."""

import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from dsh_web.core.documents import Script, Unreadable
from lives import identity
from lives.importing.drafts import Draft, draft, text


def from_record(record: Any, beside: Path | None = None) -> Draft:
    """A relative `agent` is a managed file, which wins over `persona`. Any other is an external file."""
    if not isinstance(record, dict) or not text(record.get("id") or record.get("name")):
        raise Unreadable(_("A record needs an id."))
    if scripts := [str(key) for key, value in record.items() if isinstance(value, Script)]:
        raise Unreadable(_("%(key)s is computed by !!js, which is never run. Enter it yourself.") % {"key": scripts[0]})
    model = record.get("model")
    fields = record | {
        "custom_category": record.get("customCategory"),
        "api_model": model.get("model") if isinstance(model, dict) else model,
    }
    agent = text(record.get("agent"))
    persona = text(record.get("persona"))
    stem = text(record.get("id"))
    if os.path.isabs(os.path.expanduser(agent)):
        return draft(fields, "", stem, agent=agent)
    if agent:
        paths = [Path(home, "digital-life", agent.replace("\\", "/")) for home in (beside, settings.DSH_HOME) if home]
        if present := next(filter(os.path.exists, paths), None):
            persona = identity.read_identity(present)
        elif not persona:
            persona = identity.read_identity(paths[-1])  # which says that it is missing
    return draft(fields, persona, stem)
