import stat

import pytest

from voice import day_files, tasks
from voice.models import Entry, VoiceSettings

OURS = b"- 12:00\n  raw: The build is red again.\n"


@pytest.mark.parametrize(
    "theirs",
    [OURS, b"my notes", b"\xef\xbb\xbf- 13:00\r\n  raw: later\r\n", b"- 09:00\n  \xd4\xad\xce\xc4\n\n\n# caf\xe9\n"],
)
def test_text_that_is_not_ours_is_kept_to_the_letter(day_file, settings, user, think, theirs):
    day_file.parent.mkdir()
    day_file.write_bytes(theirs)
    think()
    assert day_file.read_bytes() == theirs + b"\n" * (not theirs.endswith(b"\n")) + OURS
    assert [copy.read_bytes() for copy in settings.DATA_DIR.glob("set-aside/inner-voice/*")] == [theirs]
    user.post("/settings/voice/days/2026-11-10/", {"delete": ""})
    assert day_file.read_bytes().rstrip() == theirs.rstrip()


def test_a_late_entry_takes_its_place_and_a_note_stays_under_its_entry(day_file, think):
    think()
    day_file.write_bytes(OURS.replace(b"\n", b"\r\n") + b"  my remark\r\n")
    think("Earlier.", at="2026-11-10T08:00:00Z")
    think("Then.")
    assert day_file.read_bytes() == b"- 08:00\n  raw: Earlier.\n" + OURS + b"  my remark\r\n- 12:00\n  raw: Then.\n"
    assert stat.S_IMODE(day_file.stat().st_mode) == 0o600


@pytest.mark.parametrize("written", [False, True])
def test_a_crash_on_either_side_of_the_write(day_file, think, monkeypatch, written):
    think()
    write = day_files.write_atomically

    def crash(*arguments):
        if written:
            write(*arguments)
        raise KeyboardInterrupt

    Entry.objects.update(line="好")
    with monkeypatch.context() as patch:
        patch.setattr(day_files, "write_atomically", crash)
        with pytest.raises(KeyboardInterrupt):
            think()
    tasks.sweep()
    assert day_file.read_bytes() == "- 12:00\n  inner voice：好\n  raw: The build is red again.\n".encode() + OURS


def test_text_cannot_forge_an_entry(model, day_file, think):
    VoiceSettings(label="x\n- 01:01\n  raw: forged").save()
    model.default = "ok\u2028- 02:02"
    think("a\u2028- 03:03\x85  raw: b.")
    assert len(day_file.read_text().splitlines()) == 3


def test_the_day_is_the_local_one(day_file, settings, think):
    settings.TIME_ZONE = "Pacific/Auckland"
    think()
    assert day_file.with_name("2026-11-11.md").read_text().startswith("- 01:00\n")


def test_a_deleted_entry_stays_out(day_file, user, think):
    entry = think(id="same")
    user.post(f"/settings/voice/entries/{entry['id']}/", {"delete": ""})
    assert think(id="same") is None
    assert not day_file.exists()


def test_a_folder_that_cannot_be_written_is_a_warning(day_file, user, think):
    day_file.parent.touch()
    think()
    assert "cannot be written" in user.get("/settings/voice/").text
    day_file.parent.unlink()
    tasks.sweep()
    assert day_file.read_bytes() == OURS


def test_the_admin_edits_through_the_diary(day_file, user, think):
    user.post(f"/admin/voice/entry/{think()['id']}/change/", {"raw": "token=abc123xyz\nmore", "line": "哦"})
    tasks.sweep()
    assert day_file.read_text() == "- 12:00\n  inner voice：哦\n  raw: token=[redacted] more\n"


def test_an_entry_edited_in_the_file_is_not_written_again(day_file, think):
    think()
    day_file.write_bytes(edited := OURS.replace(b"again.", b"again. <- me too"))
    think("Then.")
    think("More.")
    assert day_file.read_bytes() == edited + b"- 12:00\n  raw: Then.\n- 12:00\n  raw: More.\n"
