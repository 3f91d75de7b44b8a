import re
import shutil
import subprocess

import pytest
from helpers import TeacherPolicy, random_texts
from test_certificates import AWKWARD_NAMES, VARIED, spoiled

import polyagent
from polyagent.env.teacher import next_step, rewrite
from polyagent.verifier.certificates.claim import Chain, Link
from polyagent.verifier.certificates.lean_at_once import at_once, library_for
from polyagent.verifier.certificates.lean_steps import equation_of, tactics
from polyagent.verifier.reading import read
from polyagent.verifier.reading.names import GREEK_NAMES
from polyagent.verifier.sites import covered, substitute
from polyagent.verifier.steps import MUL, SUM, WORKED, Step

needs_lean = pytest.mark.skipif(not shutil.which("lean"), reason="needs lean on the path")
EULER = (
    "(a^2+b^2+c^2+d^2)(p^2+q^2+r^2+s^2) = (a*p-b*q-c*r-d*s)^2 + (a*q+b*p+c*s-d*r)^2"
    " + (a*r-b*s+c*p+d*q)^2 + (a*s+b*r-c*q+d*p)^2"
)
AWKWARD_SHAPES = [
    "x = x",
    "(x+1)^2 = (x+1)^2",  # the sides meet before their steps are done
    "(x+1)(x+1) + (x+1)(x+1)",  # one site occurs twice
    "y - 2(s+1)(s-1)^3/(1+2) - (x - (y - x)^2)",
    "0*x*(x+1)^0 - x^0",
    "2^300*x^5000*(x^5000 - 0.5)",
    "(a+b)^2 = a^2 + c",
    "2(" + " + ".join(sorted(GREEK_NAMES)) + ")",
]


