"""A training run in the terminal: its progress line, and what it made."""

from typing import TYPE_CHECKING

from polyagent.display.console import progress_bar, say, warn
from polyagent.env.settings import SettingsError

if TYPE_CHECKING:
    from polyagent.agent.training.run import Run, Status


def follow(run: Run, workers: int | None = None, compiled: bool | None = None) -> Status:
    """Train to the end, with a progress line. Unless `compiled` says otherwise, a long run compiles if it can."""
    try:
        if compiled or (compiled is None and run.is_worth_compiling):
            run.compile()
    except SettingsError as reason:
        if compiled:
            raise
        warn(f"Training uncompiled, at about half the speed: {reason}.")
    with progress_bar("Training", total=1, shown=run.writes) as advance_to:
        for status in run.train(workers):
            advance_to(status.progress, note(status))
    return status


def note(status: Status) -> str:
    valid = "" if status.accuracy is None else f", valid {status.accuracy:.0f}%"
    return f"loss {status.loss:.3g}, {status.tokens_a_second:,.0f} tokens/s{valid}"


def report(run: Run, status: Status) -> None:
    from polyagent.agent.training.files import beside, metrics_path

    if not run.writes:
        return
    done, log = run.metadata, metrics_path(run.out)
    valid = "" if status.accuracy is None else f"; validation accuracy {status.accuracy:.1f}% on {status.proofs} proofs"
    say(f"Trained on {done.tokens:,} tokens in {done.examples:,} examples{valid}.")
    say(f"Wrote {run.out} and {log}.")
    if done.recipe.learn_from == "verifier":
        from polyagent.display.plots import plot_learning

        plot_learning(log, picture := beside(run.out, "learning.png"))
        say(f"Drew the learning curve in {picture}.")
    if done.recipe.curriculum.edges:
        from polyagent.display.plots import plot_curriculum

        plot_curriculum(log, picture := beside(run.out, "curriculum.png"))
        say(f"Drew the curriculum in {picture}.")
