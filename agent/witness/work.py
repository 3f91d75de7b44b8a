"""The bound on a search. It counts operations and not seconds, so a slow or busy machine gets as far as a fast one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class OutOfWork(Exception):
    pass


@dataclass
class Work:
    left: float  # one unit is about one operation on two small fractions

    def spend(self, units: float) -> None:
        """Pay for some work before it is done.

        Work that costs more than is left is refused and not charged, so that something cheaper can still be tried.
        """
        if units > self.left:
            raise OutOfWork
        self.left -= units

    @contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Inside the block only this part of what is left can be spent. Running out of it just ends the block."""
        held_back = self.left * (1 - part)
        self.left -= held_back
        try:
            yield
        except OutOfWork:
            pass
        finally:
            self.left += held_back
