"""Telling a person's own words from what they pasted, quoted or had wrapped around them."""

import re
from dataclasses import dataclass

#: People write before a paste or after it, so the middle of a long message is not read.
HEAD_CHARS = 2000
TAIL_CHARS = 1200
LONGEST_LINE = 1200
LONGEST_GLUED = 200
#: Stands for something quoted or named.
THING = " § "

WRAPPER = re.compile(
    r"<(system[-_]reminder|ide_\w+|environment_\w+|attached_files|additional_data|user_instructions|task-notification"
    r"|local-command-\w+|command-name|command-message|INSTRUCTIONS|skill)\b[^>\n]*>"
)
#: Codex's editor extensions put the open files first.
REQUEST_HEADING = "## My request for Codex:"
FENCE = re.compile(r"```.*?(?:```|\Z)|<(error|log|logs|output|code|pasted_\w+)\b[^>\n]*>.*?(?:</\1>|\Z)", re.DOTALL)


def _any_of(*patterns: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile("|".join(patterns), flags | re.ASCII)


#: Where a machine's report of an error begins.
ERROR = _any_of(
    r"Traceback \(most|\b[A-Z]\w*(?:Error|Exception)(?:: ?\S|\)| at | in thread|$|(?=[^\x00-\x7f]))",
    r"""(?<![\w'`.(])(?:ERROR|Error|FATAL|Fatal error|fatal|panic|Exception)(?:: | - |\[| TS\d| in [./])""",
    r"(?:^|[\d)\]]:? |\{)error(?:: |\[| [A-Z]{1,4}\d)|\d:\d+ +error |\[(?:ERROR|[Ee]rror|FATAL|Vue warn) *\]",
    r" ERROR |^ERROR\b|Uncaught |Unhandled (?:Runtime|[Rr]ej|[Ee]xc|[Pp]romise)|\bERR_[A-Z_]{5}|npm (?:ERR!|error)",
    r"\bE(?:NOENT|ACCES|CONNREFUSED|ADDRINUSE|PERM)\b|^\s*at .*(?::\d+\)?|\(native\))\s*$|\[plugin:vite",
    r"\b[45]\d\d:? \(?(?:Bad |Unauth|Forbidden|Not Found|Internal|Method Not|Conflict|Unprocessable|Service Un)",
    r"""(?<![\w'"`(])(?:Failed|Unable) to [a-z]+\b|(?:Cannot|Could not|Couldn't) [a-zA-Z]+ (?=[\w'"/])""",
    r"\bError [a-z]+ing\b|command not found|No such file|No module named|Module not found|Segmentation fault",
    r"response code: [45]\d\d\b|^(?:cp|mv|rm|ls|cat|mkdir|bash|zsh|sh): (?:\S+: )?(?:cannot|missing|invalid|no )",
    r"""'\S+' 不是[内內]部或外部命令|\bEXC_BAD_ACCESS\b|:ERROR:|unknown host|undeclared (?:identifier|function)""",
    r"^\s*[❌✗✘] .{0,40}(?:错误|失败|失敗|[Ee]rror|[Ff]ail)|\[(?:Win)?Err(?:or|no) \d|\bError code: [45]\d\d\b",
    r"""Exception thrown at|\.go:\d+:\d+: \w|^\s*File ".*", line \d+, in |"\w+": ?"[^"]{0,40}失[败敗]""",
    r"is not (?:defined|a function|assignable to|recognized as|callable|iterable|subscriptable)|Permission denied",
    r"\bFAIL(?:ED|URE)\b|^\s*FAIL |\b[1-9]\d* (?:failed|failing)\b(?=[, ]+\d|$| in \d)|[Bb]uild [Ff]ailed",
    r"""(?:exited with|[Ee]xit) (?:code|status):? [1-9]|blocked by CORS|"severity": (?:[48]|"error")""",
    r""""(?:error|errMsg)":\s*["{]|Internal Server Error|[Ss]tatus(?: code)?:? [45]\d\d\b|refused to connect""",
    r"does not (?:exist on type|contain a definition|conform to)|has no (?:exported|attribute|member)",
    r"\d:\d+: (?:[A-Z]+\d{3,4}\b|undefined)|^\s*(?:Warning|[A-Z]\w+Warning): |\.(?:swift|kts?|java):\d+:\d*:? ?\w",
    r"(?:Missing|Extra|Invalid|Unexpected|Undefined) (?:argument|token|value|variable|type|syntax|input)\b",
    r"""(?:['"`\]]|column \S+) (?:does not exist|already exists|(?:could |can)?not (?:be )?(?:found|inferred))""",
)
#: Where a log, a shell's prompt or some code begins.
MACHINE = _any_of(
    r"""^\s*(?:[>$❯➜|│{}<\]✓✔✗✘❌⚠]|# |//|/\*|\* @|-- |at \S+ \(|File "|PS \w:|[A-Z]:\\\S*>|\S+@\S+[: ].*[$%#] )""",
    r"^\s*(?:import|from|def|class|const|let|var|export|function|public|private|await|async) .*[;{(=:]\s*$",
    r"""^\s*\[?\d+[-/:]\d\d[-/: ]\d|^\s*\[?(?:INFO|DEBUG|WARN(?:ING)?|LOG)\b|^\s*"[^"]*":""",
    r"(?<!\S)\S+\.(?:[jt]sx?|vue|mjs)(?:\?\S*)?:\d+ (?=\S)|^(?=\s*(?:console\.|print\())",
)
#: A sentence that runs straight into some code: five words of prose, or five characters of a script that code lacks.
LEAD_IN = re.compile(r"\s*(?:(?:[A-Za-z']+,? +){5,}|[^=({]*[^\x00-\x7f]{5}[^\x00-\x7f]*)")
#: A line that ends as a statement does.
STATEMENT = re.compile(r"[^=({]*[=({].*[;{]\s*$")
#: An error's name after one of these is part of a program, not of its output.
SOURCE_CODE = _any_of(
    r"console\.\w+\(|logger\.\w+\(|print\w*\(|\b(?:raise|throw|except|catch|class|import|Raises|raises)\b"
)
#: Words typed straight after a paste: in a script that logs seldom end in, or in lower case after code.
GLUED = _any_of(
    r"[^\x00-\x7f][^{}\[\]=<>:]*$",
    r"""(?<=[\d)\]}>'"])[ .]*[a-zA-Z][a-z ,'?!]{3,}\.*$""",
    r"(?<=\s\s)[a-z][a-z ,'?!]+$",
    r"(?:\b(?:is|it's|its|it is|I'm|im|i'm) )?\b(?:[Ss]till|[Ss]ame error)\b[a-z ,'?!]*\.*$",
)
#: A quotation, an address, a mention or a path.
NAMED = _any_of(
    r"""`[^`\n]*`|"[^"\n]{0,200}"|“[^”\n]{0,200}”|「[^」\n]{0,200}」|‘[^’\n]{0,200}’|(?<!\w)'[^'\n]{0,100}'(?!\w)""",
    r"https?://[!-~]+|(?<![!-~])[@#][!-~]+(?: \(\d+-\d+\))?|\[(?:Image|Pasted text)[^\]\n]*\]",
    r"(?<![\w./\\~-])[\w.~-]*?[/\\_][\w./\\-]*\w|\b\w+\.(?:[a-z]{1,2}|tsx|jsx|vue|json|java|css|html)\b",
)


@dataclass(frozen=True)
class Message:
    words: str
    has_pasted_error: bool


def split_message(text: str) -> Message:
    text = _unwrapped(text.replace("\r\n", "\n")).strip()
    if len(text) > HEAD_CHARS + TAIL_CHARS:
        text = _ends_of(text)
    has_error = any(_is_error(line) for fence in FENCE.finditer(text) for line in fence[0].split("\n"))
    unfenced = FENCE.sub(f"\n{THING}\n", text).split("\n")
    lines = [line for line in unfenced if line.strip(" \t\ufeff")]
    own = []
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_LINE:
            line = f"{line[: LONGEST_LINE // 2]} {line[-LONGEST_LINE // 2 :]}"
        has_error = has_error or _is_error(line)
        own += _words_in(line, is_last=number == len(lines) and not line.startswith("> "))
    return Message("\n".join(own), has_error)


def _unwrapped(text: str) -> str:
    text = text.rpartition(REQUEST_HEADING)[2]
    kept = []
    position = 0
    while opening := WRAPPER.search(text, position):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0:
            break
        kept.append(text[position : opening.start()])
        position = end + len(closing)
    return "\n".join([*kept, text[position:]])


def _ends_of(text: str) -> str:
    """The tail's first line is only the end of one, and so is marked as pasted."""
    head = text[:HEAD_CHARS]
    middle = text[HEAD_CHARS:-TAIL_CHARS]
    fence = "```\n" if middle.count("```") % 2 else ""
    return f"{head}\n{fence}| {text[-TAIL_CHARS:]}"


def _is_error(line: str) -> bool:
    error = ERROR.search(line[:LONGEST_LINE])
    return bool(error and not SOURCE_CODE.search(line, 0, error.start()))


def _words_in(line: str, *, is_last: bool) -> list[str]:
    """What stands before a paste on its line, and what is glued to its end."""
    if STATEMENT.match(line) and not MACHINE.match(line):
        lead_in = LEAD_IN.match(line)
        line = (lead_in[0] if lead_in else "") + THING
    if not MACHINE.match(line):
        line = NAMED.sub(_hidden, line)
    starts = [found.start() for pattern in (ERROR, MACHINE) if (found := pattern.search(line))]
    if not starts:
        return [line]
    start = min(starts)
    glued = GLUED.search(line, max(start + 1, len(line) - LONGEST_GLUED)) if is_last or start else None
    return [line[:start] + THING, glued[0] if glued else ""]


def _hidden(named: re.Match[str]) -> str:
    """A file and line number stay, since they show where a log begins."""
    return named[0] if named.string.startswith(":", named.end()) else THING
