"""Which step turns one whole state into another. This only finds candidates: the kernel judges them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain

from polyagent.verifier.expression import DIVISOR, DONE, Expression, Factor, Monomial, Number, Product, Term, polynomial
from polyagent.verifier.goals import EXPANDED, FACTORED, Goal
from polyagent.verifier.order import is_due_to_split, next_site
from polyagent.verifier.rules import LAWS, span_at
from polyagent.verifier.sites import scope_of, substitute
from polyagent.verifier.steps import SPLIT, Granularity, Refusal, Rule, Site, Step


def step_to(state: Expression, after: Expression, granularity: Granularity, goal: Goal = EXPANDED) -> Step:
    """A step that gives `after`, right or wrong. Raises Refusal."""
    if goal is FACTORED and is_due_to_split(state):
        return Step(SPLIT, (0, 0), after)
    if step := next(steps_between(state, after, granularity, goal), None):
        return step
    raise Refusal("form", "the new state is not the old one with one site replaced")


def summands_for(state: Expression, site: Site, after: Expression) -> int:
    """How many products a SumStep adds, which its text does not say.

    This takes the number of products whose sum comes closest to the replacement.
    """
    scope, first = scope_of(state, site), site[-2]
    if scope.stages.count(DONE, first, first + 3) < 3 or after.terms is None:
        return 2
    missing: dict[Monomial, Number] = {term.monomial: term.coefficient for term in after.terms if term.coefficient}
    distances = []
    for stage, (factor, *_) in zip(scope.stages[first:], scope.products[first:], strict=True):
        if stage != DONE:
            break
        for coefficient, monomial, _ in factor.terms:
            if rest := missing.pop(monomial, 0) - coefficient:
                missing[monomial] = rest
        distances.append(len(missing))
    return 1 + distances.index(min(distances[1:]), 1)


def steps_between(
    state: Expression, after: Expression, granularity: Granularity, goal: Goal = EXPANDED
) -> Iterator[Step]:
    """The steps that would turn `state` into `after`.

    The next step in the paper's order comes first, since it is the likeliest. Nothing is factored here, so this is safe
    at any size.
    """
    if (place := next_site(state, granularity)) and (step := _step_at(state, after, *place, granularity)):
        yield step
    for site in _sites_of_change(state, after):
        for rule in goal.rules:
            if step := _step_at(state, after, rule, site, granularity):
                yield step


def readings(before: Expression, after: Expression) -> Iterator[Expression]:
    """The line as it is written, and then with a bracket put back around the part that changed.

    People drop the bracket around a result, so that it runs into its neighbours.
    """
    yield after
    old, new = [_summands(p) for p in before.products], list(chain.from_iterable(map(_summands, after.products)))
    start, stop, first, last = 0, len(old), 0, len(new)
    while start < stop - 1 and new[first : first + len(old[start])] == old[start]:
        start, first = start + 1, first + len(old[start])
    while start < stop - 1 and new[max(first, last - len(old[stop - 1])) : last] == old[stop - 1]:
        stop, last = stop - 1, last - len(old[stop - 1])
    terms = tuple([summand for summand in new[first:last] if isinstance(summand, Term)])
    if terms and len(terms) == last - first:
        yield Expression((*before.products[:start], (Factor(terms),), *before.products[stop:]))


def with_fractions(line: Expression) -> Expression:
    """The line with each quotient such as `3x/2` made one term, as a person who writes that means it."""
    products = tuple(map(_with_fraction, line.products))
    summands = [summand for product in products for summand in _summands(product)]
    is_flat = len(summands) == len(products) and all(isinstance(summand, Term) for summand in summands)
    return polynomial(tuple([term for term in summands if isinstance(term, Term)])) if is_flat else Expression(products)


def _with_fraction(product: Product) -> Product:
    match product:
        case (Factor((Term() as term,), None), Factor((Term(divisor, ()),), power)) if power == DIVISOR:
            return (Factor((term._replace(coefficient=Fraction(term.coefficient) / divisor),)),)
    inner = [with_fractions(f.body) if isinstance(f.body, Expression) else None for f in product]
    return tuple([Factor(new.terms or new, old.power) if new else old for old, new in zip(product, inner, strict=True)])


def _summands(product: Product) -> list[Term | Product]:
    return list(Expression((product,)).terms or [product])


def _sites_of_change(state: Expression, after: Expression) -> Iterator[Site]:
    """The sites at which a step could have made this change.

    A site starts at the first change or before it, since (x)*(1) becomes (x), and a coarse site is a whole product.
    """
    i = _first_difference(state.products, after.products)
    old, new = state.products[i], after.products[min(i, len(after.products) - 1)]
    j = _first_difference(old, new)
    if isinstance(inside := old[j].body, Expression) and j < len(new):
        yield from ((i, j, *site) for site in _sites_of_change(inside, _inside(new[j])))
    yield from dict.fromkeys([(i, j), (i, max(j - 1, 0)), (i, 0), (max(i - 1, 0), 0), (0, 0)])


def _first_difference(old: Sequence[object], new: Sequence[object]) -> int:
    last = min(len(old) - 1, len(new))
    return next((place for place in range(last) if old[place] != new[place]), last)


def _step_at(state: Expression, after: Expression, rule: Rule, site: Site, granularity: Granularity) -> Step | None:
    """The step of this rule there whose replacement gives `after`."""
    scope, changed = state, after
    try:
        for i, j in zip(site[:-2:2], site[1:-2:2], strict=True):
            scope, changed = _inside(scope.products[i][j]), _inside(changed.products[i][j])
        law = LAWS[rule, granularity]
        summands = 1 + len(scope.products) - len(changed.products) if law.stretches else 2
        span = span_at(law, scope, site[-2], site[-1], summands)
        old, new = scope.products[span.products.start], changed.products[span.products.start]
    except Refusal, IndexError:
        return None
    if span.factors.stop is not None:
        new = new[span.factors.start : max(0, len(new) - len(old) + span.factors.stop)]
    if not new or (new[0].power == DIVISOR and not span.keeps_power):
        return None
    step = Step(rule, site, Expression(((new[0].base,) if span.keeps_power else new,)), summands)
    return step if substitute(state, step, granularity) == after else None


def _inside(factor: Factor) -> Expression:
    return factor.body if isinstance(factor.body, Expression) else polynomial(factor.body)
