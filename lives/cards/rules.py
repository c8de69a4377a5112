"""When one lore entry is sent: by its fields, its decorators and SillyTavern's settings."""

import random
from dataclasses import dataclass
from typing import Any

from dsh_web.core import limits
from lives.cards import decorators, macros
from lives.cards.models import LoreEntry, lines_of
from lives.cards.patterns import Findings, Search
from lives.cards.values import is_true, number

Logic = LoreEntry.Logic


@dataclass(frozen=True)
class Turn:
    """What is known of the conversation. A consultation has none of it."""

    replies: int | None = None
    #: The number of the greeting that opened it.
    greeting: int | None = None


@dataclass(frozen=True)
class Condition:
    """What must appear: a key of each group that is wanted, and not all the keys of any group that is excluded."""

    wanted: list[list[Search]]
    excluded: list[list[Search]]

    @property
    def searches(self) -> list[Search]:
        return [search for group in [*self.wanted, *self.excluded] for search in group]

    def is_met(self, findings: Findings) -> bool:
        if findings.invalid.intersection(self.searches):
            return False
        if any(findings.found.issuperset(group) for group in self.excluded):
            return False
        return all(findings.found.intersection(group) for group in self.wanted)


class Rule:
    def __init__(self, entry: LoreEntry, char: str) -> None:
        self.entry = entry
        self.char = char
        self.decorators, self.body = decorators.split(entry.content)
        self.settings: dict[str, Any] = entry.extensions
        self.is_forced = "activate" in self.decorators

    def text(self, *, for_scanning: bool = False) -> str:
        """One that depends on its earlier match keeps its wording, by which it is found in the conversation."""
        seed = self.body if self.recalls_its_match else None
        return macros.expand(self.body, self.char, seed, for_scanning=for_scanning).strip()

    @property
    def recalls_its_match(self) -> bool:
        return not decorators.AFTER_MATCH.isdisjoint(self.decorators)

    @property
    def needs_no_key(self) -> bool:
        return self.entry.constant or "activate" in self.decorators

    @property
    def is_standing(self) -> bool:
        """Whether it is sent with every turn, in the same words."""
        has_conditions = bool(self.decorators.keys() - {"activate"}) or self.percent < 100
        return self.needs_no_key and not has_conditions and not macros.varies(self.body)

    @property
    def rank(self) -> tuple[bool, int]:
        """Over the budget, the lowest goes first."""
        return "ignore_on_max_context" not in self.decorators, self.entry.rank

    @property
    def percent(self) -> int:
        percent = number(self.settings.get("probability"))
        if percent is None or not is_true(self.settings.get("useProbability", True)):
            return 100
        return percent

    @property
    def brings_others_in(self) -> bool:
        return not is_true(self.settings.get("prevent_recursion"))

    @property
    def can_be_brought_in(self) -> bool:
        return not is_true(self.settings.get("exclude_recursion"))

    def depth(self, default: int) -> int:
        depth = number(self.settings.get("scan_depth"))
        if depth is None or depth < 0:
            depth = default
        return min(int(self.decorators.get("scan_depth", depth)), limits.LORE_SCAN_DEPTH)

    def is_due(self, turn: Turn) -> bool:
        if self.is_forced:
            return True
        if "dont_activate" in self.decorators or random.random() * 100 >= self.percent:
            return False
        if turn.greeting is not None and int(self.decorators.get("is_greeting", turn.greeting)) != turn.greeting:
            return False
        if turn.replies is None:
            return True
        first = int(self.decorators.get("activate_only_after", 0))
        period = int(self.decorators.get("activate_only_every", 1)) or 1
        return turn.replies >= first and turn.replies % period == 0

    def condition(self, text: str) -> Condition:
        if self.is_forced:
            return Condition([], [])
        additional = [self._searches(line.split(","), text) for line in self._decorator_lines("additional_keys")]
        excluded = [[key] for key in self._searches(self.decorators.get("exclude_keys", "").split(","), text)]
        if self.entry.constant:
            return Condition(additional, excluded)
        keys = self._searches(self.entry.key_list, text)
        if self.entry.use_regex and any(key.is_pattern for key in keys):
            return Condition([keys + [key for group in additional for key in group]], [])
        wanted = [keys, *additional]
        if secondary := self._searches(lines_of(self.entry.secondary_keys), text):
            match self.entry.secondary_logic:
                case Logic.ANY:
                    wanted.append(secondary)
                case Logic.ALL:
                    wanted += [[key] for key in secondary]
                case Logic.NONE:
                    excluded += [[key] for key in secondary]
                case Logic.NOT_ALL:
                    excluded.append(secondary)
        return Condition(wanted, excluded)

    def _decorator_lines(self, name: str) -> list[str]:
        return self.decorators.get(name, "").splitlines()

    def _searches(self, keys: list[str], text: str) -> list[Search]:
        entry = self.entry
        filled = [macros.expand(key, self.char).strip() if "{{" in key else key.strip() for key in keys]
        return [Search(key, text, entry.case_sensitive, entry.use_regex, entry.whole_words) for key in filled if key]
