"""Text that would read as a product, but probably means something else. Declaring the letters settles most of it."""

import re
from collections import defaultdict
from itertools import takewhile

from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.names import GREEK_NAMES
from polyagent.verifier.reading.numbering import LABEL_DOUBT, LONE_LABEL
from polyagent.verifier.reading.remarks import MARKS, split_unit
from polyagent.verifier.reading.spellings import STRUCK_OUT
from polyagent.verifier.reading.tokens import Token

_FUNCTIONS = re.compile(
    r"[fgFGH](?:_?[0-9]+)?|.{1,2}f|ld|sh|ch|th|tr|Re|Im|Pr|[SCEL]i|Gamma"
    r"|(?i:abs|max|min|gcd|lcm|sum|deg|det|dim|div|int|var|cov|cis|sgn|sqr|std|rnd|.?l[ng]|c?tg)"
)
_FUNCTION_LETTERS = re.compile("|".join([r"[f-hp-wA-Z](?:_?[0-9]+)?", *GREEK_NAMES]))
_SYLLABLE = re.compile(r"(?i)[aeiou]..|.[aeiou].|.[hlr]y")
_LONGEST_ARGUMENT = 12  # tokens that are looked at
# These two quick looks spare most texts the checks. The first passes over brackets that follow an operator.
_BRACKET_AFTER_AN_OPERAND = re.compile(r"[(\[（](?<![-+−*·()].)(?<![-+−*·] .)(?<!\\cdot .)(?<!^.)|\\l(?:paren|brack)")
_X_BEFORE_AN_OPERAND = re.compile(r"[xX] *+(?:[0-9(\[A-Za-z]|\\(?!cdot|times|right))")
_X = re.compile(r"[xX][0-9]*")
_SPACED_X = re.compile(r"\s.\\?\s")
_OPERAND_ENDS = frozenset(["number", "name", "superscript", ")", "]", "}"])
_MARKS_AT_THE_END = re.compile(rf"[\w)}}²³] ++(\[[0-9]++ ?[mM]?\]|{MARKS})$")  # as on an examination paper
_NUMBER_AT_AN_END = re.compile(r"^(?:[(\[][0-9]++[)\]]|[0-9]{1,2}([a-h])) ++(?=[(\[])|(?<=[\w)}]) ++\([0-9]++\)$")
_SPACED_BRACKET = re.compile(r"[\w)\]] ++[(\[]")
_ONE_FACTOR = re.compile(r"-?(?:\([^()]*+\)|[\w^]++)")
_COLUMN_WITH_A_SIGN = re.compile(r"[\w)\]}] *+\t\s*+([-+−–])\S")
_LATEX = re.compile(r"\$|\\[A-Za-z(\[]")
_UNBRACED_DIGITS = re.compile(r"[\^_] *+[0-9]{2,9}")


def refuse_lookalikes(tokens: list[Token], text: str, declared: frozenset[str]) -> None:
    if _BRACKET_AFTER_AN_OPERAND.search(text):
        _refuse_functions(tokens, text, declared)
    if _X_BEFORE_AN_OPERAND.search(text):
        _refuse_times_signs(tokens, text, declared)
    if "\t" in text and (column := _COLUMN_WITH_A_SIGN.search(text)):
        cause = "a tab before a sign has two readings: write a space for a sum, or give one column only"
        raise InputError(cause, text, column.start(1))
    if text.endswith(("]", "s)", "t)", "k)")) and (marks := _MARKS_AT_THE_END.search(text)):
        raise InputError(
            f"{marks[1][:20]} has two readings: leave out marks, or put * before a factor", text, marks.start(1)
        )
    if _LATEX.search(text) and (digits := _UNBRACED_DIGITS.search(text)):
        sign, number = digits[0][0], digits[0][1:].strip()
        advice = f"write {sign}{{{number}}} or {sign}{{{number[0]}}}*{number[1:]}"
        raise InputError(f"{sign}{number} has two readings in LaTeX: {advice}", text, digits.start())


def refuse_surroundings(text: str, declared: frozenset[str]) -> None:
    """Refuse a problem that may have a label before it, or marks or a unit after it.

    Working does not need this, since its next line shows what they are.
    """
    text = text.strip()
    if (label := LONE_LABEL.match(text)) and not declared.issuperset(
        label["mark"] or label["roman"] or [label["name"]]
    ):
        raise InputError(LABEL_DOUBT, text)
    if number := _NUMBER_AT_AN_END.search(text):
        rest = text[: number.start()] + text[number.end() :]
        has_a_variable = number[1] and (number[1] in rest or number[1] in declared)
        # Without its number, (x+1) (2) would be no exercise. And some people put a space before every bracket.
        if not (has_a_variable or _ONE_FACTOR.fullmatch(rest) or _SPACED_BRACKET.search(rest)):
            cause = f"{number[0].strip()[:20]} has two readings: leave out a label or marks, or write a factor with *"
            raise InputError(cause, text, number.start())
    maths, unit = split_unit(text)
    is_set_off = text.startswith(" ", len(maths)) and (len(unit) > 1 or (unit == "m" and ")" in maths[-3:]))
    if is_set_off and unit not in declared and not declared.union(maths).issuperset(unit):
        raise InputError(f"{unit} has two readings: leave out a unit, or put * before a factor", text, len(maths) + 1)


def refuse_struck_out(text: str) -> None:
    if struck := re.search(STRUCK_OUT, text):
        raise InputError("what is struck out has two readings: delete it, or drop the \\cancel", text, struck.start())


