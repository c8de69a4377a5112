"""A model's Markdown as safe HTML."""

from functools import lru_cache
from typing import Any

import nh3
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_inline.state_inline import Scanned, StateInline
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

#: Some lexers take long over hostile text.
LONGEST_HIGHLIGHTED = 20_000
TAGS = {
    *("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "ul", "ol", "li", "pre", "code", "span"),
    *("strong", "em", "s", "a", "table", "thead", "tbody", "tr", "th", "td"),
}
CLEANER = nh3.Cleaner(
    tags=TAGS,
    attributes={"a": {"href"}, "span": {"class"}, "ol": {"start"}},
    set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
)


class ChineseInline(StateInline):
    """CommonMark wants a space beside `**` that meets punctuation. Chinese has none: `**注意：**现金流`."""

    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        scanned = super().scanDelims(start, canSplitWord)
        before, after = self.src[start - 1 : start], self.src[start + scanned.length : start + scanned.length + 1]
        if canSplitWord and scanned.length > 1 and before.strip() and after.strip() and max(before, after) >= "\u2e80":
            return Scanned(True, True, scanned.length)
        return scanned


def _inline(source: str, md: MarkdownIt, env: Any, tokens: list[Any]) -> list[Any]:
    state = ChineseInline(source, md, env, tokens)
    md.inline.tokenize(state)
    for rule in md.inline.ruler2.getRules(""):
        rule(state)
    return state.tokens


def _highlight(code: str, language: str, _attributes: str) -> str:
    try:
        lexer = get_lexer_by_name(language if len(code) <= LONGEST_HIGHLIGHTED else "text")
    except ClassNotFound:
        return ""
    return highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="code-"))


def _image_as_link(_renderer: Any, tokens: list[Any], index: int, *_rest: Any) -> str:
    """Loading it would tell its host what the reply holds."""
    address = escape(tokens[index].attrGet("src"))
    return f'<a href="{address}">{escape(tokens[index].content) or address}</a>'


PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _highlight})
PARSER.enable(["table", "strikethrough"]).add_render_rule("image", _image_as_link)
PARSER.inline.parse = _inline  # type: ignore[method-assign,assignment]


@lru_cache(maxsize=256)
def render(text: str) -> SafeString:
    return mark_safe(CLEANER.clean(PARSER.render(text)))
