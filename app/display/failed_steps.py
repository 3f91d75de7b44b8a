"""A benchmark's failed steps, each with the place where the written output parts from the expected one."""

from collections.abc import Iterator

from rich.text import Text

from polyagent.agent.evaluation.results import Results
from polyagent.display.console import WIDTH, hanging
from polyagent.verifier.reading.errors import printable

_LABEL = 10  # columns
_ROOM = WIDTH - _LABEL


def failed_steps(results: Results, count: int) -> Iterator[Text]:
    for cell in results.cells:
        for error in cell.record.errors[:count]:
            parts = {label: printable(text or "nothing readable") for label, text in results.describe(error).items()}
            yield Text(f"\nA failed step of {printable(results.protocol.policy)} in {printable(cell.name)}", "bold red")
            yield from hanging(_label("State"), Text(parts["state"]), WIDTH)
            place = _first_difference(parts["expected"], parts["written"])
            start = 0 if max(len(parts["expected"]), len(parts["written"])) <= _ROOM else max(0, place - _ROOM // 2)
            yield from (_label(name.capitalize()) + _window(parts[name], start) for name in ("expected", "written"))
            if error.written is not None:
                yield Text("^".rjust(_LABEL + place - start + 1), "bold red")
            yield from hanging(_label("Reason"), Text(parts["reason"]), WIDTH)


def _first_difference(one: str, other: str) -> int:
    shared = min(len(one), len(other))
    return next((place for place in range(shared) if one[place] != other[place]), shared)


def _label(name: str) -> Text:
    return Text.assemble((name.ljust(_LABEL), "dim"))


def _window(text: str, start: int) -> str:
    """As much as fits on a line from this place on, with dots where some is left out."""
    shown = "…" + text[start + 1 :] if start else text
    return shown if len(shown) <= _ROOM else shown[: _ROOM - 1] + "…"
