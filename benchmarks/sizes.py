"""Whole commands on inputs of a chosen size, each in a process of its own under caps. This needs Linux."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import SIZES, problems

MEMORY_CAP = 4 * 2**30  # bytes of data
SECONDS_CAP = 600  # of processor time

Case = tuple[str, str]  # the command's arguments, and its standard input
_PROVE = "prove --json --file -"


class Cost(NamedTuple):
    status: int
    seconds: float
    megabytes: float
    output: int  # bytes
    too_large: bool

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.megabytes:5.0f} MB {self.output:>11,} B out, status {self.status}"


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))


def cost(case: Case) -> Cost:
    """Processor time of all its processes, each on one thread, and the memory of the largest."""
    with tempfile.TemporaryDirectory() as folder:
        given, written = Path(folder, "in"), Path(folder, "out")
        given.write_text(case[1])
        with given.open() as stdin, written.open("w") as stdout:
            command, environment = (
                [sys.executable, "-m", "polyagent", *case[0].split()],
                os.environ | {"OMP_NUM_THREADS": "1"},
            )
            process = subprocess.Popen(command, stdin=stdin, stdout=stdout, env=environment, preexec_fn=_cap)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode, out = os.waitstatus_to_exitcode(status), written.read_bytes()
    return Cost(
        process.returncode, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, len(out), b"too large" in out
    )


def _monomials(count: int) -> list[str]:
    """Distinct, and far from sorted."""
    exponents = islice(product(range(2, 50), repeat=3), count)
    return sorted((f"x^{a}*y^{b}*z^{c}" for a, b, c in exponents), key=lambda text: text[::-1])


def _squares(lines: int) -> str:
    return "".join(f"(x + {n})^2 - {2 * n}*x - {n * n}\n" for n in range(1, lines)) + "x^2"


GROWTH: dict[str, tuple[int, Callable[[int], Case]]] = {
    "terms": (500, lambda n: (_PROVE, " + ".join(_monomials(n)))),
    "products": (500, lambda n: (_PROVE, " + ".join(f"(x^{k} + 1)*(y - {k})" for k in range(2, n + 2)))),
    "power": (20, lambda n: (_PROVE, f"(x+1)^{n}")),
    "digits": (4_500, lambda n: (_PROVE, f"({'7' * n}*x + 1)*(x - {'3' * n})")),
    "file": (500, lambda n: (_PROVE, "\n".join(problems(SIZES["small"], n, 0)))),
    "rules": (2_000, lambda n: (f"{_PROVE} --policy rules", "\n".join(problems(SIZES["small"], n, 0)))),
    "factor": (
        500,
        lambda n: ("factor --json --file -", "\n".join(f"x^2 - {k % 90}x - {k // 90 + 1}" for k in range(n))),
    ),
    "theorems": (10, lambda n: (_PROVE, "\n".join(f"x^2 + {k * k}y^2 >= {2 * k}xy" for k in range(1, n + 1)))),
    "check": (5_000, lambda n: ("check --json -", _squares(n))),
    "count": (10_000, lambda n: (f"generate --count {n}", "")),
    "chat": (2_000, lambda n: (f"generate --config school --format chat --count {n}", "")),
    "proofs": (100, lambda n: (f"evaluate --config small-coeff --json --proofs {n}", "")),
}


def grow(name: str) -> str:
    size, case = GROWTH[name]
    return "\n".join(f"{name:9}{n:>8,} {cost(case(n))}" for n in (size, 10 * size))


def _powers(letter: str, count: int) -> str:
    return f"({' + '.join(f'{letter}^{n}' for n in range(count + 1, 1, -1))})"


# The largest size that is accepted, and the problem of a given size.
LIMITS: dict[str, tuple[int, Callable[[int], str]]] = {
    "characters": (1_000_000, lambda n: "x +" + " " * (n - 4) + "x"),
    "nesting": (50, lambda n: "2*(x + " * n + "1" + ")" * n),
    "variables": (500, lambda n: "2*(" + " + ".join(f"x{k}" for k in range(1, n + 1)) + ")"),
    "degree": (10_000, lambda n: f"x^{n - 5_000}*(x^5000 + 1)"),
    "digits": (100_000, lambda n: "1" + "0" * (n - 1) + "*x + x"),
    "terms": (400, lambda n: _powers("x", 250) + _powers("y", n)),
    "products": (13_888, lambda n: " + ".join(f"2(x^{k % 9000 + 2})" for k in range(n))),
    "work": (1_254, lambda n: f"(x+1)^{n}"),
}
FACTOR_LIMITS: dict[str, tuple[int, Callable[[int], str]]] = {
    "exponent": (32, lambda n: f"x^{n} - y^{n}"),
    "number": (30, lambda n: f"x^2 - {'9' * n}"),
}


def straddle(name: str) -> bool:
    command, (size, text) = (
        ("factor --json --file -", FACTOR_LIMITS[name]) if name in FACTOR_LIMITS else (_PROVE, LIMITS[name])
    )
    below, above = (cost((command, text(n))) for n in (size, size + 1))
    holds = below.status == 0 and above.status == 2 and above.too_large
    print(f"{name:11}{size:>10,} {below}\n{'':11}{size + 1:>10,} {above}{'' if holds else '  FAILED'}", flush=True)
    return holds
