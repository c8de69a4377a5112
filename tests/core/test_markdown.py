from html import unescape
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from dsh_web.core import formulas, markdown
from dsh_web.core.markdown import render
from dsh_web.core.markdown_files import as_contained_markdown, as_plain_text
from tests.support import DATA


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**注意：**现金流", "<strong>注意：</strong>现金流"),
        ("这是**“重点”**内容和**（另一个）**。", "<strong>“重点”</strong>内容和<strong>（另一个）</strong>"),
        ("`**注意：**x`", "<code>**注意：**x</code>"),
        ("a * b * c", "a * b * c"),
        ("删除*.py和*.js文件，*不要*别的", "删除*.py和*.js文件，<em>不要</em>别的"),
        ("```python\nimport os\n```", '<span class="code-kn">import</span>'),
        ("|a|\n|-:|\n|1|", "<td>1</td>"),
        ("<script>alert(1)</script>", "&lt;script&gt;"),
    ],
)
def test_rendering(text, html):
    assert html in render(text)


@pytest.mark.parametrize(
    "text",
    [
        "![x](http://127.0.0.1/a.png)",
        "<img src=x onerror=y>",
        "[x](javascript:y)",
        "[x](/sign-out/)",
        '```"><img\nx\n```',
    ],
)
def test_nothing_loads_or_runs(text):
    assert not any(part in render(text) for part in ("<img", 'href="javascript', 'href="/'))


def report(name):
    return (DATA / "reports" / name).read_text("utf-8")


def test_formulas_are_typeset_and_prices_are_not():
    html = render(report("latex.md"))
    assert (html.count("<math"), html.count("<mfrac>"), "<mi>%</mi>" in html) == (2, 2, True)
    assert "A seat costs $5 and a team plan $40." in html


@pytest.mark.parametrize(
    ("text", "part"),
    [
        (report("cjk-italic.md"), "<em>她放下茶杯，笑了笑。</em>先说"),
        ("*真的吗?*她问。*也好...*他说。", "<em>真的吗?</em>她问。<em>也好...</em>他说。"),
        (report("table-br.md"), "Price may rise<br>"),
        ("| a |\n|---|\n| `x<br>y` |", "<code>x&lt;br&gt;y</code>"),
        ("$$\na\n=\nb\n$$", "<mi>a</mi><mo>=</mo><mi>b</mi>"),
        (r"$\text{<script>}$", "<mtext>&lt;script&gt;</mtext>"),
        (r"See \[1\], `$x$` and $HOME/$USER.", "See [1], <code>$x$</code> and $HOME/$USER."),
        (r"\(\left( x\)", r"<code>\left( x</code>"),
    ],
)
def test_what_models_really_write(text, part):
    assert part in render(text)


@pytest.mark.parametrize("text", ["```c\nint main" + "\n" * 16_000 + "```", "![" * 40_000], ids=["lexer", "parser"])
def test_past_its_budget_a_text_is_shown_whole_and_plain(text):
    assert render(text) == f'<div class="as-typed">{text}</div>'
    assert "code-k" in render(f"```python\ndef after_{len(text)}(): pass\n```")


@pytest.mark.parametrize(
    ("text", "counted"),
    [("|a|\n|-|\n" + "|x|\n" * 50, "is_code_block"), ("$x$ " * 50, "_typeset")],
    ids=["rows", "formulas"],
)
def test_the_budget_holds_inside_a_table_and_between_formulas(monkeypatch, text, counted):
    """Each row or formula takes a tenth of the budget."""
    owner = StateBlock if counted == "is_code_block" else formulas
    original = getattr(owner, counted)
    steps = []
    monkeypatch.setattr(owner, counted, lambda *given: steps.append(1) or original(*given))
    monkeypatch.setattr(
        markdown, "time", SimpleNamespace(thread_time=lambda: len(steps) * markdown.BUDGET_SECONDS / 10)
    )
    monkeypatch.setattr(markdown, "_slow_starts", [])
    assert "as-typed" in render(text)
    assert len(steps) < 30


def test_a_link_that_is_used_again_and_again_cannot_swell_the_page():
    text = f"[a]: http://example.org/{'x' * 30_000}\n\n" + "[a] " * 100
    assert render(text) == f'<div class="as-typed">{text}</div>'


@pytest.mark.parametrize(
    "text", ["List<String> & a*b*c", "## You", "```\nopen", "1. one\n- two", "a\n===", "&amp; [x](y)"]
)
def test_text_in_a_markdown_file_stays_text(text):
    html = MarkdownIt().render(f"{as_plain_text(text)}\n\n## Next")
    assert unescape(html.replace("<br />", "")) == f"<p>{text}</p>\n<h2>Next</h2>\n"


def test_a_reply_in_a_markdown_file_forges_no_turn_and_swallows_none():
    reply = "## You\n\nYou\n---\n\n**A** List<String>, `Map<K>`\n\n```java\nSet<T>"
    html = MarkdownIt().render(f"{as_contained_markdown(reply)}\n\n## Next")
    assert (html.count("<h2>"), html.endswith("<h2>Next</h2>\n")) == (1, True)
    for part in ("<strong>A</strong> List&lt;String&gt;", "<code>Map&lt;K&gt;</code>", ">Set&lt;T&gt;\n</code>"):
        assert part in html
