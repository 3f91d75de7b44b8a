"""Text to expressions, by hand: what people type never reaches `eval` or `sympify`."""

from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.parser import read, read_problem

__all__ = ["InputError", "read", "read_problem"]
