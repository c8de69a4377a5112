import itertools
import json
import random
import statistics

import pytest
from django.db import connection

from dsh_web.core.bulk import insert_all
from dsh_web.core.tokens import owner
from lives.chat.conversations import start
from lives.memory.embedding import embed_pending
from lives.memory.meaning import embedding_warning
from lives.memory.models import Memory
from lives.memory.recall import recall_for
from lives.models import Life
from tests.benchmarks.measuring import medians


@pytest.fixture
def locomo(request):
    folder = request.config.getoption("--locomo", None)
    if not folder:
        pytest.skip("give --locomo=FOLDER, which holds locomo10.json from snap-research/locomo")
    return json.loads((request.config.invocation_params.dir / folder / "locomo10.json").read_bytes())


def evidence_found(api, samples):
    """For each question, the share of its evidence among the top 10."""
    for number, sample in enumerate(samples):
        path = f"/lives/{api.add_life(f'life-{number}')['id']}/memories"
        sessions = {name: turns for name, turns in sample["conversation"].items() if isinstance(turns, list)}
        memories = [
            {"text": turn["text"], "speaker": turn["speaker"], "thread": name, "source": turn["dia_id"]}
            for name, turns in sessions.items()
            for turn in turns
        ]
        api.post(path, memories=memories)
        embed_pending()
        if connection.vendor == "postgresql":  # autovacuum would, but it cannot see into a test's transaction
            connection.cursor().execute("SELECT gin_clean_pending_list('memory_index'); ANALYZE memory_memory")
        known = {memory["source"] for memory in memories}
        for question in sample["qa"]:
            evidence = known.intersection(question.get("evidence", []))
            if evidence and question["category"] != 5:
                best = api.get(path, q=question["question"], limit=10)["memories"]
                yield len(evidence & {memory["source"] for memory in best}) / len(evidence)


def report_missing(report, title, shares, least):
    share = statistics.mean(shares)
    report(title, 1 - share, round(1 - least, 2), "", f"found {share:.3f}, {len(shares)} questions")


def test_locomo(api, report, locomo):
    report_missing(report, "LoCoMo: evidence missing from the top 10", list(evidence_found(api, locomo)), 0.68)


def test_locomo_with_embeddings(api, report, locomo, request, monkeypatch):
    chosen = request.config.getoption("--embedding", None)
    if not chosen:
        pytest.skip("give --embedding=MODEL@URL, of an embedding model that is served on loopback")
    model, _at, url = chosen.partition("@")
    monkeypatch.setenv("DSH_WEB_MODEL_URL", url)
    monkeypatch.setenv("DSH_WEB_EMBEDDING_MODEL", model)
    report_missing(report, "LoCoMo: the same, with embeddings", list(evidence_found(api, locomo)), 0.75)
    assert embedding_warning() == ""


def test_recall_among_100_000_memories(api, compare):
    chance = random.Random(1)
    words = [f"w{rank}x" for rank in range(50, 20_000)]  # Zipf's law, less the stop words
    weights = list(itertools.accumulate(1 / rank for rank in range(50, 20_000)))

    def sentence(length):
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    life = Life.objects.get(pk=api.add_life(memory=True)["id"])
    conversation = start(owner(), life)
    questions = itertools.cycle([sentence(6) for _question in range(42)])
    times = []
    for places in (range(1000), range(1000, 100_000)):
        texts = {place: sentence(15) for place in places}
        insert_all(
            [Memory(life=life, place=place, text=text, terms=text, term_count=15) for place, text in texts.items()]
        )
        times += medians(lambda: recall_for(life, conversation, next(questions)))
    compare("Recall among 100,000 memories, against 1,000", times[1], times[0], 3)
