"""Words for who did what in a proof: the network, the kernel's refusals, a calculator, other code, the exact rules."""

from collections.abc import Sequence
from math import floor, isfinite

from rich.text import Text

from polyagent.agent.derivation import Author, ProofStep
from polyagent.agent.policy import Aid
from polyagent.verifier.steps import SPLIT

_CODE = {Aid.CODE_WROTE: "code wrote or copied most of the terms", Aid.CODE_SORTED: "code did most of the sorting"}
_FALLBACKS = {Author.RULES: "the exact rules", Author.SYMPY: "SymPy"}


def credit(step: ProofStep) -> Text:
    if step.by in _FALLBACKS:
        return Text(f"by {_FALLBACKS[step.by]}" + " (fallback)" * bool(step.refused), "yellow")
    parts = [Text("by the policy and calculator" if Aid.CALCULATOR in step.aids else "by the policy")]
    if step.retries:
        parts.append(Text(f"{step.retries:,} {'retries' if step.retries > 1 else 'retry'}", "yellow"))
    else:
        parts.append(Text("first try" if step.aids else "unaided"))
    if step.confidence is not None and isfinite(step.confidence):
        parts.append(Text(f"confidence {'≥ ' * step.is_bound}{floor(10 * step.confidence) / 10}"))
        parts.append(Text("sure") if step.sure else Text("not sure", "yellow"))
    return Text(", ", "dim").join(parts + [Text(words, "yellow") for aid, words in _CODE.items() if aid in step.aids])


def summary(steps: Sequence[ProofStep]) -> str:
    """The steps' count and credits, to follow words such as "Proved in"."""
    own = [step for step in steps if step.by is Author.POLICY]
    if fallbacks := len(steps) - len(own):
        shares = {name: sum(step.by is author for step in steps) for author, name in _FALLBACKS.items()}
        authors = " and ".join(f"{count:,} by {name}" for name, count in shares.items() if count)
        if len(steps) in shares.values():
            authors = "all " * (len(steps) > 1) + authors.partition(" ")[2]
    else:
        authors = "all by the policy" if len(steps) > 1 else "by the policy"
    retried = sum(step.retries > 0 for step in own)
    if own and not (retried or fallbacks):
        authors += " at the first try" if any(step.aids for step in own) else ", unaided"
    sentences = [f"{_steps(len(steps), 'verified ')}, {authors}."]
    sentences += [f"The policy needed retries in {_steps(retried)}."] * bool(retried)
    helped = (step for step in own if Aid.CALCULATOR in step.aids)
    if jobs := dict.fromkeys("the dividing" if step.verified.rule is SPLIT else "the coefficients" for step in helped):
        sentences.append(f"A calculator did {' and '.join(jobs)}.")
    counts = {words: sum(aid in step.aids for step in own) for aid, words in _CODE.items()}
    return " ".join(sentences + [f"In {_steps(count)} {words}." for words, count in counts.items() if count])


def _steps(count: int, kind: str = "") -> str:
    return f"{count:,} {kind}step{'s' * (count != 1)}"
