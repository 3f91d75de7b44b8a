"""Statements from end to end: the command, Python, saved proofs and certificates."""

import json
import re
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy
import z3
from helpers import TeacherPolicy
from test_lean import all_are_long, lean, needs_lean, with_one_library  # noqa: F401

import polyagent

AM_GM = "a, b, c >= 0 => a^3 + b^3 + c^3 >= 3abc"
TRUE = [
    AM_GM,
    "xy = 180, x + y = 27 => x^2 + y^2 = 369",
    "a, b, c >= 0 => a(a-b)(a-c) + b(b-a)(b-c) + c(c-a)(c-b) >= 0",  # in two cases
    "x^2 = 49, x > 0 => x = 7 and x != 0",  # in two halves
    "a != b, c != 0 => a^2 + b^2 > 2ab - c^2",
    "a > b, a^2 = b^2 => a + b = 0",
    "x < 0, -y = 2 => -x/3 - (y-1)*2 > x^0 - 1",
    "x > 1, x < 0 => x > 5 and x = 2",
    "i^2 = -1 => (1+i)^2 = 2i",
    "1 < 2",
    "h1 > 0, R > h1, θ = fun => R + theorem^2 > θ - fun",
]
FALSE = ["x^2 = 4 => x = 2", "x^2 + 1 > 0 and 3x != -1 + y^0 - 1", "2 < 1"]
UNPROVED = "x^2 = 2 => x > 0"


@pytest.fixture(scope="module")
def proofs():
    texts = [*TRUE, *FALSE, UNPROVED]
    return dict(zip(texts, polyagent.prove_all(texts, policy=TeacherPolicy(), variables="fun,theorem"), strict=True))


def test_the_three_outcomes(proofs):
    assert [proof.verdict for proof in proofs.values()] == ["proved"] * len(TRUE) + ["false"] * 3 + ["not proved"]
    assert [proof.verified for proof in proofs.values()] == [text in TRUE for text in proofs]
    assert proofs[FALSE[0]].counterexample.point == {"x": -2} and proofs[UNPROVED].counterexample is None
    assert proofs[FALSE[1]].counterexample.point["x"] == Fraction(-1, 3)
    assert "Not proved: search tried rational points" in repr(proofs[UNPROVED])
    assert "contradictory" in repr(proofs[TRUE[7]]) and "complex numbers" in repr(proofs[TRUE[8]])


def test_the_policy_proves_the_identity_and_verbose_shows_its_steps(cli):
    arguments = ("prove", "x^2 + y^2 = 369", "--given", "xy = 180", "--given", "x + y = 27", "--policy-only")
    brief, verbose = cli(*arguments), cli(*arguments, "--verbose")
    assert brief.status == 0 and "found by search" in brief.out and "by the policy" in brief.out
    assert "MulStep" not in brief.out and "MulStep  ✓ by the policy and calculator" in verbose.out


def test_a_witness_whose_identity_is_not_proved_proves_nothing(random_checkpoint):
    proof = polyagent.prove(AM_GM, checkpoint=random_checkpoint, policy_only=True, beam=1)
    assert proof.witnesses and proof.verdict == "not proved" and "accepted no proposal" in proof.reason
    assert (
        "theorem" not in proof.export("lean") and polyagent.check(json.dumps(proof.as_json())).verdict == "unfinished"
    )


def test_a_file_may_mix_statements_identities_and_bad_lines(cli, tmp_path):
    (tmp_path / "sheet.txt").write_text(f"{AM_GM}\n(x+1)^2\nx > 0\n1/x > 0\n")
    status, out, _ = cli("prove", "--file", tmp_path / "sheet.txt", "--json")
    records = list(map(json.loads, out.splitlines()))
    assert status == 2 and [record.get("verdict") for record in records] == ["proved", None, "false", None]
    assert records[1]["result"] == "x^2 + 2*x + 1" and "multiply through" in records[3]["error"]


def test_sympy_relations_and_a_bad_effort(cli):
    x, y = sympy.symbols("x y")
    assert polyagent.prove(x + y >= 2, given=[sympy.Eq(x * y, 1), x > 0], policy=TeacherPolicy()).verified
    assert polyagent.prove("x > 0", given="x > 1", policy=TeacherPolicy()).verified
    assert all(cli("prove", "x > 0", "--effort", effort).status == 2 for effort in ("0", "nan", "inf"))


