"""Taking secrets out of reasoning, before it is stored or sent.

Every pattern starts at a literal or a word's edge and has no nested repetition, so the work is linear in the text.
"""

import re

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
        r"(\bmysql(?:dump)?\b[^\n]{0,200}?\s-p)\S{3,}",
    )
]
NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])pwd|[_-]pass|secret(?:[_-]?key(?:[_-]base)?)?|token|credentials?"
    r"|(?:api|access|private|app|auth|account|signing|encryption|license|master)[ _-]?key|_key|(?<=[?&])(?:key|sig)"
    r"|密码|口令|密钥|秘钥|令牌)"
)
#: What may close a name: a quote, escaped or not, Markdown, or a subscript.
CLOSED = r"""[\\"'`*\]]{0,2}"""
TYPE = r"[\w.&<>|\[\]]{1,30}(?: \| \w{1,10})?"
QUOTED = r"""[bfru]{0,2}(?:\\?"{1,3}[^"\n]{1,500}"{1,3}|'{1,3}[^'\n]{1,500}'{1,3})|`[^`\n]{1,500}`|“[^”\n]{1,500}”"""
SAID = r"(?: ?(?:[:：是为]|[改设换][成为]|设置为)[ \t*]{0,8}|(?: for \S{1,50})? (?:is|was)(?: set to| now)? | to )"
#: Printable ASCII but quotes, without the punctuation of the sentence around it.
BARE = r"""["']?(?!\[redacted)[!#-&(-_a-~]*[!#-&*+/-9<-Z^_a-z~-]"""
#: In prose, "the token is missing" must survive, so there a value has to look like a secret.
ODD = r"(?=[A-Za-z._-]{0,100}[\d!@#$%^&*+=]|[A-Za-z]{20}|[\"'`“])"
ASSIGNED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"({NAME}{CLOSED}[ \t]{{0,8}}(?:=>|:=|=(?!=))[ \t]{{0,8}})(?:{QUOTED}|{BARE})",
        rf"({NAME} ?: ?{TYPE} = )(?:{QUOTED}|{BARE})",
        rf"((?:pass(?:word|wd|phrase)|[_-](?:key|token|pass)|secret|apikey|密码|口令){CLOSED} ?[:：][ \t*]{{0,8}})"
        rf"(?!{TYPE} = )(?:{QUOTED}|{BARE})",
        rf"({NAME}{CLOSED}{SAID}){ODD}(?=\S{{5}})(?!{TYPE} = )(?:{QUOTED}|{BARE})",
        rf"({NAME}>)[^<\n]{{1,500}}(?=</)",
        rf"""({NAME} )(?=[A-Za-z_-]{{0,100}}\d)(?=[!-~]{{7}})(?!\d{{1,4}}\b){BARE}""",
        rf"""(--(?:password|token|secret|api-key) )(?!-)(?:{QUOTED}|{BARE})""",
    )
]


def redact(text: str) -> str:
    text = PRIVATE_KEY.sub(HIDDEN, text)
    for pattern in (*INTRODUCED, *ASSIGNED):
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return KNOWN_TOKEN.sub(HIDDEN, text)
