"""Fuzz targets. Each may raise only our own errors, and checks its result against the exact rules."""

import json
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

HANG_SECONDS = 20  # instrumented code is several times slower
PROBLEM = "(x+2)(x+3) + 4x"
SEEDS = [
    "(4*x^2)*(5*x^3+4*x)+12*x",
    "0 < a <= b, b != 2 => a^2 <= ab",
    r"\frac{3}{4}\theta_1(x² − 1)^{3} = 0.75 × [y]/2",
    "1. (x+2)(x+3) + 4x\n2. = x^2+2x+3x+6 + 4x # why\n3. x^2+9x+6\n---\n2x+3=7\n2x=4",
    "\\begin{align*} f(x) &= (x+1)^2 && \\text{a} \\\\ &\\quad - 1 \\\\ &= x^2+2x \\end{align*}",
    "<think>x</think> The answer is **x^2+9x+6**.\n<answer>\\boxed{y = 6+9x+x^2}</answer>",
    "MulStep 0,0: x^2 + 2*x + 3*x + 6\nFacStep 0,0: x^2+5x+6\nSumStep 0,0: x^2+9x+6",
]


def reader(text: str) -> None:
    from polyagent.verifier.printer import NAME, show
    from polyagent.verifier.reading import InputError, read, read_problem
    from polyagent.verifier.reading.parser import Parser

    try:
        sides = read_problem(text)
    except InputError as error:
        error.pointer()
        return
    assert sides == Parser(text, ()).problem()
    for side in sides:
        assert read(printed := show(side), NAME.findall(printed)) == side


def check(text: str) -> None:
    import polyagent
    from polyagent.env.teacher import expand
    from polyagent.verifier.limits import is_small

    for found in polyagent.check_all(text):
        json.dumps(found.as_json()), repr(found)
        for step in found.steps:
            if step.before and step.expression and is_small(step.before) and is_small(step.expression):
                assert step.is_wrong == (expand(step.before) != expand(step.expression))


def reward(text: str) -> None:
    import polyagent

    assert polyagent.reward(PROBLEM, text) in (0.0, 1.0)
    assert 0 <= sum(step.reward for step in polyagent.step_rewards(PROBLEM, text)) <= 1 + 1e-9


def step(text: str) -> None:
    from polyagent.env.rewrite import RewriteEnv
    from polyagent.env.teacher import expand

    env = RewriteEnv(granularity=("worked", "fine", "coarse")[len(text) % 3])
    env.reset(options={"problem": (PROBLEM, "-(x/2 + (y+1)^3)*(x - x)^0")[len(text) // 3 % 2]})
    value = expand(env.state)
    for action in text.split("\n"):
        env.step(action)
        assert expand(env.state) == value


def factor(text: str) -> None:
    import polyagent
    from polyagent.env.teacher import expand

    with suppress(polyagent.InputError):
        found = polyagent.factor(text, policy="rules")
        theorem = found.sides[0].theorem
        assert found.verified and expand(theorem.left) == expand(theorem.right) and repr(found)
        assert polyagent.check(json.dumps(found.as_json())).verdict == "finished"


def statement(text: str) -> None:
    import polyagent
    from polyagent.problem import Problem, to_task
    from polyagent.verifier.limits import is_small

    with suppress(polyagent.InputError):
        if not isinstance(task := to_task(text), Problem) or all(map(is_small, task.sides)):
            found = polyagent.prove(text, policy="rules", effort=0.01)
            assert (
                repr(found) and (polyagent.check(json.dumps(found.as_json())).verdict == "finished") == found.verified
            )


def completion(text: str) -> None:
    import polyagent

    policy = polyagent.TextPolicy(lambda prompts: [text] * len(prompts))
    report = polyagent.evaluate(policy, problems=[PROBLEM], score_on=("steps", "answers")[len(text) % 2], records=True)
    json.dumps([report.as_json(errors=1), report.records], allow_nan=False)


TARGETS: dict[str, Callable[[str], None]] = {
    target.__name__: target for target in (reader, check, reward, step, factor, statement, completion)
}


def run(name: str, seconds: int) -> None:
    import atheris

    with atheris.instrument_imports(include=["polyagent"]):
        import polyagent.display.feedback
        import polyagent.env.llm.rewards
        import polyagent.env.rewrite
        import polyagent.evaluating
        import polyagent.factoring
        import polyagent.proving
        import polyagent.statement_proof  # noqa: F401

    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate([*SEEDS, _saved_proof()]):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        options = [f"-max_total_time={seconds}", f"-timeout={HANG_SECONDS}", "-max_len=600", corpus]
        atheris.Setup([sys.argv[0], *options], lambda data: TARGETS[name](data.decode(errors="replace")))
        atheris.Fuzz()


def _saved_proof() -> str:
    step = {"rule": "MulStep", "site": [0, 0], "before": "2*(x + 1)", "after": "2*x + 2"}
    right = {"start": "x", "result": "x", "steps": []}
    claims = {
        "verified": False,
        "difference": "x + 2",
        "counterexample": {"point": {"x": 1}, "left": "4", "right": "1"},
    }
    problem = {"version": 1, "input": "2(x+1) = x", "granularity": "fine", "variables": ["x"], "start": "2*(x + 1)"}
    return json.dumps(problem | {"result": "2*x + 2", "steps": [step], "right": right} | claims)
