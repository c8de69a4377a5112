"""What Windows does differently, simulated."""

import io
import json
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from dsh_web import hook
from dsh_web.core import commands
from dsh_web.harness.connectors import hooks


@pytest.mark.parametrize(
    ("folder", "is_quoted"),
    [("ann", False), ("小明", False), ("Ann Lee", True), ("O'Neil", True), ("R&D", True), ("tools(x86)", True)],
)
def test_a_hooks_command_suits_each_harnesss_shell(monkeypatch, folder, is_quoted):
    program = f"C:/Users/{folder}/dsh-web.exe"
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(commands, "own_program", lambda: [program])
    in_git_bash = hooks.ClaudeCode().hook_command()
    in_powershell = hooks.Codex().hook_command()
    words = subprocess.run(["sh", "-c", f"printf '%s\\n' {in_git_bash}"], capture_output=True, text=True).stdout
    assert words.splitlines() == [program, "hook", "claude-code"]
    assert in_powershell == (f'& "{program}" hook codex' if is_quoted else f"{program} hook codex")
    assert all(map(hooks.OUR_COMMAND.search, (in_git_bash, in_powershell)))


def test_a_port_that_is_slow_to_refuse_neither_stalls_a_hook_nor_stops_autostart(command, monkeypatch, capsys):
    command("connect", "codex", "--autostart")
    waited = []
    started = []

    def time_out(address, seconds):
        waited.append(seconds)
        raise TimeoutError

    monkeypatch.setattr(socket, "create_connection", time_out)
    monkeypatch.setattr(subprocess, "Popen", lambda words, **options: started.append(words))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"hook_event_name": "SessionStart"}')))
    hook.main(["codex"])
    assert json.loads(capsys.readouterr().out) == {}
    assert waited == [0.2]
    assert ["serve" in words for words in started] == [True]
