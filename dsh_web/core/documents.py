"""Reading the text, YAML and JSON files that users bring, within the stated limits."""

from dataclasses import dataclass
from math import inf
from typing import Any

import charset_normalizer
import yaml
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.errors import Problem, TooLarge
from dsh_web.core.text import one_line, parse_json, storable

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
#: charset_normalizer's own default.
MOST_CHAOS = 0.2
#: What aliases may add to a document, in characters.
MOST_REPEATED = 1_000_000
PLAIN_TAGS = [f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "null", "merge")]


class Unreadable(Problem):
    pass


@dataclass(frozen=True)
class Script:
    """Stands for a tagged value, such as `!!js`. It is never evaluated."""


class TextLoader(yaml.SafeLoader):
    """Every scalar is text: `name: no` is a name. Whoever reads a value knows its type."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag in PLAIN_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    yaml_constructors = {tag: make for tag, make in yaml.SafeLoader.yaml_constructors.items() if tag in PLAIN_TAGS} | {
        None: lambda loader, node: Script(),
        PLAIN_TAGS[0]: lambda loader, node: storable(str(loader.construct_scalar(node))),
    }


def decode(data: bytes) -> str:
    """With its line ends as they are. UTF-8 wins where it fits: by its score alone, `3→5` would be Windows-1252."""
    readings = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False)
    in_utf_8 = [reading for reading in readings if "utf_8" in reading.could_be_from_charset]
    tidy = [reading for reading in readings if reading.chaos < MOST_CHAOS]
    best = next(iter(in_utf_8 or tidy), None)
    if best is None or "\0" in str(best):
        raise Unreadable(_("It is not text in UTF-8, UTF-16, GBK or Windows-1252. Save it as UTF-8."))
    return str(best)


def load_yaml(text: str) -> Any:
    try:
        _check_size(text)
        return yaml.load(text, TextLoader)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise Unreadable(_("It is not valid YAML: %(why)s") % {"why": _without_values(error)}) from None


def load_json(data: bytes) -> Any:
    try:
        document = parse_json(decode(data))
    except ValueError as error:
        raise Unreadable(_("It is not valid JSON: %(why)s") % {"why": error}) from None
    level = [document]
    depth = 0
    while level := [node for node in level if isinstance(node, dict | list)]:
        depth += 1
        _check_depth(depth)
        level = [child for node in level for child in (node.values() if isinstance(node, dict) else node)]
    return document


def _without_values(error: Exception) -> str:
    """The parser would quote the line, and the line may hold a key."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return _("line %(line)d: %(why)s") % {"line": error.problem_mark.line + 1, "why": error.problem}
    return one_line(str(error))


def _check_depth(depth: int) -> None:
    if depth > limits.NESTING:
        raise TooLarge(_("It is nested more than %(limit)d levels deep.") % {"limit": limits.NESTING})


def _check_size(text: str) -> None:
    """From the parser's events, before anything is built."""
    size = repeated = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            sizes[event.anchor] = MOST_REPEATED + 1  # until it ends, an alias to it would be endless
            _check_depth(len(opened))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            size += 1
            sizes[anchor] = size - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
            repeated += sizes.get(event.anchor, 0)
            if repeated > MOST_REPEATED:
                raise TooLarge(_("Its YAML aliases would blow it up to over a million characters."))
