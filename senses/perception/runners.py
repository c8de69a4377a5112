"""Which programs run tests, a build, a type checker or a linter.

A label is only ever made of the words on this page, so no part of a command line can end up in one.
"""

import re

from senses.perception.shell import Step, operands

#: Whatever their arguments.
ALWAYS = {
    *("pytest", "unittest", "tox", "nox", "mypy", "pyright", "basedpyright", "pyrefly", "flake8", "pylint", "pyflakes"),
    *("pycodestyle", "py_compile", "compileall", "lint-imports", "jest", "vitest", "mocha", "ava", "tsc", "tsgo"),
    *("vue-tsc", "svelte-check", "eslint", "oxlint", "stylelint", "webpack", "rollup", "tsup", "staticcheck"),
    *("gotestsum", "rustc", "javac", "kotlinc", "ktlint", "gcc", "g++", "cc", "c++", "clang", "clang++", "clang-tidy"),
    *("cppcheck", "ctest", "ninja", "msbuild", "xcodebuild", "rspec", "rubocop", "standardrb", "cucumber", "phpunit"),
    *("pest", "paratest", "phpstan", "psalm", "phpcs", "behat", "shellcheck"),
}
#: Only with one of these as the first operand.
SUBCOMMANDS = {
    "go": ("test", "build", "vet"),
    "cargo": ("test", "build", "check", "clippy", "nextest"),
    "dotnet": ("test", "build", "publish"),
    "deno": ("test", "check", "lint"),
    "ruff": ("check",),
    "ty": ("check",),
    "biome": ("check", "lint", "ci"),
    "golangci-lint": ("run",),
    "pre-commit": ("run",),
    "playwright": ("test",),
    "cypress": ("run",),
    "meson": ("test", "compile"),
    "mix": ("test", "compile"),
    "flutter": ("test", "build", "analyze"),
    "dart": ("test", "analyze"),
    "next": ("build", "lint"),
    "ng": ("test", "build", "lint"),
    **dict.fromkeys(("vite", "nuxt", "nest", "astro"), ("build",)),
    **dict.fromkeys(("bazel", "swift", "zig"), ("test", "build")),
    **dict.fromkeys(("manage.py", "django", "django-admin"), ("test", "check")),
    **dict.fromkeys(("rails", "artisan", "hatch"), ("test",)),
}
#: Only with one of these options. A formatter is a check when it changes nothing.
OPTIONS = {
    "ruff": ("ruff format", {"--check", "--diff"}),
    "cargo": ("cargo fmt", {"--check"}),
    "dotnet": ("dotnet format", {"--verify-no-changes"}),
    "black": ("black", {"--check"}),
    "isort": ("isort", {"--check", "--check-only"}),
    "prettier": ("prettier", {"--check", "-c"}),
    "node": ("node --test", {"--test"}),
    "cmake": ("cmake --build", {"--build"}),
    "php": ("php -l", {"-l"}),
}
#: They run a project's own tasks, whose names say whether they are checks.
PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
TASK_RUNNERS = {"make", "just", "task", "rake", "composer", "turbo", "nx", "mvn", "gradle", "sbt", "ant"}
TASK = re.compile(
    r"(?:.*:)?(?P<task>tests?|spec|e2e|lint|check|type-?check|check-?types|tsc|build|compile|verify|ci|vet)"
    r"(?:(?P<part>[:_-](?:unit|e2e|integration|types))|[:_-].*|(?-i:[A-Z]).*)?",
    re.IGNORECASE,
)
BUILD_TASKS = {"mvn": {"package", "install"}, "gradle": {"assemble", "assembleDebug", "bootJar", "jar"}}
MAKE_BUILDS = re.compile(r"all|debug|release|\S+\.(?:o|a|so|exe|out|elf)")
OTHER_NAMES = {"py.test": "pytest", "mvnw": "mvn", "gradlew": "gradle", "gmake": "make", "mingw32-make": "make"}
SHORT_FORMS = {("cargo", "t"): "test", ("cargo", "b"): "build", ("cargo", "c"): "check", ("npm", "t"): "test"}
TEST_PROGRAM = re.compile(r"(?:run[-_]?)?tests?\.sh|run[-_]?tests?(?:\.py)?|\w+_(?:unit)?tests?")
RUBY_TEST = re.compile(r"(?:_test|_spec|(?:^|/)test_\w+)\.rb$")
ASKS_ONLY = {
    *("--version", "-version", "--help", "-h", "--collect-only", "--co", "--listTests", "--list", "--init"),
    *("--dry-run", "--showConfig", "--print-config", "--fixtures", "--watch", "--watchAll"),
}

#: They print nothing when all is well, and print something when it is not.
SILENT = {
    *("tsc", "tsgo", "vue-tsc", "eslint", "flake8", "pyflakes", "pycodestyle", "py_compile", "go build", "go vet"),
    *("staticcheck", "rustc", "javac", "gcc", "g++", "cc", "c++", "clang", "clang++", "shellcheck"),
}
TESTS = re.compile(r"test|spec|e2e|jest|mocha|ava$|pest|phpunit|tox|nox|cucumber|behat|cypress")


def check_label(step: Step) -> str:
    """What to call the check that this step runs, or nothing if it runs none."""
    program = OTHER_NAMES.get(step.program, step.program)
    if not ASKS_ONLY.isdisjoint(step.arguments):
        return ""
    if program in ALWAYS:
        return program
    words = operands(step.arguments)
    first = SHORT_FORMS.get((program, words[0]), words[0]) if words else ""
    if first in SUBCOMMANDS.get(program, ()):
        return "ruff" if program == "ruff" else f"{program} {first}"
    if program in OPTIONS and not OPTIONS[program][1].isdisjoint(step.arguments):
        return OPTIONS[program][0]
    if program in PACKAGE_MANAGERS:
        return _script_label(program, [first, *words[1:]])
    if program in TASK_RUNNERS:
        return _task_label(program, step.arguments)
    if program == "ruby" and any(map(RUBY_TEST.search, step.arguments)):
        return "ruby test"
    return "tests" if TEST_PROGRAM.fullmatch(program) else ""


def runs_tests(label: str) -> bool:
    return bool(TESTS.search(label))


def _task_name(word: str) -> str:
    match = TASK.fullmatch(word[:100])
    return (match["task"] + (match["part"] or "")).lower() if match else ""


def _script_label(manager: str, words: list[str]) -> str:
    if words[0] == "workspace":
        words = words[2:]
    explicit = words[:1] in (["run"], ["run-script"])
    if explicit:
        words = [word for word in words[1:] if not word.startswith("-")]
    if not words or (words[0] == "ci" and not explicit):  # that one installs
        return ""
    if task := _task_name(words[0]):
        return f"{manager} {task}" if task == "test" or manager in ("pnpm", "yarn") else f"{manager} run {task}"
    return check_label(Step(words[0], words[1:])) if manager != "npm" else ""


def _task_label(runner: str, arguments: list[str]) -> str:
    goals = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and "=" not in word and before not in ("-C", "-f", "-j", "-x", "-pl")
    ]
    for goal in reversed(goals):
        if task := _task_name(goal):
            return f"{runner} {task}"
        if goal in BUILD_TASKS.get(runner, ()):
            return f"{runner} {goal}"
    if runner == "make" and "-n" not in arguments and (not goals or any(map(MAKE_BUILDS.fullmatch, goals))):
        return "make"
    return "rake" if runner == "rake" and not arguments else ""
