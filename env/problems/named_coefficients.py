"""Problems whose coefficients are the names c1, c2, …, which the kernel treats as more variables."""

from itertools import count

from polyagent.verifier.expression import Expression, Factor, Term, tidy_spelling, written_term


def with_named_coefficients(flat: Expression) -> Expression:
    """The expression with the coefficient of its nth term replaced by the name cn."""
    names = (f"c{number}" for number in count(1))

    def named(term: Term) -> Term:
        return written_term(1, ((next(names), None), *(term.spelling or tidy_spelling(term.monomial))))

    return Expression(
        tuple([tuple([Factor(tuple(map(named, f.terms))) for f in product]) for product in flat.products])
    )
