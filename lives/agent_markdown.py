"""Agent Markdown: optional frontmatter, and a body that is the identity."""

import re
from dataclasses import dataclass

FRONTMATTER = re.compile(r"\A\s*---[ \t]*\n(?P<head>.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
KEY = re.compile(r"^[\w-]+[ \t]*[:：]", re.MULTILINE)


@dataclass(frozen=True)
class AgentFile:
    frontmatter: str
    body: str


def split(text: str) -> AgentFile:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    match = FRONTMATTER.match(text)
    # Two rules with prose between them are not frontmatter.
    if match and (KEY.search(match["head"]) or not match["head"].strip()):
        return AgentFile(match["head"], text[match.end() :].strip())
    return AgentFile("", text.strip())
