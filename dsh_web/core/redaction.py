"""Taking secrets out of text, before it is stored or sent.

Every pattern starts at a literal or a word's edge and has no nested repetition, so the work is linear in the text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

HIDDEN = "[redacted]"

#: A cut-off key has no END line.
PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]{1,50}-----|\Z)", re.DOTALL
)
KNOWN_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        (?:sk|rk|pk)[-_](?=[\w-]{0,200}?(?:\d|[A-Z]|[a-z]{16}))[\w-]{12,}
      | (?:gh[pousr]|github_pat|hf|npm|gsk|dshw|whsec|dop_v1|shpat)_(?=\w{0,200}?(?:\d|[a-z][A-Z]|[A-Za-z]{20}))[\w-]{16,}
      | (?:glpat|xox[a-z]|xapp|pypi|xai|tvly|GOCSPX)-[\w-]{16,}
      | (?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}
      | AIza[\w-]{20,}
      | (?:ya29|SG)\.[\w.-]{20,}
      | eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
#: Each keeps its first group and hides the rest.
INTRODUCED = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(://[^\s/:@]{0,200}:)(?!\d{1,5}/)[^\s]{1,500}(?=@)",  # but not a port and a path
        r"(://)[\w-]{20,500}(?=@)",
        r"(hooks\.slack\.com/services/)[\w/]+",
        r"(\bbearer[ \t]{1,4})(?=[\w.~+/=-]{0,200}?[\d_=-]|\w{20})[\w.~+/=-]{8,}",
        r"(authorization[\"']?[ \t]{0,4}[:=][ \t]{0,4}[\"']?(?:basic|bearer|token)[ \t]{1,4})[\w.~+/=-]+",
        r"(\bcurl\b[^\n]{0,200}?\s(?:-u|--user)[ =][\"']?[^\s:]{1,100}:)[^\s\"']+",
        r"(\bmysql(?:dump)?\b[^\n]{0,200}?\s-p)[^\s`]{3,}",
        r"""(\b(?:sshpass|(?:docker|podman|az|oc) login|mongosh)\b[^\n|;&]{0,200}?(?<=\s)-p ?)(?!-)(?:"[^"\n]+"|'[^'\n]+'|[^\s`]+)""",
        r"""(\bredis-cli\b[^\n]{0,200}?\s-a )[^\s`]+""",
        r"""(\bidentified (?:with \w{1,40} )?by )'[^'\n]+'""",
        r"""(\b(?:auth ?= ?|BasicAuth|\.login)\( ?["'][^"'\n]{1,100}["'], ?)["'][^"'\n]{1,500}["']""",
        r"""(\bcookie["']? ?: ?["']?[\w.-]{1,100}=)[^\s;"'`]+(?>(?:; ?[\w.-]{1,100}=[^\s;"'`]*)*)""",
        r"""(\bcurl\b[^\n]{0,200}?\s(?:-b|--cookie) ["']?[\w.-]{1,100}=)[^"'\s;]+(?>(?:; ?[\w.-]{1,100}=[^\s;"'`]*)*)""",
        r"""(\becho (?:-n )?)(?!["']?\$)(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s|]{1,200})"""
        r"(?= ?\| ?(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,100}--password-stdin))",
        r"""(\b(?:htpasswd -\w{0,4}b\w{0,4} \S{1,200} \S{1,100} |zip -P |requirepass |pass(?:in|out) pass:))[^\s`]+""",
        r"""(\bConvertTo-SecureString (?:-String )?)(?:"[^"\n]+"|'[^'\n]+')""",
        r"""(\b(?:j?sessionid|phpsessid|connect\.sid)=)[\w%.:-]{6,}""",
        r"""(\bpin(?: code| ?码)?["']? ?(?:is:?|[是为][:：]?|[:：=]) ?["'“「]?)\d{4,12}\b(?![.-]\d)""",  # but not a version
    )
]
KEY = r"key(?<!primary.key)(?<!foreign.key)(?<!partition.key)(?<!public.key)(?<!cache.key)(?<!sort.key)"
NAME = (
    r"(?:pass(?:word|wd|phrase|code)|(?<![a-z])pwd|[_-]pass|secret(?:[_-]?key(?:[_-]base)?)?|token|credentials?"
    rf"|(?:api|access|private|app|auth|account|signing|encryption|license|master)[ _-]?key|_{KEY}|(?<=[?&])(?:key|sig)"
    r"|密码|口令|密钥|秘钥|令牌)"
)
#: What may close a name: a quote, escaped or not, Markdown, or a subscript.
CLOSED = r"""[\\"'`*\]]{0,2}"""
TYPE = r"[\w.&<>|\[\]]{1,30}(?: \| \w{1,10})?"
QUOTED = r"""[bfru]{0,2}(?:\\?"{1,3}[^"\n]{1,500}"{1,3}|'{1,3}[^'\n]{1,500}'{1,3})|`[^`\n]{1,500}`|[“‘「『][^”’」』\n]{1,500}[”’」』]"""
WHOSE = r"(?: (?:for|of|to|on)(?: [^\s,;]{1,50}){1,5}?)?"
VERB = r"(?:['’]s| (?:is|was|are|(?:should|will|must|might) be)(?: set to| now| just| still)?)"
IS = rf"(?: ?(?:就?[是为]|[改设换][成为]|设置[为成])[:：]?[ \t]{{0,8}}|{WHOSE}{VERB}(?: ?:\s{{0,4}}| ))"
SAID = rf"(?:{IS}|{WHOSE} ?[:：][ \t*]{{0,8}}+| to | ?(?:→|->|—) ?| - )"
PASSWORD = r"(?:pass(?:word|wd|phrase|code)|密码|口令)"
#: What people say of a password or a key, which is not its value.
DESCRIBING = (
    r"(?:\w{0,30}(?:ed|ing|ly|[ai]ble|ive|ary|ory|less)|(?:in)?(?:correct|valid|secure)|(?:un)?(?:known|set|safe|clear)"
    r"|wrong|right|empty|blank|null|none|optional|weak|strong|short|long|secret|reset|sent|shown|hidden|fine|okay|there"
    r"|here|gone|lost|different|identical|plain(?:text)?|present|absent|simple|complex|stale|good|true|false|default"
    r"|public|private|random|unique|kept|read|written|forgotten|given|taken|chosen|irrelevant|important|enough|[ab]rgon2|bcrypt"
    r"|str(?:ing)?|text|(?:var)?char|int(?:eger)?|number|bool(?:ean)?|hash|type|value|description|input|yes|required|already|nowhere|elsewhere)\b"
)
#: Code that gets a secret, a type, or the name of a method.
NO_VALUE = (
    r"(?:[a-z_][a-z_.]{2,60}(?:\((?=[a-z_\"')])|\[[\"'])|\$\{|(?-i:\$[A-Z_]{3,60})(?![!#-&*+0-9@a-z])"
    r"|(?:none|null|nil|undefined|true|false|str|string|base64(?:url)?|md5|sha-?(?:1|256|512)(?:sum)?|oauth2|bcrypt"
    r"|aes-?(?:128|256)|argon2(?:id)?|pbkdf2|ed25519|[hr]s256|utf-?8)(?![!#-&*+/0-9@A-Z_a-z-]|\.\w))"
)
#: Printable ASCII but quotes, without the punctuation of the sentence around it.
BARE = rf"""["']?(?![*`]*\[redacted|{NO_VALUE})[!#-&(-_a-~]*[!#-&*+/-9<-Z^_a-z~-]"""
#: In prose, "the token is missing" must survive, so there a value has to look like a secret.
ODD = r"(?=[A-Za-z._-]{0,100}[\d!@#$%^&*+=]|[A-Za-z]{20}|[\"'`“‘「『])"
#: Or it has to be one word that ends its sentence.
LAST_WORD = rf"(?!{DESCRIBING})(?=[A-Za-z_-]{{6,100}}(?:[.,;!](?:\s|$)|[。，；！\n]|$))"
NEXT_LINE = r"[ \t]{0,8}\n\s{0,12}(?:```\w{0,12}\n\s{0,12})?"
#: A word with both letters and digits.
MIXED = r"(?=[!-~]{0,100}\d)(?=[!-~]{0,100}[A-Za-z])(?=[!-~]{6})"
FALLBACK = r"""["'`]?[\])]? ?(?:\|\||\?\?|\bor) ?"""
LOOKUP = r"""\b(?:get|getenv|fetch|env|config|setdefault|setenv|getProperty|getOrDefault)\( ?["'][\w.-]{0,60}?"""
#: Each of the next patterns needs one of these, and most texts have none.
ANY_NAME = re.compile(r"pass|pw|secret|token|credential|key|[?&]sig|log ?in|密|口令|秘钥|令牌", re.IGNORECASE)
ASSIGNED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"({NAME}{CLOSED}[ \t]{{0,8}}(?:=>|:=|＝|=(?!=))[ \t]{{0,8}})(?:{QUOTED}|{BARE})",
        rf"({NAME} ?: ?{TYPE} = )(?:{QUOTED}|{BARE})",
        rf"((?:pass(?:word|wd|phrase)|[_-](?:{KEY}|token|pass)|secret|apikey|密码|口令){CLOSED} ?[:：][ \t*]{{0,8}}+)"
        rf"(?!{TYPE} = )(?:{QUOTED}|{BARE})",
        rf"({NAME}{CLOSED}{SAID}){ODD}(?=\S{{5}})(?!{TYPE} = )(?:{QUOTED}|{BARE})",
        rf"((?:{PASSWORD}|api[ _-]?key|密钥){CLOSED}{IS}){LAST_WORD}{BARE}",
        rf"({PASSWORD}{WHOSE} ?)(?=[\"'“‘「『][^\s,:;)\]])(?<![A-Za-z])(?:{QUOTED})",
        rf"({NAME} ?)(?=[\"'`“「][A-Za-z_-]{{0,100}}\d)(?=\S{{9}})(?<![A-Za-z])(?:{QUOTED})",
        rf"""({LOOKUP}{NAME}["'], ?(?:default ?= ?)?)(?:{QUOTED})""",
        rf"(env(?:iron)?\b[^\s=]{{0,60}}?{NAME}{FALLBACK})(?:{QUOTED})",
        rf"({NAME}:[-=])[^\s}}$]{{1,500}}(?=\}})",
        rf"({NAME}>)[^<\n]{{1,500}}(?=</)",
        rf"""({NAME} )(?=[A-Za-z_-]{{0,100}}\d)(?=[!-~]{{7}})(?!\d{{1,4}}\b){BARE}""",
        rf"({NAME}{CLOSED}(?:{WHOSE} is| ?[是为])? ?[:：]\*{{0,2}}{NEXT_LINE}){MIXED}(?![\w.-]{{1,100}}[:=]){BARE}(?=[ \t]{{0,8}}(?:\n|$))",
        rf"(密码|口令|{PASSWORD} ?[(（【]|{PASSWORD}, |\b(?:pw|pass) ?[:：] ?|\bthe key is:? ){MIXED}{BARE}",
        rf"(\b(?:credentials(?: are|:)|log ?in (?:with|as)|账号密码[是为：:]{{0,2}}) ?[\w.@-]{{1,60}} ?[:/] ?)(?!/){MIXED}{BARE}",
        rf"(\b(?:use|using|used|with|try) )(?:{QUOTED}|{MIXED}{BARE})(?= as (?:the|my|our|its|a)(?: \w{{1,20}})? {NAME}(?![\w ]?(?:field|name|hash)))",
        rf"""({NAME}["']?,?\s{{1,20}}["']?value["']? ?[:=] ?)(?:{QUOTED}|{BARE})""",
        rf"""(\b(?:set_?{PASSWORD}\(|(?:define|fill|type|put|set)\( ?["'][\w#.-]{{0,60}}?{NAME}["'], ?))(?:{QUOTED})""",
        rf"""(--(?:password|token|secret|api-key) )(?!-)(?:{QUOTED}|{BARE})""",
    )
]


