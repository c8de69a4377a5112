"""LaTeX formulas in Markdown, typeset as MathML, which browsers draw with no script."""

import html
import logging
import re
from collections.abc import Callable
from importlib import import_module
from typing import Any
from xml.etree.ElementTree import tostring

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

logger = logging.getLogger(__name__)

#: A single `$` opens one only if it hugs its formula and no digit follows its end, so that prices stay text.
INLINE = re.compile(
    r"\\\((.{1,2000}?)\\\)"
    r"|\$(?![\s$])([^$\n`]{1,500}?)(?<![\s\\(/:=-])\$(?![A-Za-z0-9{(])",
    re.DOTALL,
)
#: `\[1\]` is a bracket that was escaped.
DISPLAY = re.compile(r"\\\[(?![\w ,]{1,30}\\\])(.{1,5000}?)\\\]|\$\$(.{1,5000}?)\$\$", re.DOTALL)
ALIGNED = re.compile(r"(?<=\\begin\{)(?:aligned|split)(?=\})|(?<=\\end\{)(?:aligned|split)(?=\})")
TAGS = {
    *("math", "mrow", "mi", "mo", "mn", "mtext", "mspace", "mfrac", "msqrt", "mroot", "msub", "msup", "msubsup"),
    *("munder", "mover", "munderover", "mtable", "mtr", "mtd", "mstyle", "mpadded", "mphantom", "menclose"),
}
ATTRIBUTES = {
    *("display", "alttext", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness", "displaystyle"),
    *("scriptlevel", "columnalign", "minsize", "maxsize", "lspace", "rspace", "movablelimits"),
}


def formulas(parser: MarkdownIt, before_each: Callable[[], object] = lambda: None) -> None:
    """A plugin for the parser. `before_each` is called before a formula is typeset, and may raise to stop."""

    def render(_renderer: Any, tokens: list[Any], index: int, *_rest: Any) -> str:
        before_each()
        return _typeset(tokens[index].content.strip(), tokens[index].info)

    parser.block.ruler.before("fence", "formula", _block, {"alt": ["paragraph"]})
    parser.inline.ruler.before("escape", "formula", _inline)
    parser.add_render_rule("formula", render)


def prepare_for(text: str) -> None:
    """Import the typesetter now if the text may need it, so that this is not taken for the text's own cost."""
    if "$" in text or "\\" in text:
        import_module("latex2mathml.converter")


def _inline(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "\\$":
        return False
    display = DISPLAY.match(state.src, state.pos, state.posMax)
    match = display or INLINE.match(state.src, state.pos, state.posMax)
    if match and not silent:
        token = state.push("formula", "math", 0)
        token.content = match[1] or match[2]
        token.info = "block" if display else "inline"
    if match:
        state.pos = match.end()
    return bool(match)


def _block(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Over several lines, one of which could pass for a list or a heading's underline."""
    start = state.bMarks[first] + state.tShift[first]
    match = DISPLAY.match(state.src, start, state.eMarks[limit - 1])
    if not match or state.is_code_block(first):
        return False
    last = first + match[0].count("\n")
    if state.src[match.end() : state.eMarks[last]].strip():
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content = state.getLines(first, last + 1, state.blkIndent, False).strip()[2:-2]
        token.info = "block"
        state.line = last + 1
    return True


def _typeset(source: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element  # slow to import, and most replies have no formula

    try:
        # A bare % would make the rest a comment, which no model means.
        latex = ALIGNED.sub("align*", re.sub(r"(?<!\\)%", r"\\%", source))
        math = convert_to_element(latex, display=display)
    except Exception as error:  # the library has no base class for its errors
        logger.info("A formula could not be typeset (%s), and is shown as it was written.", type(error).__name__)
        return f"<code>{html.escape(source)}</code>"
    for element in math.iter():
        element.text = html.unescape(element.text or "")
    math.set("alttext", source)
    return tostring(math, encoding="unicode", short_empty_elements=False)
