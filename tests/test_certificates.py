import shutil
import subprocess
from random import Random

import cvc5
import pytest
import z3
from helpers import EXAMPLE, TeacherPolicy, random_texts

import polyagent
from polyagent.verifier.certificates import latex
from polyagent.verifier.reading import read

AWKWARD_NAMES = ["and", "let", "Real", "Rat", "fun", "at", "have", "pi", "exp", "line", "base", "unit_price", "x_a"]
VARIED = [
    EXAMPLE,
    "(α + β/2)^2 - λ(Σ - Π) + θ_1 omicron",
    "(a+b)^3 = a^3 + 3a^2b + 3ab^2 + b^3",
    "-(x_1 - 0.25)(x_2 + 2/3) - -x_1",
    "2^3*5 - 0^0 + 7/(1+1)",
    "x + 1",
    "(E + I)(E - I)/(-3) + N*S",
    "(" + " + ".join(AWKWARD_NAMES) + ")*(and - 1)",
    "(123456789012345678901234567890x - 1)^2",
    "(x + y)^7",
]


def proofs(count):
    texts = [*VARIED, *random_texts(count - len(VARIED), seed=7)]
    return polyagent.prove_all(texts, policy=TeacherPolicy(), variables=AWKWARD_NAMES)


def z3_answers(script):
    context = z3.Context()
    return z3.Z3_eval_smtlib2_string(context.ref(), script).split()


def cvc5_answers(script):
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "certificate")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        if command.getCommandName() == "set-logic":
            solver.setOption("incremental", "false")  # as the cvc5 program has it, unlike the library
        answers += command.invoke(solver, parser.getSymbolManager()).split()
    return answers


def spoiled(proof):
    """The proof with 1 added to the replacement of its last step, past the kernel."""
    theorem = next(side.theorem for side in proof.sides if side.steps)
    *earlier, last = theorem.steps
    after = read(f"{proof.as_json()['steps'][-1]['after']} + 1", proof.outcome.variables)
    object.__setattr__(theorem, "steps", (*earlier, last._replace(after=after)))
    return proof


@pytest.mark.parametrize("answers", [z3_answers, cvc5_answers])
def test_solvers_find_every_step_unsat_and_a_spoiled_one_sat(answers):
    for proof in proofs(40):
        assert answers(proof.export("smtlib")) == ["unsat"] * len(proof.steps)
        if proof.steps and len(proof.sides) == 1:
            assert answers(spoiled(proof).export("smtlib")) == ["unsat"] * (len(proof.steps) - 1) + ["sat"]


def test_a_file_gives_one_script_and_a_false_identity_says_so(cli, tmp_path):
    (tmp_path / "sheet.txt").write_text("x(x+1)\nsin(x)\n2(x+y) = 2x+y\n")
    status, out, err = cli("prove", "--file", tmp_path / "sheet.txt", "--format", "smtlib")
    assert status == 2 and "line 2" in err and "; The identity is false" in out
    assert z3_answers(out) == cvc5_answers(out) == ["unsat"] * 2
    assert cli("prove", "x", "--json", "--format", "lean").status == 2


def test_a_fallback_is_labelled_in_every_format():
    proof = polyagent.prove("x^1000*(x+1)")
    assert all("MulStep (exact rules)" in proof.export(name) for name in ("latex", "markdown", "smtlib", "lean"))


@pytest.mark.parametrize("name", ["latex", "markdown"])
def test_latex_reads_back_as_the_same_derivation(name):
    texts = [*(text for text in VARIED if "and" not in text and "omicron" not in text), *random_texts(40, seed=8)]
    for proof in polyagent.prove_all(texts, policy=TeacherPolicy()):
        found = polyagent.check(proof.export(name), goal="equal")
        assert len(found.steps) == 1 + len(proof.steps) and not found.line, proof.export(name)
        assert polyagent.check(f"{proof.result}\n{found.steps[-1].text}", goal="equal").verdict == "finished"


def test_a_row_break_changes_nothing_but_the_layout(monkeypatch):
    rng = Random(11)
    parts = [*(f"({text})" for text in random_texts(30, seed=9)), "(price + x)", "(θ - 1/2)", "y"]
    for _ in range(60):
        text = f"{rng.choice(parts)}/({rng.randint(1, 9)} + 2/3 - 15)*{rng.choice(parts)} - {rng.choice(parts)}"
        proof = polyagent.prove(text, policy=TeacherPolicy(), variables="price", granularity="coarse")
        monkeypatch.setattr(latex, "ROW_LENGTH", 10**6)
        unbroken = proof.export("latex")
        monkeypatch.setattr(latex, "ROW_LENGTH", rng.randint(1, 12))
        broken = proof.export("latex")
        assert broken != unbroken == broken.replace(" \\\\\n  & \\quad {}", "")
        if "price" not in text:
            assert not polyagent.check(broken, goal="equal").line, broken


def test_latex_spelling():
    text = polyagent.prove("2*3θ_1^12(x1 + 3/4) + unit_price", policy=TeacherPolicy(), variables="unit_price").export(
        "latex"
    )
    assert r"\theta_{1}^{12} \cdot (x_{1} + \frac{3}{4}) + \mathit{unit\_price}" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the path")
def test_latex_compiles(tmp_path):
    body = "".join(proof.export("latex") for proof in [*proofs(20), polyagent.prove("x_1 = 2", policy=TeacherPolicy())])
    document = f"\\documentclass{{article}}\\usepackage{{amsmath}}\\begin{{document}}\n{body}\\end{{document}}"
    (tmp_path / "proofs.tex").write_text(document)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "proofs.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout


def test_a_large_false_identity_is_checked_at_its_point():
    script = polyagent.prove("(x+y/2+z)^25 = (x+y/2-z)^25", policy="rules").export("smtlib")
    assert z3_answers(script) == cvc5_answers(script) == ["unsat"]
    assert z3_answers(script.replace("(= z 1)", "(= z 0)")) == ["sat"]
