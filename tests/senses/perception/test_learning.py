import json
import subprocess
import sys

from senses.perception.clauses import Utterance, read_utterance
from senses.perception.languages import read_language
from senses.perception.leaning import leanings
from tests.support import ROOT

PROMPTS = {
    "setback": "wobbly as ever",
    "confirmed": "steady at last",
    "trouble": "smoke from acme",
    "plain": "paint the shed",
}


def test_weights_are_learned_only_for_words_that_many_people_use(tmp_path):
    cues = (ROOT / "senses/perception/cues/en.toml").read_text("utf-8")
    (tmp_path / "en.toml").write_text(cues, "utf-8")
    prompts = [{"text": text, "label": kind, "repo": repo} for kind, text in PROMPTS.items() for repo in "abcdefgh"]
    prompts += [{"text": "zebedee again", "label": "setback", "repo": "a"}] * 8
    (tmp_path / "prompts.jsonl").write_text("\n".join(map(json.dumps, prompts)))

    script = [sys.executable, ROOT / "scripts/learn_weights.py", "en.toml", "prompts.jsonl", "--without", "acme"]
    subprocess.run(script, cwd=tmp_path, check=True)

    table = (tmp_path / "en.tsv").read_text("utf-8")
    assert "zebedee" not in table
    assert "acme" not in table
    language = read_language(cues, table)
    odds = leanings(Utterance(read_utterance("steady at last").clauses, [language], has_pasted_error=False))
    assert max(odds, key=odds.get) == "good"
