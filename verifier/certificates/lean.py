"""Lean 4: a calc proof over the rationals, each step by the built-in `grind`. It needs no Mathlib."""

import re
from collections.abc import Iterator

from polyagent.verifier.certificates.claim import Claim
from polyagent.verifier.expression import Expression
from polyagent.verifier.printer import NAME, show
from polyagent.verifier.reading.names import GREEK_NAMES


def lean(claim: Claim) -> Iterator[str]:
    if claim.remark:
        yield f"-- {claim.remark}"
    binders = f" ({' '.join(map(_name, claim.variables))} : Rat)" * bool(claim.variables)
    chains = claim.joined()
    for side, chain in zip(("_left", "_right") if len(chains) > 1 else ("",), chains, strict=True):
        start = f"({_text(chain.start)} : Rat)"
        yield "set_option maxRecDepth 100000 in"
        yield f"theorem proof{f'_{claim.number}' * bool(claim.number)}{side}{binders} :"
        yield f"    {start} = {_text(chain.end)} :="
        yield f"  calc {start}" if chain.links else "  rfl"
        yield from (f"    _ = {_text(state)} := by grind  -- {reason}" for reason, state in chain.links)


def _text(expression: Expression) -> str:
    return NAME.sub(lambda name: _name(name[0]), show(expression))


def _name(name: str) -> str:
    """A longer name may be a keyword, or Rat itself."""
    return name if name in GREEK_NAMES or re.fullmatch(r"[A-Za-z]_?[0-9]*", name) else f"«{name}'»"
