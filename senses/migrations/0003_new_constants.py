"""Minds go on with the constants that follow real work. Their past keeps those that it was lived with."""

import json
import uuid
from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F
from django.utils import timezone

from senses.perception.own_phrases import default_praise, default_rebuke

PRESETS = ("default", "steady", "sensitive")
SHARES = {"tool_ok": 0.001, "turn_done": 0.03, "turn_stopped": 0.06}
SLUMPED = "slumped if heaviness >= .62"


def log_new_constants(apps: Any, _schema_editor: Any) -> None:
    """The new rows need no entry: where a logged temperament lacks one, it is read as in `default`."""
    Mind, Stimulus = (apps.get_model("senses", name) for name in ("Mind", "Stimulus"))
    now = timezone.now()
    for mind in Mind.objects.filter(temperament__in=PRESETS):
        last = Stimulus.objects.filter(mind=mind, kind="temperament").order_by("pk").last()
        if last is None:
            continue
        constants = json.loads(last.detail)
        for name, share in SHARES.items():
            constants["pulls"][name]["share"] = share
        posture = constants["words"]["posture"]
        if "stirred" not in posture[0]:
            posture[0] = posture[0].replace(SLUMPED, f"{SLUMPED} and stirred >= .1")
        Stimulus.objects.create(
            mind=mind,
            event_id=f"own:{uuid.uuid4().hex}",
            kind="temperament",
            at=max(now, last.at),
            arrival=mind.arrivals + 1,
            detail=json.dumps(constants),
        )
    # Those of the last day do not hold the run of rebukes that a setback would now go on.
    apps.get_model("senses", "Checkpoint").objects.filter(at__gte=now - timedelta(days=1)).delete()
    Mind.objects.update(unsettled=True, arrivals=F("arrivals") + 1)


def fingerprint_claude_codes_calls(apps: Any, _schema_editor: Any) -> None:
    """So that a fork of a session that is stored already does not count them again."""
    Stimulus = apps.get_model("senses", "Stimulus")
    waiting = Stimulus.objects.filter(event_id__startswith="claude-code:tool:").only("event_id").order_by("pk")
    done = 0
    while calls := list(waiting.filter(pk__gt=done)[:500]):
        for call in calls:
            call.fingerprint = "claude-code:" + call.event_id.split(":", 3)[-1]
        Stimulus.objects.bulk_update(calls, ["fingerprint"])
        done = calls[-1].pk


def empty_untouched_phrases(apps: Any, _schema_editor: Any) -> None:
    """The lists are now for the user's own phrases. One that they have edited stays whole."""
    for config in apps.get_model("senses", "SenseSettings").objects.all():
        for name, shipped in (("praise", default_praise()), ("rebuke", default_rebuke())):
            if getattr(config, name).splitlines() == shipped.splitlines():
                setattr(config, name, "")
        config.save()


class Migration(migrations.Migration):
    dependencies = [("senses", "0002_work")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (log_new_constants, fingerprint_claude_codes_calls, empty_untouched_phrases)
    ]
