"""Each interface beside its peer. Every input is timed once, since a second time would come from a cache."""

import gc
import io
import json
import os
import subprocess
import sys
import tempfile
import typing
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import gymnasium
import sympy

import polyagent
from benchmarks.inputs import EXAMPLE, SIZES, SLOW_EXAMPLES, problems
from polyagent.env.problems.families import load_family
from polyagent.env.problems.sampler import Split
from polyagent.env.teacher import expand, solve
from polyagent.verifier.goals import FACTORED
from polyagent.verifier.printer import show, show_terms
from polyagent.verifier.reading import read
from polyagent.verifier.steps import Granularity

POLYAGENT = [sys.executable, "-m", "polyagent"]


class Row(NamedTuple):
    title: str
    ours: float  # a second
    theirs: float
    note: str = ""


def _rate(work: Callable[[Any], object], inputs: Iterable[Any], units: int | None = None) -> float:
    """`work` must give something true for every input."""
    inputs = list(inputs)
    gc.collect()  # what earlier jobs left is not this one's cost
    start = perf_counter()
    results = [work(item) for item in inputs]
    seconds = perf_counter() - start
    if not all(results):
        raise RuntimeError("a wrong result, so the time means nothing")
    return (units or len(inputs)) / seconds


def _command(*words: object, status: int = 0) -> tuple[float, str]:
    start = perf_counter()
    done = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8")
    if done.returncode != status:
        raise RuntimeError(f"exit status {done.returncode}, so the time means nothing: {done.stderr}")
    return perf_counter() - start, done.stdout


def _working(text: str) -> list[str]:
    problem = read(text)
    return [*(show(state) for state, _ in solve(problem, Granularity.FINE)), show_terms(expand(problem))]


def check(seed: int) -> Iterator[Row]:
    def by_sympy(pair: tuple[str, str]) -> bool:
        return bool(sympy.expand(sympy.sympify(pair[0]) - sympy.sympify(pair[1])) == 0)

    ways: dict[str, Callable[[str], object]] = {
        "verdict": lambda text: polyagent.check(text).verdict == "finished",
        "with rule labels": lambda text: polyagent.check(text).as_json()["verdict"] == "finished",
    }
    polyagent.check("x+x\n2x")
    for size, count in (("small", 400), ("large", 25)):
        lots = [list(map(_working, problems(SIZES[size], count, 2 * seed + lot))) for lot in range(len(ways))]
        theirs = _rate(by_sympy, [pair for lines in lots[0] for pair in pairwise(lines)])
        for (way, work), lot in zip(ways.items(), lots, strict=True):
            steps = sum(len(lines) - 1 for lines in lot)
            yield Row(f"check, {size} steps, {way}", _rate(work, map("\n".join, lot), steps), theirs)


def environment(seed: int) -> Iterator[Row]:
    sys.modules["typing.io"] = typing  # the peer's colr still imports this, which Python 3.13 removed
    import mathy_envs.gym  # noqa: F401

    def play(env: gymnasium.Env[Any, Any], choose: Callable[[], object], steps: int) -> float:
        """Choosing the action is not timed."""
        seconds, over = 0.0, False
        env.reset(seed=seed)
        for _ in range(steps):
            action, start = choose(), perf_counter()
            _, _, terminated, over, info = env.step(action)
            if terminated or over:
                env.reset()
            seconds += perf_counter() - start
            assert info.get("accepted", True)
        return steps / seconds

    peer = gymnasium.make("mathy-poly-easy-v0", disable_env_checker=True)
    theirs = play(peer, peer.unwrapped.action_space.sample, 3000)
    for title, options in (("default", {}), ("medium-terms, 3 variables", {"config": "medium-terms", "variables": 3})):
        env = gymnasium.make("polyagent.env:polyagent/Rewrite-v0", **options)
        yield Row(f"Rewrite-v0 steps, {title}", play(env, env.get_wrapper_attr("expert_action"), 20_000), theirs)


def generate(seed: int) -> Iterator[Row]:
    import reasoning_gym

    from polyagent.cli import application

    def write(options: list[str]) -> bool:
        with redirect_stdout(io.StringIO()) as out:
            application()(["generate", "--count", "5000", "--seed", str(seed), *options], standalone_mode=False)
        return out.getvalue().count("\n") == 5000

    theirs = _rate(reasoning_gym.create_dataset("polynomial_multiplication", seed=seed).__getitem__, range(500))
    for title, options in (
        ("default", []),
        ("medium-terms, 2 variables", ["--config", "medium-terms", "--variables", "2"]),
    ):
        yield Row(f"generate, {title}", _rate(write, [options], 5000), theirs, "ours with proofs, as JSON")


