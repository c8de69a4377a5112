import itertools
import time

import pytest

from lives.cards.lore import lore_for
from lives.cards.macros import expand
from tests.lives.cards.conftest import add, entry
from tests.lives.chat.conftest import Chat

pytestmark = pytest.mark.django_db


def sent(life, *texts, **more):
    return lore_for(life, texts, **more).split("\n\n")[1:]


@pytest.mark.parametrize(
    ("lore", "said", "is_sent"),
    [
        (entry("lamp", "X"), ["The LAMP"], True),
        (entry("灯塔", "X"), ["去灯塔吧"], True),
        (entry("lamp", "X"), ["lamp", "a", "b"], False),
        (entry("lamp", "@@scan_depth 3\nX"), ["lamp", "a", "b"], True),
        (entry("lamp", "X", case_sensitive=True), ["LAMP"], False),
        (entry("lamp", "X", enabled=False, constant=True), ["lamp"], False),
        (entry("", "X", constant=True, use_regex=True), ["a"], True),
        (entry("lamp", "X", selective=True, secondary_keys=["oil"]), ["lamp"], False),
        (entry("lamp", "X", selective=True, secondary_keys=["oil"]), ["oil", "lamp"], True),
        (entry("lamp", "X", secondary_keys=["oil"]), ["lamp"], True),
        (entry("l.mp", "X"), ["lamp"], False),
        (entry("/L(?<vowel>.)mp/i", "X", use_regex=True), ["lamp"], True),
        (entry("(lamp", "X", use_regex=True), ["(lamp"], False),
        (entry("lamp", "@@exclude_keys oil,gas\nX"), ["gas lamp"], False),
        (entry("lamp", "@@additional_keys oil\nX"), ["lamp"], False),
        (entry("lamp", "@@unknown 1\n@@@activate\n\nX"), ["a"], True),
        (entry("lamp", "@@dont_activate\nX"), ["lamp"], False),
        (entry("lamp", "@@activate_only_after 2\nX"), ["lamp"], False),
    ],
)
def test_what_brings_an_entry_in(lore, said, is_sent):
    assert sent(add(lore), *said, replies=1) == ["X"] * is_sent


def test_the_budget_drops_the_lowest_priority_and_the_order_holds():
    life = add(
        entry("a", "third", insertion_order=3, priority=9),
        entry("a", "second", insertion_order=2, priority=1),
        entry("a", "first", insertion_order=1, priority=5),
        book={"token_budget": 4},
    )
    assert sent(life, "a") == ["first", "third"]


@pytest.mark.parametrize(("recursive", "wanted"), [(True, ["Lit.", "Dear."]), (False, ["Lit."])])
def test_recursion_sees_hidden_keys_and_no_comments(recursive, wanted):
    entries = [entry("lamp", "Lit.{{hidden_key:oil}}{{// gas}}"), entry("oil", "Dear."), entry("gas", "No.")]
    assert sent(add(*entries, book={"recursive_scanning": recursive}), "lamp") == wanted


def test_slow_patterns_cost_little_and_lose_no_other_entry():
    slow = [entry(f"(a+)+{number}$", "No.", use_regex=True) for number in range(200)]
    life = add(slow[0], entry("l.mp", "Pattern.", use_regex=True), *slow, entry("lamp", "Plain."))
    started = time.monotonic()
    assert sent(life, "a" * 60 + " lamp") == ["Pattern.", "Plain."]
    assert time.monotonic() - started < 4


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("{{Char}} <BOT> {{user}}", {"Kit Kit User"}),
        (r"{{random:a\,b,{{char}}}}", {"a,b", "Kit"}),
        ("{{random::a,b::c}}", {"a,b", "c"}),
        ("{{roll:D2}}", {"1", "2"}),
        ("{{roll:2d1+3}}", {"5"}),
        ("a{{// {{char}} }}{{comment: x}}{{hidden_key:y}}b", {"ab"}),
        ("{{reverse:abc}}", {"cba"}),
        ("}} {{other}} {{roll:0}} {{ open", {"}} {{other}} {{roll:0}} {{ open"}),
    ],
)
def test_macros(text, wanted):
    assert {expand(text, "Kit", str(seed)) for seed in range(40)} == wanted


def test_a_pick_is_always_the_same():
    [picked] = {expand("{{pick::a,b,c}}", "Kit") for _time in range(20)}
    assert picked in "abc"


def test_lore_goes_last_and_each_request_begins_with_the_one_before(model, api):
    add(entry("lamp", "{{char}} burns oil."), first_mes="Day {{roll:1}}.", scenario="{{// hidden}}{{roll:99}}")
    chat = Chat(api, life="keeper")
    assert chat.messages[0]["text"] == "Day 1."
    for text in ("Hello", "The lamp?", "That lamp!"):
        chat.say(text)
    assert b"oil" not in model.bodies[0]
    assert b"{{" not in model.bodies[0]
    assert model.requests[1]["messages"][-1]["content"].endswith("Keeper burns oil.")
    assert model.bodies[2].count(b"burns oil") == 1
    for earlier, later in itertools.pairwise(model.bodies):
        assert later.startswith(earlier.removesuffix(b"]}"))
    api.tool("consult_digital_life", id="keeper", question="Which lamp?")
    assert model.requests[-1]["messages"][-1]["content"].endswith("Keeper burns oil.")
