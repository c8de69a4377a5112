"""What Claude Code runs for its status line. Like the hook, it starts without Django and never fails."""

import json
import sys

from dsh_web import hook


def main() -> None:
    try:
        session = json.loads(sys.stdin.buffer.read())
        cwd = session.get("cwd") or session["workspace"]["current_dir"]
        text = hook.post(hook.data_folder(), "/presence/line", {"cwd": cwd})["text"]
    except Exception:  # the app is down, and an empty line says so best
        return
    sys.stdout.buffer.write(f"{text}\n".encode())
