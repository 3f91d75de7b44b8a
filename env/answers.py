"""Finding the answers in a language model's completion. Everything here takes time linear in its length."""

import re
from collections.abc import Iterator

from polyagent.verifier.reading.working import split_at_equals

_THINKING = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)
_ANSWER_TAG = re.compile(r"<(/?)answer>", re.IGNORECASE)
_BRACE = re.compile(r"\\boxed\s*+\{|\\.|[{}]", re.DOTALL)
_TEXT = re.compile(r"\\text(?:rm|bf|it)?\s*+\{([^{}]*+)\}")
_MARKUP = re.compile(
    r"```\w*+|\\(?:begin|end)\{[a-z*]*+\}|\\(?:mathbf|mathrm|boldsymbol|bm)(?![A-Za-z])|\\\\|\\[][()]|[`$&]"
)
_LEAD_IN = re.compile(
    r":|\b(?:is|equals|gets?|gives?|obtain|have|yields|becomes|to|so|thus|hence|therefore|answer|result)\b,?",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"\b(?:or|either|maybe|perhaps|not|never)\b|n't\b", re.IGNORECASE)
_DECLARATION = re.compile(r"\banswer(?: is\b:?|[*]*+:)((?:(?!\banswer\b|[,;]|\.\s)[^\n])*+)", re.IGNORECASE)
_IS_PLAIN = re.compile(r"[0-9(a-z-](?:[-+*^()0-9 ]|(?<![a-z])[a-z])*+(?<![* ])").fullmatch


def without_thinking(completion: str) -> str:
    """A block that is never closed runs to the end, and one that was opened in the prompt from the start."""
    kept: list[str] = []
    inside = False
    pieces = _THINKING.split(completion)
    for text, slash in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        if slash and not inside:
            kept = []
        elif not inside:
            kept.append(text)
        inside = not slash
    return "\n".join(kept)


def marked_answers(text: str) -> list[str]:
    """What is in boxes, and in answer tags that hold no box."""
    pieces = _ANSWER_TAG.split(text)
    tagged = [last_line(inside) for slash, inside in zip(pieces[1::2], pieces[2::2], strict=True) if not slash]
    return [answer for answer in (*_boxed(text), *(t for t in tagged if "\\boxed" not in t)) if answer.strip()]


def declared_answers(text: str) -> list[str]:
    """What follows each "the answer is"."""
    return _DECLARATION.findall(text)


def last_line(text: str) -> str:
    return next((line for line in reversed(text.splitlines()) if _MARKUP.sub("", line).strip(" \t.*")), "")


def sides(answer: str) -> list[str]:
    """An answer without its wrapping, cut at each =. A hedged one has no sides."""
    if _IS_PLAIN(answer):
        return [answer]
    text = _MARKUP.sub(" ", _TEXT.sub(r" \1 ", answer))
    if _HEDGE.search(text):
        return []
    # Stars at either end can only be emphasis; inside, they are powers and products.
    return [_LEAD_IN.split(side)[-1].strip().strip(" \t\n*_").rstrip(" \t\n*_.!") for side in split_at_equals(text)]


def unboxed(line: str) -> str:
    return line.replace("\\boxed", " ")


def _boxed(text: str) -> Iterator[str]:
    """The outermost boxes. One that is never closed counts with its opening, so that it cannot be read."""
    start = depth = 0
    for brace in _BRACE.finditer(text, max(0, text.find("\\boxed"))) if "\\boxed" in text else ():
        if brace[0].startswith("\\boxed") and not depth:
            start, depth = brace.end(), 1
        elif depth and brace[0] == "}" and not (depth := depth - 1):
            yield unboxed(text[start : brace.start()])
        elif depth and brace[0][-1] == "{" and brace[0] != "\\{":
            depth += 1
    if depth:
        yield text[start - 1 :]
