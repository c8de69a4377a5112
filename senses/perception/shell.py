"""Splitting a shell line into the programs that it runs.

It never refuses a line: agents write bash, PowerShell and cmd, and half-finished quotes too.
"""

import re
from dataclasses import dataclass

LONGEST_LINE = 20_000
DEEPEST_SCRIPT = 3

HERE_DOCUMENT = re.compile(r"""<<-?\s*["']?(\w+)["']?([^\n]*)\n.*?(?:^\s*\1[ \t]*$|\Z)""", re.DOTALL | re.MULTILINE)
TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<duplicate>\d?>&[\d-])
      | (?P<redirect>[\d&]?>>?|<+)
      | (?P<operator>&&|\|\||\|&?|[;&\n])
      | (?P<word>(?:[^\s"'|&;<>()]+|"(?>(?:[^"\\]|\\.)*)"?|'[^']*+'?)+)""",
    re.VERBOSE | re.DOTALL,
)
ASSIGNMENT = re.compile(r"\w+=")
KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{", "}", "done", "fi"}
SHELLS = {"sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd"}
SCRIPT_OPTION = re.compile(r"-[a-z]*c|-command|/c", re.IGNORECASE)
SUFFIX = re.compile(r"\.(?:exe|cmd|bat|phar)$|(?<=.)@.*|(?:(?<=python)|(?<=pypy)|(?<=php)|-)\d+(?:\.\d+)*$")

#: Programs that run another: the words that follow their name, and how many operands come before the other program.
WRAPPERS: dict[str, tuple[tuple[str, ...], int]] = {
    **dict.fromkeys(("env", "time", "nice", "nohup", "sudo", "exec", "stdbuf", "xvfb-run", "cross-env"), ((), 0)),
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx", "xargs", "dotenv", "corepack"), ((), 0)),
    **dict.fromkeys(("timeout", "gtimeout"), ((), 1)),
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "pipx", "coverage"), (("run",), 0)),
    **dict.fromkeys(("conda", "mamba", "micromamba"), (("run",), 0)),
    **dict.fromkeys(("bundle", "composer", "mise"), (("exec",), 0)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), (("exec", "dlx", "x"), 0)),
    **dict.fromkeys(("docker", "podman", "docker-compose"), (("exec", "run"), 1)),
}
#: Options whose value is the next word.
VALUED = {
    *("-C", "-c", "-e", "-F", "-f", "-k", "-n", "-p", "-s", "-u", "-v", "-w", "-X", "-W", "-pl", "--cwd", "--dir"),
    *("--directory", "--env", "--env-file", "--extra", "--file", "--filter", "--from", "--group", "--name"),
    *("--package", "--prefix", "--project", "--python", "--signal", "--user", "--with", "--workdir", "--workspace"),
}


@dataclass
class Step:
    """One program of a line, without the wrappers and variables before it."""

    program: str
    arguments: list[str]
    #: The operator that follows it, or nothing at the end of the line.
    then: str = ""
    #: The file that its output goes to.
    target: str = ""


def steps_of(line: str, depth: int = 0) -> list[Step]:
    line = line[:LONGEST_LINE].replace("\\\n", " ").strip()
    if "<<" in line:
        line = HERE_DOCUMENT.sub(r"\2", line)
    steps: list[Step] = []
    words: list[str] = []
    redirect = target = ""
    for token in TOKEN.finditer(line + "\n"):
        if token.lastgroup == "redirect":
            redirect = token[0]
        elif token.lastgroup == "word":
            word = token[0].replace('"', "") if token[0][0] != "'" else token[0].strip("'")
            if not redirect:
                words.append(word)
            elif ">" in redirect and not redirect.startswith("2"):
                target = word
            redirect = ""
        elif token.lastgroup == "operator":
            if found := _unwrap(words, depth):
                found[-1].then = ";" if token[0] == "\n" else token[0].replace("|&", "|")
                found[-1].target = target or found[-1].target
                steps += found
            words = []
            target = ""
    if steps and steps[-1].then == ";":
        steps[-1].then = ""
    return steps


def operands(arguments: list[str]) -> list[str]:
    """From the first word that is neither an option nor an option's value."""
    position = 0
    while position < len(arguments) and arguments[position].startswith(("-", "+")):
        position += 2 if arguments[position] in VALUED else 1
    return arguments[position:]


def program_name(word: str) -> str:
    """`python` for `.venv/bin/python3.12` and for `C:\\Python\\python.exe`."""
    return SUFFIX.sub("", word.replace("\\", "/").rpartition("/")[2].lower())


def _unwrap(words: list[str], depth: int) -> list[Step]:
    while words:
        if words[0] in KEYWORDS or ASSIGNMENT.match(words[0]):
            words = words[1:]
            continue
        program = program_name(words[0])
        arguments = words[1:]
        if program in SHELLS and depth < DEEPEST_SCRIPT and (script := _script(arguments)):
            return steps_of(script, depth + 1)
        inner = _wrapped(program, arguments)
        if not inner:
            return [Step(program, arguments)]
        words = inner
    return []


def _script(arguments: list[str]) -> str:
    for position, argument in enumerate(arguments):
        if SCRIPT_OPTION.fullmatch(argument):
            return " ".join(arguments[position + 1 :])
    return ""


def _wrapped(program: str, arguments: list[str]) -> list[str]:
    """The words of the program that this one runs, if it runs one."""
    if program in ("python", "py", "pypy") and "-m" in arguments[:4]:
        return arguments[arguments.index("-m") + 1 :]
    if program in ("python", "py", "pypy", "php", *SHELLS) and "-c" not in arguments and "-l" not in arguments:
        return operands(arguments)
    if program not in WRAPPERS:
        return []
    verbs, skipped = WRAPPERS[program]
    words = operands(arguments)
    if program in ("docker", "podman") and words[:1] == ["compose"]:
        words = operands(words[1:])
    if verbs:
        if not words or words[0] not in verbs:
            return []
        words = operands(words[1:])
    return words[skipped:]
