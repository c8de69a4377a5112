import itertools
import time

import pytest

from lives.cards.lore import lore_for, standing_lore
from lives.cards.macros import expand
from tests.lives.cards.conftest import add, entry
from tests.lives.chat.conftest import Chat

pytestmark = pytest.mark.django_db


def sent(life, *texts, **more):
    return lore_for(life, texts, **more).split("\n\n")[1:]


def tavern(key, secondary=(), **settings):
    """As SillyTavern writes an entry."""
    extensions = {"display_index": 0, **settings}
    return entry(key, "X", use_regex=True, selective=True, secondary_keys=list(secondary), extensions=extensions)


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
        (entry("lamp", "@@additional_keys oil\n@@additional_keys gas\nX"), ["lamp oil"], False),
        (entry("lamp", "@@additional_keys oil\n@@additional_keys gas\nX"), ["lamp oil gas"], True),
        (entry("lamp (oil", "X", use_regex=True), ["lamp"], False),
        (entry("/l.mp/", "X"), ["lamp"], True),
        (entry(r"/\blamp\b/", "X"), ["这盏lamp很亮"], True),
        (entry(r"/(?<one>.)\k<one>/", "X"), ["moon"], True),
        (tavern("C++"), ["a cat"], False),
        (tavern("C++"), ["in c++"], True),
        (tavern("/l.mp/", ["oil"]), ["lamp"], False),
        (tavern("lamp", ["oil", "gas"], selectiveLogic=1), ["lamp oil"], True),
        (tavern("lamp", ["oil", "gas"], selectiveLogic=1), ["lamp oil gas"], False),
        (tavern("lamp", ["oil", "gas"], selectiveLogic=2), ["lamp"], True),
        (tavern("lamp", ["oil", "gas"], selectiveLogic=2), ["lamp oil"], False),
        (tavern("lamp", ["oil", "gas"], selectiveLogic=3), ["lamp oil"], False),
        (tavern("lamp", ["oil", "gas"], selectiveLogic=3), ["lamp oil gas"], True),
        (tavern("lamp", match_whole_words=True), ["a clamp"], False),
        (tavern("lamp", match_whole_words=True), ["这盏lamp很亮"], True),
        (tavern("灯塔", match_whole_words=True), ["去灯塔吧"], True),
        (tavern("lamp", case_sensitive=True), ["LAMP"], False),
        (tavern("lamp", scan_depth=3), ["lamp", "a", "b"], True),
        (tavern("lamp", probability=0, useProbability=True), ["lamp"], False),
        (tavern("lamp", probability=0, useProbability=False), ["lamp"], True),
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
        ("{{Char}} <BOT> {{ user }}", {"Kit Kit User"}),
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


@pytest.mark.parametrize(("first", "second"), [({"prevent_recursion": True}, {}), ({}, {"exclude_recursion": True})])
def test_an_entry_can_stay_out_of_recursion(first, second):
    entries = [entry("lamp", "oil", extensions=first), entry("oil", "Dear.", extensions=second)]
    assert sent(add(*entries, book={"recursive_scanning": True}), "lamp") == ["oil"]


def test_an_entry_can_ask_to_be_dropped_first():
    entries = [entry("a", "@@ignore_on_max_context\nSpare", priority=9), entry("a", "Kept", priority=1)]
    assert sent(add(*entries, book={"token_budget": 2}), "a") == ["Kept"]


def test_with_no_budget_a_long_constant_entry_is_sent_once_and_crowds_out_nothing(model, api):
    persona = "Keeps the light. " * 1000
    life = add(entry("", persona, constant=True), entry("", "Day {{roll:1}}.", constant=True), entry("lamp", "Oil."))
    assert sent(life, "lamp") == [persona.strip(), "Day 1.", "Oil."]
    chat = Chat(api, life="keeper")
    for number in range(6):
        chat.say(f"Lamp {number}")
    assert persona.strip() in model.requests[0]["messages"][0]["content"]
    assert model.requests[0]["messages"][-1]["content"].endswith("Day 1.\n\nOil.")
    assert model.bodies[-1].count(b"Keeps the light.") == 1000
    assert model.bodies[-1].startswith(model.bodies[0].removesuffix(b"]}"))


def test_under_a_budget_a_constant_entry_competes():
    life = add(entry("", "Low", constant=True, priority=1), entry("a", "Top", priority=2), book={"token_budget": 1})
    assert standing_lore(life) == ""
    assert sent(life, "a") == ["Top"]


@pytest.mark.parametrize(("decorator", "later", "times"), [("keep", "Rain", 2), ("dont", "Lamp", 1)])
def test_an_entry_recalls_its_match(model, api, decorator, later, times):
    add(entry("lamp", f"@@{decorator}_activate_after_match\nOil at {{{{roll:999999}}}}."))
    chat = Chat(api, life="keeper")
    for text in ["Hello", "Lamp", *[later] * 5]:
        chat.say(text)
    assert b"Oil at" not in model.bodies[0]
    assert model.bodies[-1].count(b"Oil at") == times
    Chat(api, life="keeper").say(later)
    assert (b"Oil at" in model.bodies[-1]) == (later == "Lamp")
