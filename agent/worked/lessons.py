"""The teacher's answers to the network's calls, as training targets. Nothing on the policy's path imports this."""

from polyagent.agent.asking import drive
from polyagent.agent.model.tokens import END, Example
from polyagent.agent.worked import vocabulary as v
from polyagent.agent.worked.calls import Answer, Call, Choice, Choose, Collect, Distribute, Halve
from polyagent.agent.worked.layout import Layout, outline
from polyagent.agent.worked.plan import write_step
from polyagent.env import teacher
from polyagent.verifier.expression import Expression, Monomial, Number, monomial_order
from polyagent.verifier.order import BENCHMARK, Style, next_site
from polyagent.verifier.sites import substitute


def right_answer(call: Call) -> Answer:
    match call:
        case Choose(scope):
            place = next_site(scope)
            assert place is not None
            return Choice.of(*place)
        case Halve(power):
            return power // 2, power % 2 == 1
        case Distribute(left, right):
            return teacher.distribute(left, right)
        case Collect(terms):
            return teacher.collect(terms)


def calls_in_proof(problem: Expression, layout: Layout, style: Style = BENCHMARK) -> list[Call]:
    """Every call that a faultless policy makes."""
    calls: list[Call] = []

    def answer(asked: list[Call]) -> list[Answer]:
        calls.extend(asked)
        return [right_answer(call) for call in asked]

    while not problem.is_normal:
        problem = substitute(problem, drive(write_step(problem, layout.window, style), answer))
    return calls


def example(call: Call, layout: Layout) -> Example:
    source = layout.source(call)
    target: list[int] = []
    match call:
        case Choose(scope):
            choice, shown = right_answer(call), outline(scope)
            assert isinstance(choice, Choice)
            product, factor = list(shown).index(choice.product), shown[choice.product].index(choice.factor)
            target += v.ACTIONS[choice.rule], v.LEFT[product], v.RIGHT[factor]
        case Halve(power):
            target += *v.exponent_tokens(power // 2), v.ODD if power % 2 else v.EVEN
        case Distribute(left, right):
            speller = layout.speller(call)
            for b_label, b in zip(v.RIGHT, right, strict=False):
                for a_label, a in zip(v.LEFT, left, strict=False):
                    monomial = speller.write(teacher.multiply_monomials(a.monomial, b.monomial))
                    target += b_label, a_label, *monomial, *layout.coefficient(a.coefficient * b.coefficient)
        case Collect(terms):
            speller = layout.speller(call)
            groups: dict[Monomial, list[int]] = {}
            for index, term in enumerate(terms):
                groups.setdefault(term.monomial, []).append(index)
            for group in sorted(groups, key=monomial_order):
                target += speller.write(group)
                total: Number = 0
                for index in groups[group]:
                    total += terms[index].coefficient
                    target += v.LEFT[index], *layout.coefficient(total)
    return Example(source, (*target, END))