@pytest.fixture
def lean(tmp_path):
    def messages(text):
        (tmp_path / "Proofs.lean").write_text(text, encoding="utf-8")
        done = subprocess.run(
            ["lean", "--threads=1", "Proofs.lean"], cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        assert bool(done.returncode) == ("error" in done.stdout), done.stderr
        return done.stdout

    return messages


def prove(text, **options):
    return polyagent.prove(text, policy=TeacherPolicy(), variables=AWKWARD_NAMES, **options)


def one_file(texts, **options):
    return "".join(prove(text, **options).export("lean", number) for number, text in enumerate(texts, 1))


def chain_of(text, first_moves=()):
    """The exact rules' proof, after some rules at sites of our own choice."""
    start = state = read(text)
    moves, links = list(first_moves), []
    while step := next_step(state):
        rule, site = moves.pop(0) if moves else step[:2]
        before = covered(state, rule, site)
        after = rewrite(rule, before, WORKED)
        state = substitute(state, Step(rule, site, after))
        links.append(Link(rule, site, before, after, state))
    return Chain(start, links)


@pytest.fixture
def all_are_long(monkeypatch):
    monkeypatch.setattr("polyagent.verifier.certificates.lean_at_once.LONGEST_STEPS", -1)


def with_one_library(text):
    """Lean takes over a second for each copy of the library, and these tests have many theorems."""
    library = re.compile(r"^namespace Packing\n.*?^end Packing\n", re.MULTILINE | re.DOTALL)
    text = re.sub(r"proof\w*\.Packing", "Packing", text)
    return library.search(text)[0] + library.sub("", text)


def by_steps(header, chain, field):
    return f"{header} : {equation_of([chain], field)} := by\n" + "".join(f"  {x}\n" for x in tactics([chain], field))


def test_the_theorem_is_the_users_claim_and_a_step_holds_only_its_site():
    text = prove("x^2 - 2(y+1) + z = z - 2y - 2 + x^2").export("lean")
    assert "(x^(2:Nat) - 2*(y + 1) + z : Rat) = z - 2*y - 2 + x^(2:Nat) := by" in text
    assert "show (-2*(y + 1) : Rat) = -2*y - 2 by" in text


@needs_lean
@pytest.mark.parametrize("granularity", ["worked", "fine", "coarse"])
def test_lean_accepts_varied_proofs_without_a_warning(lean, granularity):
    texts = [*VARIED, *AWKWARD_SHAPES, *random_texts(8, seed=len(granularity) + ord(granularity[0]))]
    assert lean(one_file(texts, granularity=granularity)) == ""


@needs_lean
def test_lean_accepts_long_proofs_from_its_standard_axioms(lean):
    text = one_file([EULER, "(a+b+c)^6", "(x+1)^20"])
    assert "Packing" not in text
    found = lean(text + "".join(f"#print axioms proof_{n}\n" for n in (1, 2, 3)))
    assert re.fullmatch(r"('proof_.' depends on axioms: \[propext, Classical.choice, Quot.sound\]\n){3}", found), found


@needs_lean
def test_lean_refuses_a_wrong_step_and_a_missing_one(lean):
    proof = prove("(x+2)(x+3) - y(x-1)^3 = (x+3)(x+2) + y(1-x)^3")
    lines = proof.export("lean").splitlines(keepends=True)
    steps = [n for n, line in enumerate(lines) if " by grobner" in line]
    assert len(steps) == len(proof.steps)
    wrong = [[*lines[:n], lines[n].replace(" by grobner", " + 1 by grobner"), *lines[n + 1 :]] for n in steps]
    missing = [lines[:n] + lines[n + 1 :] for n in steps]
    # Here the statement agrees with the spoiled step, so that only the arithmetic is wrong.
    texts = [*map("".join, wrong + missing), spoiled(prove("x(x+1)")).export("lean")]
    # Each attempt gets 100 lines, so that the line number of an error says which attempt it is about.
    padded = [text.replace("proof", f"proof_{n}") + "\n" * (100 - text.count("\n")) for n, text in enumerate(texts)]
    refused = {int(line) // 100 for line in re.findall(r"lean:(\d+):\d+: error", lean("".join(padded)))}
    assert refused == set(range(len(texts)))


@needs_lean
def test_lean_follows_steps_that_are_out_of_order_or_stop_short(lean):
    chain = chain_of("x*(x+1)*(y+1)/2*y + (x+2) + (y+3) - (x+y)", [(SUM, (1, 0)), (MUL, (0, 2)), (MUL, (0, 1))])
    short = Chain(chain.start, chain.links[:3])
    assert lean(by_steps("example (x y : Rat)", chain, "Rat") + by_steps("example (x y : Rat)", short, "Rat")) == ""


@needs_lean
def test_the_proof_of_an_equation_holds_in_any_ordered_field(lean):
    header = (
        "open Std Lean.Grind in\n"
        "example {K} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K] (x y : K)"
    )
    assert lean(by_steps(header, chain_of("1/2*(x-y)^2 - 3(x+0.25)(y+1)^3/7 - (x - y)"), "K")) == ""


@needs_lean
def test_a_long_proof_is_checked_at_once_from_the_standard_axioms(lean):
    text = one_file(["(x/3 + y/7 + 0.125)^6", "(x+1)^50 = (x^2+2x+1)^25"])
    assert "conv" not in text and "((x + 1)^(50:Nat) : Rat) = (x^(2:Nat) + 2*x + 1)^(25:Nat) := by" in text
    found = lean(text + "#print axioms proof_1\n")
    assert found == "'proof_1' depends on axioms: [propext, Classical.choice, Quot.sound]\n"


@needs_lean
def test_every_shape_can_be_checked_at_once(lean, all_are_long):
    texts = [*VARIED, *AWKWARD_SHAPES, EULER, "1/2 + 1/3", "x^9999*y/6 - y/4", *random_texts(8, seed=1)]
    text = one_file(texts)
    assert "conv" not in text and lean(with_one_library(text)) == ""


@needs_lean
def test_lean_refuses_a_false_equation_that_is_checked_at_once(lean):
    # Some would hold with too small a base or degree, or with a denominator left out. Only the last is true.
    pairs = [("(x + y)^(2:Nat)", "x*x + y*y"), ("y", "3"), ("x", "y^(2:Nat)"), ("x/2", "x"), ("x/y", "0"), ("x/0", "x")]
    pairs.append(("x/2 + x/3", "5*x/6"))
    lines = [f"example (x y : Rat) : ({a} : Rat) = {b} := by {at_once('proof', a, b, 'xy', 'Rat')}" for a, b in pairs]
    library = library_for("proof", lines)
    refused = re.findall(r"lean:(\d+):\d+: error: Tactic `decide`", lean("\n".join(library + lines)))
    assert [int(line) - len(library) for line in refused] == list(range(1, len(pairs)))


@needs_lean
def test_a_large_false_identity_is_refuted_at_its_point(lean):
    certificate = polyagent.prove("(x+y/2+z)^25 = (x+y/2-z)^25 + w^0 - 1", policy="rules").export("lean")
    assert "proof_false" in certificate and not lean(certificate)
    assert lean(certificate.replace("- z", "+ z"))
