import pytest

from voice import tasks

FILLER = " Then I will read the rest of the log, and run the whole suite again to be sure." * 2


@pytest.fixture
def think(api):
    """Send some reasoning, and let the workers do their part."""

    def send(sentence="The build is red again.", **fields):
        api.send("reasoning", text=sentence + FILLER, **fields)
        tasks.sweep()
        tasks.write_day_files()
        return next(iter(api.get("/voice")["entries"]), None)

    return send


@pytest.fixture
def day_file(clock, settings):
    return settings.DSH_HOME / "inner-voice" / "2026-11-10.md"
