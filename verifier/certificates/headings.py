"""An exercise's label, above its proof. The label is the user's text, so none of it may act as markup or code."""

import re
import unicodedata

from polyagent.verifier.reading.errors import printable

_NAMED = {"\\": "backslash", "^": "asciicircum", "~": "asciitilde", "<": "less", ">": "greater", "|": "bar"}
_IN_LATEX = {sign: f"\\{sign}" for sign in "#$%&_{}"} | {sign: f"\\text{name}{{}}" for sign, name in _NAMED.items()}


def heading(format: str, label: str) -> str:
    """The label as a heading or a comment in this format. It is a single line, so one comment holds all of it."""
    text = printable(unicodedata.normalize("NFKC", label))  # pdflatex has no ⓐ, and this makes it an a
    if format == "latex":
        return f"\\subsubsection*{{{text.translate(str.maketrans(_IN_LATEX))}}}"
    if format == "markdown":
        return "### " + re.sub(r"[][\\`*_<>&$#~|!:@]", r"\\\g<0>", text) + "\n"
    return f"{'--' if format == 'lean' else ';'} {text}"