TABLE_ROW = re.compile(r"^[ \t]{0,8}\|.*\|", re.MULTILINE)
RULE_ROW = re.compile(r"\s{1,10}\|[ :]{0,3}-")
CELL = re.compile(r"(?<=\|)[ \t]*+([^|]*+)")
NAMING_CELL = re.compile(rf"[\w .-]{{0,30}}?{NAME}", re.IGNORECASE)
VALUE_CELL = re.compile(rf"(?!{DESCRIBING}|:?-|\[redacted)[!-~]{{4,500}}", re.IGNORECASE)
#: Markdown's markers can stand between a name and its value, or inside either.
MARKERS = re.compile(r"[`*]+|~~")

Span = tuple[int, int]


def redact(text: str) -> str:
    """What it hides is the same with Markdown's markers as without, so no later step can bring a secret to light."""
    parts = []
    position = 0
    for start, end in sorted([*_secrets(text), *_secrets_behind_markers(text)]):
        if start >= position:
            parts += [text[position:start], HIDDEN]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _secrets(text: str) -> Iterator[Span]:
    for pattern in (PRIVATE_KEY, KNOWN_TOKEN):
        yield from (match.span() for match in pattern.finditer(text))
    for pattern in (*INTRODUCED, *ASSIGNED) if ANY_NAME.search(text) else INTRODUCED:
        yield from ((match.end(1), match.end()) for match in pattern.finditer(text))
    yield from _secrets_in_tables(text)


