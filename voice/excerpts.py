"""The excerpt of a piece of reasoning: its first sentence, without Markdown markers."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dsh_web.core.text import clip, one_line

#: Enough for any excerpt. Parsing no more than this keeps the cost flat.
OPENING = 8000
PARSER = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
PARSER.disable(["code", "reference", "entity", "escape"])  # a backslash is far more often part of a path
FENCE = re.compile(r"^[ \t]{0,8}(`{3,}+|~{3,}+)[^`\n]*\n.*?(?:^[ \t]{0,8}\1|\Z)", re.MULTILINE | re.DOTALL)
SENTENCE_END = re.compile(r"""[。！？]+[”’」』）]*|[.!?]++["'”’)]*+(?=\s|$|[\u4e00-\u9fff])""")
ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|approx|mr|mrs|ms|dr|fig)|\betc(?=\. (?-i:[a-z])))\.", re.IGNORECASE)
WRAPPED_CHINESE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")
#: Stands for code while the sentence's end is looked for: `a ? b : c` ends nothing.
CODE = "\ue000"
#: Stands for the stars of `2*3*4` while Markdown is parsed.
STAR = "\ue001"
TIMES = re.compile(r"(?<=[A-Za-z0-9])\*(?=[A-Za-z0-9])")


def excerpt(reasoning: str, max_chars: int) -> str:
    source = reasoning.lstrip("\ufeff").replace("\r\n", "\n")
    prose = FENCE.sub("\n", source).strip()[:OPENING]
    for block in PARSER.parse(TIMES.sub(STAR, WRAPPED_CHINESE.sub("", prose))):
        pieces = list(_pieces(block.children or []))
        text = "".join(piece for piece, _is_code in pieces)
        if one_line(text):
            masked = "".join(CODE * len(piece) if is_code else piece for piece, is_code in pieces)
            return clip(one_line(text[: _first_sentence_end(masked)].replace(STAR, "*")), max_chars)
    code = next((block.content for block in PARSER.parse(source[:OPENING]) if block.content.strip()), source[:OPENING])
    return clip(one_line(code.strip().partition("\n")[0]), max_chars)


def _pieces(tokens: list[Token]) -> Iterator[tuple[str, bool]]:
    for token in tokens:
        if token.type in ("softbreak", "hardbreak"):
            yield " ", False
        elif token.markup == "__" and _wraps_a_name(tokens):  # __init__.py is not bold
            yield "__", False
        elif token.type == "code_inline":
            yield token.content, True
        else:  # CommonMark leaves `**注意：**现金流` as it is
            yield re.sub(r"(?<![\x00-\x7f])\*\*|\*\*(?![\x00-\x7f])", "", token.content), False


def _wraps_a_name(tokens: list[Token]) -> bool:
    inside = (
        tokens[index + 1].content for index, token in enumerate(tokens) if token.markup == "__" and token.nesting == 1
    )
    return bool(re.fullmatch("[a-z_]+", next(inside)))


def _first_sentence_end(text: str) -> int:
    abbreviations = {match.end() for match in ABBREVIATION.finditer(text)}
    return next((end.end() for end in SENTENCE_END.finditer(text) if end.end() not in abbreviations), len(text))
