"""The commands."""

from typing import Annotated

from typer import Argument, BadParameter, Exit, Option, Typer

app = Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
Names = Annotated[list[str] | None, Argument(help="By default, all.")]


def _chosen(names: list[str] | None, known: list[str]) -> list[str]:
    if unknown := set(names or ()) - set(known):
        raise BadParameter(f"no {min(unknown)!r}: choose from {', '.join(known)}")
    return names or known


@app.command()
def peers(jobs: Names = None, seed: Annotated[int, Option(help="Chooses the inputs.")] = 0) -> None:
    """Time each interface beside its peer, and print the ratios."""
    from benchmarks.peers import JOBS

    print(f"{'Job':44}{'Ours /s':>11}{'Peer /s':>11}{'Ratio':>8}")
    for name in _chosen(jobs, list(JOBS)):
        try:
            for title, ours, theirs, note in JOBS[name](seed):
                print(f"{title:44}{ours:11,.1f}{theirs:11,.1f}{ours / theirs:7.2f}×  {note}".rstrip(), flush=True)
        except (ImportError, FileNotFoundError) as missing:
            print(f"{name}: skipped, since its peer is not installed ({missing})")


@app.command()
def growth(cases: Names = None) -> None:
    """Time and peak memory of whole commands, at one size and at ten times that."""
    from benchmarks.sizes import GROWTH, grow

    for name in _chosen(cases, list(GROWTH)):
        print(grow(name), flush=True)


@app.command()
def limits(cases: Names = None) -> None:
    """Try each stated limit just below and just above, under caps on memory and time."""
    from benchmarks.sizes import FACTOR_LIMITS, LIMITS, straddle

    held = [straddle(name) for name in _chosen(cases, [*LIMITS, *FACTOR_LIMITS])]
    raise Exit(not all(held))


@app.command()
def fuzz(
    target: Annotated[str, Argument(help="reader, check, reward, step, factor, statement or completion.")],
    seconds: int = 600,
) -> None:
    """Fuzz with atheris. It stops at a foreign exception, a wrong result or a hang, and saves that input."""
    from benchmarks.fuzzing import TARGETS, run

    run(*_chosen([target], list(TARGETS)), seconds)


@app.command()
def theorems() -> None:
    """Search for witnesses of classical inequalities, beside triples."""
    from benchmarks.theorems import against_triples

    for line in against_triples():
        print(line, flush=True)


@app.command()
def verdicts(count: int = 2000, seed: int = 0) -> None:
    """Decide random statements, and ask z3 about each."""
    from benchmarks.theorems import against_z3

    counts, contradicted = against_z3(count, seed)
    print(*(f"{n:6,}  {ours}, and z3 says {theirs}" for (ours, theirs), n in sorted(counts.items())), sep="\n")
    print(*contradicted, f"z3 contradicts {len(contradicted)} of {count:,} verdicts.", sep="\n")
    raise Exit(bool(contradicted))


@app.command()
def guards() -> None:
    """Take each guard out of the kernel in turn, and list those that no test misses."""
    from benchmarks.guards import unnoticed

    count, missed = unnoticed()
    print(*missed, f"{count - len(missed)} of {count} guards fail a test when they are taken out.", sep="\n")
    raise Exit(bool(missed))


@app.command()
def unseen(
    proofs: int = 2000, tokens: Annotated[int | None, Option(help="By default, as in training.")] = None
) -> None:
    """The accuracy of two-variable on calls that are not among so many tokens of its training examples."""
    from benchmarks.unseen import rows

    print(*rows("two-variable", proofs, tokens), sep="\n")


@app.command()
def tables(checkpoint: str, proofs: int = 500, split: str = "test", device: str = "auto") -> None:
    """The accuracy of a whole-state checkpoint in each of its layouts, beside the paper's."""
    from benchmarks.tables import rows
    from polyagent.env.problems.sampler import Split

    for line in rows(checkpoint, Split(split), proofs, device):
        print(line, flush=True)


if __name__ == "__main__":
    app(prog_name="python -m benchmarks")