def _secrets_behind_markers(text: str) -> Iterator[Span]:
    markers = list(MARKERS.finditer(text))
    if not markers:
        return
    removed = [0, *accumulate(len(marker[0]) for marker in markers)]
    places = [marker.start() - before for marker, before in zip(markers, removed, strict=False)]
    for start, end in _secrets(MARKERS.sub("", text)):
        yield start + removed[bisect_right(places, start)], end + removed[bisect_right(places, end - 1)]


def _secrets_in_tables(text: str) -> Iterator[Span]:
    """The cell after one that names a secret, and the cells under a heading that does."""
    columns: list[int] = []
    last_end = -3
    for row in TABLE_ROW.finditer(text):
        cells = [(cell.start(1), cell[1].rstrip()) for cell in CELL.finditer(text, row.start(), row.end())]
        naming = [number for number, (_start, cell) in enumerate(cells) if NAMING_CELL.fullmatch(cell)]
        secret = columns
        is_heading = False
        if row.start() > last_end + 2:  # a new table
            secret = []
            is_heading = bool(RULE_ROW.match(text, row.end()))
            columns = naming if is_heading else []
        last_end = row.end()
        hidden = [*secret, *(number + 1 for number in naming if not is_heading or number == 0)]
        for number in hidden:
            start, cell = cells[min(number, len(cells) - 1)]
            if VALUE_CELL.fullmatch(cell) and not NAMING_CELL.fullmatch(cell):
                yield start, start + len(cell)


class GrowingText:
    """Redacts a text again and again as it grows, without going over its finished paragraphs each time."""

    def __init__(self) -> None:
        self.finished = ""
        self.redacted = ""

    def redact(self, text: str) -> str:
        if not text.startswith(self.finished):
            self.finished = self.redacted = ""
        paragraphs, gap, last = text.removeprefix(self.finished).rpartition("\n\n")
        if paragraphs.rstrip().rstrip("*").endswith((":", "：")) or "-----BEGIN" in paragraphs:  # a secret may follow
            return self.redacted + redact(paragraphs + gap + last)
        self.finished += paragraphs + gap
        self.redacted += redact(paragraphs + gap)
        return self.redacted + redact(last)
