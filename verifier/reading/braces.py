"""Braces are brackets in plain text, but LaTeX does not print them. A text is read as it looks on the page."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from polyagent.verifier.limits import MAX_NESTING
from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.tokens import Brace, Token

_LATEX_COMMAND = re.compile(r"\\[A-Za-z]")
_SIGNS = frozenset("+-")
_OPERATORS = frozenset("+-*/=")
_POWERS = frozenset(["^", "superscript"])
_LOOSE_BEFORE = frozenset(["start", "+", "=", "(", "[", "{", "over"])
_LOOSE_AFTER = frozenset(["end", "+", "-", "=", ")", "]", "}", "over"])
_TWO_READINGS = "these braces have two readings, since LaTeX does not print them: write ( ) or leave them out"


@dataclass
class _Group:
    start: int  # the place of its opening bracket among the tokens that are kept
    outline: list[str] = field(default_factory=list)  # the kinds of its tokens, with one "(" for an inner group
    over: int = 0  # the place of its \over, if it has one


def without_unseen_braces(tokens: list[Token], text: str, keeps_idle_ones: bool, doubts: bool) -> list[Token]:
    """The tokens without the braces that LaTeX would not print.

    Idle braces, as in {x}^2, are those that mean the same whether they are seen or not. Without `doubts`, braces whose
    meaning is unclear are kept.
    """
    is_latex = bool(_LATEX_COMMAND.search(text))
    kept, groups = [Token("start", 0)], [_Group(0)]
    for token, following in pairwise(tokens):
        kept.append(token)
        if token.kind in "([{":
            groups.append(_Group(len(kept) - 1))
            if len(groups) > 2 * MAX_NESTING:
                cause = f"too large: brackets and exponents nest more than {MAX_NESTING} deep"
                raise InputError(cause, text, token.position)
        elif token.kind in ")]}" and len(groups) > 1:
            group = groups.pop()
            if group.over:
                _make_fraction(kept, group)
            opening, before = kept[group.start], kept[group.start - 1]
            is_braces = opening.value in (Brace.BARE, Brace.STYLE, Brace.CAPTIONED) and token.kind == "}"
            unseen = is_braces and _is_unseen(
                opening.value, before.kind, group.outline, following.kind, is_latex, keeps_idle_ones
            )
            if unseen is None and doubts:
                raise InputError(_TWO_READINGS, text, opening.position)
            if unseen:
                del kept[-1], kept[group.start]
            groups[-1].outline += group.outline if unseen else ["("]
        else:
            groups[-1].outline.append(token.kind)
            if token.kind == "over":
                groups[-1].over = len(kept) - 1
    return [*kept[1:], tokens[-1]]


def _make_fraction(kept: list[Token], group: _Group) -> None:
    """Turns {a \\over b} into {\\frac{a}{b}}."""
    frac, opening, closing = (Token(kind, kept[group.over].position) for kind in ("frac", "{", "}"))
    top, bottom = kept[group.start + 1 : group.over], kept[group.over + 1 : -1]
    kept[group.start + 1 : -1] = [frac, opening, *top, closing, opening, *bottom, closing]
    group.outline = ["frac", "(", "("]


def _is_unseen(
    brace: Brace, before: str, outline: list[str], after: str, is_latex: bool, keeps_idle_ones: bool
) -> bool | None:
    """Whether a pair of braces is left out, or None if it matters and cannot be told."""
    if before == "^":
        return False
    if _OPERATORS.issuperset(outline):
        return is_latex or bool(outline) or after in _POWERS
    is_sum = not _SIGNS.isdisjoint(outline[1:])
    if after in _POWERS and len(outline) > 1:
        # Word writes 2x² as {2x}^2.
        is_bracket = (is_sum and not is_latex) or (len(outline) <= 3 and outline[1] in _POWERS)
        return False if is_bracket else None
    if brace is not Brace.BARE:
        return before != "/" or len(outline) == 1 or None
    if is_sum or (outline[0] in _SIGNS and before not in _OPERATORS):
        if before not in _LOOSE_BEFORE or after not in _LOOSE_AFTER:
            return None if is_latex else False
        return is_latex and not keeps_idle_ones
    return not (keeps_idle_ones or before == "/" or "/" in outline)
