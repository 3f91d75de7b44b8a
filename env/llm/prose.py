"""Finding the mathematics in a text, by "painting over" all else with control characters.

The text keeps its length, so a position in it is the same position in the original. An unknown symbol is left in, so
that the reader refuses its formula: the square root of `x+1` must not pass for `x+1`.
"""

import re

from polyagent.verifier.reading.names import GREEK_NAMES
from polyagent.verifier.reading.spellings import BLANK

# The paints are control characters. WORD and STOP end a formula. So does GAP, unless an operator reaches across it.
# NOTHING is left out when the formula is read.
WORD, STOP, GAP, NOTHING, BOX_START, BOX_END = PAINTS = "\0\1\2\3\4\5"
_UNREADABLE = "@"

# A line that starts with "- " starts with a minus in these places, and with a bullet anywhere else.
_NO_BULLETS = "|".join(
    [
        rf"{BOX_START}[^{BOX_END}]*+|<answer>[^<]*+",  # in a box or tag
        r"\$\$[^$]*+\$\$|\\(?:\[|begin)(?:[^\\]|\\(?!\]|end))*+",  # in a LaTeX display
        r"=\s++-|^ *+=.*+(?:\n *+[-+] .*+)++",  # in the lines that carry on an equation
        r"\A *+- [\w(].*+\s*+\Z",  # in a completion that is one line of mathematics
    ]
)
_BETWEEN_OPERANDS = rf"(?<=[\w)\]}}{BOX_END}])(?:\*\*?| \*\*? ?|\* )(?=[-\w(\[{{\\{BOX_START}])"

# Each row is a paint and what it covers, in the order of painting. Whatever a group `spare` matches is left alone.
_MARKUP = [
    (STOP, rf"(?P<spare>{_NO_BULLETS})|^ *+- "),  # bullets that look like a minus
    (STOP, r"^[ \t]*+(?:[-=_*]{3,}+\s*?$|#++|>|(?:[*•]|[0-9]{1,3}[.)]|[a-h]\))(?= ))"),  # other Markdown
    (" ", rf"(?:^|(?<={BOX_START})) *+\(?[A-E]\)(?=\\? ++[\w$\\{BOX_START}])"),  # an option's letter
    (WORD, r"(?i:\b(?:step|degree|line|case|method) [0-9]++(?! ?[+*^/=\w]))"),  # a number that is a name
    (WORD, r"~~[^~\n]++~~|\b(?:[A-Za-z]\.){2,}+"),  # what is struck out, and abbreviations such as Q.E.D.
    (_UNREADABLE, r"\\[bx]?cancel|(?:\.\.\.|…)(?= ?\+)"),  # a formula with a part struck out or left out
    (GAP, r"<[|｜][^<>\s]{1,40}+>|</?[A-Za-z][\w:]{0,30}+ ?/?>|\[/?[A-Z]{3,9}\]"),  # control tokens and HTML
    (GAP, r"\\\\(?:\[\w{1,9}\])?|\\(?:begin|end|tag)\{[^{}]*+\}(?:\{[lcr]++\})?"),  # LaTeX's rows and environments
    (GAP, r"\\[][()]|```\w*+|[$`\"“”]|\\q?quad(?: *+\([0-9]{1,2}\))?"),  # delimiters, and equation numbers
    (NOTHING, r"(?<=[0-9])(?:,\\!|\\?,)(?=[0-9]{3}(?![0-9]))"),  # the commas between thousands
    (" ", rf"&|\\(?:[lL]arge|boxed(?= )|textcolor\{{\w++\}})|(?=\\)(?!\\left[^.]|\\right[^.])(?:{BLANK})"),  # styles
    (WORD, r"\\(?:\w{0,9}arrow|implies|to|therefore|forall|in)\b|[-=]>|[←-⇿∀∈∴⟶⟹]"),  # signs that stand for words
    (WORD, r"[\u0400-\u1dff\u3040-\ud7ff]"),  # other scripts
    (STOP, r"\\(?:checkmark|(?:black)?square)|[∎■-➿⬀-⯿\u3000-\u303f\ufe0f\U0001f300-\U0001faff]"),  # ticks and emoji
    (STOP, r"(?P<spare>!=|\.[0-9]|\{,|(?<=[0-9]),[0-9])|[.,:;!?…，：；！？]"),  # punctuation, but not inside a number
    (STOP, rf"(?<!\S)\|(?!\S)|{BOX_END} *+{BOX_START}"),  # the walls between a table's cells, and between boxes
]
# These rows depend on where the words are, so they are painted after them.
_PUNCTUATION = [
    (STOP, rf"[–—] ?(?={WORD})|(?<={WORD}) ?—|- (?={WORD}++ {WORD})"),  # a dash beside words, which is no minus
    (GAP, rf"(?P<spare>{_BETWEEN_OPERANDS})|\*++"),  # stars for emphasis
    (GAP, r"(?P<spare>(?<=[^\W_])_(?!_)[\w{])|_++|['‘’]"),  # underscores that start no subscript, and quotes
]

_LETTERS = re.compile(r"\\[A-Za-z]++|[A-Za-zÀ-ÖØ-öø-ɏ]++(?:_[A-Za-z]{2,}+|['’][a-z]++)*+")
# These words change the value of the formula beside them, so they stay in it.
_OPERATIONS = frozenset("sin cos tan log ln exp sqrt plus minus times negative twice squared cubed divided".split())  # noqa: SIM905
_MORE_FORMULA = re.compile(r"[0-9(^]| \+|\*[\w(]|\\left")
# The problem's own letters may spell an everyday word. Beside an operator, `at` is a product after all.
_SHORT_WORD = re.compile(r"(?<![-+*/=] )(?:a[nst]|b[ey]|i[nst]|o[fnr]|[st]o|we|and|but|for|get|not|the) (?![-+*/=] )")
_A_OR_I = re.compile(r"[aAI] [a-z]{2}")
_STARTS_A_PHRASE = re.compile(rf"(?<![^\s*({WORD}{STOP}{GAP}])(?<![-+*/=0-9}})] )")


def without_prose(text: str, names: frozenset[str]) -> str:
    """The text with its prose painted over.

    `names` are the problem's variables, which tell a product such as `xyz` or a name such as `price` from a word.
    """
    known = names | GREEK_NAMES | {re.sub(r"_?[0-9].*|_.$", "", name) for name in names}
    text = _LETTERS.sub(lambda run: WORD * len(run[0]) if _is_word(run, known) else run[0], _painted(text, _MARKUP))
    return _painted(text, _PUNCTUATION)


def _is_word(run: re.Match[str], known: frozenset[str]) -> bool:
    letters, text, (start, end) = run[0], run.string, run.span()
    if text[start - 1 : start].isdigit() or _MORE_FORMULA.match(text, end):
        return False
    if len(letters) == 1:
        return bool(_A_OR_I.match(text, start) and (letters not in known or _STARTS_A_PHRASE.match(text, start)))
    if known.issuperset(letters) and len(set(letters)) == len(letters):
        return bool(_SHORT_WORD.match(text, start))
    return letters[0] != "\\" and letters not in known and letters not in _OPERATIONS


def _painted(text: str, table: list[tuple[str, str]]) -> str:
    for paint, pattern in table:
        text = re.sub(pattern, lambda m: m[0] if m.lastgroup else paint * len(m[0]), text, flags=re.MULTILINE)  # noqa: B023
    return text
