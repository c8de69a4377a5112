import itertools
import json
import random
import statistics

import pytest

from dsh_web.core.bulk import insert_all
from dsh_web.core.tokens import owner
from lives.chat.conversations import start
from lives.memory.models import Memory
from lives.memory.recall import recall_for
from lives.memory.search import search
from lives.models import Life
from tests.benchmarks.measuring import medians


def test_locomo(api, report, request):
    folder = request.config.getoption("--locomo", None)
    if not folder:
        pytest.skip("give --locomo=FOLDER, which holds locomo10.json from snap-research/locomo")
    shares = []
    for number, sample in enumerate(
        json.loads((request.config.invocation_params.dir / folder / "locomo10.json").read_bytes())
    ):
        life = api.add_life(f"life-{number}")["id"]
        sessions = {name: turns for name, turns in sample["conversation"].items() if isinstance(turns, list)}
        memories = [
            {"text": turn["text"], "speaker": turn["speaker"], "thread": name, "source": turn["dia_id"]}
            for name, turns in sessions.items()
            for turn in turns
        ]
        api.post(f"/lives/{life}/memories", memories=memories)
        known = {memory["source"] for memory in memories}
        for question in sample["qa"]:
            evidence = known.intersection(question.get("evidence", []))
            if evidence and question["category"] != 5:
                best = search(life, Memory.objects.filter(life=life), question["question"], 10)
                shares.append(len(evidence & {memory.source for memory in best}) / len(evidence))
    share = statistics.mean(shares)
    report(
        "LoCoMo: evidence missing from the top 10", 1 - share, 0.32, "", f"found {share:.3f}, {len(shares)} questions"
    )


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
    compare("Recall among 100,000 memories, against 1,000", times[1], times[0], 10)
