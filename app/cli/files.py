"""Reading a file that is named on the command line."""

import sys
from pathlib import Path

from polyagent.verifier.reading import InputError


def read_text(file: str) -> str:
    """`-` is standard input. A byte that is not UTF-8 is left for the reader to report, with its line."""
    content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    if b"\0" in content:
        raise InputError("the file is not UTF-8 text: save it as UTF-8")
    return content.decode("utf-8-sig", errors="replace")
