"""Units for the variables in which a statement's coefficients are of one size, as the floating-point solvers need."""

from collections.abc import Sequence
from math import log10

import numpy as np
from sympy import QQ, factorint, multiplicity

from polyagent.agent.witness.polynomials import Poly, Rational, bulk, degree
from polyagent.agent.witness.work import Work


def balancing_units(given: Sequence[Poly], work: Work) -> list[Rational]:
    """A factor for each variable that brings the coefficients to about one size.

    Least squares first evens out the powers of each prime in the coefficients, and then the powers of 10 that are left.
    The primes make a unit exact, such as 1012 and not 1000, so that a point where the two sides of a goal are equal
    becomes simple.
    """
    units, polys = [QQ.one] * given[0].ring.ngens, [poly for poly in given if len(poly) > 1]
    if not polys:
        return units
    numbers = [(abs(int(c.numerator)), int(c.denominator)) for poly in polys for c in poly.values()]
    work.spend(100 * sum(bulk(poly.values()) for poly in polys))
    # A factor of a whole polynomial does not matter, so each term counts by how it differs from the mean.
    fit = -np.linalg.pinv(np.vstack([np.array(list(poly)) - np.mean(list(poly), axis=0) for poly in polys]), 1e-9)

    def scaled(base: int, powers: Sequence[float]) -> list[Rational]:
        return [unit * QQ(base) ** round(power) for unit, power in zip(units, powers, strict=True)]

    wholes = {whole for number in numbers for whole in number}
    for prime in {p for n in wholes for p in factorint(n, 1000, use_rho=False, use_pm1=False, use_ecm=False)}:
        work.spend(5 * len(numbers))
        units = scaled(prime, fit @ [multiplicity(prime, top) - multiplicity(prime, low) for top, low in numbers])
    wanted = fit @ [log10(top) - log10(low) for top, low in numbers]
    units = scaled(10, np.trunc(wanted - [log10(int(u.numerator)) - log10(int(u.denominator)) for u in units]))
    # A long unit to a high power makes a very long coefficient, which is paid for here before it is worked out.
    work.spend(sum(len(poly) * degree(poly) ** 2 for poly in given) * (bulk(units) - len(units)))
    return units
