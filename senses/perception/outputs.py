"""What a command's output says. One set of patterns serves every runner, since `npm test` or `make` can run any."""

import re
from functools import cached_property

#: Only so much of its end is read.
TAIL_CHARS = 2000
#: Less than that is compared, so that a longer duration near the end does not push a line in or out.
COMPARED_CHARS = 1600

COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
#: A line with none of these says nothing of a result, and most lines have none.
TELLING = (
    *("err", "fail", "pass", "ok", "succe", "assert", "expect", "offen", "issue", "problem", "format", "built"),
    *("finish", "exit", "prettier", "exception", "panic", "abort", "fatal", "unchanged", "no work", "up to date"),
    *("nothing to be", "rspec ./", ".go:", "\ne  ", ": ", "-->", "***", *"%✖✗✕×●"),
    *("错误", "失败", "成功"),
)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


#: Each is matched at the start of a stripped line.
TESTS_FAILED = _any_of(
    r"[^a-z]*[1-9]\d* (?:failed|failing|fail$|errors? in \d)",  # pytest, mocha, Playwright, bun
    r"[= ]*(?:\d+ \w+, )+[1-9]\d* (?:failed|errors?)\b",
    r"FAIL(?:ED)? +\S+(?:::|\.\w+\b|$)|FAIL(?:$|[:\t])|--- FAIL|FAILED(?:$| \()|(?:FAILURES|ERRORS)!",
    r"ERROR \S+\.py(?:::|$| - )|code: 'ERR_ASSERTION'",
    r"[=_ ]+(?:FAILURES|ERRORS|ERROR collecting .*) [=_]|!+ Interrupted|\S* ?[.sx]*F[.FEsx]* +(?:\[ *\d+%\]|\d+ / )",
    r"(?:test )?\S+(?: \S+)? (?:\.\.\. (?:FAIL|FAILED|ERROR)$|FAILED(?:$| +\[))|\S+ > .* FAILED$",
    r"(?:Tests?|Test Suites|Test Files):? +(?:\d+ \w+[,|] *)*[1-9]\d* failed",  # Jest, Vitest, Pest
    r"not ok \d|[#ℹ] fail [1-9]|✖ failing tests|[✕×] \S|● .*(?:›|failed to run)|❯ .*\| [1-9]\d* failed",
    r"test result: FAILED|failures:$|error: test (?:run )?failed",  # Rust
    r"(?:\[\w+\] )?Tests run: \d+, +Failures: (?:[1-9]|0, Errors: [1-9])|\d+ tests completed, [1-9]",  # JUnit
    r"\d+% tests passed, [1-9]|.*\*\*\*(?:Failed|Exception|Timeout)|The following tests FAILED|\[  FAILED  \]",
    r"Errors while running CTest|\d+ FAILED TEST|test cases: .*\| +[1-9]\d* failed",
    r"Failed! +- Failed|Test Run Failed|Test summary: total: \d+[,;] failed: [1-9]|Failed \S+ \[[<\d]",  # .NET
    r"Test run summary: Failed!|\[xUnit\.net .* \[FAIL\]$",
    r"失败! +- 失败|测试运行失败|测试摘要: 总计: \d+[,;，] ?失败: [1-9]|(?:已)?失败 \S+ \[[<\d]",
    r"\d+ (?:examples?|tests?), (?:[1-9]\d* failures?|0 failures, [1-9]\d* errors?)|rspec \./|Failure/Error",
    r"\d+ (?:runs|tests), \d+ assertions, (?:[1-9]|0 failures, [1-9])",  # Minitest
    r"Tests: \d+, Assertions: \d+, (?:Errors|Failures)|There (?:was|were) \d+ (?:failure|error)",  # PHPUnit
)
BUILD_FAILED = _any_of(
    r"(?:\S.{0,300}?[\d)](?::| -) )?(?:fatal )?error (?:TS|CS|MSB|NU|NETSDK|LNK|C)\d",
    r"\S+:\d+(?::\d+)?(?::| -) (?:fatal )?error\b|error\[E\d|error: (?:could not compile|aborting due)",
    r"\d+:\d+ +error |✖ \d+ problems? \([1-9]|\S+:\d+:\d+: (?:[A-Z]+\d{2,4}\b|[CWEF]: )",  # ESLint, flake8, RuboCop
    r"Found [1-9]\d* errors?\b(?!.* 0 remaining)|[1-9]\d* (?:errors?(?:$|,| generated)|Error\(s\)|issues:)",
    r"\d+ files? inspected, [1-9]\d* offenses? detected$|FOUND [1-9]\d* ERRORS?|\[ERROR\] Found \d",
    r"(?:\[\w+\] |\*\* )?BUILD FAIL|FAILURE: Build failed|\[ERROR\] (?:COMPILATION|Failed to execute|.*\[Help 1\])",
    r"\[ERROR\] (?:To see the full stack|Re-run Maven|\S+\.(?:java|kt):)|Execution failed for task",
    r"\W*Build (?:FAILED|failed)|error during build|Failed to compile|webpack .*compiled with \d+ error",
    r"\w*make(?:\[\d+\])?: \*\*\*|ninja: build stopped|collect2: error|CMake Error|rake aborted!",
    r"npm (?:ERR!|error) |\W*ELIFECYCLE|error Command failed with|error: script .* exited with",
    r"(?:PHP )?(?:Parse|Fatal) error: |Errors parsing ",
    r"\d+ files? would be reformatted|[Ww]ould reformat|unformatted: |\[warn\] Code style issues",
    r".* would fail to reformat|invalid-syntax: |Error occurred when checking code style|--> \S+\.pyi?:\d",
    r"(?:vet: )?\S+\.go:\d+:\d+: |\w[\w -]*\.{5,}Failed$",
    r"\S+:\d+(?::\d+)?: (?:致命)?错误[:：]|[1-9]\d* ?个错误$|生成失败",  # javac, GCC and .NET, in Chinese
)
PASSED = _any_of(
    r"[^a-z]*[1-9]\d* (?:passed|passing|pass$)|OK(?:$| \(|, but)|ok\s+\S+\s+(?:[\d.]+s|\(cached\))|PASS$",
    r"\W*(?:Tests?|Test Suites|Test Files):? +(?:\d+ \w+[,|] *)*[1-9]\d* passed|[#ℹ] fail 0|test result: ok",
    r"(?:\[\w+\] )?Tests run: \d+, +Failures: 0, Errors: 0, Skipped: \d+$|100% tests passed|\[  PASSED  \]",
    r"Passed! +- Failed: +0|Test Run Successful|Test summary: total: \d+[,;] failed: 0|All (?:\d+ )?tests passed",
    r"Test run summary: Passed!|已通过! +- 失败: +0|测试运行成功|测试摘要: 总计: \d+[,;，] ?失败: 0|0 ?个错误$",
    r"\d+ (?:examples?|tests?), 0 failures|\d+ (?:runs|tests), \d+ assertions, 0 failures|.*\b0 failed\b",
    r"Success: no issues|\W*All checks passed|(?:Found )?0 (?:errors|Error\(s\)|issues)|\[OK\] No errors",
    r"✖ \d+ problems? \(0 errors|\d+ files? inspected, no offenses|No syntax errors|\W*No ESLint warnings",
    r"\d+ files? (?:already formatted|would be left unchanged)|All matched files use Prettier",
    r"Found \d+ errors? \(\d+ fixed, 0 remaining|System check identified no issues",
)
#: For a test runner, these say only that it got as far as the tests.
BUILT = _any_of(
    r"\W*built in \d|\W*Compiled successfully|webpack .*compiled successfully|Build succeeded|\[100%\] Built target",
    r"Finished .*(?:profile|target\(s\))|ninja: no work to do|\w*make.*(?:Nothing to be done|is up to date)",
    r"已成功生成",
)
SUCCEEDED = _any_of(r"(?:\[\w+\] |\*\* )?BUILD SUCCE")
#: A passing test may print these too, so they count only where nothing else speaks.
SOMETHING_WRONG = _any_of(
    r"Traceback \(most recent|(?:E +)?(?:[\w.]+\.)?\w*(?:Error|Exception)(?::| \[)|E +assert |error(?::|\[)",
    r"panic: |thread .* panicked|\[ERROR\]|FAIL|Failed asserting|\S*sh: .*not found$|\S+: No module named",
    r"\d+\) (?:Failure|Error):|Failures:$|\S+:\d+: Failure$|.*: undefined reference to",
    r"Command failed with|.*Uncaught \S+(?:Error|Exception)",
)
#: What `echo "exit: $?"` prints.
ECHOED_STATUS = re.compile(r"\W*(?:\w+[ _])?exit(?:[ _]?(?:code|status))?[ :=]+(\d+)\W*$", re.IGNORECASE)
#: In a line of several checks, whose complaint or all-clear it is.
SIGNS = {
    "mypy": _any_of(r"\S+\.pyi?:\d+: error", r"Found \d+ errors? in \d+ files? \(", "Success: no issues"),
    "ruff": _any_of(r"Found \d+ errors?(?:\.| \()", r"\S+:\d+:\d+: [A-Z]+\d", "All checks passed"),
    "ruff format": _any_of(r"\d+ files? (?:would be|already)", "Would reformat"),
    "tsc": _any_of(r".*error TS\d"),
    "eslint": _any_of(r"✖ \d+ problem", r"\d+:\d+ +error "),
}
#: Lines with these tell one failure from another. `@` stands where a line number was.
DETAIL = (
    *("error", "fail", "assert", "expect", "receiv", "actual", "want", "got", "left:", "right:", "reformat"),
    *("!=", "::", "@: ", "\n@", "\n-->", "\ne  ", "\n+", "\n-", "\n[warn]", "\nhelp:", "\nrspec ", *"✖✕×●"),
    *("错误", "失败"),
)
OUTAGE = re.compile(
    r"rate[ -]limit(?:ed| exceeded| reached)|\brate_limit_(?:error|exceeded)\b|too many requests|quota exceeded"
    r"|could not resolve host|name resolution|name or service not known|no such host|enotfound|eai_again"
    r"|network is unreachable|no route to host|etimedout|econnreset|connection (?:timed out|reset by peer)"
    r"|tls handshake timeout|i/o timeout|50[234] (?:service|bad gateway|gateway)|service unavailable|overloaded_error"
)
OUTAGE_HINTS = (
    *("limit", "too many", "quota", "resol", "not known", "host", "enotfound", "eai_", "unreachable", "timedout"),
    *("connreset", "connection ", " timeout", "gateway", "unavailable", "overloaded"),
)
#: What differs between two runs that went the same way. Each starts at a digit, which is quick to look for.
PASSING_DETAIL = re.compile(
    r"\d(?:(?<=0)x[0-9a-fA-F]{4,}"  # an address
    r"|\d{3}-\d\d-\d\d|\d?:\d\d:\d\d(?:[.,]\d+)?|\d:\d\d\.\d+"  # a date or a clock time
    r"|\d*+(?:\.\d++)? ?(?:[mµun]?s|secs?|seconds?|min|m|[kKMG]i?B|runs/s|assertions/s|秒)\b"  # a duration or size
    r"|\d{9,}+)"  # a timestamp
)
#: The same, for what follows a name.
NAMED_DETAIL = {
    "tmp": re.compile(r"(?:/tmp/|\btmp)[\w.-]+(?:/pytest-\d+)?"),
    "Temp": re.compile(r"Temp\\[\w.-]+(?:\\pytest-\d+)?"),
    "/var/folders": re.compile(r"/var/folders/\S+?/T/[\w.-]+(?:/pytest-\d+)?"),
    "-4": re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"),
    "seed": re.compile(r"seed[ =:]+\d+"),
    "duration_ms": re.compile(r"duration_ms:? [\d.]+"),
    "pid": re.compile(r"pid[ =:]+\d+"),
    "panicked": re.compile(r"\(\d+\) panicked"),
    "[gw": re.compile(r"\[gw\d+\]"),
}
#: What an edit moves without mending anything: line numbers, the order of the failures, and how many tests pass.
PLACE = re.compile(r":\d+(?::\d+)?\b|\(\d+,\d+\)|\[(?:\d+,\d+| *\d+%)\]|line \d+")
NUMBERING = re.compile(r"\n\d+(?:\)|@)")
SOURCE_LINE = re.compile(r"\n>? *\d+ *\|.*")
COUNT_OF_OTHERS = re.compile(r" \d+ (?:passed|total|warnings?|deselected|skipped)")


