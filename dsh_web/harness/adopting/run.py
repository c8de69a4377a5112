"""One run, from the command line or for the page."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.background import stopping, wake
from dsh_web.core.claims import Claim, held
from dsh_web.core.errors import Conflict
from dsh_web.core.llm.parts import Interrupted
from dsh_web.core.task_names import Task
from dsh_web.harness import logs
from dsh_web.harness.adopting.diary import adopt_day_file, day_file_paths
from dsh_web.harness.adopting.ledger import Ledger
from dsh_web.harness.adopting.old_plugins import find_plugins, note_old_voice
from dsh_web.harness.adopting.sensory import adopt_sensory
from dsh_web.harness.adopting.sessions import HOMES, adopt_sessions, has_past_logs
from dsh_web.harness.adopting.settings import adopt_settings
from dsh_web.harness.models import Adoption
from senses.history.settling import settle_mind
from senses.models import Mind
from senses.workspace.state_files import sensory_folder
from senses.workspace.watching import Directory
from voice.models import Source


def has_something_to_adopt() -> bool:
    found = find_plugins()
    in_rooms = any((sensory_folder(mind) / "pulse_samples.json").exists() for mind in Mind.objects.rooms())
    return in_rooms or bool(found.rows) or any(found.config.values()) or any(settings.DSH_HOME.glob("sessions/*/*/"))


def adopt(progress: Callable[[int, int], None], *, dry: bool = False) -> Ledger:
    """Day files come before the sessions, and those before the dialogue: each says what the next must leave out."""
    ledger = Ledger(dry)
    days = day_file_paths()
    sessions = logs.session_logs()
    adopt_settings(find_plugins(), ledger)
    minds = Mind.objects.rooms() + ledger.planned
    logged: dict[str, datetime] = {}
    sources: list[Path | Mind] = [*days, *sessions, *minds]
    total = len(sources)
    for done, source in enumerate(sources):
        progress(done, total)
        if isinstance(source, Mind):
            adopt_sensory(source, logged, ledger)
        elif source.suffix == ".md":
            adopt_day_file(source, ledger)
        else:
            logged |= _adopt_session(source, ledger)
    progress(total, total)
    if not dry:
        note_old_voice()
        for mind in Mind.objects.filter(unsettled=True):
            settle_mind(mind)
        Adoption.load()
        Adoption.objects.update(report=ledger.report(), finished_at=timezone.now())
    return ledger


def request_adoption(harness: str = "") -> None:
    """Have a worker do it. With no harness: the plugins' data, and DeepSeek Harness's sessions."""
    Adoption.load()
    if not Adoption.objects.filter(Q(requested=False) | Q(source=harness)).update(
        requested=True, source=harness, done=0
    ):
        raise Conflict(_("Another import is running. Wait for it to finish."))
    wake(Task.HARNESS_ADOPT, queue="models")


def is_worth_offering() -> bool:
    """Whether there is something to take, and the user has not taken anything yet."""
    state = Adoption.objects.first()
    if state and (state.finished_at or state.session_reports):
        return False
    return has_something_to_adopt() or any(map(has_past_logs, HOMES))


def adopt_if_requested() -> None:
    if not Adoption.objects.filter(requested=True).exclude(held()).update(claimed_at=timezone.now()):
        return
    claim = Claim(Adoption.objects.all(), every=0.3)

    def progress(done: int, total: int) -> None:
        if stopping.is_set():
            raise Interrupted
        if claim.is_due:
            claim.renew(done=done, total=total)

    try:
        if harness := Adoption.load().source:
            adopt_sessions(harness, progress)
        else:
            adopt(progress)
    except Interrupted:  # the next start carries on
        return
    finally:
        Adoption.objects.update(requested=stopping.is_set(), claimed_at=None)


def _adopt_session(path: Path, ledger: Ledger) -> dict[str, datetime]:
    """Up to when it was read, if it belongs to a mind."""
    log = logs.SessionLog(path)
    directory = Directory()
    last = None
    cwd = log.header.get("cwd", "")
    mind = None
    if cwd:
        mind = directory.owner(None, cwd) or ledger.planned_for(cwd)
    for batch in logs.batches(log.events()):
        last = batch[-1].at
        ledger.take_events(logs.without_adopted(batch), Source.DSH, directory)
    ledger.skip_unreadable(path, log.reader)
    if log.damage:
        ledger.skip(path, log.damage)
    if cwd and not mind:
        ledger.unwatched.add(cwd)
    return {str(log.header.get("id")): last} if mind and last else {}
