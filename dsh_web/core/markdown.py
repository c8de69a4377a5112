"""A model's Markdown as safe HTML."""

import logging
import re
import time
from collections import deque
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import nh3
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline.state_inline import Scanned, StateInline
from markdown_it.token import Token

from dsh_web.core import formulas, highlighter

logger = logging.getLogger(__name__)

#: Of the processor's time for one text. Past it, the text is shown as it was written.
BUDGET_SECONDS = 0.5
MOST_ADDRESS_CHARS = 1_000_000
LONGEST_HIGHLIGHTED = highlighter.LONGEST
#: In ASCII, as a model often ends a Chinese sentence.
SENTENCE_ENDS = ("?", "!", "~", "...")
LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
TAGS = {
    *("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "ul", "ol", "li", "pre", "code", "span"),
    *("strong", "em", "s", "a", "table", "thead", "tbody", "tr", "th", "td"),
}
CLEANER = nh3.Cleaner(
    tags=TAGS | formulas.TAGS,
    attributes={"a": {"href"}, "span": {"class"}, "ol": {"start"}} | dict.fromkeys(formulas.TAGS, formulas.ATTRIBUTES),
    set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
)


class ChineseInline(StateInline):
    """CommonMark wants a space beside a `*` that meets punctuation. Chinese has none: `**注意：**现金流`."""

    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        scanned = super().scanDelims(start, canSplitWord)
        end = start + scanned.length
        before = self.src[start - 1 : start]
        after = self.src[end : end + 1]
        # A single star beside ASCII punctuation is more often a wildcard: `删除*.py和*.js文件`.
        wide_sides = [side >= "\u2000" for side in (before, after)]
        chinese = any(wide_sides) if scanned.length > 1 else all(wide_sides)
        chinese |= wide_sides[1] and self.src.endswith(SENTENCE_ENDS, 0, start)
        if canSplitWord and chinese and before.strip() and after.strip():
            return Scanned(True, True, scanned.length)
        return scanned


def _inline(source: str, md: MarkdownIt, env: Any, tokens: list[Any]) -> list[Any]:
    state = ChineseInline(source, md, env, tokens)
    md.inline.tokenize(state)
    for rule in md.inline.ruler2.getRules(""):
        rule(state)
    return state.tokens


class OverBudget(Exception):
    pass


_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))
#: A reply that is still being written would run past the budget again at each word.
_slow_starts: deque[str] = deque(maxlen=20)


def _check_budget(*_state: Any) -> bool:
    """A rule that is tried first at each step of parsing, and never matches."""
    if time.thread_time() > _deadline.get():
        raise OverBudget
    return False


def _check_addresses(state: StateCore) -> None:
    """A reference repeats its address at each use."""
    inline = [token for block in state.tokens for token in block.children or []]
    if sum(len(str(value)) for token in inline for value in token.attrs.values()) > MOST_ADDRESS_CHARS:
        raise OverBudget


def _highlight(code: str, language: str, _attributes: str) -> str:
    try:
        return highlighter.highlight(code, language)
    except highlighter.TooSlow:
        raise OverBudget from None


def _breaks_in_cells(state: StateCore) -> None:
    """A table's cell has no other way to break a line."""
    for before, cell in zip(state.tokens, state.tokens[1:], strict=False):
        if before.type in ("td_open", "th_open"):
            cell.children = [part for token in cell.children or [] for part in _split_at_breaks(token)]


def _split_at_breaks(token: Token) -> list[Token]:
    if token.type != "text":
        return [token]
    parts = []
    for line in LINE_BREAK.split(token.content):
        parts += [Token("text", "", 0, content=line), Token("hardbreak", "br", 0)]
    return parts[:-1]


def _image_as_link(_renderer: Any, tokens: list[Any], index: int, *_rest: Any) -> str:
    """Loading it would tell its host what the reply holds."""
    address = escape(tokens[index].attrGet("src"))
    return f'<a href="{address}">{escape(tokens[index].content) or address}</a>'


PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _highlight})
PARSER.enable(["table", "strikethrough"]).add_render_rule("image", _image_as_link)
PARSER.inline.parse = _inline  # type: ignore[method-assign,assignment]
PARSER.use(formulas.formulas, before_each=_check_budget)
PARSER.core.ruler.push("addresses", _check_addresses)
PARSER.core.ruler.push("breaks_in_cells", _breaks_in_cells)
# As one that may end a quotation, it is also tried at each row of a table.
PARSER.block.ruler.before("table", "budget", _check_budget, {"alt": ["blockquote"]})
PARSER.inline.ruler.before("text", "budget", _check_budget)


@lru_cache(maxsize=256)
def render(text: str) -> SafeString:
    if not text.startswith(tuple(_slow_starts)):
        formulas.prepare_for(text)
        _deadline.set(time.thread_time() + BUDGET_SECONDS)
        try:
            return mark_safe(CLEANER.clean(PARSER.render(text)))
        except OverBudget:
            logger.warning("A text of %d characters took too long to format, and is shown plain.", len(text))
            _slow_starts.append(text)
        finally:
            _deadline.set(float("inf"))
    return format_html('<div class="as-typed">{}</div>', text)
