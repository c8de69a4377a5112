import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senses.models import SenseSettings, Stimulus
from senses.perception import clauses
from senses.perception.hearing import SIDES, Heard, hear
from senses.perception.languages import languages, read_language
from senses.wording.work import CUES
from tests.support import cases

EXAMPLES = [(kind, text) for kind, texts in cases("hearing").items() for text in texts]
TRACEBACK = (
    "Traceback (most recent call last):\n  File \"shop.py\", line 3, in <module>\n    total()\nKeyError: 'price'\n"
)
SPANISH = """
script = '[a-z]'
spaced = true
breaks = [' pero ']
filler = ['vale']
question = ['^como']
guard = ['si']
supposing = ['^si']
cue = [{ name = "still_broken", kind = "setback", weight = 0.5, any = ['sigue fallando'] }]
"""


@pytest.mark.parametrize(("kind", "text"), EXAMPLES)
def test_the_examples_of_each_kind(kind, text):
    heard = hear(text)
    assert heard.kind == kind
    assert bool(heard.because) == (heard.strength > 0) == (kind != "plain")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (TRACEBACK, "trouble"),
        (f"still the same\n{TRACEBACK}", "setback"),
        (f"{TRACEBACK}\nstill the same", "setback"),
        ("Add this:\n```js\n// this is wrong, you idiot\nthanks()\n```", "plain"),
        ("> still broken\nTranslate that line into French", "plain"),
        ("<system-reminder>That's wrong.</system-reminder>add a footer", "plain"),
        ("if it still fails, add a retry", "plain"),
        ("we still need a README", "plain"),
        ("还是用 Vue 吧", "plain"),
        ("还是 404", "setback"),
        ("還是不行", "setback"),
        ("ＳＴＩＬＬ ＢＲＯＫＥＮ", "setback"),
        ("it still doesn’t work", "setback"),
        ("没有报错了", "confirmed"),
        ("i am getting an error on this line if (!cart.items) {", "trouble"),
        ("if (still.broken) { fail(same, error); }", "plain"),
        ("./main.go:14:2: declared and not used: total", "trouble"),
        ("❌ 错误: 找不到配置文件", "trouble"),
    ],
)
def test_only_the_persons_own_words_are_a_verdict(text, kind):
    assert hear(text).kind == kind


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("the invoice totals are right now, add the footer", "confirmed"),
        ("import and preview both work", "confirmed"),
        ("great summary. put it in the readme", "praise"),
        ("thanks a lot for the walkthrough", "praise"),
        ("you left the debug banner in", "setback"),
        ("the regex you wrote throws an error", "setback"),
        ("it was fine earlier", "setback"),
        ("that crashed the importer", "setback"),
        ("hm, doesn't seem to work", "setback"),
        ("i mean the staging bucket", "setback"),
        ("oops, i meant the staging bucket", "plain"),
        ("no, we can skip the docs", "plain"),
        ("no, that's fine", "plain"),
        ("explain why you picked a queue", "plain"),
        ("我不是说删掉，我是说先藏起来", "setback"),
        ("还有哪些问题没修", "plain"),
        ("verify the tests pass", "plain"),
        ("show me that it works", "plain"),
        ("缩略图能显示了，接着做分页", "confirmed"),
        ("这个配色很舒服", "praise"),
        ("你给的脚本跑不起来", "setback"),
        ("不是改标题，是改副标题", "setback"),
        ("我選了週一，卻跳到週三", "trouble"),
        ("简介写的好看一点", "plain"),
        ("that still did not load, any ideas?", "setback"),
        ("the padding fix didn;t work", "setback"),
        ("unwind the edits you just made to the router", "setback"),
        ("now it scrolls sideways", "setback"),
        ("now it needs a footer", "plain"),
        ("umm nope", "setback"),
        ("what I meant was the staging bucket", "setback"),
        ("is there still a staging server", "plain"),
        ("no, I don't have a logo yet", "plain"),
        ("你是不是搞错了", "setback"),
        ("任然打不开", "setback"),
        ("不对吧，应该是按天算", "setback"),
        ("你不是已经打包了吗", "setback"),
        ("改完更慢了", "setback"),
        ("还是用空格吧", "plain"),
        ("是我理解反了，你继续", "plain"),
        ("不行的话就换一个库", "plain"),
        ("nice 接下来做导出", "praise"),
        ("镜头不抖了，加个缓动", "confirmed"),
        ("no change to the public API, just tidy the internals", "plain"),
        ("I don't want you to commit anything", "plain"),
        ("I tried it and love it", "confirmed"),
        ("post a comment saying LGTM if the tests pass", "plain"),
        ("重启以后还是不行", "setback"),
        ("不管怎么改还是一样", "setback"),
        ("你现在没有权限，先写方案", "plain"),
        ("但是没必要加测试", "plain"),
        ("that didn't correct it", "setback"),
        ("I didn't mean to stop you, carry on", "plain"),
        ("I'm good with that order", "plain"),
        ("你还是没理解我的需求", "setback"),
        ("上面的方案有误，重新想", "setback"),
        ("不是不是，是左边那一栏", "setback"),
        ("不管是周末还是假期都要提醒", "plain"),
        ("你改到哪里去了？？？", "setback"),
        ("这版没有达到我的要求", "setback"),
        ("还是解析不了", "setback"),
        ("不要老是新建文件", "rebuke"),
        ("这个接口是同步的还是异步的", "plain"),
        ("没有成功的任务要重试", "plain"),
        ("没有实现的接口先跳过", "plain"),
        ("给角色加一个放屁音效", "plain"),
        ("这次金额准确了", "confirmed"),
        ("导出功能坏掉了", "trouble"),
        ("點驗證按鈕沒反應", "trouble"),
        ("这次的更新写进日志", "plain"),
        ("导入成功了没", "plain"),
        ("還有甚麼問題", "plain"),
        ("you are fixing a parser for invoices", "plain"),
        ("还有问题就是头像不显示", "trouble"),
        ("'pnpm' 不是内部或外部命令，也不是可运行的程序", "trouble"),
        ("the preview doesn't show any difference", "setback"),
        ("now back to the billing page", "plain"),
        ("no migrations needed", "plain"),
        ("does the worker still build", "plain"),
    ],
)
def test_a_way_of_speaking_is_heard_whatever_its_subject(text, kind):
    assert hear(text).kind == kind


