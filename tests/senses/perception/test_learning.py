import json
import subprocess
import sys

from senses.perception.clauses import Utterance, read_utterance
from senses.perception.languages import read_language
from senses.perception.leaning import leanings
from tests.support import ROOT

CUES = (ROOT / "senses/perception/cues/en.toml").read_text("utf-8")
TEXTS = {
    "setback": "wobbly as ever",
    "confirmed": "steady at last",
    "trouble": "smoke from acme",
    "plain": "paint the shed",
}
PROMPTS = [{"text": text, "label": kind, "repo": repo} for kind, text in TEXTS.items() for repo in "abcdefgh"]


def learn(folder, prompts, *options):
    (folder / "en.toml").write_text(CUES, "utf-8")
    (folder / "prompts.jsonl").write_text("\n".join(map(json.dumps, prompts)))
    script = [sys.executable, ROOT / "scripts/learn_weights.py", "en.toml", "prompts.jsonl", *options]
    subprocess.run(script, cwd=folder, check=True)
    return (folder / "en.tsv").read_text("utf-8")


def test_weights_are_learned_only_for_words_that_many_people_use(tmp_path):
    one_persons = [{"text": "zebedee again", "label": "setback", "repo": "a"}] * 8

    table = learn(tmp_path, PROMPTS + one_persons, "--without", "acme")

    assert "zebedee" not in table
    assert "acme" not in table
    language = read_language(CUES, table)
    odds = leanings(Utterance(read_utterance("steady at last").clauses, [language], has_pasted_error=False))
    assert max(odds, key=odds.get) == "good"


def test_refining_moves_only_the_weights_that_the_prompts_speak_of(tmp_path):
    (tmp_path / "en.tsv").write_text("term\tblame\tgood\ttrouble\nkaput\t3\t-1\t2\nshed\t3\t0\t0\n", "utf-8")

    weights = read_language(CUES, learn(tmp_path, PROMPTS, "--refine")).weights

    assert weights["kaput"] == {"blame": 3, "good": -1, "trouble": 2}
    assert 2 < weights["shed"]["blame"] < 3
