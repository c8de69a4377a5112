"""Agent Markdown: optional frontmatter, and a body that is the identity."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dsh_web.core.documents import Unreadable, load_yaml

logger = logging.getLogger(__name__)

FRONTMATTER = re.compile(r"\A\s*---[ \t]*\n(?P<head>.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
KEY = re.compile(r"^[ \t]{0,8}[\"']?[\w-]+[\"']?[ \t]*[:：]", re.MULTILINE)
#: In frontmatter that is not YAML, only these start a new field: a description may run on over `user:` lines.
KNOWN_KEY = re.compile(
    r"^(id|name|description|model|tools|color|emoji|category|custom_category|tags)[ \t]*[:：]",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class AgentFile:
    frontmatter: str
    body: str

    def fields(self) -> dict[str, Any]:
        """They only fill in the form, so frontmatter that is not valid YAML is read line by line."""
        try:
            parsed = load_yaml(self.frontmatter)
            if isinstance(parsed, dict):
                return {str(key).lower(): value for key, value in parsed.items()}
        except Unreadable as error:
            logger.debug("Frontmatter is read line by line: %s", error)
        _before, *pieces = KNOWN_KEY.split(self.frontmatter)
        pairs = list(zip(pieces[::2], pieces[1::2], strict=True))
        return {key.lower(): _value(text) for key, text in reversed(pairs)}


def _value(text: str) -> Any:
    if text.strip().startswith(tuple("\"'[|>-")):
        with suppress(Unreadable):
            return load_yaml(text)
    return text.strip()


def split(text: str) -> AgentFile:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    match = FRONTMATTER.match(text)
    # Two rules with prose between them are not frontmatter.
    if match and (KEY.search(match["head"]) or not match["head"].strip()):
        return AgentFile(match["head"], text[match.end() :].strip())
    return AgentFile("", text.strip())