@pytest.mark.parametrize(
    "text",
    [
        "帮我操作一下",
        "我草拟了一份方案",
        "已经说服了产品经理",
        "这件事我说了算",
        "这违反了规范吗",
        "删去死代码",
        "你用反射实现",
        "去你的分支上改",
        "你到底部加一个按钮",
        "你只改这个文件",
    ],
)
def test_a_cue_inside_an_innocent_chinese_word_is_no_blame(text):
    assert hear(text).kind not in ("rebuke", "setback")


@pytest.mark.parametrize(
    "text", ["no", "ok", "yes please", "go on", "sounds good", "没有", "好", "好的", "可以", "确认", "明白了", "继续吧"]
)
def test_a_bare_answer_is_plain(text):
    assert hear(text).kind == "plain"


@pytest.mark.parametrize(
    ("text", "kind", "name"),
    [
        ("no change in the sidebar", "setback", "sounds_dissatisfied"),
        ("yes it looks perfectly aligned now", "confirmed", "sounds_satisfied"),
        ("the carousel stutters when I swipe", "trouble", "sounds_wrong"),
        ("拖动的时候侧栏会抖动", "trouble", "sounds_wrong"),
    ],
)
def test_the_words_hear_what_no_cue_does(text, kind, name):
    assert hear(text) == Heard(kind, 0.5, (name,))


def test_a_language_without_weights_is_heard_by_its_cues(monkeypatch):
    spanish = read_language(SPANISH)
    monkeypatch.setattr(clauses, "languages", lambda: (*languages(), spanish))
    assert hear("please add a new page to the app, sigue fallando") == Heard("setback", 0.5, ("still_broken",))


@pytest.mark.parametrize("language", languages())
def test_no_group_of_a_cue_repeats_without_limit(language):
    """Such a group can take for ever to fail on a word that is typed again and again."""
    assert [cue.name for cue in language.cues if re.search(r"\)[*+]", cue.pattern.pattern)] == []


@pytest.mark.parametrize("word", ["你", "真", "嗯", "你把", "very "])
def test_a_word_typed_again_and_again_does_not_hang(word):
    assert hear(f"{word * 300}x").strength <= 0.5


@pytest.mark.parametrize("language", languages())
def test_the_weights_name_only_classes_and_sides_that_exist(language):
    named = {word for term in language.weights for word in term.split() if word.isupper()}
    assert named <= set(language.classes.values())
    assert {tuple(weights) for weights in language.weights.values()} == {tuple(side.column for side in SIDES)}


def test_with_two_verdicts_the_complaint_wins_at_a_lower_strength():
    mixed, alone = hear("that works, but the menu still doesn't open"), hear("the menu still doesn't open")
    assert mixed.kind == alone.kind == "setback"
    assert mixed.strength < alone.strength


def test_a_verdict_is_heard_at_either_end_of_a_huge_paste():
    paste = "2026-01-01 12:00:00 INFO request served\n" * 3000
    assert [hear(text).kind for text in (paste, f"still broken\n{paste}", f"{paste}still broken")] == [
        "plain",
        "setback",
        "setback",
    ]


@given(st.text(st.sampled_from(list("still no 还是不行?!.,`>\"'\n 𝒳İ\x00\ud83d")), max_size=300))
def test_any_text_has_a_strength_within_bounds(text):
    assert 0 <= hear(text).strength <= 1


def test_every_cue_has_words_for_the_pages():
    names = {cue.name for language in languages() for cue in language.cues if cue.kind != "plain"}
    names |= {side.name for side in SIDES}
    assert names - CUES.keys() == set()


def test_the_route_stores_nothing_and_has_a_limit(api):
    before = Stimulus.objects.count()
    heard = api.post("/hear", texts=["still blank", ""])["heard"]
    assert [(each["kind"], each["because"][:1]) for each in heard] == [("setback", ["still_broken"]), ("plain", [])]
    assert Stimulus.objects.count() == before
    assert "1,000" in api.refusal("/hear", 413, texts=["ok"] * 1001)


def test_the_users_own_phrases_win(api):
    SenseSettings(praise="still blank").save()
    assert api.post("/hear", texts=["still blank"])["heard"] == [
        {"kind": "praise", "strength": 1.0, "because": ["own_phrase"]}
    ]


def test_a_sentence_is_tried_with_phrases_that_are_not_saved_yet(user):
    assert "you said it was still broken" in user.post("/settings/senses/hear/", {"sentence": "still blank"}).text
    assert "Heard as a rebuke" in user.post("/settings/senses/hear/", {"sentence": "meh", "rebuke": "meh"}).text


def test_a_correction_equals_having_heard_that(clock, api, user):
    api.send("message", text="add a footer")
    plain = api.reading("affect_core")
    url = f"/senses/default/log/{Stimulus.objects.get(kind='message').pk}/correct/"
    user.post(url, {"kind": "rebuke"})
    assert api.reading("affect_core")["valence"] < -0.1
    user.post(url, {"kind": "sarcasm"})
    assert Stimulus.objects.get(kind="message").detail == "rebuke"
    user.post(url, {"kind": "plain"})
    assert api.reading("affect_core") == plain
