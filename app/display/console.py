"""The terminal. Markup is off, so that users' text stays text."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import StringIO

from rich.console import Console, RenderableType
from rich.text import Text

WIDTH = 80
_STAND_INS = {"✓": "v", "✗": "X", "−": "-", "–": "-", "─": "-", "≥": ">=", "→": "->", "…": "..."}


def console(stderr: bool = False) -> Console:
    terminal = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    terminal.width = min(terminal.width, WIDTH)
    return terminal


def say(output: RenderableType) -> None:
    """Text comes with its own line breaks; only tables are laid out here."""
    console().print(output, soft_wrap=isinstance(output, str | Text))


def recorded(output: RenderableType) -> Console:
    recorder = Console(file=StringIO(), record=True, width=WIDTH, force_jupyter=False, markup=False, emoji=False)
    recorder.print(output, highlight=False)
    return recorder


def for_stdout(text: str) -> str:
    """A pipe on Windows cannot take ✓, so each character that standard output would refuse gets a stand-in."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    missing = (character for character in set(text) if not character.encode(encoding, "ignore"))
    return text.translate(
        {ord(character): _STAND_INS.get(character) or ascii(character)[1:-1] for character in missing}
    )


def as_html(output: RenderableType) -> str:
    return recorded(output).export_html(inline_styles=True, code_format='<pre style="line-height:1.4">{code}</pre>')


def warn(message: str) -> None:
    console(stderr=True).print(message, soft_wrap=True)


@contextmanager
def progress_bar(title: str, total: float | None, shown: bool = True) -> Iterator[Callable[[float, str], None]]:
    """Gives a function to call with the amount done and a note. Shows nothing unless stderr is a terminal."""
    terminal = console(stderr=True)
    if not (shown and terminal.is_terminal):
        yield lambda done, note: None
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    heading, note = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[note]}", markup=False)
    columns = heading, BarColumn(bar_width=20), TaskProgressColumn(), TimeRemainingColumn(), note
    with Progress(*columns, console=terminal, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(title, total=total, note="")
        yield lambda done, text: bar.update(task, completed=done, note=text)


def hanging(lead: Text, body: Text, width: int) -> list[Text]:
    """The lead, followed by the body with a hanging indent.

    A line is broken before a sign if it can be, and otherwise at a space or inside a product.
    """
    room, plain = max(10, width - len(lead)), body.plain
    cuts = [0]
    while len(plain) - cuts[-1] > room:
        window = plain[cuts[-1] : cuts[-1] + room + 2]
        places = ([m.end() for m in re.finditer(pattern, window)] for pattern in (" (?=[-+])", " ", r"\)\*"))
        usable = (place for found in places for place in reversed(found) if room // 3 < place <= room)
        cuts.append(cuts[-1] + next(usable, room))
    rows = list(body.divide(cuts[1:]))
    for row in rows:
        row.rstrip()
    return [Text.assemble(" " * len(lead) if i else lead, row) for i, row in enumerate(rows)]


def with_phrase(lead: Text, body: Text, phrase: str, width: int) -> list[Text]:
    """As `hanging`, with a phrase after the body. The phrase moves to a row of its own if it would be split."""
    *rows, last = hanging(lead, body, width)
    if not phrase:
        return [*rows, last]
    words = Text(f"   {phrase}", "dim")
    return [*rows, last + words] if len(last) + len(words) <= width else [*rows, last, Text(" " * len(lead)) + words]
