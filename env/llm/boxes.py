"""The boxes and answer tags of a completion."""

import re
from itertools import pairwise

from polyagent.env.llm.prose import BOX_END, BOX_START

Span = tuple[int, int]

_TAG = re.compile(r"<(?:final_)?answer>|<\|begin_of_box\|>|(?P<closes></(?:final_)?answer>|<\|end_of_box\|>)", re.I)
_BRACE = re.compile(
    r"\\(?:(?P<box>boxed|fbox)|(?P<font>text(?:rm|bf|it)?|math(?:rm|bf|it)|boldsymbol|bm|mbox))\s*+\{|\\.|[{}]"
)


def tags_in(text: str) -> list[Span]:
    return [(a.end(), b.start()) for a, b in pairwise(_TAG.finditer(text)) if b["closes"] and not a["closes"]]


def without_boxes(text: str) -> tuple[str, list[Span], bool]:
    """The text with the commands for boxes and fonts painted over, as in `prose.py`.

    This also returns the span inside each box, and whether a box is left open.
    """
    painted, boxes, depth = list(text), [], 0
    opened: list[re.Match[str]] = []
    for brace in _BRACE.finditer(text):
        if brace.lastgroup or brace[0] == "{":
            opened.append(brace)
            depth += brace.lastgroup == "box"
        elif brace[0] == "}" and opened and (command := opened.pop()).lastgroup:
            painted[command.start() : command.end()], painted[brace.start()] = " " * len(command[0]), " "
            depth -= command.lastgroup == "box"
            if command.lastgroup == "box" and depth == 0:
                painted[command.start()], painted[brace.start()] = BOX_START, BOX_END
                boxes.append((command.end(), brace.start()))
    return "".join(painted), boxes, depth > 0
