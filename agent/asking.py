"""Generators that yield a list of questions, are sent the answers, and in the end return a result."""

from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Any

type Asking[Q, T] = Generator[list[Q], list[Any], T]


def together[Q, T](askers: Iterable[Asking[Q, T]]) -> Asking[Q, list[T]]:
    """Run several such generators side by side, so that their questions share batches."""
    running: dict[int, tuple[Asking[Q, T], Any]] = {index: (asker, None) for index, asker in enumerate(askers)}
    results: list[Any] = [None] * len(running)
    while running:
        asked = {}
        for index, (asker, answers) in running.items():
            try:
                asked[index] = asker.send(answers)
            except StopIteration as stop:
                results[index] = stop.value
        replies = iter((yield [question for some in asked.values() for question in some]) if asked else ())
        running = {index: (running[index][0], list(islice(replies, len(some)))) for index, some in asked.items()}
    return results


def relay[Q, T, R](asker: Asking[Q, T], answer: Callable[[list[Q]], Asking[R, list[Any]]]) -> Asking[R, T]:
    """Run the generator, and answer its questions with `answer`, which asks questions of another kind."""
    answers: Any = None
    while True:
        try:
            asked = asker.send(answers)
        except StopIteration as stop:
            result: T = stop.value
            return result
        answers = yield from answer(asked)


def drive[Q, T](asker: Asking[Q, T], answer: Callable[[list[Q]], list[Any]]) -> T:
    try:
        asked = next(asker)
        while True:
            asked = asker.send(answer(asked))
    except StopIteration as stop:
        result: T = stop.value
        return result
