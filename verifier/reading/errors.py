"""The one error for input that is bad, ambiguous or too large."""

import unicodedata

_CONTEXT = 36  # characters shown on each side of the place


class InputError(ValueError):
    def __init__(self, cause: str, text: str = "", position: int = 0) -> None:
        super().__init__(cause, text, position)
        self.cause, self.text, self.position = cause, text, position

    def __str__(self) -> str:
        return self.cause

    def pointer(self) -> str:
        """The text around the place, above a caret."""
        start = max(0, self.position - _CONTEXT)
        before = "…" * (start > 0) + printable(self.text[start : self.position])
        after = printable(self.text[self.position : self.position + _CONTEXT])
        columns = sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in before)
        return f"  {before}{after}{'…' * (len(self.text) > self.position + _CONTEXT)}\n  {' ' * columns}^"


def printable(text: str) -> str:
    """The text with its control characters replaced, since they could drive the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)
