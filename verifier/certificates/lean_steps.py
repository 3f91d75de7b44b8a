"""The Lean proof of one equation, over any field of characteristic 0.

Each step is one line. `enter` walks to the site, `grobner` proves that the site equals its replacement, and Lean puts
the replacement in. So Lean does arithmetic only on sites, and the proof closes only if the steps lead to the end.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polyagent.verifier.certificates.claim import Chain
from polyagent.verifier.certificates.lean_terms import as_built, as_read
from polyagent.verifier.expression import DIVISOR, Expression, Factor, Term
from polyagent.verifier.steps import Site

Path = list[int]  # the operands to take, on the way from a term down to one of its parts
LEFT, RIGHT = 1, 2

# In a*b*c, the site b*c is no term of its own. So the step is proved with a variable in the place of a.
_EARLIER = "_s"  # no variable of a problem has this name
_EARLIER_FACTOR = Factor((Term(1, ((_EARLIER, 1),)),))

# These move every minus to the front of its product. They multiply nothing out.
_SIGN_LAWS = ", ".join(
    f"Lean.Grind.{law}" for law in ("Ring.sub_eq_add_neg", "Ring.neg_mul", "Semiring.one_mul", "Field.div_eq_mul_inv")
)


class _Place(NamedTuple):
    """The smallest term that holds a site, before and after the step."""

    path: Path
    before: Expression
    after: Expression
    is_open: bool = False  # it starts with the variable for what comes earlier


def sides_of(chains: Sequence[Chain]) -> tuple[str, str]:
    """What the chains prove: that one chain's start equals its end, or that the starts of two are equal."""
    return as_read(chains[0].start), as_read(chains[1].start if len(chains) > 1 else chains[0].end)


def equation_of(chains: Sequence[Chain], field: str) -> str:
    left, right = sides_of(chains)
    return f"({left} : {field}) = {right}"


def tactics(chains: Sequence[Chain], field: str) -> list[str]:
    """The lines that prove `equation_of(chains, field)`, with its variables in scope.

    `grobner` reads every hypothesis in scope at every step, so give the equation a theorem of its own.
    """
    # A conv block tries rfl when it ends. Without the outer block, sides that meet early would leave steps no goal.
    lines = [line for side, chain in enumerate(chains, LEFT) for line in _rewrites(chain, side, field)]
    if len(chains) == 1 and _has_signs(chains[0].end):
        lines.append(_signs(chains[0].end, RIGHT, field))
    return ["conv =>", *(f"  {line}" for line in lines)] if lines else ["rfl"]


def _rewrites(chain: Chain, side: int, field: str) -> Iterator[str]:
    if _has_signs(chain.start):
        yield _signs(chain.start, side, field)
    for state, link in zip(chain.states, chain.links, strict=False):
        path, before, after, is_open = _locate(state, link.site, link.before, link.after)
        if is_open:
            equation = f"forall {_EARLIER} : {field}, {as_built(before)} = {as_built(after)}"
        else:
            equation = f"({as_built(before)} : {field}) = {as_built(after)}"
        yield _rewrite([side, *path], equation, "grobner", link.reason)


def _locate(scope: Expression, site: Site, before: Expression, after: Expression) -> _Place:
    """Find the site in Lean's term, where sums and products group to the left: a + b + c is (a + b) + c."""
    i, j, *deeper = site
    product = scope.products[i]
    factor = product[j]
    if not deeper and len(before.products) > 1:
        path = [LEFT] * (len(scope.products) - i - len(before.products))
        if i == 0:
            return _Place(path, before, after)
        before, after = (Expression(((_EARLIER_FACTOR,), *part.products)) for part in (before, after))
        return _Place(path, before, after, is_open=True)
    to_product = _to_operand(i, len(scope.products))
    to_factor = to_product + _to_operand(j, len(product))
    to_body = to_factor + [LEFT] * (factor.power not in (None, DIVISOR))
    if deeper:
        assert isinstance(factor.body, Expression)
        inner = _locate(factor.body, tuple(deeper), before, after)
        return inner._replace(path=to_body + inner.path)
    (old,), new = before.products, after.products[0]
    if len(old) == len(new) == 1:
        # A FacStep may cover only the inside of a bracket, and leave its power.
        return _Place(to_factor if old[0].power == factor.power else to_body, before, after)
    path = to_product + [LEFT] * (len(product) - j - len(old))
    if j == 0:
        return _Place(path, before, after)
    before, after = (Expression(((_EARLIER_FACTOR, *factors),)) for factors in (old, new))
    return _Place(path, before, after, is_open=True)


def _to_operand(index: int, count: int) -> Path:
    return [LEFT] * (count - 1 - index) + [RIGHT] * (index > 0)


def _has_signs(expression: Expression) -> bool:
    return re.sub("[()]", "", as_read(expression)) != re.sub("[()]", "", as_built(expression))


def _signs(expression: Expression, side: int, field: str) -> str:
    equation = f"_ = ({as_built(expression)} : {field})"
    return _rewrite(
        [side],
        equation,
        f"set_option linter.unusedSimpArgs false in simp only [{_SIGN_LAWS}]",
        "a minus is a negative factor",
    )


def _rewrite(path: Path, equation: str, tactic: str, reason: str) -> str:
    return f"conv => enter {path}; apply show {equation} by {tactic}  -- {reason}"
