"""The text files that users name."""

import sys
from glob import glob
from pathlib import Path

import webencodings

from polyagent.verifier.reading import InputError


def read_text(file: str) -> str:
    """`-` is standard input. A byte that is not UTF-8 is left for the reader to report, with its line."""
    content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    text: str = webencodings.decode(content, "utf-8")[0]  # or UTF-16, if a byte-order mark says so
    if "\0" in text:
        raise InputError("the file is not UTF-8 text: save it as UTF-8")
    return text


def matching_files(name: str) -> list[str]:
    """The files that a name with * or ? matches, since Windows shells leave wildcards to the program.

    A name that matches nothing is kept, so that it is reported as missing.
    """
    return sorted(glob(name.replace("[", "[[]"))) or [name]  # noqa: PTH207, as Path.glob refuses absolute patterns
