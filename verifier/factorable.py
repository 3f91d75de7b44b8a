"""What can be given to factor: the size limit, and how a problem or an equation becomes one expression."""

from collections.abc import Sequence
from math import lcm, prod

from polyagent.verifier.expansion import normal_form
from polyagent.verifier.expression import Expression, names_in, variables_of
from polyagent.verifier.limits import Budget, TooLarge
from polyagent.verifier.reading import InputError
from polyagent.verifier.roots import one_side

# SymPy's time to factor can grow exponentially. Every factor is about as small as the problem, so this bounds it all.
MAX_WORK = 50_000
MAX_DEGREE = 32
MAX_MONOMIALS = 20_000
MAX_TERMS = 200
MAX_DIGITS = 30


def to_factor(sides: Sequence[Expression], text: str = "") -> Expression:
    """An expression itself, or an equation moved to one side. Raises InputError."""
    if len(sides) > 1 and len(names_in(sides[0]) | names_in(sides[1])) != 1:
        raise InputError("an equation to factor must have exactly one variable; to prove an identity, use prove", text)
    expression = one_side(*sides) if len(sides) > 1 else sides[0]
    if excess := excess_of(expression):
        raise InputError(f"too large to factor: {excess}", text)
    return expression


def excess_of(expression: Expression) -> str:
    """The limit that the expression exceeds, in words. The text is empty if it exceeds none."""
    try:
        Budget(MAX_WORK).spend_on(expression)
    except TooLarge:
        return f"expanding it could take more than {MAX_WORK:,} terms"
    if len(terms := normal_form(expression)) > MAX_TERMS:
        return f"expanded, it has more than {MAX_TERMS} terms"
    exponents = [[dict(term.monomial).get(name, 0) for term in terms] for name in variables_of(terms)]
    degrees = [max(column) - min(column) for column in exponents]  # once the common factor is out
    if max(degrees, default=0) > MAX_DEGREE:
        return f"expanded, and without its common factor, it has an exponent over {MAX_DEGREE}"
    if prod([degree + 1 for degree in degrees]) > MAX_MONOMIALS:
        return f"its variables and their exponents allow more than {MAX_MONOMIALS:,} different terms"
    denominator = lcm(*[term.coefficient.denominator for term in terms])
    if max(denominator, *[abs(int(term.coefficient * denominator)) for term in terms]) >= 10**MAX_DIGITS:
        return f"expanded, and over one denominator, it has a number of more than {MAX_DIGITS} digits"
    return ""
