"""The curly-braced macros of the V3 specification. Any other text in braces stays as it is."""

import re
from random import Random

USER = "User"
#: Macros may lengthen a text by this many characters. Beyond that they stay as they are.
MOST_ADDED = 200_000
DEEPEST = 8
TOKEN = re.compile(r"(\{\{|\}\}|<bot>|<char>|<user>)", re.IGNORECASE)
CALL = re.compile(r"(random|pick|roll|reverse|comment|hidden_key)(::|:| )(.*)", re.IGNORECASE | re.DOTALL)
DICE = re.compile(r"(?:([0-9]{0,2})d)?([1-9][0-9]{0,8})([+-][0-9]{1,9})?", re.IGNORECASE)
BY_CHANCE = re.compile(r"\{\{(random|roll)[: ]", re.IGNORECASE)
COMMA = re.compile(r"(?<!\\),")


def expand(text: str, char: str, seed: str | None = None, *, for_scanning: bool = False) -> str:
    """The same `seed` gives the same choices. `for_scanning` shows hidden keys."""
    names = {"char": char, "bot": char, "user": USER, "original": ""}
    chance = Random(seed)
    room = MOST_ADDED
    # The text so far, and then that of each macro that is still open.
    levels: list[list[str]] = [[]]
    for index, token in enumerate(TOKEN.split(text)):
        if token == "{{" and len(levels) <= DEEPEST:
            levels.append([])
            continue
        value = None
        if token == "}}" and len(levels) > 1:
            inside = "".join(levels.pop())
            token = "{{" + inside + "}}"
            value = names.get(inside.strip().lower())
            if value is None:
                value = _call(inside, chance, for_scanning)
        elif index % 2 and token.startswith("<"):
            value = names.get(token[1:-1].lower())
        if value is not None and len(value) - len(token) <= room:
            room -= len(value) - len(token)
            token = value
        levels[-1].append(token)
    return "{{".join("".join(level) for level in levels)


def varies(text: str) -> bool:
    return bool(BY_CHANCE.search(text))


def _call(inside: str, chance: Random, for_scanning: bool) -> str | None:
    if inside.startswith("//"):
        return ""
    call = CALL.fullmatch(inside)
    if not call:
        return None
    name, separator, argument = call.groups()
    match name.lower():
        case "random":
            return chance.choice(_options(separator, argument))
        case "pick":
            return Random(argument).choice(_options(separator, argument))
        case "roll":
            return _roll(argument, chance)
        case "reverse":
            return argument[::-1]
        case "hidden_key" if for_scanning:
            return argument
    return ""


def _options(separator: str, argument: str) -> list[str]:
    if separator == "::" and "::" in argument:  # as SillyTavern writes a list
        return argument.split("::")
    return [option.replace("\\,", ",").strip() for option in COMMA.split(argument)]


def _roll(formula: str, chance: Random) -> str | None:
    dice = DICE.fullmatch(formula.strip())
    if not dice:
        return None
    count, sides, bonus = dice.groups()
    throws = [chance.randint(1, int(sides)) for _throw in range(int(count or 1))]
    return str(sum(throws) + int(bonus or 0))