def test_a_false_identity_gets_advice_only_where_it_was_probably_meant_otherwise():
    texts = ["2x+3 = 7", "(2+i)(2-i) = 5", "(x+1)^2 = x^2+1"]
    equation, unit, slip = map(repr, polyagent.prove_all(texts, policy=TeacherPolicy()))
    assert "not an identity" in equation and '--given "i^2 = -1"' in unit and "--given" not in slip


@pytest.mark.parametrize(("text", "unwanted"), [("x > 0 => x > 1", "torch"), ("x > 0 => 1/x > 0", "sympy")])
def test_a_false_or_unreadable_statement_imports_nothing_heavy(text, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "polyagent", "prove", text]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode in (1, 2) and not re.search(rf"\| +({unwanted}|clarabel)$", done.stderr, re.MULTILINE)


def test_saved_statements_replay(proofs):
    verdicts = [polyagent.check(json.dumps(proof.as_json())).verdict for proof in proofs.values()]
    assert verdicts == ["finished"] * len(TRUE) + ["wrong"] * 3 + ["unfinished"]
    coarse = polyagent.prove(AM_GM, policy=TeacherPolicy(), granularity="coarse").as_json()
    assert coarse["granularity"] == "coarse" and polyagent.check(json.dumps(coarse)).verdict == "finished"


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (AM_GM, "a, b, c >= 0", "a, b, c != 0"),
        (AM_GM, ">= 3abc", "> 3abc"),
        (AM_GM, '"sign": ">=", "right": "3*a*b*c"', '"sign": ">", "right": "3*a*b*c"'),
        (AM_GM, '"weight": "2"', '"weight": "-2"'),
        (AM_GM, '"weight": "2"', '"weight": "3"'),
        (AM_GM, '"weight": "2"', '"weight": 2.0'),
        (AM_GM, '"facts": [0]', '"facts": [7]'),
        (AM_GM, '"square": "a - b"', '"square": "a + b"'),
        (AM_GM, '"cases": []', '"cases": [{"left": "a", "sign": ">", "right": "0"}]'),
        (AM_GM, '"contradictory": false', '"contradictory": true'),
        (AM_GM, '"version": 1', '"version": 2'),
        (AM_GM, '"kind": "statement", ', ""),
        (TRUE[1], '"cofactor": "2"', '"cofactor": "3"'),
        (FALSE[0], '"x": "-2"', '"x": "2"'),
        (FALSE[0], '"x": "-2"', '"y": "-2"'),
        (UNPROVED, '"verdict": "not proved", "verified": false', '"verdict": "proved", "verified": true'),
    ],
)
def test_an_edited_record_is_rejected(proofs, text, old, new):
    saved = json.dumps(proofs[text].as_json())
    check = polyagent.check(saved.replace(old, new))
    assert (
        old in saved and check.verdict in ("wrong", "unreadable") and "point shows" not in " ".join(repr(check).split())
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record["hypotheses"].pop(),
        lambda record: record["goals"].pop(),
        lambda record: record["witnesses"].pop(),
        lambda record: record["witnesses"][1]["summands"][0].update(weight="-1"),
        lambda record: record.update(verified=False),
        lambda record: record.update(input=record["input"].replace("49", "50")),
    ],
)
def test_an_edit_outside_the_steps_is_marked_on_the_statement(proofs, edit):
    edit(record := json.loads(json.dumps(proofs[TRUE[3]].as_json())))
    assert [place for place, step in enumerate(polyagent.check(json.dumps(record)).steps) if step.is_wrong] == [0]


def test_an_edited_step_is_marked_on_that_step(proofs):
    record = json.loads(json.dumps(proofs[AM_GM].as_json()))
    record["witnesses"][0]["identity"]["steps"][0]["after"] = "7"
    assert [step.is_wrong for step in polyagent.check(json.dumps(record)).steps] == [False, False, True]


