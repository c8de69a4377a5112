import pytest

from dsh_web.core.markdown import render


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
