"""The rows of a derivation that is laid out in LaTeX or Markdown, without that layout."""

import re
from collections.abc import Iterator

from polyagent.verifier.reading.lines import Line

EQUALS = re.compile(r"(?<![<>!])(?:==?|≡|＝|\\equiv(?![A-Za-z]))")
MARKUP = re.compile(r"[\\$&`%]")
_NO_MATHS = re.compile(r"```\w*|%.*|\\(?:documentclass|usepackage|(?:begin|end)\{document\}).*")
_BREAK = re.compile(
    r"(\\(?:begin|end))\{(?:align|aligned|eqnarray|split|multline|equation)\*?\}"
    r"|\\\\(?:\[[0-9.]+[a-z]{2}\])?"
)
_DECORATION = re.compile(
    r"\\(?:begin|end)\{gather(?:ed|\*)?\}|\\(?:boxed|nonumber|notag|(?:label|tag\*?)\{[^{}]*+\})|\\[][()]|[$&]|\{\}"
)
_DISPLAY = re.compile(r"\$\$|(?<!\\)\\[][]")
_REASON = re.compile(r"\\text(?:rm|it)?\{(?=[^{}]*?[A-Za-z]{3})[^{}]*+\}\s*+$")
_STARTS_WITH_SIGN = re.compile(r"(?:\s|\\q?quad|\\[,;:!])*+(?:[-+−–]|\\cdot|\\times)")


def without_latex(lines: list[Line]) -> Iterator[Line]:
    """In a block, a row goes on until `\\\\`, and one that starts with a sign and has no = continues the one above."""
    rows: list[list[Line]] = []
    depth = 0
    block_has_row = row_is_open = in_display = False
    for line in lines:
        if _NO_MATHS.fullmatch(line.text):
            continue
        if len(_DISPLAY.findall(line.text)) % 2:
            in_display = not in_display
            block_has_row = block_has_row and not in_display
        for place, piece in enumerate(_BREAK.split(re.split(r"\s%", line.text)[0])):
            if place % 2:
                depth = max(0, depth + {"\\begin": 1, "\\end": -1}.get(piece, 0))
                block_has_row, row_is_open = block_has_row and not piece, False
            elif text := _REASON.sub("", _DECORATION.sub(" ", piece)).strip():
                is_tail = block_has_row and _STARTS_WITH_SIGN.match(text) and not EQUALS.search(text)
                if not (is_tail or (row_is_open and not EQUALS.match(text))):
                    rows.append([])
                rows[-1].append(line._replace(text=text))
                block_has_row, row_is_open = depth > 0 or in_display, depth > 0
        block_has_row = block_has_row and (depth > 0 or in_display)
    return (row[0]._replace(text=" ".join(part.text for part in row)) for row in rows)
