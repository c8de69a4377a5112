"""Stored replies keep their events' ids, and lose their secrets. The admin's log loses the text that it quoted."""

from typing import Any

from django.db import migrations
from django.db.models import CharField, Value
from django.db.models.functions import Cast, Concat

from dsh_web.core.redaction import redact


def forwards(apps: Any, _editor: Any) -> None:
    for name in ("Conversation", "Message"):
        apps.get_model("chat", name).objects.update(event_key=Cast("pk", CharField()))
    replies = apps.get_model("chat", "Message").objects.filter(role="assistant")
    for pk, reasoning, steps in replies.values_list("pk", "reasoning", "steps").iterator():
        redacted = [step | {"reasoning": redact(step["reasoning"])} for step in steps]
        if (redacted, redact(reasoning)) != (steps, reasoning):
            replies.filter(pk=pk).update(reasoning=redact(reasoning), steps=redacted)
    private = ["entry", "conversation", "message", "attachment", "consultation", "openloop"]
    actions = apps.get_model("admin", "LogEntry").objects.filter(content_type__model__in=private)
    actions.update(object_repr=Concat(Value("#"), "object_id", output_field=CharField()))


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0002_upkeep"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]
    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
