import pytest
from django.contrib.admin.models import LogEntry

from dsh_web.core.redaction import GrowingText, redact
from voice import tasks
from voice.models import Entry, VoiceSettings

FORMS = [
    'password "X"',
    "The API key is: X",
    "The password for the admin user is X.",
    "密码是：X",
    "管理员的密码是「X」",
    "| password | X |",
    "| user | password |\n|---|---|\n| admin | X |",
    'os.environ.get("API_KEY", "X")',
    "process.env.DB_PASSWORD || 'X'",
    "${DB_PASSWORD:-X}",
    "sshpass -p X ssh box",
    "docker login -u me -p X",
    "Cookie: sessionid=X; theme=dark",
    "**Password:** X",
    "CREATE USER app IDENTIFIED BY 'X'",
    'requests.get(url, auth=("me", "X"))',
    "The password should be X.",
    "| 1 | password | X |",
    'os.environ.get("API_KEY") or "X"',
    "echo X | sudo -S ls",
    'echo "root:X" | chpasswd',
    "htpasswd -b users me X",
    "openssl pkcs12 -passin pass:X",
    "curl -b 'sid=X' localhost",
    '{"name": "DB_PASSWORD", "value": "X"}',
    "- name: DB_PASSWORD\n  value: X",
    "define('DB_PASSWORD', 'X');",
    'setPassword("X")',
    'using "X" as the API key',
    "密码＝X",
]
#: Here a plain word is too likely to be prose.
LOOSE_FORMS = [
    "Password:\nX",
    "The API key is:\n```text\nX\n```",
    "用户名admin，密码X",
    "password → X",
    "I'll use X as the password.",
    "The credentials are admin / X",
    "The key is X.",
]
PROSE = [
    "The password is hashed with bcrypt, and the token is missing.",
    "The password for the admin user is wrong.",
    "The API key is: not set",
    "密码是否正确？密码是错的。",
    "| password | string | yes |",
    'fields = ["username", "password", "email"]',
    'Unexpected token "}" in the file',
    'os.environ.get("HOME", "/root")',
    "Run ssh -p 2222 box, then mkdir -p build.",
    "The cookie: a small file.",
    "Don't log the password's length or the user's name.",
    "id = models.AutoField(primary_key=True)",
    "uuid_primary_key :id",
    'password = request.form["password"]',
    "token = lexer.next_token()",
    "def sign_in(user, password=None):",
    "password: string;",
    "password: ${{ secrets.DB_PASSWORD }} or API_KEY=$API_KEY",
    "The token is base64 encoded. The key is to keep it simple.",
    "密码是MD5加密的，密钥是AES-256的。",
    "To reset the password:\n1. Open the page",
    'Use "pwd" as the password field.',
    'echo "$TOKEN" | docker login --password-stdin',
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("secret", ["Tr0ub4dor-x9", "swordfish", "`Tr0ub4dor-x9`", "**Tr0ub4dor-x9**"])
def test_a_secret_is_hidden_however_it_is_written(form, secret):
    redacted = redact(f"I see.\n{form.replace('X', secret)}\nOn we go.")
    assert "[redacted]" in redacted
    assert secret.strip("`*") not in redacted
    assert redacted.endswith("On we go.")
    assert redact(redacted) == redacted


@pytest.mark.parametrize("form", LOOSE_FORMS)
def test_a_secret_with_digits_is_hidden_in_looser_forms(form):
    assert redact(form.replace("X", "Tr0ub4dor-x9")) == form.replace("X", "[redacted]")


@pytest.mark.parametrize("secret", ["none4you", "True!2024", "$UPER$ecret", "$ECRET99", "abc(123)x", "md5.sum9"])
def test_a_secret_that_starts_like_code_is_hidden(secret):
    assert redact(f"password={secret}") == "password=[redacted]"


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "form",
    [
        "PIN: X",
        "The PIN is X.",
        "my pin code is: X",
        '{"pin": "X"}',
        "**PIN:** `X`",
        "卡的PIN码是X，别外传",
        "PIN 为「X」",
    ],
)
def test_a_pin_is_hidden(form):
    assert redact(form.replace("X", "482916")) == form.replace("X", "[redacted]")


@pytest.mark.parametrize("text", ["The LED's pin is 13.", "pin: 2024.10.1", "The pin is 2024-10-01", "spin: 1000"])
def test_other_pins_are_left_alone(text):
    assert redact(text) == text


def test_a_growing_text_ends_as_the_whole_would():
    text = "First.\n\nThe password is:\n\nhunter22\n\nLast, token=abc123xyz."
    growing = GrowingText()
    assert [growing.redact(text[:end]) for end in range(len(text) + 1)][-1] == redact(text)


def test_it_reaches_neither_the_model_nor_a_file(model, api, settings):
    VoiceSettings(min_chars=1).save()
    api.send("reasoning", text="The API key is: `Tr0ub4dor-x9`, so I can go on.")
    tasks.sweep()
    [day_file] = (settings.DSH_HOME / "inner-voice").iterdir()
    for place in (str(model.requests), day_file.read_text(), Entry.objects.get().raw):
        assert ("[redacted]" in place, "Tr0ub4dor" in place) == (True, False)


def test_the_admin_keeps_no_removed_text_and_deletes_thousands(api, user):
    VoiceSettings(min_chars=1).save()
    for half in range(2):
        events = [{"id": f"{half}-{n}", "kind": "reasoning", "text": "Private words."} for n in range(562)]
        api.post("/events", events=events)
    first = Entry.objects.first().pk
    Entry.objects.update(reasoning="Private words.", state="failed")
    user.post(f"/admin/voice/entry/{first}/change/", {"raw": "Other words."})
    assert Entry.objects.get(pk=first).reasoning == ""
    choice = {"action": "delete_selected", "_selected_action": first, "select_across": 1}
    question = user.post("/admin/voice/entry/", choice | {"index": 0}).text
    assert (question.count('name="_selected_action"'), "1124" in question) == (1, True)
    user.post("/admin/voice/entry/", choice | {"post": "yes"})
    assert (Entry.objects.count(), LogEntry.objects.count()) == (0, 1125)
    assert not LogEntry.objects.filter(object_repr__contains="words").exists()
