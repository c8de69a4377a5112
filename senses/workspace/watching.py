"""Which folders are watched, which is the default, and which mind an event or a call belongs to."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from pathlib import PurePath

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from slugify import slugify

from dsh_web.core.errors import Conflict, NotFound
from dsh_web.core.text import clip
from senses.basics import paths
from senses.history.minds import save_mind
from senses.models import DEFAULT_SLUG, Mind, SeenFolder, SenseSettings


def free_slug(wish: str) -> str:
    stem = slugify(wish, max_length=70) or "workspace"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if slug != DEFAULT_SLUG and not Mind.objects.filter(slug=slug).exists())


@transaction.atomic
def watch(folder: str, *, remote: bool = False, fallback: bool = False, resume: bool = True) -> Mind:
    """The mind of this folder, made if it has none."""
    name = paths.pure(folder).name
    mind = Mind(slug=free_slug(name), workspace=folder, remote=remote, fallback=fallback)
    mind.title = "" if name.isascii() else name[:100]
    mind.clean()
    mind = Mind.objects.filter(workspace=mind.workspace).first() or mind
    if not fallback:
        mind.fallback = False
        mind.remote = remote
        mind.paused = mind.paused and not resume
    save_mind(mind)
    return mind


@transaction.atomic
def adopt_workspace(folder: str, *, remote: bool = False) -> Mind:
    """Watch it, and let it take a fallback's place as the default."""
    stands_in = Directory().default.fallback
    mind = watch(folder, remote=remote)
    if stands_in:
        make_default(mind)
    return mind


@transaction.atomic
def remove_workspace(mind: Mind) -> None:
    """Refused where the folder would be watched again at once, with only its history gone."""
    others = Mind.objects.filter(role=Mind.Role.AGENT, fallback=False).exclude(pk=mind.pk)
    other = others.order_by("paused", "pk").first()
    if other and mind == Directory().default and not os.environ.get("SENSORIUM_WORKSPACE"):
        make_default(other)  # or the folder that the app was started in would stand in, though it may hold this one
    mind.delete()
    default = Directory().default
    if mind.workspace is None or default.workspace != mind.workspace:
        return
    if not default.fallback:
        raise Conflict(_("SENSORIUM_WORKSPACE names this folder. Unset it and restart, or pause the workspace."))
    if other is None:
        raise Conflict(
            _("This is the only workspace, and the app was started in it. Watch another first, or pause it.")
        )
    default.delete()
    make_default(other)


def make_default(mind: Mind) -> None:
    Mind.objects.filter(pk=mind.pk).update(fallback=False)
    config = SenseSettings.load()
    config.saved_mind = mind
    config.save()


@transaction.atomic
def choose_default(folders: Sequence[str] = ()) -> Mind:
    """Watch these folders, and apply the order: the first of them, the saved one, the environment, here."""
    config = SenseSettings.load()
    if named := [watch(paths.real(folder), resume=False) for folder in folders]:
        config.saved_mind = named[0]
    if config.saved_mind:
        mind = config.saved_mind
    elif folder := os.environ.get("SENSORIUM_WORKSPACE"):
        folder = paths.real(folder)
        mind = Mind.objects.filter(workspace=folder, fallback=False).first() or watch(folder)  # a pause holds
    else:
        mind = watch(os.getcwd(), fallback=True)
    config.default_mind = mind
    config.save()
    return mind


class Directory:
    """Finds minds for one request, asking the database once however many events it has."""

    def __init__(self) -> None:
        self._by_slug: dict[str, Mind] = {}
        self._by_folder: dict[str, Mind | None] = {}

    @cached_property
    def config(self) -> SenseSettings:
        return SenseSettings.load()

    @cached_property
    def default(self) -> Mind:
        return self.config.default_mind or choose_default()

    @cached_property
    def _workspaces(self) -> dict[PurePath, Mind]:
        default = self.config.default_mind_id or self.default.pk
        minds = Mind.objects.filter(workspace__isnull=False)
        # A fallback such as the home folder is no project, and must not swallow those below it.
        owners = (mind for mind in minds if not mind.fallback or (mind.pk == default and mind.has_local_room))
        return {paths.pure(str(mind.workspace)): mind for mind in owners}

    def named(self, slug: str) -> Mind:
        if slug == DEFAULT_SLUG:
            return self.default
        if slug not in self._by_slug:
            try:
                self._by_slug[slug] = Mind.objects.get(slug=slug)
            except Mind.DoesNotExist:
                raise NotFound(_("There is no mind named “%(slug)s”.") % {"slug": clip(slug, 80)}) from None
        return self._by_slug[slug]

    def owner(self, slug: str | None, cwd: str | None) -> Mind | None:
        """The mind that an event belongs to, if any."""
        if slug or not cwd:
            return self.named(slug or DEFAULT_SLUG)
        if cwd not in self._by_folder:
            around = [folder for spelling in paths.spellings(cwd) for folder in (spelling, *spelling.parents)]
            deepest = max(self._workspaces.keys() & around, key=lambda folder: len(folder.parts), default=None)
            self._by_folder[cwd] = self._workspaces[deepest] if deepest else None
        return self._by_folder[cwd]

    def reader(self, slug: str | None, cwd: str | None) -> Mind:
        """The mind that a tool call reads."""
        return self.owner(slug, cwd) or self.default


def note_unwatched(folders: Iterable[str]) -> None:
    now = timezone.now()
    rows = [SeenFolder(path=path, seen_at=now) for path in sorted(folders) if len(path) <= 800]
    SeenFolder.objects.bulk_create(rows, update_conflicts=True, update_fields=["seen_at"], unique_fields=["path"])


def unwatched_folders() -> list[str]:
    directory = Directory()
    seen = SeenFolder.objects.order_by("-seen_at").values_list("path", flat=True)[:50]
    return [path for path in seen if directory.owner(None, path) is None]
