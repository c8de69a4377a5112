import time

from tests.benchmarks.measuring import medians
from tests.support.model import Say

MODEL_SECONDS = 1


def test_a_first_round(model, app, compare):
    """From sending the message until the API shows every reply as done."""

    def asking(**who):
        paths = [f"/conversations/{app.post('/conversations', **who)['id']}" for _round in range(8)]

        def ask():
            path = paths.pop()
            app.post(f"{path}/messages", text="Why?")
            time.sleep(MODEL_SECONDS)
            while (states := {message["state"] for message in app.get(path)["messages"]}) != {"done"}:
                assert "failed" not in states
                time.sleep(0.01)

        return ask

    model.default = Say([MODEL_SECONDS, "Fine."])
    app.start()
    lives = [f"life-{number}" for number in range(6)]
    for life in lives:
        app.post("/lives", id=life, name="Life", category="science", persona="You are.")
    times = medians(asking(lives=lives), asking(life=lives[0]), rounds=7)
    compare("A first round of six / one answer, with a 1 s model", *times, 1.15)
