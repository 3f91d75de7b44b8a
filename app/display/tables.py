"""Figures as tables that fit 80 columns."""

from collections.abc import Callable
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from polyagent.verifier.reading.errors import printable

Row = dict[str, Any]
Columns = dict[str, Callable[[Row], str]]  # for each heading, how a row gives its cell

_NAMING_COLUMNS = ("Config", "Policy")


def table_of(title: str, rows: list[Row], columns: Columns) -> Group:
    """A column with nothing in it is left out."""
    table = _new_table()
    filled = {name: cells for name, cell in columns.items() if "".join(cells := [cell(row) for row in rows])}
    for name in filled:
        if name in _NAMING_COLUMNS:
            table.add_column(name, overflow="fold")
        else:
            table.add_column(name.strip(), justify="right", no_wrap=True, style="dim" * name.startswith("Paper"))
    for line in zip(*filled.values(), strict=True):
        table.add_row(*(Text(printable(cell)) for cell in line))
    return Group(Text(f"\n{title}", "bold"), table)


def plain_table(title: str, rows: list[Row]) -> Group:
    """A column for each key."""
    table = _new_table()
    for key, value in rows[0].items():
        table.add_column(key.capitalize(), justify="left" if isinstance(value, str) else "right", overflow="fold")
    for row in rows:
        cells = ("–" if v is None else printable(v) if isinstance(v, str) else f"{v:,}" for v in row.values())
        table.add_row(*map(Text, cells))
    return Group(Text(printable(title), "bold"), table)


def percentage(value: float | None) -> str:
    """A rate as text. It is never rounded up to 100, so only a rate with no error at all shows as that."""
    if value is None:
        return "–"
    return "100" if value == 100 else "99.99" if 99.99 < value < 100 else f"{value:.2f}"


def _new_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="")