def test_a_record_that_is_not_proved_is_not_called_right(proofs):
    shown = repr(polyagent.check(json.dumps(proofs[UNPROVED].as_json())))
    assert "Not proved." in shown and "neither proves nor refutes" in shown and "right so far" not in shown


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("2 < 1", "False. 2 < 1 does not hold."),
        ("2^3 < 1", "False. 2^3 < 1 would say that 8 < 1."),
        ("pi > 3", "pi is read as a variable. For the constant, give what you know of it, such as 3.14 < pi < 3.15."),
        ("e > 2", "such as 2.71 < e < 2.72."),
        ("d > e", "There d > e would say that 0 > 0."),
    ],
)
def test_a_counterexample_is_explained(text, ending):
    assert " ".join(repr(polyagent.prove(text, policy=TeacherPolicy())).split()).endswith(ending)


def test_z3_answers_unsat_to_every_check(proofs):
    for text in (*TRUE, *FALSE):
        script = proofs[text].export("smtlib")
        answers = answers_to(script)
        assert answers == ["unsat"] * script.count("(check-sat)") != []


def answers_to(script):
    context = z3.Context()
    return z3.Z3_eval_smtlib2_string(context.ref(), script).split()


def test_latex_and_markdown_have_the_claim_and_the_witness(proofs):
    latex, markdown = (proofs[TRUE[1]].export(name) for name in ("latex", "markdown"))
    assert "If $x y = 180$ and $x + y = 27$, then $x^{2} + y^{2} = 369$." in latex and "\\begin{align*}" in latex
    assert "-2 (x y - 180) + (x + y + 27) (x + y - 27)" in markdown and markdown.count("$$") == 2
    assert "false at x = -2" in proofs[FALSE[0]].export("latex") and "\\mathit{fun}" in proofs[TRUE[-1]].export("latex")


@needs_lean
def test_lean_accepts_every_certificate_and_the_theorem_applies_to_a_field(proofs, lean):  # noqa: F811
    text = "".join(proof.export("lean", number) for number, proof in enumerate(proofs.values(), 1))
    uses = "example (x y : Rat) (h : x*y = 180) (k : x + y = 27) : x^2 + y^2 = 369 := proof_2 x y h k\n"
    uses += "example (a : Rat) (h : 0 ≤ a) : 3*a*a*a ≤ a^3 + a^3 + a^3 := proof_1 a a a h h h\n#print axioms proof_3\n"
    assert lean(text + uses) == "'proof_3' depends on axioms: [propext, Classical.choice, Quot.sound]\n"


@needs_lean
def test_a_long_identity_goes_to_lean_in_one_piece(proofs, lean, all_are_long):  # noqa: F811
    text = "".join(proofs[statement].export("lean", number) for number, statement in enumerate(TRUE, 1))
    assert "conv" not in text and lean(with_one_library(text)) == ""
    # The spoiled statement agrees with its identity and its formula, so that only the arithmetic is wrong.
    spoiled = proofs[TRUE[1]].export("lean").replace("369", "370")
    assert re.findall(r"error: (Tactic `decide`|.*)", lean(spoiled)) == ["Tactic `decide`"]


@needs_lean
def test_lean_refuses_a_certificate_whose_statement_is_changed(proofs, lean):  # noqa: F811
    text = proofs[AM_GM].export("lean")
    assert "error" in lean(text.replace("≥ 3*a*b*c :=", "≥ 4*a*b*c :="))


@pytest.mark.parametrize(
    ("assumption", "verdict"),
    [("positive", "proved"), ("nonnegative", "proved"), ("real", "false"), ("negative", "false"), ("nonzero", "false")],
)
def test_the_sign_of_a_sympy_symbol_is_a_hypothesis(assumption, verdict):
    x = sympy.Symbol("x", **{assumption: True})
    proof = polyagent.prove(sympy.Ge(x**3 + 2, 3 * x, evaluate=False), policy=TeacherPolicy())
    assert proof.verdict == verdict and len(proof.as_json()["hypotheses"]) == (assumption != "real")


def test_a_symbol_that_assumes_more_than_a_sign_gets_no_real_counterexample():
    n = sympy.Symbol("n", integer=True)
    with pytest.raises(polyagent.InputError, match="assumes more than a sign"):
        polyagent.prove(sympy.Ge(n**2, n, evaluate=False))
