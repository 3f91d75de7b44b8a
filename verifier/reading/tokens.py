"""Text to tokens: ASCII, Unicode and LaTeX spellings all end up alike."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from polyagent.verifier.expression import Number
from polyagent.verifier.limits import MAX_DIGITS, MAX_LENGTH
from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.names import GREEK_LETTERS, GREEK_NAMES, Names
from polyagent.verifier.reading.spellings import BLANK, GROUP, STYLE, SYMBOLS, WRAPPERS


class Token(NamedTuple):
    kind: str  # "number", "name", "superscript", "frac", "over", "end", or an operator or bracket in ASCII
    position: int
    value: Any = None


class Brace(Enum):
    """The value of a `{` token."""

    BRACKET = auto()  # \{, or that of a denominator
    NUMERATOR = auto()
    BARE = auto()  # a bracket in plain text, but invisible in LaTeX
    STYLE = auto()  # as in \mathbf{
    CAPTIONED = auto()  # as in \underbrace{, which has a caption after it


_SMALL_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "-" + "0123456789" * 2)
_OPENINGS = tuple(opening for opening, _ in WRAPPERS)
_NO_GROUPING = str.maketrans("", "", "{,}\\!")
_LATE_INDEX = r"(?:\}|\^(?:[0-9]|\{[0-9]{1,9}\}))(?=_)"  # what stands before the index in {x}_1 and x^2_1
# The first three kinds are the common tokens, which need no closer look.
_TOKEN = re.compile(
    r" *+(?:(?P<operator>[-+()^/−·]|\*\*?|\\cdot\b)|(?P<digits>[0-9]{1,18}+(?![0-9.,{\\eE]))"
    rf"|(?P<letter>[A-Za-z](?![A-Za-z0-9_₀-₉]|{_LATE_INDEX}))|(?P<letters>[A-Za-z]+)"
    r"|(?P<number>(?:[1-9][0-9]{0,2}(?:(?:\{,\}|\\,|,\\!)[0-9]{3}(?![0-9]))++|[0-9]++)(?:\.[0-9]+)?|\.[0-9]+)"
    rf"|(?P<superscript>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)|(?P<style>{STYLE})|(?P<blank>{BLANK})|(?P<other>==|\\[A-Za-z]+|\\[{{}}]|.))",
    re.DOTALL,
)
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,40}")
_SUBSCRIPT = r"_(?:([0-9]+|[A-Za-z](?![A-Za-z]))|[{(]\s*+([0-9]+|[A-Za-z])\s*+[})])"
_INDEX = re.compile(rf"([0-9]+)|([₀-₉]+)|{_SUBSCRIPT}")
_BEFORE_A_LATE_INDEX = re.compile(_LATE_INDEX)
_CAPTION = re.compile(rf"\s*+[_^]\s*+(?:(?:\\text)?{GROUP}|\w)")
_AFTER_NUMBER = re.compile(r"(?P<scientific>\.?[eE][-+−]?[0-9]+)|(?P<comma>(?:,|\{,\})[0-9])|(?P<point>\.)")
_ARGUMENT = re.compile(r"\s*+(?:(\{)|([0-9A-Za-z]|\\[A-Za-z]+))")


def tokenize(text: str, declared: Iterable[str]) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"too large: more than {MAX_LENGTH:,} characters", text, MAX_LENGTH)
    scanner = _Scanner(text, declared)
    tokens = list(scanner.tokens())
    scanner.names.refuse_two_readings()
    return [*tokens, Token("end", scanner.end)]


@lru_cache(maxsize=1024)
def _plain(character: str) -> str:
    """Full-width and mathematical-font characters as ordinary ones. Full NFKC would also turn x² into x2."""
    tag, _, code = unicodedata.decomposition(character).partition(" ")
    return chr(int(code, 16)) if tag in ("<wide>", "<font>") else character


def _whole_number(digits: str) -> int:
    """Convert digits to a number by halves, because int() refuses long numbers and Decimal takes quadratic time."""
    if len(digits) < 600:
        return int(digits)
    half = len(digits) // 2
    return _whole_number(digits[:-half]) * int(10**half) + _whole_number(digits[-half:])


class _Scanner:
    def __init__(self, text: str, declared: Iterable[str]) -> None:
        self.original = text
        self.text = text if text.isascii() else "".join(map(_plain, text))
        self.names = Names(text, declared)
        self.open_braces: list[Brace] = []
        self.position, self.end = 0, len(text)
        self.trim()
        for opening, closing in WRAPPERS if self.text.startswith(_OPENINGS, self.position) else ():
            inside = self.text[self.position : self.end]
            if inside.startswith(opening) and inside[len(opening) :].endswith(closing):
                self.position, self.end = self.position + len(opening), self.end - len(closing)
                self.trim()

    def trim(self) -> None:
        """Leaves out the spaces around the text, and the full stop or the \\\\ after it."""
        rest = self.text[self.position : self.end].lstrip()
        self.position = self.end - len(rest)
        self.end = self.position + len(rest.rstrip().removesuffix("\\\\").rstrip(" ").removesuffix("."))

    def tokens(self) -> Iterator[Token]:
        while match := _TOKEN.match(self.text, self.position, self.end):
            group = match.lastgroup or ""
            found, (start, self.position) = match[group], match.span(group)
            if group == "operator":
                yield Token(SYMBOLS[found], start)
            elif group == "digits":
                yield Token("number", start, int(found))
            elif group == "letter":
                yield Token("name", start, self.names.letter(found, start))
            elif group == "letters":
                yield from self.letters(found, start)
            elif group == "number":
                yield Token("number", start, self.number(found, start))
            elif group == "superscript":
                yield Token("superscript", start, self.superscript(found, start))
            elif group == "style":
                yield self.opening(Brace.CAPTIONED if "brace" in found else Brace.STYLE, start)
            elif group == "blank":
                continue
            elif (kind := SYMBOLS.get(found)) is None:
                yield from self.other(found, start)
            elif kind == "{":
                yield self.opening(Brace.BRACKET if len(found) > 1 else Brace.BARE, start)
            elif kind == "}":
                yield from self.closing(start)
            else:
                yield Token(kind, start)
                if kind == "frac":
                    yield from self.argument(Brace.NUMERATOR)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position, self.end):
            self.position = match.end()
        return match

    def opening(self, brace: Brace, start: int) -> Token:
        self.open_braces.append(brace)
        return Token("{", start, brace)

    def closing(self, start: int) -> Iterator[Token]:
        yield Token("}", start)
        brace = self.open_braces.pop() if self.open_braces else None
        if brace is Brace.NUMERATOR:
            yield from self.argument(Brace.BRACKET)
        elif brace is Brace.CAPTIONED:
            self.take(_CAPTION)

    def argument(self, brace: Brace) -> Iterator[Token]:
        """A part of a fraction needs no braces if it is one character, as in \\frac12. It is given them here."""
        if not (match := self.take(_ARGUMENT)):
            return
        start, single = match.start(match.lastindex or 0), match[2]
        yield self.opening(brace, start)
        if not single:
            return
        if single.isdigit():
            yield Token("number", start, int(single))
        else:
            stem = single if single.isalpha() else self.greek(single, start)
            yield Token("name", start, self.names.variable(stem, "", start, bare=False))
        yield from self.closing(start)

    def number(self, digits: str, start: int) -> Number:
        trouble = _AFTER_NUMBER.match(self.text, self.position, self.end)
        if not trouble or trouble[0][0] in self.names.declared:  # 2e+2 is a sum if e is known to be a variable
            return self.exact(digits, start)
        if trouble.lastgroup == "scientific":
            spelled = digits[-20:] + trouble[0][:20]
            cause = f"{spelled} has two readings: write the number in full, or put * before the variable"
        elif trouble.lastgroup == "comma":
            cause = "a comma in a number has two readings: write 1000 for a thousand and 1.5 for a decimal"
        else:
            cause = "a stray point after a number: write decimals as 1.5, products with *, and no exercise label"
        raise InputError(cause, self.original, trouble.start())

    def exact(self, digits: str, start: int) -> Number:
        if len(digits) < 20 and digits.isdigit():
            return int(digits)
        whole, _, decimals = digits.translate(_NO_GROUPING).partition(".")
        if len(whole) + len(decimals) > MAX_DIGITS:
            raise InputError(f"too large: more than {MAX_DIGITS:,} digits in a number", self.original, start)
        value = Fraction(_whole_number(whole + decimals), 10 ** len(decimals))
        return value.numerator if value.denominator == 1 else value

    def superscript(self, found: str, start: int) -> Number:
        value = self.exact(found.translate(_SMALL_DIGITS).removeprefix("-"), start)
        return -value if found[0] == "⁻" else value

    def letters(self, letters: str, start: int) -> Iterator[Token]:
        word = self.names.declared and _WORD.match(self.text, start, self.end)
        if word and word[0] in self.names.declared and word[0] != letters:
            self.position = word.end()
            yield Token("name", start, self.names.variable(word[0], "", start, bare=False))
            return
        *leading, last = self.names.split(letters, start)
        for offset, letter in enumerate(leading):
            yield Token("name", start + offset, self.names.letter(letter, start + offset))
        yield from self.indexed(last, start + len(leading), bare=True)

    def indexed(self, stem: str, start: int, bare: bool) -> Iterator[Token]:
        between = None if self.open_braces[-1:] == [Brace.CAPTIONED] else self.take(_BEFORE_A_LATE_INDEX)
        index = ""
        if match := self.take(_INDEX):
            index, bare = match[match.lastindex or 0].translate(_SMALL_DIGITS), match[1] is not None
        yield Token("name", start, self.names.variable(stem, index, start, bare))
        if between and between[0] == "}":
            yield from self.closing(between.start())
        elif between:
            yield Token("superscript", between.start(), int(between[0].strip("^{}")))

    def other(self, found: str, start: int) -> Iterator[Token]:
        if len(found) == 1 and unicodedata.name(found, "").startswith("VULGAR FRACTION"):
            top, bottom = unicodedata.normalize("NFKD", found).split("⁄")
            yield Token("number", start, Fraction(int(top), int(bottom)))
        else:
            yield from self.indexed(self.greek(found, start), start, bare=False)

    def greek(self, found: str, start: int) -> str:
        name = GREEK_LETTERS.get(found) or found.removeprefix("\\").removeprefix("var")
        if name not in GREEK_NAMES:
            raise InputError(_why_not(found), self.original, start)
        return name


def _why_not(found: str) -> str:
    if found in ("√", "∛", "|", "!", "ⁿ", r"\sqrt", r"\sin", r"\cos", r"\tan", r"\log", r"\ln", r"\exp"):
        return f"not a polynomial: {found} has no place in one"
    if found in (r"\operatorname", "\u2061"):  # Word puts the second, which is invisible, after a function's name.
        return "not a polynomial: this is a function"
    if found in ("<", ">", "≤", "≥", "≠", r"\le", r"\ge", r"\leq", r"\geq", r"\neq"):
        return "inequalities are not supported"
    if found == "\ufffd":
        return "this is not UTF-8 text: save the file as UTF-8"
    if found == "_":
        return "an index is a number or one letter, as in x_1: declare other names with --vars"
    if found == "%":
        return "% may be a percentage or start a comment: write /100 for the one and # for the other"
    if len(found) > 1:
        return f"unknown LaTeX command {found[:30]}"
    name = "" if found.isascii() else f" ({unicodedata.name(found, 'unnamed').lower()})"
    return f"unexpected character {found!r}{name}"
