"""Putting text into a Markdown file, so that it shows whole and cannot pass for a part of the file itself."""

import re

from markdown_it import MarkdownIt

BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")
SPECIAL = re.compile(r"[\\`*\[\]<~|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
LINE_OPENING = re.compile(r"^([ \t]*\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[#>+=-])", re.MULTILINE)
TAG_OUTSIDE_CODE = re.compile(r"(?P<code>(`++)(?>(?:(?!\2).)+)\2)|(?<!\\)<(?=[A-Za-z/!?])(?!https?://)")
#: The file's own headings are of the first two levels.
HIGHEST_HEADING = 3


def as_plain_text(text: str) -> str:
    """Shown just as it was typed."""
    text = LINE_OPENING.sub(r"\1\\\2", SPECIAL.sub(r"\\\g<0>", text))
    text = re.sub(r"^[ \t]+(?=\S)", lambda indent: "\u00a0" * len(indent[0].expandtabs(4)), text, flags=re.MULTILINE)
    return re.sub(r"(?<=\S)\n(?=[^\n])", "  \n", text)


def as_contained_markdown(text: str) -> str:
    """Still Markdown, but with its tags as text, its headings below the file's own, and its last fence closed."""
    lines = text.split("\n")
    code: set[int] = set()
    for token in BLOCKS.parse(text + "\n\nend"):
        first, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            code.update(range(first, end))
            if end > len(lines) + 1:
                lines.append(token.markup)
        elif token.type == "heading_open" and token.markup in ("#", "##"):
            lines[first] = lines[first].replace(token.markup, "#" * HIGHEST_HEADING, 1)
        elif token.type == "heading_open" and token.markup in ("=", "-"):
            lines[end - 1] = lines[end - 1].replace(token.markup, "\\" + token.markup, 1)
    return "\n".join(
        line if number in code else TAG_OUTSIDE_CODE.sub(lambda found: found["code"] or r"\<", line)
        for number, line in enumerate(lines)
    )
