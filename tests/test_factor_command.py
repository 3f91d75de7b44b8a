"""`polyagent factor` and `evaluate --goal factored`, with the shipped checkpoint."""

import json
import subprocess
import sys

import gymnasium

import polyagent
from polyagent import checkpoints
from polyagent.agent.recipes.recipe import load_recipe


def test_the_trace_names_each_method_and_who_found_it(cli):
    status, out, err = cli("factor", "12x^3 + 10x^2 - 12x", "--policy-only")
    assert (
        (status, err) == (0, "")
        and "all by the policy" in out
        and "A calculator did the dividing" in " ".join(out.split())
    )
    assert all(words in out for words in ("common factor", "split the middle term", "group", "trinomial"))


def test_a_file_goes_on_after_a_bad_line_and_replays(cli, tmp_path):
    (sheet := tmp_path / "sheet.txt").write_text("-x^2 + 9\nx^2 + 1\nx^40 - 1\n(x+6)(x-3) = -8\n")
    status, out, _ = cli("factor", "--file", sheet, "--json")
    squares, prime, large, equation = map(json.loads, out.splitlines())
    assert status == 2 and large["line"] == 3 and "too large to factor" in large["error"]
    assert (squares["result"], prime["prime"], equation["roots"]) == ("-(x + 3)*(x - 3)", True, ["-5", "2"])
    assert [found.verdict for found in polyagent.check_all(out)] == ["finished", "finished", "unreadable", "finished"]


def test_what_the_network_cannot_spell_is_left_to_sympy(cli):
    assert "by SymPy (fallback)" in cli("factor", "x^2 - 44521").out
    assert cli("factor", "x^2 - 44521", "--policy-only").status == 1


def test_a_refusal_needs_no_torch():
    code = "import sys, polyagent.cli\ntry: polyagent.cli.run()\nfinally: print('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, "factor", "x^99-1"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "False\n")


def test_a_file_of_one_long_refused_line_needs_no_torch():
    code = "import sys, polyagent.cli\ntry: polyagent.cli.run()\nfinally: print('torch' in sys.modules)"
    command, line = [sys.executable, "-c", code, "factor", "--file", "-"], "x^99" + " + 1" * 1000
    done = subprocess.run(command, input=line, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (2, "False")


def test_the_school_tier_is_learnt_and_the_hard_tier_is_not():
    school, hard = polyagent.evaluate(goal="factored", proofs=60, split="validation").figures
    assert (school["in_distribution"], hard["in_distribution"]) == (True, False)
    assert school["search_accuracy"] > 90 and 5 < hard["full_proof_accuracy"] < 70 and hard["auroc"] > 60


def test_the_policy_plays_the_environment():
    env, policy = (
        gymnasium.make("polyagent.env:polyagent/Rewrite-v0", goal="factored"),
        polyagent.load_policy("factoring"),
    )
    env.reset(options={"problem": "2x^2 - 18"})
    assert [env.step(policy.act(env.unwrapped.state))[1] for _ in range(2)] == [0, 1]


def test_the_weights_are_small_and_come_from_the_shipped_recipe():
    assert checkpoints.locate("factoring", ".safetensors").stat().st_size < 2_000_000
    assert polyagent.load_policy("factoring").metadata.recipe == load_recipe("factoring")