class Output:
    def __init__(self, text: str) -> None:
        self.is_cut = len(text) >= TAIL_CHARS
        self.text = text[-TAIL_CHARS:].replace("\r\n", "\n")
        if "\x1b" in self.text:
            self.text = COLOUR.sub("", self.text)

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @cached_property
    def lines(self) -> list[str]:
        """Those that may tell of a result."""
        return _lines_with(self.text, TELLING)

    def shows(self, pattern: re.Pattern[str], about: str = "") -> bool:
        """`about` is the label of a check that has `SIGNS`, to look at its lines alone."""
        lines = filter(SIGNS[about].match, self.lines) if about else self.lines
        return any(map(pattern.match, lines))

    @property
    def echoed_status(self) -> int | None:
        match = ECHOED_STATUS.match(self.text.rstrip().rpartition("\n")[2])
        return int(match[1][:9]) if match else None

    @property
    def tells_of_an_outage(self) -> bool:
        lines = (line.lower() for line in _lines_with(self.text, OUTAGE_HINTS))
        # A test of what happens on a rate limit quotes the same words.
        return any(OUTAGE.search(line) and "assert" not in line and "expect" not in line for line in lines)

    @cached_property
    def steady(self) -> str:
        """Without durations, clock times, addresses and temporary names."""
        text = self.text
        for hint, pattern in NAMED_DETAIL.items():
            if hint in text:
                text = pattern.sub("~", text)
        text = PASSING_DETAIL.sub("~", text).strip()
        if "===" in text:  # pytest fills its last line to the terminal's width
            text = re.sub("====*", "=", text)
        if self.is_cut:
            text = text[-COMPARED_CHARS:].partition("\n")[2] or text[-COMPARED_CHARS:]
        return text

    @property
    def failure(self) -> str:
        """What is the same for two runs that failed the same way, whatever was edited between."""
        text = "\n" + "\n".join(line.strip() for line in self.steady.split("\n"))
        text = NUMBERING.sub("\n@", PLACE.sub("@", SOURCE_LINE.sub("", text)))
        text = COUNT_OF_OTHERS.sub("", text)
        return "\n".join(sorted(_lines_with(text, DETAIL))) or text.strip()


def _lines_with(text: str, words: tuple[str, ...]) -> list[str]:
    lower = text.lower()
    if len(lower) != len(text):  # a few letters grow when they are lowered
        lower = text.encode("ascii", "replace").decode().lower()
    spans = set()
    for word in words:
        found = lower.find(word)
        while found >= 0:
            start = lower.rfind("\n", 0, found + 1) + 1
            end = lower.find("\n", found + 1)
            spans.add((start, end if end >= 0 else None))
            found = lower.find(word, end) if end >= 0 else -1
    return [text[start:end].strip()[:400] for start, end in sorted(spans, key=lambda span: span[0])]
