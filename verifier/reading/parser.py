"""Tokens to expressions, by recursive descent. Nothing is simplified, apart from constant exponents."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd

from polyagent.verifier.expression import (
    DIVISOR,
    NEGATION,
    Expression,
    Factor,
    Number,
    Product,
    Term,
    all_terms,
    bracket,
    polynomial,
    written_term,
)
from polyagent.verifier.limits import MAX_DEGREE, MAX_NESTING, Budget, TooLarge
from polyagent.verifier.points import value_at
from polyagent.verifier.printer import shorten
from polyagent.verifier.reading.braces import without_unseen_braces
from polyagent.verifier.reading.errors import InputError, printable
from polyagent.verifier.reading.lookalikes import refuse_lookalikes, refuse_struck_out
from polyagent.verifier.reading.spellings import LINE_BREAK, WIDE_GAP
from polyagent.verifier.reading.tokens import Token, tokenize

_CLOSING = {"(": ")", "[": "]", "{": "}"}
_OPERAND_STARTS = frozenset(["number", "name", "frac", *_CLOSING])
_LINE_BREAK, _WIDE_GAP = re.compile(LINE_BREAK), re.compile(WIDE_GAP)


@dataclass
class _OpenTerm:
    """A term that more variables may still join: an optional number, then distinct variables."""

    sign: int
    number: Number | None = None
    powers: dict[str, int | None] = field(default_factory=dict)

    def close(self) -> Term:
        spelled_one = (("1", None),) if self.number == 1 and self.powers else ()
        coefficient = self.sign * (1 if self.number is None else self.number)
        return written_term(coefficient, (*spelled_one, *self.powers.items()))


_Part = _OpenTerm | Factor


def _factors(parts: list[_Part]) -> Product:
    return tuple([part if isinstance(part, Factor) else Factor((part.close(),)) for part in parts])


def _without_idle_brackets(products: list[Product]) -> Expression:
    for i, (first, *others) in enumerate(products):
        if not others and first.power is None and isinstance(first.body, Expression):
            if len(products) == 1:
                return first.body
            if len(first.body.products) == 1:
                products[i] = first.body.products[0]
    return Expression(tuple(products))


def _fraction(top: object, bottom: object) -> Fraction | None:
    """The fraction as a number if it is in lowest terms. Otherwise None, since it is a division still to be done."""
    if type(top) is int and type(bottom) is int and bottom > 1 and gcd(top, bottom) == 1:
        return Fraction(top, bottom)
    return None


class Parser:
    def __init__(
        self, text: str, variables: Iterable[str], budget: Budget | None = None, doubts: bool = True, joins: bool = True
    ) -> None:
        self.joins = joins  # whether (1/2)x is one term; only a saved proof may have it as a product
        self.text, self.declared, self.doubts = text, frozenset(variables), doubts
        self.tokens = tokenize(text, self.declared)
        self.index, self.depth, self.next = 0, 0, self.tokens[0]
        self.budget = budget or Budget()  # one for the whole text, constant exponents and divisors included
        self.is_problem = False

    def expression(self) -> Expression:
        self.begin()
        expression = self.sum()
        self.finish()
        return expression

    def problem(self) -> tuple[Expression, ...]:
        self.refuse_definition()
        return tuple(self.sides(most=2))

    def sides(self, most: int) -> list[Expression]:
        """Expressions with = between them."""
        self.is_problem = True
        if self.doubts:
            refuse_struck_out(self.text)
        self.begin()
        sides = [self.within_limits(self.next, self.sum())]
        while len(sides) < most and self.accept("="):
            sides.append(self.within_limits(self.next, self.sum()))
        self.finish()
        return sides

    def begin(self) -> None:
        if "{" in [token.kind for token in self.tokens]:
            # A saved proof starts from its problem as it was read, and that includes the brackets of {x}^2.
            self.tokens = without_unseen_braces(self.tokens, self.text, self.is_problem, self.doubts)
            self.next = self.tokens[0]
        if self.doubts:
            refuse_lookalikes(self.tokens, self.text, self.declared)

    def sum(self) -> Expression:
        products: list[Product] = []
        run: list[Term] = []  # neighbouring bare terms make one factor
        while not (products or run) or self.next.kind in ("+", "-"):
            parts = self.product()
            if len(parts) == 1 and isinstance(parts[0], _OpenTerm):
                run.append(parts[0].close())
            else:
                products += [(Factor(tuple(run)),), _factors(parts)] if run else [_factors(parts)]
                run = []
        return _without_idle_brackets([*products, (Factor(tuple(run)),)] if run else products)

    def product(self) -> list[_Part]:
        parts: list[_Part] = []
        start = self.next
        self.operand(parts)
        while True:
            if self.accept("/"):
                self.division(parts, start)
            elif self.accept("*"):
                self.operand(parts)
            elif self.next.kind in _OPERAND_STARTS:
                self.refuse_doubtful_neighbours()
                self.operand(parts)
            else:
                return parts

    def operand(self, parts: list[_Part]) -> None:
        """Read any signs, a base and its power, and add them to the parts of a product."""
        minuses = self.minuses()
        token = self.next
        base = self.base()
        power_start = self.index
        power = self.power(base)
        if isinstance(base, Expression) and power is None:
            base = self.coefficient(base, minuses) or base
        if isinstance(base, str) and self.leaves_work(power_start):
            base = polynomial((Term(1, ((base, 1),)),))
        if isinstance(base, Expression) or (power is not None and not isinstance(base, str)):
            inside = base if isinstance(base, Expression) else polynomial((Term(base),))
            parts += [*[NEGATION] * minuses, self.raised(inside, power, token)]
            return
        last = parts[-1] if parts else None
        if not (isinstance(base, str) and isinstance(last, _OpenTerm)) or minuses or base in last.powers:
            last = _OpenTerm(-1 if minuses else 1)
            parts += [*[NEGATION] * (minuses - 1), last]
        if isinstance(base, str):
            last.powers[base] = power
        else:
            last.number = base

    def coefficient(self, inside: Expression, minuses: int) -> Number | None:
        """The bracket as a coefficient, if it is just a fraction.

        The brackets of (1/2)x only keep x out of the denominator, but those of -(-1/2)x leave a sign to work out.
        """
        follower = self.tokens[self.index + (self.next.kind == "*")]
        if not (self.joins and follower.kind == "name" and inside.terms and len(inside.terms) == 1):
            return None
        number, monomial, spelling = inside.terms[0]
        return None if monomial or spelling or number.denominator == 1 or (minuses and number < 0) else number

    def minuses(self) -> int:
        count = 0
        while self.next.kind in ("+", "-"):
            count += self.advance().kind == "-"
        return count

    def base(self) -> Number | str | Expression:
        if self.next.kind in ("number", "name"):
            value: Number | str = self.advance().value
            return value
        if not self.accept("frac"):
            return self.bracketed()
        literals = self.frac_of_numbers(self.index)
        top, token, bottom = self.argument(), self.next, self.argument()
        return (literals and _fraction(*literals)) or Expression(((bracket(top), self.divisor(bottom, token)),))

    def argument(self) -> Expression:
        if self.next.kind != "{":
            raise self.error("\\frac needs two parts in braces, as in \\frac{x}{2}")
        return self.bracketed()

    def bracketed(self) -> Expression:
        opening = self.next
        if opening.kind not in _CLOSING:
            if len(self.tokens) == 1:
                raise self.error("there is no expression")
            place = "at the end" if opening.kind == "end" else f"before {self.text[opening.position]}"
            raise self.error(f"a number, variable or bracket is missing {place}")
        self.descend()
        self.advance()
        inside = self.sum()
        if self.next.kind in _CLOSING.values() and self.next.kind != _CLOSING[opening.kind]:
            raise self.error(f"{opening.kind} is closed by {self.next.kind}")
        if not self.accept(_CLOSING[opening.kind]):
            raise self.error(f"this {opening.kind} is never closed", opening)
        self.depth -= 1
        return inside

    def power(self, base: Number | str | Expression) -> int | None:
        token = self.next
        if token.kind not in ("^", "superscript"):
            return None
        self.advance()
        if token.kind == "superscript":
            value: Number = token.value
        else:
            self.descend()
            value = self.exponent(token)
            self.depth -= 1
            plain_one = self.tokens[self.index - 2] is token and value == 1
            if plain_one and self.next.kind == "/" and self.tokens[self.index + 1].kind == "number":
                raise self.error("^1/2 has two readings: a root is not a polynomial; for half of x write x/2")
        if self.next.kind in ("^", "superscript"):
            raise self.error("two exponents in a row have two readings: add brackets")
        if value.denominator != 1:
            raise self.error("not a polynomial: an exponent must be a whole number", token)
        if value < 0 and isinstance(base, str):
            raise self.error("not a polynomial: a variable to a negative power", token)
        if abs(value.numerator) > MAX_DEGREE:
            raise self.error(f"too large: an exponent over {MAX_DEGREE:,}", token)
        return int(value)

    def exponent(self, caret: Token) -> Number:
        if self.next.kind == "number" and self.tokens[self.index + 1].kind not in ("^", "superscript"):
            number: Number = self.advance().value
            return number
        return self.constant(self.one_operand(), caret, "not a polynomial: a variable in an exponent")

    def leaves_work(self, power_start: int) -> bool:
        """Whether the exponent is a calculation.

        An answer such as x^{2+3} is then read as (x)^5, which is not finished. In a problem it is simply x^5.
        """
        if self.is_problem or self.index - power_start < 3:
            return False
        return sum(token.kind not in "()[]{}" for token in self.tokens[power_start + 1 : self.index]) > 1

    def raised(self, inside: Expression, power: int | None, token: Token) -> Factor:
        if power is None or power >= 0:
            return bracket(inside, power)
        divisor = self.divisor(Expression(((bracket(inside, -power),),)), token)
        return Factor(Expression(((Factor((Term(1),)), divisor),)))

    def one_operand(self) -> Expression:
        parts: list[_Part] = []
        self.operand(parts)
        return _without_idle_brackets([_factors(parts)])

    def division(self, parts: list[_Part], product_start: Token) -> None:
        slash, token, start, last = self.tokens[self.index - 1], self.next, self.index, parts[-1]
        divisor = self.divisor(self.one_operand(), token)
        if (follower := self.next).kind in _OPERAND_STARTS:
            self.one_operand()
            a, b, c = (
                self.spelled(product_start, slash),
                self.spelled(token, follower),
                self.spelled(follower, self.next),
            )
            a = a.lstrip("+-− ")
            raise self.error(f"this has two readings: write ({a}/{b})*{c} or {a}/({b}*{c})", follower)
        is_number = isinstance(last, _OpenTerm) and not last.powers and self.index == start + 1
        if isinstance(last, _OpenTerm) and is_number and (fraction := _fraction(last.number, token.value)):
            last.number = fraction
        else:
            parts.append(divisor)

    def divisor(self, expression: Expression, token: Token) -> Factor:
        if not self.constant(expression, token, "not a polynomial: division by a variable"):
            raise self.error("division by zero", token)
        return bracket(expression, DIVISOR)

    def constant(self, expression: Expression, token: Token, cause: str) -> Number:
        terms = list(all_terms(expression))
        if any(term.monomial or term.spelling for term in terms):
            raise self.error(cause, token)
        if len(terms) == 1 and expression.terms:
            return terms[0].coefficient
        return value_at(self.within_limits(token, expression), {})

    def within_limits(self, token: Token, expression: Expression) -> Expression:
        try:
            self.budget.spend_on(expression)
        except TooLarge as reason:
            raise self.error(str(reason), token) from None
        return expression

    def frac_of_numbers(self, index: int) -> tuple[Number, Number] | None:
        tokens = self.tokens[index : index + 6]
        plain = [token.kind for token in tokens] == ["{", "number", "}"] * 2
        return (tokens[1].value, tokens[4].value) if plain else None

    def refuse_doubtful_neighbours(self) -> None:
        gap = self.text, self.tokens[self.index - 1].position, self.next.position
        if _LINE_BREAK.search(*gap):
            raise self.error("a new line has two readings: write * for a product, or use --file for several problems")
        if self.doubts and _WIDE_GAP.search(*gap):
            raise self.error("a tab or a wide gap has two readings: write * for a product, or give one column only")
        after_number = self.tokens[self.index - 1].kind == "number" and self.tokens[self.index - 2].kind != "^"
        is_fraction = self.next.kind == "frac" and self.frac_of_numbers(self.index + 1)
        if after_number and (self.next.kind == "number" or is_fraction):
            raise self.error("two numbers side by side have two readings: join them, or put + or * between them")
        if self.next.kind == "number":
            raise self.error("a number after a factor has two readings: write ^ for a power or * for a product")

    def refuse_definition(self) -> None:
        kinds = [token.kind for token in self.tokens[:5]]
        name = self.next.value
        if kinds == ["name", "(", "name", ")", "="] and all(token.value != name for token in self.tokens[1:]):
            raise self.error("this defines a function: give only the polynomial on the right")

    def finish(self) -> None:
        if self.next.kind == "=":
            raise self.error("one = too many")
        if self.next.kind == "over":
            raise self.error("\\over needs braces around its fraction, as in {x \\over 2}")
        if self.next.kind != "end":
            raise self.error(f"this {self.text[self.next.position]} closes nothing")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"too large: brackets and exponents nest more than {MAX_NESTING} deep")

    def advance(self) -> Token:
        token = self.next
        self.index += 1
        self.next = self.tokens[self.index]
        return token

    def accept(self, kind: str) -> bool:
        return self.next.kind == kind and bool(self.advance())

    def spelled(self, first: Token, after_last: Token) -> str:
        return printable(shorten(self.text[first.position : after_last.position].strip(), 20))

    def error(self, cause: str, token: Token | None = None) -> InputError:
        return InputError(cause, self.text, (token or self.next).position)
