import pytest

from dsh_web.core.llm.parts import ModelError
from dsh_web.core.redaction import redact
from tests.support import cases
from voice.excerpts import excerpt
from voice.lines import tidy_line

SECRET = "Zq7" + "x9Kw" * 9


@pytest.mark.parametrize("case", cases("excerpts"), ids=lambda case: case["raw"])
def test_excerpt(case):
    assert excerpt(case["reasoning"], 400) == case["raw"]


@pytest.mark.parametrize("text", [r"Open C:\Users\me\.dsh\_old", "So 2*3*4 is 24."])
def test_paths_and_arithmetic_are_not_markdown(text):
    assert excerpt(text, 400) == text


def test_an_excerpt_is_clipped():
    assert excerpt("字" * 500, 400) == "字" * 399 + "…"


@pytest.mark.parametrize(
    "text",
    [
        *(
            "sk-{}",
            "密钥是sk-{}。",
            "ghp_{}",
            "xoxb-{}",
            "AKIA{}",
            "AIza{}",
            "eyJhbGciOiJI.{}.sig",
            "Authorization: Bearer {}",
        ),
        *("postgres://me:{}@db/x", "redis://:{}@db", "export DB_PASSWORD={}", '{{"apiKey": "{}"}}', "password: {}"),
        *("the password is {}", "密码：{}", "https://x.test/?token={}&a=1", "mysql -u root -p{}", "--token {}"),
        *("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----\n{}"),
        *("password: str = '{}'", 'const apiKey: string = "{}"', "token: str | None = '{}'", "password = b'{}'"),
        *('SECRET_KEY = """{}"""', r"{{\"password\": \"{}\"}}", "postgres://u:pa/{}@db/x", "<password>{}</password>"),
        *("DB_PASS: {}", "secret: {}", "API_KEY is set to {}", "the password for admin is {}", "密码改成 {}"),
    ],
)
def test_a_secret_is_redacted(text):
    cleaned = redact(text.format(SECRET))
    assert "x9Kw" not in cleaned
    assert "[redacted]" in cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "The token is missing.",
        "use sk-learn and task-scheduler-for-jobs",
        "max_tokens=200",
        "commit 3f2a9c1e",
        "http://host:80/a@b",
    ],
)
def test_ordinary_text_is_not(text):
    assert redact(text) == text


def test_what_stands_around_a_secret_stays():
    assert redact(f"[sk-{SECRET}] password: str = 'a'") == "[[redacted]] password: str = [redacted]"


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        ("“又来了。”", "又来了。"),
        ("小鱼：「又来了」\n解释：……", "又来了"),
        ('**M(o)th:** "Not again."', "Not again."),
        ("Verdict: not my finest guess.", "Verdict: not my finest guess."),
        ('"a" or "b"', '"a" or "b"'),
        ("好的，改写如下：\n又来了。", "又来了。"),
        ("(no attitude)", ""),
        ("无语了", "无语了"),
        ("None of this works.", "None of this works."),
        ("长" * 30, "长" * 19 + "…"),
        ("é" * 70, "é" * 59 + "…"),
        ("a" * 30 + "长", "a" * 19 + "…"),
        *(
            (nothing, "")
            for nothing in ("（无）", "(无)", "无", "无。", "“（無）”", "【无】", "(None)", "N/A", "小鱼：（ 无 ）。")
        ),
    ],
)
def test_a_reply_is_made_to_fit(reply, line):
    assert tidy_line(reply, "M(o)th", 20) == line


@pytest.mark.parametrize("reply", ["", " \n", '""', "小鱼：", "..."])
def test_an_empty_reply_is_a_failure(reply):
    with pytest.raises(ModelError):
        tidy_line(reply, "x", 20)