def reward(seed: int) -> Iterator[Row]:
    import reasoning_gym

    polyagent.reward("x+x", "2x")
    larger = {
        "min_terms": 4,
        "max_terms": 8,
        "max_degree": 5,
        "min_polynomials": 3,
        "allow_multivariate_polynomials": True,
    }
    for size, count, options in (("default", 1000, {}), ("large", 30, larger | {"allow_cross_variable_product": True})):
        data = reasoning_gym.create_dataset("polynomial_multiplication", size=count, seed=1000 * seed, **options)
        entries = list(data)
        sympy.core.cache.clear_cache()  # it holds these very answers, which a trainer's would not
        theirs = _rate(lambda entry: data.score_answer(entry["answer"], entry), entries)  # noqa: B023
        ours = _rate(lambda entry: polyagent.reward(entry["metadata"]["polynomial_expr"], entry["answer"]), entries)
        yield Row(f"reward, {size} problems", ours, theirs, "ours expands the problem too")


def _mathsteps() -> Path:
    script = Path(__file__).with_name("mathsteps.js")
    if subprocess.run(["node", "-e", "require('mathsteps')"], cwd=script.parent, capture_output=True).returncode:
        raise ImportError("npm install --prefix benchmarks mathsteps@0.2")
    return script


def prove(seed: int) -> Iterator[Row]:
    script = _mathsteps()
    for size, count in (("small", 300), ("large", 20)):
        with tempfile.TemporaryDirectory() as folder:
            sheet, texts = Path(folder, "sheet.txt"), problems(SIZES[size], count, seed)
            sheet.write_text("\n".join(texts))
            seconds, out = _command(*POLYAGENT, "prove", "--file", sheet, "--policy-only", "--json")
            peer_seconds, ends = _command("node", script, sheet)
        proved = sum(json.loads(line)["verified"] for line in out.splitlines())
        finished = sum(map(polyagent.reward, texts, ends.splitlines(), strict=True))
        note = f"finished: ours {proved} and peer {finished:.0f} of {count}"
        yield Row(f"prove --file, {size}, with start-up", count / seconds, count / peer_seconds, note)
        yield Row(f"prove --file --policy rules, {size}", _rate_of_rules(size, 30 * count, seed), count / peer_seconds)


def _rate_of_rules(size: str, count: int, seed: int) -> float:
    """Without start-up, which is the time of the same command on one trivial line."""
    with tempfile.TemporaryDirectory() as folder:
        sheet, times = Path(folder, "sheet.txt"), []
        for texts in (["x+x"], problems(SIZES[size], count, seed)):
            sheet.write_text("\n".join(texts))
            times.append(_command(*POLYAGENT, "prove", "--file", sheet, "--policy", "rules", "--json")[0])
    return count / (times[1] - times[0])


def factor(seed: int) -> Iterator[Row]:
    """In CPU time, since a whole command is long enough for other work on the machine to disturb it."""

    def timed(*words: object) -> tuple[float, list[str]]:
        before, (_, out), after = os.times(), _command(*words), os.times()
        seconds = after.children_user + after.children_system - before.children_user - before.children_system
        return count / seconds, out.splitlines()

    count, by_sympy = 1000, "import sys, sympy\nfor line in open(sys.argv[1]): print(sympy.factor(line))"
    texts = list(map(show, islice(load_family("school", FACTORED).problems(Split.TEST, seed), count)))
    with tempfile.TemporaryDirectory() as folder:
        (sheet := Path(folder, "sheet.txt")).write_text("\n".join(texts))
        peers = {"mathsteps": ["node", _mathsteps(), sheet, "factor"], "SymPy": [sys.executable, "-c", by_sympy, sheet]}
        ours, records = timed(*POLYAGENT, "factor", "--file", sheet, "--json")
        own = sum(all(step["by"] == "policy" for step in json.loads(record)["steps"]) for record in records)
        for name, words in peers.items():
            theirs, ends = timed(*words)
            finished = sum(polyagent.reward(*pair, goal="factored") for pair in zip(texts, ends, strict=True))
            note = f"finished: ours {len(records)} ({own} by the policy) and peer {finished:.0f} of {count}"
            yield Row(f"factor --file, beside {name}", ours, theirs, note)


def cold(seed: int) -> Iterator[Row]:
    for options, libraries in (([], "torch, sympy"), (["--policy", "rules"], "sympy")):
        commands = [*POLYAGENT, "prove", EXAMPLE, *options], [sys.executable, "-c", f"import {libraries}"]
        ours, theirs = map(median, zip(*([_command(*words)[0] for words in commands] for _ in range(7)), strict=True))
        title = " ".join(["cold prove", *options])
        yield Row(title, 1 / ours, 1 / theirs, f"{ours / theirs:.2f} of the time to import {libraries}")


def large(seed: int) -> Iterator[Row]:
    start = median(_command(*POLYAGENT, "prove", EXAMPLE)[0] for _ in range(3))
    for name, (text, status) in SLOW_EXAMPLES.items():
        seconds, _ = _command(*POLYAGENT, "prove", text, status=status)
        yield Row(f"prove, {name}", 1 / seconds, 1 / start, f"{seconds / start:.2f} of the time of a cold start")


def training(seed: int) -> Iterator[Row]:
    from benchmarks.training import our_rate, stock_rate

    yield Row("training tokens, 0.85M parameters", our_rate(seed), stock_rate(), "beside torch.nn's Transformer")


JOBS = {job.__name__: job for job in (check, environment, generate, reward, prove, factor, cold, large, training)}
