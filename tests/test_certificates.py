import shutil
import subprocess

import pytest
import z3
from helpers import EXAMPLE, TeacherPolicy, random_texts

import polyagent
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


def spoiled(proof):
    """The proof with 1 added to the replacement of its last step, past the kernel."""
    side = next(side for side in proof.sides if side.steps)
    verified = side.steps[-1].verified
    object.__setattr__(verified, "after", read(f"{proof.as_json()['steps'][-1]['after']} + 1", proof.variables))
    return proof


def test_z3_finds_every_step_unsat_and_a_spoiled_one_sat():
    for proof in proofs(40):
        assert z3_answers(proof.export("smtlib")) == ["unsat"] * len(proof.steps)
        if proof.steps and len(proof.sides) == 1:
            assert z3_answers(spoiled(proof).export("smtlib")) == ["unsat"] * (len(proof.steps) - 1) + ["sat"]


def test_a_file_gives_one_script_and_a_false_identity_says_so(cli, tmp_path):
    (tmp_path / "sheet.txt").write_text("x(x+1)\nsin(x)\n2(x+y) = 2x+y\n")
    status, out, err = cli("prove", "--file", tmp_path / "sheet.txt", "--format", "smtlib")
    assert status == 2 and "line 2" in err and z3_answers(out) == ["unsat"] * 2 and "; The identity is false" in out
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


@pytest.mark.skipif(not shutil.which("lean"), reason="needs lean on the path")
def test_lean_accepts_fifty_proofs_and_refuses_a_spoiled_one(tmp_path):
    def lean(text):
        (tmp_path / "Proofs.lean").write_text(text, encoding="utf-8")
        return subprocess.run(["lean", "Proofs.lean"], cwd=tmp_path, capture_output=True, text=True)

    fifty = [*proofs(50), polyagent.prove("(a+b)^2 = a^2+b^2", policy=TeacherPolicy())]
    done = lean("".join(proof.export("lean", number) for number, proof in enumerate(fifty, 1)))
    assert done.returncode == 0 and "sorry" not in done.stdout, done.stdout
    assert "`grind` failed" in lean(spoiled(fifty[0]).export("lean")).stdout
