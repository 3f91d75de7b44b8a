"""The network's budget, the rules as a policy, false identities, and the use of cores."""

import json
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import pytest
import torch
from helpers import EXAMPLE, random_texts

import polyagent
from polyagent.agent.budget import tokens_of_next_step
from polyagent.agent.model import inference
from polyagent.agent.search import derive
from polyagent.env import processes
from polyagent.env.settings import SettingsError
from polyagent.env.teacher import next_step
from polyagent.verifier.order import SCHOOL
from polyagent.verifier.reading import read

LARGE = "(x+y+z)^16"


def authors(proof):
    return [str(step.by) for step in proof.steps]


@pytest.mark.parametrize("text", ["(x+y)^20", "(a+b+c+d)^4"])
def test_school_sizes_stay_wholly_by_the_policy(text):
    proof = polyagent.prove(text)
    assert proof.verified and proof.by_policy


def test_past_the_budget_the_rules_go_on_and_the_trace_says_why():
    proof = polyagent.prove(LARGE)
    by = authors(proof)
    assert proof.verified and by[0] == "policy" and by[-1] == "rules" and by == sorted(by)
    assert "past the network's budget" in " ".join(repr(proof).split())
    assert authors(polyagent.prove_all([EXAMPLE, LARGE])[1]) == by


def test_policy_only_lifts_the_budget(monkeypatch):
    monkeypatch.setattr("polyagent.proving.USUAL_TOKENS", 1)
    assert set(authors(polyagent.prove(EXAMPLE))) == {"rules"}
    assert polyagent.prove(EXAMPLE, policy_only=True).by_policy


def test_a_large_false_identity_gets_a_point_and_no_steps(cli):
    proof = polyagent.prove(f"{LARGE} = (x+y-z)^16")
    point, record = proof.counterexample.point, proof.as_json()
    assert not (proof.steps or proof.verified) and "✗ False" in repr(proof)
    assert proof.counterexample.left == (point["x"] + point["y"] + point["z"]) ** 16 != proof.counterexample.right
    assert "point shows that the identity is false" in " ".join(repr(polyagent.check(json.dumps(record))).split())
    record["counterexample"]["left"] = "1"
    assert "not one" in repr(polyagent.check(json.dumps(record)))
    assert all("false" in proof.export(format) for format in ("latex", "markdown", "smtlib", "lean"))


def test_a_large_true_identity_and_a_small_false_one_get_their_steps():
    true, false = polyagent.prove_all([f"{LARGE} = (z+y+x)^16", "(a+b)^2 = a^2+b^2"])
    assert true.verified and false.counterexample and false.steps and false.by_policy


@pytest.mark.parametrize("words", [["prove", EXAMPLE], ["prove", "x^2 + 1 >= 2x"], ["factor", "x^2 - 1"]])
def test_the_rules_need_no_torch(words):
    command = [sys.executable, "-X", "importtime", "-m", "polyagent", *words, "--policy", "rules", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "sympy" in done.stderr and "torch" not in done.stderr.split() and "gymnasium" not in done.stderr
    assert '"by": "policy"' not in done.stdout and json.loads(done.stdout)["verified"]


@pytest.mark.parametrize("granularity", ["worked", "fine", "coarse"])
def test_the_rules_take_the_steps_that_the_network_takes(granularity):
    texts = random_texts(20, seed=21)
    ours, theirs = (polyagent.prove_all(texts, policy=policy, granularity=granularity) for policy in (None, "rules"))
    assert [proof.sides[0].theorem for proof in ours] == [proof.sides[0].theorem for proof in theirs]
    assert {by for proof in theirs for by in authors(proof)} == {"rules"} and "fallback" not in repr(theirs)


@pytest.mark.parametrize("options", [{"policy": "rule"}, {"policy": "rules", "policy_only": True}])
def test_options_that_do_not_fit_the_rules_are_refused(options):
    with pytest.raises(SettingsError, match="rules"):
        polyagent.prove("x+x", **options)


def test_decoding_takes_one_thread_and_gives_the_others_back(monkeypatch):
    before, seen, search = torch.get_num_threads(), set(), inference.beam_search
    monkeypatch.setattr(inference, "beam_search", lambda *given: seen.add(torch.get_num_threads()) or search(*given))
    torch.set_num_threads(3)
    try:
        polyagent.prove("(x^17 + y^13)(x^5 - y^2)")
        assert seen == {1} and torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_workers_print_what_one_process_prints(cli, tmp_path, monkeypatch, platform):
    if platform == "linux" != sys.platform:
        pytest.skip("only Linux forks")
    monkeypatch.setattr(processes, "_CAN_FORK", platform == "linux")
    (sheet := tmp_path / "sheet.txt").write_text("x^2 - 1\n1/x\nx^2 + 5x + 6\n2x + 2\nx(x+1) - 6")
    for command in ("prove", "factor"):
        alone, shared = (cli(command, "--file", sheet, "--policy", "rules", "--workers", n) for n in (1, 2))
        assert alone == shared and alone.status == 2 and "line 2" in alone.err


def test_the_benchmarks_figures_do_not_depend_on_workers():
    options = {"configs": ["medium-coeff"], "ood": "coeff", "proofs": 50, "beam": 1}
    alone, shared = (polyagent.evaluate(workers=workers, **options).cells[0].record for workers in (1, 2))
    assert [error.move for error in alone.errors] == [error.move for error in shared.errors] != []
    assert [step.right for step in alone.steps] == [step.right for step in shared.steps]


def test_a_second_try_counts_against_the_budget():
    class WrongAtFirst:
        def propose(self, states, beam):
            return [[(next_step(state) if beam > 1 else None, -1.0)] for state in states]

    start = read("(x+1)(x+2)")
    cost = tokens_of_next_step(start, SCHOOL)
    firsts = [derive([start], WrongAtFirst(), 5, budget=tries * cost)[0].steps[0].by for tries in (5, 6)]
    assert firsts == ["rules", "policy"]


def _touch_and_wait(path):
    path.touch()
    while path.name != "0" and not path.with_name("go").exists():
        time.sleep(0.01)


def test_workers_start_no_task_after_their_results_are_abandoned(tmp_path, monkeypatch):
    def shutdown(pool, real=ProcessPoolExecutor.shutdown, **options):
        (tmp_path / "go").touch()
        real(pool, **options)

    monkeypatch.setattr(ProcessPoolExecutor, "shutdown", shutdown)
    with processes.in_processes(_touch_and_wait, [tmp_path / str(number) for number in range(12)], 2) as results:
        next(results)
    assert {"0", "go"} <= {path.name for path in tmp_path.iterdir()} <= {"0", "1", "2", "go"}
