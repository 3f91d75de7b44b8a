"""SymPy expressions as text for the reader, so that the same checks and limits apply to both."""

from decimal import Decimal
from fractions import Fraction

import sympy

from polyagent.verifier.limits import MAX_DIGITS, MAX_NESTING
from polyagent.verifier.printer import shorten, show_number
from polyagent.verifier.reading.errors import InputError
from polyagent.verifier.reading.names import GREEK_LETTERS

_ASSUMPTIONS = {
    "commutative": "",  # every plain symbol has this one
    "real": "",
    "positive": ">",
    "nonnegative": ">=",
    "negative": "<",
    "nonpositive": "<=",
    "nonzero": "!=",
}


def from_sympy(expression: sympy.Basic) -> tuple[str, dict[str, sympy.Symbol]]:
    """The text, and the symbol behind each name in it."""
    if not isinstance(expression, sympy.Basic):
        raise TypeError(f"a problem is text or a SymPy expression, not {type(expression).__name__}")
    if isinstance(expression, sympy.Poly):
        expression = expression.as_expr()
    text = " => ".join(map(_relations, expression.args if isinstance(expression, sympy.Implies) else [expression]))
    symbols = {GREEK_LETTERS.get(symbol.name, symbol.name): symbol for symbol in expression.free_symbols}
    if len(symbols) < len(expression.free_symbols):
        raise InputError("two different symbols have the same name")
    return text, symbols


def assumed(symbols: dict[str, sympy.Symbol]) -> list[str]:
    """The hypotheses that symbols carry, such as x > 0 for `positive=True`. Any other assumption is refused."""
    hypotheses = []
    for name, symbol in sorted(symbols.items()):
        kinds = [
            kind for kind in _ASSUMPTIONS if sympy.Symbol(name, **{kind: True}).assumptions0 == symbol.assumptions0
        ]
        if not kinds:
            cause = f"the symbol {name} assumes more than a sign, and statements are about all real numbers"
            raise InputError(f"{cause}: make it with no assumption, or with one of {', '.join(list(_ASSUMPTIONS)[1:])}")
        hypotheses += [f"{name} {sign} 0" for kind in kinds if (sign := _ASSUMPTIONS[kind])]
    return hypotheses


def _relations(node: sympy.Basic) -> str:
    if isinstance(node, sympy.And):
        return " and ".join(map(_relations, node.args))
    if isinstance(node, sympy.Rel):
        return f" {node.rel_op.replace('==', '=')} ".join(_text(side, 0) for side in node.args)
    return _text(node, 0)


def _text(node: sympy.Basic, depth: int) -> str:
    if depth > 3 * MAX_NESTING:
        raise InputError(f"too large: brackets and exponents nest more than {MAX_NESTING} deep")
    if isinstance(node, sympy.Symbol) and node.is_commutative:
        return str(node.name)
    if isinstance(node, sympy.Rational):
        return show_number(Fraction(node.p, node.q))
    if isinstance(node, sympy.Float) and abs(Decimal(str(node)).adjusted()) < MAX_DIGITS:
        return show_number(_exact(node))
    if isinstance(node, sympy.Add):
        return " + ".join(_operand(term, depth) for term in node.args).replace("+ -", "- ")
    if isinstance(node, sympy.Mul):
        sign = "-" if node.args[0] == -1 else ""
        return sign + "*".join(_operand(factor, depth) for factor in node.args[len(sign) :])
    if isinstance(node, sympy.Pow):
        return "^".join(
            _text(part, depth + 1)
            if part.is_Symbol or (part.is_Integer and part >= 0)
            else f"({_text(part, depth + 1)})"
            for part in node.args
        )
    if isinstance(node, sympy.logic.boolalg.BooleanAtom):
        cause = "SymPy has already decided this relation: build it with Eq(left, right, evaluate=False), or Ge or Gt"
        raise InputError(cause)
    raise InputError(f"not a polynomial with rational coefficients: it has {shorten(str(node), 40)}")


def _exact(number: sympy.Float) -> Fraction:
    """A float as the decimal that it prints as. It is refused if printing it loses anything."""
    bits = number._prec
    if sympy.Float(str(number), precision=bits) == number:
        return Fraction(Decimal(str(number)))
    if abs(number) < 2**bits and sympy.Rational(number).is_Integer:
        return Fraction(int(number))
    cause = f"the float {shorten(str(number), 40)} has more digits than it shows: give it as an Integer or a Rational"
    raise InputError(cause)


def _operand(node: sympy.Basic, depth: int) -> str:
    text = _text(node, depth + 1)
    return f"({text})" if isinstance(node, sympy.Add) else text
