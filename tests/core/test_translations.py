import re
import shutil
import subprocess
import sys

from babel.messages.pofile import read_po

from tests.support import ROOT, need

CATALOGUE = "dsh_web/locale/zh_Hans/LC_MESSAGES/django.po"


def test_no_string_is_left_untranslated(tmp_path):
    need("xgettext")
    for folder in ("dsh_web", "senses", "voice", "lives", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / "copy" / folder)
    command = [sys.executable, "-m", "dsh_web", "makemessages", "--locale", "zh_Hans"]
    subprocess.run(command, cwd=tmp_path / "copy", check=True, capture_output=True)
    subprocess.run(["msgfmt", "--check-format", "-o", "out.mo", tmp_path / "copy" / CATALOGUE], check=True)
    with (tmp_path / "copy" / CATALOGUE).open("rb") as file:
        catalogue = read_po(file)
    assert len(catalogue) > 800
    assert [message.id for message in catalogue if message.id and (message.fuzzy or not "".join(message.string))] == []
    assert not catalogue.obsolete


def test_no_template_holds_words_outside_the_catalogue():
    markup = re.compile(r"{% blocktranslate.*?endblocktranslate %}|{%.*?%}|{{.*?}}|{#.*?#}", re.S)
    for path in (ROOT / "templates").rglob("*.html"):
        text = re.sub(r"<[^>]*>", "\n", markup.sub("", path.read_text("utf-8")))
        assert not re.findall(r"[A-Za-z]{3,} [a-z]{2,}", text), path