def _refuse_functions(tokens: list[Token], text: str, declared: frozenset[str]) -> None:
    tokens = _without_powers_of_f([token for token in tokens if token.kind not in "{}"])
    brackets = [place for place, token in enumerate(tokens) if token.kind in "([" and tokens[place - 1].kind == "name"]
    runs = {place: _run_before(tokens, place) for place in brackets}
    heads = {token.position for run in runs.values() for token in run}
    variables = {token.value for token in tokens if token.kind == "name" and token.position not in heads}
    uses: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for place, run in runs.items():
        if run[-1].value not in declared:
            uses[tuple([token.value for token in run])].append(place)
    for names, places in uses.items():
        if _is_function(names, tokens, places, names[-1] in variables):
            word, product = "".join(names), "*".join(names)
            advice = f"if {word} is a function this is not a polynomial, and for a product write {product}*(…)"
            raise InputError(f"{word}(…) has two readings: {advice}", text, runs[places[0]][0].position)


def _without_powers_of_f(tokens: list[Token]) -> list[Token]:
    """The tokens without the power of a function's name, so that f^2(x) looks like f(x)."""
    kept: list[Token] = []
    for token in tokens:
        if token.kind == "superscript" and kept and kept[-1].value == "f":
            continue
        if token.kind == "number" and len(kept) > 1 and (kept[-2].value, kept[-1].kind) == ("f", "^"):
            kept.pop()
        else:
            kept.append(token)
    return kept


def _run_before(tokens: list[Token], place: int) -> list[Token]:
    """Up to three names that are written with nothing between them."""
    start = place - 1
    while place - start < 3 and start and tokens[start - 1][:2] == ("name", tokens[start].position - 1):
        start -= 1
    return tokens[start:place]


def _is_function(names: tuple[str, ...], tokens: list[Token], places: list[int], occurs_elsewhere: bool) -> bool:
    """Whether the names that stand before the brackets at these places may be the name of a function."""
    word, insides = "".join(names), [_inside(tokens, place) for place in places]
    letters = {value for inside in insides for kind, value in inside if kind == "name"}
    is_function_letter = bool(_FUNCTION_LETTERS.fullmatch(word))
    if is_function_letter and len(set(insides)) > 1 and word not in letters and (len(letters) == 1 or word.isupper()):
        return True  # as in p(x+1) - p(x-1) = 2p
    if occurs_elsewhere:
        return False  # as in g(g+3)
    # The letters of pow can be said as a word, and are not in alphabetical order as those of a product mostly are.
    is_word = len(names) == 3 and _SYLLABLE.fullmatch(word) and list(names) != sorted(names)
    if is_word or _FUNCTIONS.fullmatch(word) or (word == "h" and len(letters) < 2):
        return True
    return any(
        # Textbooks multiply monomials as 3p(q) and x(5), but 3p(x) is three times a function.
        (is_function_letter or (kind == "name" and (len(names) == 1 or len(places) > 1 or word[-1] in "gh")))
        and (tokens[place - len(names) - 1].kind != "number" or (is_function_letter and value == "x"))
        for place, inside in zip(places, insides, strict=True)
        if len(inside) == 1
        for kind, value in inside
    )


def _inside(tokens: list[Token], place: int) -> tuple[tuple[str, object], ...]:
    following = tokens[place + 1 : place + 1 + _LONGEST_ARGUMENT]
    return tuple([(token.kind, token.value) for token in takewhile(lambda token: token.kind not in ")]", following)])


def _refuse_times_signs(tokens: list[Token], text: str, declared: frozenset[str]) -> None:
    """An x may be a times sign if every x in the text stands where one could, as in 3x10^8 and 3 x (2+4)."""
    places = [place for place, token in enumerate(tokens) if token.kind == "name" and _X.fullmatch(token.value)]
    doubted = [p for p in places if _is_spaced(tokens[p], text) and tokens[p - 1].kind + tokens[p + 1].kind == ")("]
    names = {tokens[place].value for place in places}
    is_variable = names <= declared or names >= {"x1", "x2"}  # as in 3x1 + 2x2
    if not is_variable and all(_stands_like_times(tokens, place, text) for place in places):
        doubted = places
    if doubted:
        cause = "this x has two readings: write * for a times sign, or put * before a variable"
        raise InputError(cause, text, tokens[doubted[0]].position)


def _stands_like_times(tokens: list[Token], place: int, text: str) -> bool:
    before, x, after = tokens[place - 1], tokens[place], tokens[place + 1]
    if before.kind not in _OPERAND_ENDS:
        return False
    if x.value[1:]:
        return text[x.position + 1].isdigit() and (before.kind != "name" or x.value not in ("x0", "x1"))
    if after.kind == "name":
        return _is_spaced(x, text) and after.value.lower() < "x"  # but 2 x y is in alphabetical order
    return after.kind in "([" and (_is_spaced(x, text) or before.kind == ")" or _is_arithmetic(tokens, place + 2))


def _is_spaced(token: Token, text: str) -> bool:
    return bool(_SPACED_X.match(text, token.position - 1))


def _is_arithmetic(tokens: list[Token], start: int) -> bool:
    """Whether a bracket holds only a calculation with numbers."""
    end = start
    while tokens[end].kind in ("number", "+", "-", "*", "/"):
        end += 1
    return end - start > 2 and tokens[end].kind in ")]"
