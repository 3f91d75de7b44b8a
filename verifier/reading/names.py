"""Variables: which letters are one name, which are a product, and which are a word."""

import re
from collections.abc import Iterable
from functools import lru_cache

from polyagent.verifier.limits import MAX_VARIABLES
from polyagent.verifier.reading.errors import InputError

_LOWER = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon"
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK_LETTERS = {
    **dict(zip("αβγδεζηθικλμνξοπρστυφχψω", f"{_LOWER} phi chi psi omega".split(), strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", _UPPER.split(), strict=True)),
    **{"ϵ": "epsilon", "ϑ": "theta", "ϕ": "phi", "µ": "mu"},
}
GREEK_NAMES = frozenset(GREEK_LETTERS.values())

_FUNCTION = re.compile(r"(?:arc|a)?(?:sin|cos|tan)|cot|sec|csc|log|ln|exp|sqrt|cbrt")
# These could also be products, so they count as functions only before something that could be their argument.
_FUNCTION_WITH_AN_ARGUMENT = re.compile(
    r"(?:abs|max|min|sgn|erf|sen|lim|arg|det|sh|.?ln|.?lg|c?tg)(?: ++[\w\\]|\\[, ]|_?[0-9]|_\{)"
)
_SHORT_WORD = re.compile(r"and|or|the|of|is|if|to|for|let|add|mod|div|abs|nan|inf|so|ans|qed")
_DECLARED = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_INDEXED = re.compile(r"([A-Za-z]+?)_?([0-9]+)")


@lru_cache(maxsize=4096)
def _identity(name: str) -> tuple[str, str]:
    indexed = _INDEXED.fullmatch(name)
    return (indexed[1], str(int(indexed[2]))) if indexed else (name, "")


class Names:
    """The variables of one text. `x1`, `x_1` and `x₁` are one variable, which keeps its first spelling."""

    def __init__(self, text: str, declared: Iterable[str]) -> None:
        self.text = text
        names = sorted(GREEK_LETTERS.get(name, name) for name in declared)
        for name in names:
            if not _DECLARED.fullmatch(name):
                raise InputError(f"{name!a} cannot be a variable: use a letter, then up to 39 letters, digits or _")
        self.declared = frozenset(names)
        self.spellings = {_identity(name): name for name in names}
        if twin := next((name for name in names if self.spellings[_identity(name)] != name), None):
            raise InputError(f"{twin} and {self.spellings[_identity(twin)]} are one variable: rename one of them")
        self.doubtful: dict[str, int] = {}  # names that may turn out to be something else, with their places

    def variable(self, stem: str, index: str, position: int, bare: bool) -> str:
        """The name of a variable. `bare` says that no underscore, subscript or backslash made the meaning plain."""
        if len(index) > 9:
            raise InputError("an index has at most 9 digits", self.text, position)
        name = f"{stem}{'_' * (not bare)}{index}" if index else stem
        if bare and name not in self.declared:
            self.doubtful.setdefault(name, position)
        name = self.spellings.setdefault(_identity(name), name)
        if len(self.spellings) > MAX_VARIABLES:
            raise InputError(f"too large: more than {MAX_VARIABLES} variables", self.text, position)
        return name

    def letter(self, letter: str, position: int) -> str:
        return self.spellings.get((letter, "")) or self.variable(letter, "", position, bare=False)

    def split(self, letters: str, position: int) -> list[str]:
        """A run of letters as the names that are multiplied in it."""
        if len(letters) == 1 or letters in self.declared:
            return [letters]
        if self.declared.issuperset(letters):
            return list(letters)
        if letters in GREEK_NAMES:
            return [letters]
        end = position + len(letters)
        before = self.text[max(0, position - 1) : position]
        function = _FUNCTION.match(letters.lower())
        if function and len(letters) - function.end() < 2:
            raise InputError(f"not a polynomial: {function[0]} is a function", self.text, position)
        if _FUNCTION_WITH_AN_ARGUMENT.match(letters.lower() + self.text[end : end + 12]):
            raise InputError(f"not a polynomial: {letters} is a function", self.text, position)
        stands_alone = not before.strip() and not self.text[end : end + 1].strip()
        if len(letters) > 3 or (_SHORT_WORD.fullmatch(letters.lower()) and stands_alone):
            word = letters[:20]
            other = "leave out a remark" if word.istitle() else f"write {'*'.join(word)} for a product"
            advice = f"{other}, or declare a name with --vars {word}"
            raise InputError(f"{word!r} is a word: {advice}", self.text, position)
        for parts in ((letters[:2], letters[2:]), (letters[:1], letters[1:])):
            if len(letters) == 3 and any(len(part) == 2 and (part == "pi" or part in self.declared) for part in parts):
                cause = f"{letters} has two readings: write {'*'.join(parts)} or {'*'.join(letters)}"
                raise InputError(cause, self.text, position)
        return list(letters)

    def refuse_two_readings(self) -> None:
        for name, position in self.doubtful.items():
            stem, index = _identity(name)
            if index not in ("", "0", "1") and (stem, "") in self.spellings:
                cause = (
                    f"both {stem} and {name} occur: write {stem}^{index} for a power or {stem}_{index} for a variable"
                )
                raise InputError(cause, self.text, position)
            if name in GREEK_NAMES and len(name) < 4 and all((letter, "") in self.spellings for letter in name):
                raise InputError(f"{name} has two readings: write {'*'.join(name)} or \\{name}", self.text, position)
