"""Text to a statement: relations, in chains and lists, with the hypotheses set apart from the goals.

Every mark that stands between two expressions is swapped for an = of the same length. One parser then reads them all,
so that a name means the same throughout, and an error points at the right place.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from polyagent.verifier.expression import Expression, names_in
from polyagent.verifier.limits import MAX_LENGTH, Budget
from polyagent.verifier.reading import require_few_symbols
from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.parser import Parser
from polyagent.verifier.statements import Relation, Statement

MAX_RELATIONS = 100
MAX_VARIABLES = 50
MAX_DEGREE = 200
MAX_DIGITS = 1_000
MAX_WORK = 500_000  # terms written in expanding all its sides

_REFUSALS = {
    "or": "'or' is not supported: prove each case alone, or write x = 1 or x = 2 as (x-1)(x-2) = 0",
    "iff": "'if and only if' is not supported: prove each direction with =>",
    "not": "'not' is not supported: write the opposite sign, such as != or <=",
    "in": "leave out sets and quantifiers: a statement is about all real values of its variables",
}
_SPELLINGS = {
    "=": r"= == ≡ ＝ \equiv",
    "!=": r"!= ≠ <> =/= /= \ne \neq \not=",
    "<": r"< ＜ \lt",
    ">": r"> ＞ \gt",
    "<=": r"<= =< ≤ ⩽ ≦ \le \leq \leqslant \leqq",
    ">=": r">= ≥ ⩾ ≧ \ge \geq \geqslant \geqq",
    ",": ", ，",
    "and": r"and && ; ∧ /\ \land \wedge",
    "=>": r"=> ==> -> --> ⇒ ⟹ → ⟶ ⊢ \implies \Rightarrow \Longrightarrow \rightarrow \to \vdash implies then",
    "if": "if given for where when whenever provided with let suppose assume assuming",
    "or": r"or || ∨ \lor \vee",
    "iff": r"iff <=> <==> <-> ⇔ ⟺ ↔ \iff \Leftrightarrow \Longleftrightarrow",
    "not": r"not ¬ \neg \lnot \not",
    "in": r"∈ ∀ ∃ ℝ \in \forall \exists real reals",
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_KINDS |= {"if and only if": "iff", "only if": "=>", "for all": "if", "given that": "if", "such that": "if"}
_KINDS |= {"prove that": "=>", "show that": "=>"}
_SIGNS = ("=", "!=", "<", ">", "<=", ">=")
_AT_LEAST = "; for 'at least' write >="


def _pattern(spelling: str) -> str:
    """A regular expression for one spelling of a mark. A word must stand alone, and may have a capital."""
    if spelling[0].isalpha() and spelling.isascii():
        return rf"(?<![\w\\])[{spelling[0]}{spelling[0].upper()}]{spelling[1:]}(?![\w])"
    return re.escape(spelling) + "(?![A-Za-z])" * (spelling[0] == "\\" and spelling[-1].isalpha())


# The first choices are not marks: they only keep a comma or a semicolon of LaTeX's from being taken for one.
_MARK = re.compile(r"\\[,;!>]|\{,\}|(" + "|".join(map(_pattern, sorted(_KINDS, key=len, reverse=True))) + ")")
_LAYOUT = re.compile(r"\$|\\[][()]|(?<!&)&(?!&)|\\q?quad|\.\s*+$")
_TEXT = re.compile(r"\\(?:text(?:rm)?|mbox)\{([A-Za-z ,]{2,40})\}")


class _Mark(NamedTuple):
    kind: str
    start: int
    end: int


class _Chain(NamedTuple):
    """Expressions with a sign between each two. A comma may yet turn out to join it to the next chain."""

    sides: list[Expression]
    signs: list[_Mark]
    closing: _Mark


def is_statement(text: str, variables: Iterable[str] = ()) -> bool:
    """Whether it is more than an expression or an identity: it has an inequality, or relations side by side."""
    if len(text) > MAX_LENGTH or not re.search(r"[=<>≡＝≠＜＞≤⩽≦≥⩾≧⇒⟹→⟶\\]", text):
        return False
    kinds = [mark.kind for mark in _marks(text, frozenset(variables))]
    between_equations = "".join("=" if kind == "=" else "," for kind in kinds).strip(",")
    return bool(set(kinds) & {"=>", *_SIGNS[1:]}) or "," in between_equations


def joined(given: Iterable[str], goal: str, variables: Iterable[str] = ()) -> str:
    """The text of a statement with these as further hypotheses."""
    hypotheses = [text.strip().removesuffix(".") for text in given]
    for text in hypotheses:
        marks = _marks(text, frozenset(variables))
        if mark := next((mark for mark in marks if mark.kind == "=>" or (mark.kind == "if" and mark.start)), None):
            is_slip = mark.kind == "=>" and not any(m.kind in _SIGNS for m in marks if m.start > mark.start)
            raise InputError(f"a hypothesis cannot have one of its own{_AT_LEAST * is_slip}", text, mark.start)
        if not any(mark.kind in _SIGNS for mark in marks):
            raise InputError("a hypothesis needs a sign: one of = != < <= > >=", text, len(text))
    return f"{' and '.join(hypotheses)} => {goal}" if hypotheses else goal


def read_statement(text: str, variables: Iterable[str] = ()) -> Statement:
    """Read a statement with its hypotheses and goals. Raises InputError."""
    require_few_symbols(text)
    declared = frozenset(variables)
    try:
        return _statement(text, declared)
    except InputError as error:
        cause = error.cause
        if "by a variable" in cause:
            cause += "; multiply through by the denominator, and give its sign as a hypothesis"
        elif " is a word: " in cause and _is_in_a_phrase(text, error.position or 0, _marks(text, declared)):
            cause = f"{cause.partition(':')[0]}: write each condition with a sign, as in a, b > 0"
        raise InputError(cause, text, error.position) from None


def _is_in_a_phrase(text: str, position: int, marks: list[_Mark]) -> bool:
    """Whether it is among words with no sign on either side, as in "c are positive", which can be no expression."""
    ends = pairwise([_Mark("", 0, 0), *marks, _Mark("", len(text), len(text))])
    before, after = next(pair for pair in ends if position <= pair[1].start)
    return not {before.kind, after.kind} & {*_SIGNS} and bool(re.search(r"\w\s+\w", text[before.end : after.start]))


def _statement(text: str, declared: frozenset[str]) -> Statement:
    text = _TEXT.sub(lambda found: found[1].center(len(found[0])), text)
    text = _LAYOUT.sub(lambda found: " " * len(found[0]), text)
    marks = _marks(text, declared)
    if len(marks) > 3 * MAX_RELATIONS:
        raise InputError(f"too large: more than {MAX_RELATIONS} relations")
    for kind, start, end in marks:
        if kind in _REFUSALS:
            raise InputError(_REFUSALS[kind], position=start)
        if kind == "," and text[start - 1 : start].isdigit() and text[end : end + 1].isdigit():
            raise InputError(
                "a comma between digits has two readings: put a space after it, or drop it", position=start
            )
    opening, marks, masked = _masked(_without_outer_brackets(text, marks), marks)
    parts = list(_parts(_chains(Parser(masked, declared, Budget(MAX_WORK)), marks)))
    # In "A => B if C" the goal is B. In "given A such that B, then C" it is C.
    arrows = [place for place, (_, closing) in enumerate(parts, 1) if closing == "=>"]
    if opening == "if" and not arrows:
        raise InputError("put 'then' or => between the hypotheses and the goal", position=len(text.rstrip()))
    goals, _ = parts.pop(arrows[-1] if arrows else 0)
    statement = Statement(tuple([relation for relations, _ in parts for relation in relations]), tuple(goals))
    if len(statement.hypotheses) + len(goals) > MAX_RELATIONS:
        raise InputError(f"too large: more than {MAX_RELATIONS} relations")
    return statement


def _marks(text: str, declared: frozenset[str]) -> list[_Mark]:
    found = (match for match in _MARK.finditer(text) if match[1] and match[1] not in declared)
    return [_Mark(_KINDS.get(match[1]) or _KINDS[match[1].lower()], *match.span()) for match in found]


def _without_outer_brackets(text: str, marks: list[_Mark]) -> str:
    """The text without the brackets around whole relations, as in (x > 0) && (y > 0)."""
    characters, opened = list(text), []
    for bracket in re.finditer(r"[()]", text):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened:
            start, end = opened.pop(), bracket.start()
            if inside := [mark for mark in marks if start < mark.start < end]:
                before = max((mark for mark in marks if mark.end <= start), key=lambda mark: mark.end, default=None)
                after = next((mark for mark in marks if mark.start > end), None)
                beside = text[before.end if before else 0 : start] + text[end : after.start if after else None]
                is_plain = not beside.strip("() ") and all(mark.kind not in _SIGNS for mark in (before, after) if mark)
                if not is_plain or any(mark.kind in ("=>", "if") for mark in inside):
                    raise InputError("brackets may hold an expression, or whole relations with no =>", position=start)
                characters[start] = characters[end] = " "
    return "".join(characters)


def _masked(text: str, marks: list[_Mark]) -> tuple[str, list[_Mark], str]:
    """The word that opens the text, the marks between expressions, and the text with an = for each of those."""
    characters, opening, kept, end = list(text), "", list[_Mark](), 0
    for mark in marks:
        characters[mark.start : mark.end] = " " * (mark.end - mark.start)
        follows_a_mark, end = not text[end : mark.start].strip(), mark.end
        if follows_a_mark and not kept and (mark.kind == "if" or text[mark.start].isalpha()):
            opening = mark.kind
        elif follows_a_mark and kept and mark.kind in ("and", "=>", "if") and kept[-1].kind in (",", "and"):
            kept[-1] = mark  # as in ", then"
        elif not (follows_a_mark and kept and mark.kind in ("=>", "if") and kept[-1].kind == "=>"):
            kept.append(mark)
        elif mark.kind == "if":  # as in "then if"
            opening = "if"
    for mark in kept:
        characters[mark.start] = "="
    masked = "".join(characters)
    if doubled := re.search(r"(?:^|=)\s*+(?==|$)", masked):
        raise InputError("an expression is missing here", position=doubled.end())
    # A full stop may end the hypotheses, as in "Let x > 0. Prove that …".
    return opening, kept, re.sub(r"\.(?=\s+=)", " ", masked)


def _chains(parser: Parser, marks: list[_Mark]) -> Iterator[_Chain]:
    sides = parser.sides(most=len(marks) + 1)
    sizes = [Budget().spend_on(side) for side in sides]
    for amount, limit, what in (
        (len(frozenset().union(*map(names_in, sides))), MAX_VARIABLES, "variables"),
        (max(size.highest for size in sizes), MAX_DEGREE, "as its degree"),
        (max(size.digits for size in sizes), MAX_DIGITS, "digits in a number"),
    ):
        if amount > limit:
            raise InputError(f"too large for a statement: more than {limit:,} {what}")
    first, end = 0, len(parser.text.rstrip())
    for place, mark in enumerate([*marks, _Mark("end", end, end)]):
        if mark.kind not in _SIGNS:
            yield _Chain(sides[first : place + 1], marks[first:place], mark)
            first = place + 1


def _parts(chains: Iterable[_Chain]) -> Iterator[tuple[list[Relation], str]]:
    """The relations up to each => or "if", with that mark. In 0 < a, b, c < 1 the list is one link of a chain."""
    relations: list[Relation] = []
    links: list[list[Expression]] = []
    signs: list[_Mark] = []
    for chain, following in pairwise([*chains, None]):
        assert chain
        links += [[*(links.pop() if links else []), chain.sides[0]], *([side] for side in chain.sides[1:])]
        signs += chain.signs
        if chain.closing.kind == "," and following and _continues_a_list(chain, following):
            continue
        if not signs:
            # A => may be a slip for >= only if what follows it is no relation either.
            is_slip = chain.closing.kind == "=>" and following and not following.signs
            advice = _AT_LEAST if is_slip else "; write each one out, as in x = 1, y = 2" * bool(relations)
            raise InputError(f"a relation needs a sign: one of = != < <= > >={advice}", position=chain.closing.start)
        relations += _relations(links, signs)
        links, signs = [], []
        if chain.closing.kind not in (",", "and"):
            yield relations, chain.closing.kind
            relations = []


def _continues_a_list(chain: _Chain, following: _Chain) -> bool:
    if not chain.signs:
        return True
    if not (names_in(chain.sides[-1]) and names_in(following.sides[0])) or names_in(chain.sides[0]):
        return False
    directions = {mark.kind[0] for mark in chain.signs + following.signs}
    is_bounded = len(chain.signs) == len(following.signs) == 1 and not names_in(following.sides[-1])
    if is_bounded and directions in ({"<"}, {">"}):
        cause = "this comma has two readings: write 'and' for two relations, or give each variable both its bounds"
        raise InputError(cause, position=chain.closing.start)
    return not following.signs


def _relations(links: list[list[Expression]], signs: list[_Mark]) -> list[Relation]:
    directions = [kind for kind, _ in groupby(mark.kind[0] for mark in signs if mark.kind != "=")]
    if len(signs) > 1 and (len(directions) > 1 or directions == ["!"]):
        cause = "a chain with != or with both directions has two readings: join the relations with 'and'"
        raise InputError(cause, position=signs[1].start)
    if any(len(left) > 1 < len(right) for left, right in pairwise(links)):
        raise InputError("lists on both sides have two readings: write each relation", position=signs[0].start)
    steps = zip(pairwise(links), signs, strict=True)
    return [Relation(left, mark.kind, right) for (lefts, rights), mark in steps for left in lefts for right in rights]
