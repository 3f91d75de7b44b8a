"""The kernel: the only maker of a theorem. Every verdict is read off theorems."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, final

from polyagent.verifier.expression import Expression
from polyagent.verifier.rings import ring_for
from polyagent.verifier.rules import LAWS
from polyagent.verifier.sites import covered, substitute
from polyagent.verifier.steps import Granularity, Refusal, Rule, Site, Step

_set = object.__setattr__


class VerifiedStep(NamedTuple):
    rule: Rule
    site: Site
    before: Expression
    after: Expression
    granularity: Granularity


@final
@dataclass(frozen=True, slots=True, init=False)
class Theorem:
    """`left` equals `right`, whatever the values of the variables."""

    left: Expression
    right: Expression
    steps: tuple[VerifiedStep, ...] | None  # those that lead from left to right; None if it was not made step by step

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("only the kernel makes a theorem")

    def states(self) -> Iterator[Expression]:
        """The state after each step. They are not stored, because that would be quadratic in a long sum."""
        state = self.left
        for rule, site, before, after, granularity in self.steps or ():
            yield (state := substitute(state, Step(rule, site, after, len(before.products)), granularity))


def start(expression: Expression) -> Theorem:
    """Every expression equals itself."""
    return _theorem(expression, expression, ())


def rewrite(theorem: Theorem, step: Step, granularity: Granularity) -> Theorem:
    """The theorem with one more step taken on its right side. Raises Refusal."""
    rule, site, after, summands = step
    if type(rule) is not Rule or type(site) is not tuple or type(after) is not Expression or type(summands) is not int:
        raise Refusal("form", "a Step is a Rule, a tuple of integers and an Expression")
    before = covered(genuine(theorem).right, rule, site, granularity, summands)
    if len(after.products) != 1:
        raise Refusal("form", "the replacement must not be a sum of products")
    LAWS[rule, granularity].require(before, after.products[0])
    steps = None if theorem.steps is None else (*theorem.steps, VerifiedStep(rule, site, before, after, granularity))
    return _theorem(theorem.left, substitute(theorem.right, Step(rule, site, after, summands), granularity), steps)


def leap(theorem: Theorem, line: Expression, vet: Callable[..., object] = lambda *parts: None) -> Theorem | None:
    """The theorem with any equal line as its right side, or None if the line is not equal.

    Neighbouring lines share most of their products, so only the others are expanded. `vet` sees those first, and may
    raise if they are too large.
    """
    old, new = genuine(theorem).right.products, line.products
    first, kept, shorter = 0, 0, min(len(old), len(new))
    while first < shorter and old[first] == new[first]:
        first += 1
    while kept < shorter - first and old[-1 - kept] == new[-1 - kept]:
        kept += 1
    before, after = theorem.right.part(first, len(old) - kept), line.part(first, len(new) - kept)
    vet(before, after)
    ring = ring_for(before, after)
    return _theorem(theorem.left, line, None) if dict.__eq__(ring.value(before), ring.value(after)) else None


def meet(first: Theorem, second: Theorem) -> Theorem | None:
    """From a = c and b = c, the theorem a = b. None if the two right sides are not the very same."""
    return _theorem(first.left, second.left, None) if genuine(first).right == genuine(second).right else None


def genuine(theorem: Theorem) -> Theorem:
    """Return the theorem, or refuse an object that only looks like one."""
    if type(theorem) is not Theorem:
        raise TypeError("that is not a theorem of the kernel")
    return theorem


def _theorem(left: Expression, right: Expression, steps: tuple[VerifiedStep, ...] | None) -> Theorem:
    if type(right) is not Expression:
        raise TypeError("a theorem is about expressions")
    theorem = object.__new__(Theorem)
    _set(theorem, "left", left)
    _set(theorem, "right", right)
    _set(theorem, "steps", steps)
    return theorem
