"""Run uv with these arguments. Where it is not installed, first put it in `.uv/`, inside this checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PRIVATE = Path(__file__).resolve().parent.parent / ".uv"
PROGRAMS = PRIVATE / ("Scripts" if os.name == "nt" else "bin")


def find_uv() -> str:
    if not (shutil.which("uv") or shutil.which("uv", path=PROGRAMS)):
        subprocess.run([sys.executable, "-m", "venv", PRIVATE], check=True)
        subprocess.run([PROGRAMS / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    return shutil.which("uv") or str(PROGRAMS / "uv")


if __name__ == "__main__":
    command = [find_uv(), *sys.argv[1:]]
    if os.name == "nt":  # exec would hand the prompt back while uv still runs
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
