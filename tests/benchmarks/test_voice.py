import uuid

from dsh_web.core.redaction import redact
from tests.benchmarks.measuring import medians, opening, seed, signed_in
from tests.support.model import Model, Say
from voice.excerpts import excerpt

AWKWARD = ["Plain words ", "a", "token=", "https://a:", "-----BEGIN PRIVATE KEY-----", "**`[", "\n> ", " ", "鱼"]


def test_recording(new_app, compare):
    with Model() as slow, Model() as quick:
        slow.default, apps = Say([5, "Fine."]), [new_app("slow"), new_app("quick")]
        for app, model in zip(apps, (slow, quick), strict=True):
            app.env |= model.env
            app.start()
        times = medians(*(lambda app=app: app.send("reasoning", text=f"{uuid.uuid4()} " * 9) for app in apps))
        assert slow.requests
    compare("Recording with a 5 s model / with a 0 s model", *times, 1.2)


def test_the_page(new_app, compare):
    small, large = new_app("small").start(), new_app("large").start()
    seed(small, "entries(1000)")
    seed(large, "entries(100_000)")
    with signed_in(small) as one, signed_in(large) as other:
        search = opening(other, "/settings/voice/?q=罕见")
        base, page, found = medians(opening(one, "/settings/voice/"), opening(other, "/settings/voice/"), search)
        assert "question 99999" in search().text
    compare("The diary with 100,000 entries / with 1,000", page, base, 1.5)
    compare("Searching it for the oldest entry / the page", found, page, 10)


def test_long_reasoning(compare):
    def both(size):
        return lambda: [excerpt(redact(piece * (size // len(piece))), 400) for piece in AWKWARD]

    compare("Redacting and excerpting 10 times the text", *medians(both(500_000), both(50_000), rounds=5), 12)
